// Today's programs on what the release stored. Their metrics are read here too, while they work.
import { conditionOf, runProgram, startControlPlane } from '@bellwether/testkit';
import { createTenant, launchController, watchCheck } from '@bellwether/testkit/contract';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { mainOf } from '../../setup/apps.js';
import { lostFrom, readMetrics } from '../facts.ts';
import { adapters, causes, hideOctavia, machineOf } from './clouds.ts';
import { clouds, released } from './released.ts';

vi.setConfig({ testTimeout: 180_000, maxConcurrency: 3 });
const exclusion = 'node.kubernetes.io/exclude-from-external-load-balancers';

let plane;
beforeAll(async () => {
  plane = await startControlPlane();
  for (const cloud of clouds) await plane.apply((await runProgram(mainOf(cloud), ['crds'])).stdout);
});
afterAll(() => plane?.stop());

/** Puts an object back as it was stored, with its managers, and sees that nothing was dropped. */
async function restore(collection, stored, { name = stored.metadata.name, spec = {} } = {}) {
  const { labels, annotations, managedFields } = stored.metadata;
  const path = `${collection}/${name}`;
  const content = { spec: { ...stored.spec, ...spec }, status: stored.status };
  await plane.create(collection, {
    ...stored,
    ...content,
    metadata: { name, labels, annotations },
  });
  await plane.patch(`${path}/status`, { status: stored.status });
  const restored = await plane.patch(path, { metadata: { managedFields } });
  expect(restored).toMatchObject({ ...content, metadata: { managedFields } });
  return path;
}

async function bellwether(...args) {
  const run = await runProgram(mainOf('cli'), [...args, `--kubeconfig=${plane.kubeconfig}`]);
  expect(run).toMatchObject({ code: 0, stderr: '' });
  return run.stdout;
}

function promisedMetrics(cloud, command) {
  const { all, [cloud]: own } = released('metrics');
  return [...all[command], ...own[command]];
}

/** A status but for its sentences, which may be reworded and which name the simulated account. */
const verdictOf = ({ status: { phase, failureReason, findings, conditions, lastError } }) => ({
  phase,
  failureReason,
  codes: lastError?.codes,
  findings: findings.map(({ type, verdict, cause }) => ({ type, verdict, cause })),
  conditions: Object.fromEntries(
    conditions.map((c) => [c.type, [c.status, c.severity, c.reason, c.lastTransitionTime].join()]),
  ),
});

/** What the released agent did to a Node. */
const tracesOn = (node, type) => ({
  mark: conditionOf(node, type)?.status,
  reason: conditionOf(node, type)?.reason,
  isCordoned: node.spec.unschedulable === true,
  isExcluded: exclusion in node.metadata.labels,
  cordonedFor: node.metadata.annotations?.['bellwether.dev/cordoned-for'],
});
const untouched = { isCordoned: false, isExcluded: false };
const withdrawn = { ...untouched, mark: 'False', reason: 'NoticeWithdrawn' };

test('bellwether shows the marked Nodes, and cleans them', async () => {
  const marked = [];
  for (const cloud of clouds) {
    for (const [type, stored] of Object.entries(released(`stored/${cloud}`).nodes)) {
      marked.push({ type, stored, path: await restore('/api/v1/nodes', stored) });
    }
  }
  const { nodes } = JSON.parse(await bellwether('status', '-o', 'json'));
  await bellwether('cleanup');

  for (const { type, stored, path } of marked) {
    const { status, reason, message, lastTransitionTime } = conditionOf(stored, type);
    const shown = nodes.find(({ name }) => name === stored.metadata.name);
    expect(shown.cordonedBy).toBe('bellwether');
    expect(conditionOf({ status: shown }, type)).toMatchObject({
      status,
      reason,
      message,
      lastTransitionTime,
    });
    const cleaned = await plane.get(path);
    expect(tracesOn(cleaned, type)).toEqual(untouched);
    expect(conditionOf(cleaned, 'Ready')).toEqual(conditionOf(stored, 'Ready'));
    await plane.delete(path);
  }
});

describe.concurrent.each(clouds)('%s', (cloud) => {
  const { checks, nodes } = released(`stored/${cloud}`);

  test.sequential('checks keep their verdicts, and recover', async (context) => {
    const { expect, onTestFinished } = context;
    const adapter = adapters[cloud];
    const fixture = { adapter, plane, cloud: await adapter.start() };
    onTestFinished(() => fixture.cloud.stop());
    const restored = [];
    for (const [phase, stored] of Object.entries(checks)) {
      const tenant = await createTenant(fixture);
      causes[phase](tenant);
      const { namespace } = tenant;
      const collection = `/apis/${stored.apiVersion}/namespaces/${namespace}/${cloud}checks`;
      // The simulator draws new IDs for each account.
      const path = await restore(collection, stored, {
        spec: { ...tenant.scope, ...tenant.section },
      });
      const check = await watchCheck(plane, path, { namespace, name: stored.metadata.name });
      restored.push({ stored, tenant, check });
    }

    const shown = JSON.parse(await bellwether('status', '-A', '-o', 'json')).checks;
    const controller = launchController(fixture, ['--listen=127.0.0.1:0']);
    onTestFinished(() => controller.stop());
    for (const { stored, tenant, check } of restored) {
      const row = shown.find(({ metadata }) => metadata.namespace === tenant.namespace);
      expect(row.status).toEqual(stored.status);

      // An edit makes the controller write a status, which it has to build on the stored one.
      await expect.poll(() => tenant.reads() + tenant.signIns()).toBeGreaterThan(0);
      await plane.patch(check.path, { spec: { interval: '2s' } });
      await check.until(({ status }) => status.observedGeneration === 2);
      for (const version of check.history()) {
        expect(verdictOf(version)).toMatchObject(verdictOf(stored));
      }

      tenant.put('ready');
      tenant.setPermitted(true);
      await plane.patch(check.path, { spec: { interval: '1s' } });
    }
    for (const { check } of restored) {
      expect((await check.until('True')).status).not.toHaveProperty('failureReason');
    }
    expect(lostFrom(promisedMetrics(cloud, 'controller'), await readMetrics(controller))).toEqual(
      [],
    );
  });

  test.sequential('a check with selectors keeps its verdicts and their causes', async (context) => {
    const { expect, onTestFinished } = context;
    const stored = released('stored/selectors')[cloud];
    const adapter = adapters[cloud];
    const fixture = { adapter, plane, cloud: await adapter.start() };
    onTestFinished(() => fixture.cloud.stop());
    const tenant = await createTenant(fixture);
    if (cloud === 'openstack') await hideOctavia(tenant);
    const { namespace } = tenant;
    const collection = `/apis/${stored.apiVersion}/namespaces/${namespace}/${cloud}checks`;
    const path = await restore(collection, stored, { spec: tenant.scope });
    const check = await watchCheck(plane, path, { namespace, name: stored.metadata.name });
    const shown = JSON.parse(await bellwether('status', '-n', namespace, '-o', 'json')).checks;
    expect(shown.map(({ status }) => status)).toEqual([stored.status]);

    const controller = launchController(fixture, [`--namespace=${namespace}`]);
    onTestFinished(() => controller.stop());
    await plane.patch(path, { spec: { interval: '2s' } });
    const probed = await check.until(({ status }) => status.observedGeneration === 2);
    expect(verdictOf(probed)).toEqual(verdictOf(stored));
    await plane.delete(path);
  });

  async function restoreNode(type, context) {
    const { machine, node } = await machineOf(cloud, plane, context);
    await restore('/api/v1/nodes', nodes[type], { name: node.name });
    context.onTestFinished(() => plane.delete(node.path));
    return { machine, node, traces: async () => tracesOn(await plane.get(node.path), type) };
  }

  describe.sequential.each(Object.keys(nodes))('a Node that is %s', (type) => {
    test('stays so while the notice stands, and no longer', async (context) => {
      const { expect } = context;
      const { machine, node, traces } = await restoreNode(type, context);
      const versions = [];
      context.onTestFinished(await plane.watch(node.path, ({ object }) => versions.push(object)));
      machine[type]();
      await node.start();
      await node.polled(1);

      const since = (version) => conditionOf(version, type).lastTransitionTime;
      for (const version of [...versions, await plane.get(node.path)]) {
        expect(tracesOn(version, type)).toEqual(tracesOn(nodes[type], type));
        expect(since(version)).toBe(since(nodes[type]));
      }
      machine.withdraw();
      await expect.poll(traces, { timeout: 40_000 }).toEqual(withdrawn);
    });

    test('is released if the notice ended during the upgrade', async (context) => {
      const { expect } = context;
      const { machine, node, traces } = await restoreNode(type, context);
      const agent = node.launch();
      await expect.poll(traces, { timeout: 40_000 }).toEqual(withdrawn);

      // Some metrics have no series before the agent has set a mark itself.
      machine.Terminating();
      const lost = async () => lostFrom(promisedMetrics(cloud, 'agent'), await readMetrics(agent));
      await expect.poll(lost).toEqual([]);
    });
  });
});
