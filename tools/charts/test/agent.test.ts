import { dirname } from 'node:path';
import { createPod, eventsOfNode, scrape } from '@bellwether/testkit';
import { describe, test } from 'vitest';
import { becomes, startMachine } from './clouds.ts';
import { attemptsOf, fetchFrom, newRelease, uniqueName, usePlane } from './cluster.ts';
import { APPS, only } from './helm.ts';

const suite = usePlane();
const LABEL = 'node.kubernetes.io/exclude-from-external-load-balancers';
const TURN = 'node-restriction.kubernetes.io/bellwether-turn';
const NOTICES = 'notices.bellwether.dev/';
const OWNERS = { aws: 'ec2-metadata', azure: 'scheduled-events', openstack: 'nova' };

/** Installs an agent alone, and waits until its admission policy is in force. */
async function installAgent(app, context, values, level = 'restricted') {
  const { plane } = suite;
  const release = await newRelease(plane, app, context, level);
  const machine = await startMachine(plane, app, release.namespace, context);
  const agent = { ...machine.values, ...values };
  await release.install(only('agent', agent));

  const pod = await release.createPod('agent', machine.nodeName);
  const attempt = await attemptsOf(plane, pod);
  const patch = (body, { node = machine.nodeName, part = '/status' } = {}) =>
    attempt('PATCH', `/api/v1/nodes/${node}${part}`, body);
  const setCondition = (type, options?) =>
    patch({ status: { conditions: [{ type, status: 'Unknown' }] } }, options);
  await context.expect
    .poll(() => setCondition('Ready'), { interval: 250 })
    .toMatch('only the conditions');
  return { release, machine, pod, patch, setCondition };
}

describe.concurrent('under its service account', () => {
  test.for(APPS)('the %s agent marks, drains and undoes', async (app, context) => {
    const { expect } = context;
    const { plane } = suite;
    const values = app === 'openstack' ? { osRegionName: 'RegionOne' } : {};
    const level = app === 'aws' ? 'privileged' : 'restricted';
    const { release, machine, pod } = await installAgent(app, context, values, level);
    const remove = (namespace, name) =>
      plane.delete(`/api/v1/namespaces/${namespace}/pods/${name}?gracePeriodSeconds=0`);
    // It only served to try the policy, and the drain would wait for it.
    await remove(release.namespace, pod.metadata.name);
    const { nodeName, path } = machine;
    const namespace = await plane.createNamespace();
    const workload = await createPod(plane, 'web', { namespace, nodeName });
    const refusedBefore = await release.refusals('agent');
    // A cluster's agent would evict its own pod like any other.
    const where = app === 'openstack' ? { ...machine, nodeName: 'elsewhere' } : machine;
    const agent = await release.start('agent', where);

    machine.terminate();
    await becomes(plane, path, 'Terminating');
    await workload.stopping();
    await expect
      .poll(() => plane.get(path))
      .toMatchObject({
        metadata: {
          labels: { [LABEL]: 'true' },
          annotations: { [NOTICES + OWNERS[app]]: expect.stringContaining('termination') },
        },
        spec: { unschedulable: true },
      });
    const reasons = async () => (await eventsOfNode(plane, nodeName)).map(({ reason }) => reason);
    await expect.poll(reasons).toContain('PodEvicted');
    await expect
      .poll(async () => (await plane.get(`/api/v1/namespaces/${namespace}/events`)).items)
      .toMatchObject([{ reason: 'PodEvicted', involvedObject: { kind: 'Pod', name: 'web' } }]);
    await becomes(plane, path, 'DrainInProgress');
    await remove(namespace, 'web');
    await becomes(plane, path, 'Drained');

    machine.withdraw();
    await becomes(plane, path, 'Terminating', 'False');
    await expect.poll(async () => (await plane.get(path)).spec.unschedulable).toBeUndefined();
    await becomes(plane, path, 'Drained', 'False');
    expect((await plane.get(path)).metadata.annotations ?? {}).toEqual({});
    // This pod has no owner, so only BELLWETHER_OWN_POD spares it.
    const own = await plane.get(
      `/api/v1/namespaces/${release.namespace}/pods/${agent.pod.metadata.name}`,
    );
    expect(own.metadata.deletionTimestamp).toBeUndefined();
    expect(await release.refusals('agent')).toEqual(refusedBefore);
  });

  test('an agent that is set back to mark lifts its cordon, and can make no other', async (context) => {
    const { expect } = context;
    const { release, machine, patch } = await installAgent('azure', context, { action: 'cordon' });
    const isCordoned = async () => (await suite.plane.get(machine.path)).spec.unschedulable;
    const earlier = await release.start('agent', machine);
    machine.reboot();
    await expect.poll(isCordoned).toBe(true);
    await earlier.stop();

    await release.install(only('agent', { ...machine.values, action: 'mark' }));
    await release.start('agent', machine);
    await expect.poll(isCordoned).toBeUndefined();
    await becomes(suite.plane, machine.path, 'MaintenanceScheduled');
    await expect
      .poll(() => patch({ spec: { unschedulable: true } }, { part: '' }))
      .toMatch('may only undo');
  });

  test('a standby OpenStack agent takes over', async (context) => {
    const { release, machine } = await installAgent('openstack', context);
    const leader = await release.start('agent', machine);
    await context.expect.poll(async () => (await scrape(leader)).bellwether_leader).toBe(1);
    const standby = await release.start('agent', machine);
    context.expect((await scrape(standby)).bellwether_leader).toBe(0);
    await leader.stop();
    machine.terminate();
    await becomes(suite.plane, machine.path, 'Terminating');
  });

  test.for(['azure', 'openstack'])(
    'the %s agent may write only what is its own',
    async (app, context) => {
      const { expect } = context;
      const values = { action: 'drain' };
      const { machine, patch, setCondition } = await installAgent(app, context, values);
      const whole = { part: '' };
      const marks = ['Terminating', 'MaintenanceScheduled', 'RebalanceRecommended'];
      for (const type of [...marks, 'DrainInProgress', 'Drained']) {
        expect(await setCondition(type)).toBe('allowed');
      }
      const [own, others] = [NOTICES + OWNERS[app], `${NOTICES}another-owner`];
      await suite.plane.patch(machine.path, {
        metadata: { annotations: { [others]: '[{}]', theirs: 'kept' } },
      });
      for (const annotations of [
        { 'bellwether.dev/drain-state': '{}' },
        { [own]: '[]' },
        { [others]: '[]' },
        { [others]: null },
      ]) {
        expect(await patch({ metadata: { annotations } })).toBe('allowed');
      }
      for (const status of [
        { conditions: [{ type: 'Ready', status: 'False' }] },
        { conditions: [{ type: 'Ready', $patch: 'delete' }] },
        { conditions: [{ type: 'NetworkUnavailable', status: 'True' }] },
        { capacity: { cpu: '1' } },
      ]) {
        expect(await patch({ status })).toMatch('only the conditions');
      }
      const { taints = [] } = (await suite.plane.get(machine.path)).spec;
      const taint = (key, effect) =>
        patch({ spec: { taints: [...taints, { key, effect }] } }, whole);
      expect(await taint('spot', 'NoExecute')).toMatch(/only (spec.unschedulable|the taint)/);
      expect(await patch({ spec: { podCIDR: '10.0.0.0/24' } }, whole)).toMatch('only spec.');
      // A cluster's agent is its coordinator.
      const granted = [
        await taint('bellwether.dev/maintenance', 'PreferNoSchedule'),
        await patch({ metadata: { annotations: { 'bellwether.dev/announced': '{}' } } }),
      ];
      for (const answer of granted) {
        expect(answer).toMatch(app === 'openstack' ? /^allowed$/ : 'may change only');
      }
      for (const metadata of [
        { labels: { role: 'admin' } },
        { labels: { 'kubernetes.io/hostname': null } },
        { labels: { [own]: 'true' } },
        { annotations: { note: 'hello' } },
        { annotations: { theirs: null } },
        { annotations: { 'bellwether.dev/pause': '{}' } },
        { annotations: { [`other.${own}`]: '[]' } },
        { finalizers: ['example.com/hold'] },
      ]) {
        expect(await patch({ metadata }, whole)).toMatch('only the label');
        expect(await patch({ metadata })).toMatch('only the label');
      }

      // A cluster's agent serves every Node.
      const elsewhere = app === 'openstack' ? 'allowed' : 'only to the Node that it runs on';
      const node = uniqueName('neighbour');
      await suite.plane.createNode(node);
      expect(await setCondition('Terminating', { node })).toMatch(elsewhere);
      expect(await patch({ spec: { unschedulable: true } }, { node, ...whole })).toMatch(elsewhere);

      // Of what version 0.1 left for a turn, it may only remove its part.
      const turn = (value) => ({ 'bellwether.dev/turn': value });
      await suite.plane.patch(machine.path, {
        metadata: { labels: { [TURN]: '1' }, annotations: turn('{}') },
      });
      expect(await patch({ metadata: { annotations: turn(null) } })).toBe('allowed');
      expect(await patch({ metadata: { annotations: turn('[]') } })).toMatch('only the label');
      expect(await patch({ metadata: { labels: { [TURN]: '2' } } })).toMatch('only the label');
      expect(await patch({ metadata: { labels: { [TURN]: null } } })).toMatch(
        app === 'openstack' ? /^allowed$/ : 'only the label',
      );
    },
  );
});

describe.concurrent.for(['aws', 'azure'])("on another cloud's Node, the %s agent", (app) => {
  const providerID = 'openstack:///1';
  const isIdle = (agent) => agent.logs().some(({ msg }) => msg.endsWith('the agent is idle'));

  async function startOn(node, context) {
    const release = await newRelease(suite.plane, app, context, 'privileged');
    const machine = await startMachine(suite.plane, app, release.namespace, context, node);
    await release.install(only('agent', machine.values));
    return { ...machine, release, agent: await release.start('agent', machine) };
  }

  test('is ready, and asks and writes nothing', async (context) => {
    const { release, metadata, agent } = await startOn({ providerID }, context);
    await context.expect.poll(() => isIdle(agent)).toBe(true);
    context.expect(await agent.stop()).toMatchObject({ code: 0 });
    context.expect(metadata.calls()).toEqual([]);
    context.expect(await suite.plane.writes({ user: release.userOf('agent') })).toEqual([]);
  });

  test('polls until the Node gets its providerID', async (context) => {
    const { path, agent } = await startOn({}, context);
    const isPolling = async () =>
      Object.keys(await scrape(agent)).some((series) => series.includes('last_successful_poll'));
    context.expect(await isPolling()).toBe(true);
    await suite.plane.patch(path, { spec: { providerID } });
    await context.expect.poll(isPolling).toBe(false);
    context.expect((await fetchFrom(agent, '/readyz')).ok).toBe(true);
  });
});

describe.concurrent('on the host', () => {
  test("AWS's agent meets the restricted profile only off the host's network", async (context) => {
    const release = await newRelease(suite.plane, 'aws', context);
    const install = (agent) => release.install(only('agent', agent));
    await install({});
    await context.expect(release.createPod('agent')).rejects.toThrow('hostNetwork=true');
    await install({ hostNetwork: false });
    await release.createPod('agent');
  });

  test.for(['aws', 'azure'])(
    "the %s agent drains with the kubelet's credentials",
    async (app, context) => {
      const { expect } = context;
      const { plane } = suite;
      const release = await newRelease(plane, app, context, 'privileged');
      const machine = await startMachine(plane, app, release.namespace, context);
      const { nodeName } = machine;
      const kubeconfig = await plane.nodeKubeconfig(nodeName);
      const kubelet = { kubeconfig, directories: [dirname(kubeconfig)] };
      await release.install(only('agent', { ...machine.values, credentials: 'kubelet', kubelet }));
      const workload = await createPod(plane, 'web', {
        namespace: await plane.createNamespace(),
        nodeName,
      });
      const { spec } = (await release.start('agent', machine)).pod;
      expect(spec.automountServiceAccountToken).toBe(false);
      expect(spec.volumes.map(({ hostPath }) => hostPath)).toEqual([
        { path: kubeconfig, type: 'File' },
        { path: dirname(kubeconfig), type: 'Directory' },
      ]);
      expect(spec.containers[0]).toMatchObject({
        volumeMounts: spec.volumes.map(({ hostPath }) => ({
          mountPath: hostPath.path,
          readOnly: true,
        })),
        securityContext: { runAsUser: 0, runAsNonRoot: false, capabilities: { drop: ['ALL'] } },
      });

      machine.terminate();
      await becomes(plane, machine.path, 'Terminating');
      await workload.stopping();
      expect(await plane.writes({ user: `system:node:${nodeName}` })).not.toEqual([]);
    },
  );
});
