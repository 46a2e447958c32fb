import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import {
  createPod,
  eventsOfNode,
  scrape,
  serveOnLoopback,
  startControlPlane,
} from '@bellwether/testkit';
import { describe, expect, test } from 'vitest';
import { becomes, secret, startMachine } from './clouds.ts';
import { attemptsOf, newRelease, uniqueName, usePlane } from './cluster.ts';
import { agentOn, APPS, render } from './helm.ts';
import { containerOf, ofKind, rights, rightsIn } from './objects.ts';

const MAINTENANCE = { key: 'bellwether.dev/maintenance', effect: 'PreferNoSchedule' };
const OUT_OF_SERVICE = { key: 'node.kubernetes.io/out-of-service', effect: 'NoExecute' };
const THEIRS = { key: 'theirs', effect: 'NoExecute', timeAdded: '2026-01-01T00:00:00Z' };

const alone = (coordinator?, agent = {}) => ({
  controller: { enabled: false },
  coordinator: { enabled: true, ...coordinator },
  agent: { enabled: false, ...agent },
});
const polling = { region: 'eu-west-1', pollCloud: true };

describe('rendered', () => {
  const reading = [
    '* get,list,watch nodes',
    '* get,list,watch persistentvolumeclaims',
    '* get persistentvolumes',
    'kube-public list,watch configmaps',
    ...['pods', 'services', 'deployments', 'statefulsets', 'poddisruptionbudgets'].map(
      (kind) => `* list,watch ${kind}`,
    ),
  ];
  const draining = [
    ...reading,
    'bellwether create,get,patch leases',
    ...['* patch nodes', '* patch nodes/status', '* create pods/eviction', '* create events'],
  ];
  const unconfined = { admissionPolicy: false };

  test.for([
    [{}, {}, [...draining, '* patch,delete pods']],
    [{ replacePods: false }, { action: 'mark' }, [...draining, '* patch,delete pods']],
    [unconfined, {}, draining],
    [unconfined, { deleteAtDeadline: true }, [...draining, '* delete pods']],
    [{ ...unconfined, deleteAtDeadline: false }, { deleteAtDeadline: true }, draining],
    [polling, { dryRun: true }, reading],
  ])(
    'with %j and the actions %j, it gets no more rights than it needs',
    async ([own, agent, expected]) => {
      expect(rightsIn(await render('aws', alone(own, agent))).sort()).toEqual(
        rights(...expected).sort(),
      );
    },
  );

  test.for([
    [{}, true],
    [{ replacePods: false }, false],
    [unconfined, false],
  ])('with %j it starts replacements first: %s', async ([own, replaces]) => {
    expect(containerOf(await render('azure', alone(own))).args).toContain(
      `--replace-pods=${replaces}`,
    );
  });

  test.for(APPS)('on %s each window and each limit is a flag of its own', async (app) => {
    const windows = ['Mon,Wed 01:00-05:00 Europe/Berlin', 'Sat 22:00-02:00 UTC'];
    const maxDrainingPer = { 'topology.kubernetes.io/zone': 1, pool: 999999 };
    const objects = await render(app, {
      agent: agentOn(app),
      coordinator: { windows, maxDrainingPer },
    });
    expect(containerOf(objects, app === 'openstack' ? 'agent' : 'coordinator').args).toEqual(
      expect.arrayContaining([
        ...windows.map((window) => `--window=${window}`),
        ...['--max-draining-per=topology.kubernetes.io/zone=1', '--max-draining-per=pool=999999'],
      ]),
    );
  });

  test("on AWS it gets its own values, the agent's actions and its own role", async () => {
    const roleArn = 'arn:aws:iam::123456789012:role/coordinator';
    const own = {
      ...polling,
      maxDraining: 3,
      lifecycleHooks: ['a', 'b'],
      workloadIdentity: { roleArn },
    };
    const agent = { enabled: true, action: 'drain', drainTimeout: '5m' };
    const objects = await render('aws', { ...alone(own, agent), monitoring: { podMonitor: true } });
    expect(containerOf(objects, 'coordinator').args).toEqual(
      expect.arrayContaining([
        ...['coordinator', '--leader-elect', '--max-draining=3', '--region=eu-west-1'],
        ...['--poll-cloud=true', '--poll-interval=10s', '--lifecycle-hooks=a,b'],
        ...['--action=drain', '--drain-timeout=5m'],
      ]),
    );
    const metadataOf = (kind) => ofKind(objects, kind).map(({ metadata }) => metadata);
    expect(
      metadataOf('ServiceAccount').map(({ name, annotations }) => [name, annotations]),
    ).toEqual([
      ['bellwether-aws-agent', undefined],
      ['bellwether-aws-coordinator', { 'eks.amazonaws.com/role-arn': roleArn }],
    ]);
    expect(metadataOf('PodMonitor').map(({ name }) => name)).toContain(
      'bellwether-aws-coordinator',
    );
  });

  test.for([
    [{ enabled: true }, true],
    [{ enabled: true, dryRun: true }, false],
    [{ enabled: false }, false],
  ])('beside %j, agents wait for turns: %s', async ([coordinator, waits]) => {
    const objects = await render('azure', { agent: { enabled: true }, coordinator });
    const { command, args } = containerOf(objects, 'agent');
    expect(args.includes('--wait-for-turn=true')).toBe(waits);
    expect(command).toEqual([
      'node',
      '--no-turbofan',
      '--no-maglev',
      '--optimize-for-size',
      '/app/main.js',
    ]);
  });

  test('starts Node with the small young heap that its memory was measured with', async () => {
    const { command } = containerOf(await render('aws', {}), 'coordinator');
    expect(command).toEqual(['node', '--max-semi-space-size=8', '/app/main.js']);
  });

  test('on OpenStack it is the agent, under either name or both', async () => {
    const renderWith = (agent, coordinator) =>
      render('openstack', {
        agent: agentOn('openstack', { enabled: agent }),
        coordinator: { enabled: coordinator, maxDraining: '25%' },
      });
    const objects = await renderWith(true, false);
    expect(await renderWith(false, true)).toEqual(objects);
    expect(await renderWith(true, true)).toEqual(objects);
    expect(ofKind(objects, 'Deployment')).toHaveLength(2);
    expect(containerOf(objects, 'agent').args).toContain('--max-draining=25%');
  });

  test.for(APPS)('on %s it and the controller notify, from a Secret', async (app) => {
    const objects = await render(app, {
      agent: agentOn(app),
      coordinator: { enabled: true },
      notify: { secret: { name: 'hook', signingKey: 'key' }, format: 'teams', clusterName: 'a: b' },
    });
    const from = (key) => ({ secretKeyRef: { name: 'hook', key } });
    for (const { spec } of ofKind(objects, 'Deployment')) {
      expect(spec.template.spec.containers[0]).toMatchObject({
        args: expect.arrayContaining(['--notify-format=teams', '--cluster-name=a: b']),
        env: expect.arrayContaining([
          { name: 'BELLWETHER_NOTIFY_URL', valueFrom: from('url') },
          { name: 'BELLWETHER_NOTIFY_SECRET', valueFrom: from('key') },
        ]),
      });
    }
    expect(ofKind(objects, 'Deployment')).toHaveLength(2);
    expect(JSON.stringify(ofKind(objects, 'DaemonSet'))).not.toMatch(/notify/i);
  });
});

describe.concurrent('installed', () => {
  const suite = usePlane();

  /** Dry runs of patches to a Node as the coordinator, once its admission policy is in force. */
  async function patchesOf(release, path, { expect }) {
    const attempt = await attemptsOf(suite.plane, await release.createPod('coordinator'));
    const patch = (body) => attempt('PATCH', path, body);
    await expect
      .poll(() => patch({ metadata: { labels: { role: 'admin' } } }), { interval: 250 })
      .toMatch('only the label');
    return patch;
  }

  test('it gives a turn, notifies and clears up after others, and is refused nothing', async (context) => {
    const { expect } = context;
    const { plane } = suite;
    const release = await newRelease(plane, 'azure', context);
    const machine = await startMachine(plane, 'azure', release.namespace, context);
    const { nodeName, path } = machine;
    const posted = [];
    const receiver = await serveOnLoopback(
      createServer(async (request, response) => {
        posted.push({ headers: request.headers, body: await text(request) });
        response.end();
      }),
    );
    context.onTestFinished(() => receiver.close());
    await plane.apply(
      secret(release.namespace, 'hook', { url: receiver.url, key: 'A'.repeat(32) }),
    );
    await release.install({
      ...alone({}, machine.values),
      notify: { secret: { name: 'hook', signingKey: 'key' }, clusterName: 'prod-7' },
    });
    await plane.patch(path, { spec: { taints: [THEIRS] } });
    await patchesOf(release, path, context);
    const refusedBefore = await release.refusals('coordinator');
    const namespace = await plane.createNamespace();
    const web = await createPod(plane, 'web', { namespace, nodeName, owner: 'ReplicaSet' });
    const [, agent] = await Promise.all([
      release.start('coordinator'),
      release.start('agent', machine),
    ]);

    machine.reboot();
    await web.stopping();
    await web.finish();
    await becomes(plane, path, 'Drained');
    await createPod(plane, 'web', { namespace, nodeName: 'elsewhere', owner: 'ReplicaSet' });
    const reasons = async () => (await eventsOfNode(plane, nodeName)).map(({ reason }) => reason);
    await expect.poll(reasons).toEqual(expect.arrayContaining(['TurnGranted', 'TurnEnded']));
    await expect
      .poll(() => posted)
      .toContainEqual({
        headers: expect.objectContaining({ 'webhook-signature': expect.stringMatching(/^v1,/) }),
        body: expect.stringContaining('prod-7'),
      });

    // The agent is gone, and its notice expires on a machine that runs.
    await agent.stop();
    const key = 'notices.bellwether.dev/scheduled-events';
    const { metadata, status } = await plane.get(path);
    const [notice] = JSON.parse(metadata.annotations[key]);
    await plane.patch(`${path}/status`, {
      metadata: { annotations: { [key]: JSON.stringify([{ ...notice, expires: notice.since }]) } },
      status: {
        conditions: [
          ...status.conditions.filter(({ type }) => type !== 'Ready'),
          { type: 'Ready', status: 'True' },
        ],
      },
    });
    await becomes(plane, path, 'MaintenanceScheduled', 'False');
    await expect.poll(async () => (await plane.get(path)).spec).toEqual({ taints: [THEIRS] });
    expect(await release.refusals('coordinator')).toEqual(refusedBefore);
    expect(await release.refusals('agent')).toEqual([]);
  });

  test("beside another cloud's in one namespace, each leads and drains only its own", async (context) => {
    const { expect } = context;
    // Any coordinator of the other tests would take this Node too.
    const plane = await startControlPlane();
    context.onTestFinished(plane.stop);
    const azure = await newRelease(plane, 'azure', context);
    const aws = await newRelease(plane, 'aws', context, 'restricted', azure.namespace);
    const node = { providerID: 'aws:///eu-west-1a/i-1' };
    const machine = await startMachine(plane, 'aws', aws.namespace, context, node);
    await azure.install(alone());
    await aws.install(alone({}, { ...machine.values, hostNetwork: false }));
    await azure.start('coordinator');
    const namespace = await plane.createNamespace();
    const web = await createPod(plane, 'web', { namespace, nodeName: machine.nodeName });

    // The agent takes over, since the only coordinator is the other cloud's.
    await aws.start('agent', machine);
    machine.terminate();
    await web.stopping();
    const leader = await aws.start('coordinator');
    await expect.poll(async () => (await scrape(leader)).bellwether_leader).toBe(1);
    const written = await plane.writes({ user: azure.userOf('coordinator') });
    expect(written).not.toEqual([]);
    expect(written.filter(({ uri }) => !uri.includes('/leases'))).toEqual([]);
  });

  // Nothing is run from these releases.
  test.for([
    ['no cloud flag', {}],
    ['cloud flags', { ...polling, outOfService: true }],
  ])('with %s it may write only what is its own', async ([, own], context) => {
    const { expect } = context;
    const { plane } = suite;
    const release = await newRelease(plane, 'aws', context);
    await release.install(alone(own, { action: 'drain' }));
    const name = uniqueName('node');
    const path = `/api/v1/nodes/${name}`;
    await plane.createNode(name);
    await plane.patch(path, { spec: { taints: [THEIRS] } });
    const patch = await patchesOf(release, path, context);
    const taints = (...list) => patch({ spec: { taints: list } });
    const setReady = (status, ...more) =>
      plane.patch(`${path}/status`, {
        status: { conditions: [{ type: 'Ready', status }, ...more] },
      });
    const withCloud = (objection) => (own.region ? /^allowed$/ : objection);

    expect(await taints(THEIRS, MAINTENANCE)).toBe('allowed');
    expect(await taints(THEIRS, { ...MAINTENANCE, effect: 'NoExecute' })).toMatch('may add only');
    expect(await taints(THEIRS, { ...MAINTENANCE, key: 'spot' })).toMatch('may add only');
    expect(await taints()).toMatch('may remove only');
    await setReady('True');
    expect(await taints(THEIRS, OUT_OF_SERVICE)).toMatch('may add only');
    await setReady('True', { type: 'Terminating', status: 'True' });
    expect(await taints(THEIRS, OUT_OF_SERVICE)).toMatch(withCloud('may add only'));
    await setReady('Unknown');
    expect(await taints(THEIRS, OUT_OF_SERVICE)).toMatch(withCloud('may add only'));
    expect(await patch({ spec: { unschedulable: true } })).toBe('allowed');

    await plane.patch(path, { spec: { unschedulable: true, taints: [THEIRS, OUT_OF_SERVICE] } });
    expect(await patch({ spec: { unschedulable: null, taints: [THEIRS] } })).toBe('allowed');
  });
});
