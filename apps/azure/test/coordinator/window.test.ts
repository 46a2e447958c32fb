// One reboot window for most of a cluster, with the real scheduler and controller manager.
import {
  conditionOf,
  giveCapacity,
  keepWatching,
  startControlPlane,
  startStandInKubelet,
  waitFor,
} from '@bellwether/testkit';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { clusterOn, inMinutes, until } from './harness.ts';

vi.setConfig({ testTimeout: 420_000, hookTimeout: 240_000 });
let plane;
beforeAll(async () => void (plane = await startControlPlane({ controllers: true, audit: false })));
afterAll(() => plane?.stop());

const whenAll = (what, probe) => waitFor(what, probe, { timeoutMs: 300_000 });

/** A Deployment of 4 with no budget, and the fewest of its pods that have been ready since all were. */
async function deploy(namespace, { onTestFinished }) {
  onTestFinished(await startStandInKubelet(plane, { namespace, startMs: 1500 }));
  const pods = new Map();
  const ready = () =>
    [...pods.values()].filter(
      (pod) => !pod.metadata.deletionTimestamp && conditionOf(pod, 'Ready')?.status === 'True',
    );
  const service = { fewest: Infinity, nodes: () => ready().map(({ spec }) => spec.nodeName) };
  onTestFinished(
    await keepWatching(plane, `/api/v1/namespaces/${namespace}/pods`, ({ type, object }) => {
      if (type === 'DELETED') pods.delete(object.metadata.uid);
      else pods.set(object.metadata.uid, object);
      service.fewest = Math.min(service.fewest, ready().length);
    }),
  );
  const labels = { app: 'web' };
  const deployments = `/apis/apps/v1/namespaces/${namespace}/deployments`;
  const containers = [{ name: 'main', image: 'example.invalid/web' }];
  const template = { metadata: { labels }, spec: { containers } };
  const spec = { replicas: 4, selector: { matchLabels: labels }, template };
  await plane.create(deployments, { metadata: { name: 'web' }, spec });
  onTestFinished(() => plane.delete(`${deployments}/web`));
  await until('4 ready pods', () => ready().length === 4);
  service.fewest = 4;
  return service;
}

/** Six nodes with agents, four of them with one pod each, and two more with room. */
async function shareWindow(context, ...flags) {
  const cluster = await clusterOn(plane, context);
  const nodes = [];
  while (nodes.length < 6) {
    const node = await cluster.addNode(`pool-${nodes.length}`, ...flags);
    await giveCapacity(plane, node.name);
    nodes.push(node);
  }
  const coordinator = cluster.coordinator('--max-draining=2');
  await until('the scheduler to have all nodes', () => nodes.every((node) => !node.taints()[0]));
  const service = await deploy(cluster.namespace, context);
  expect(new Set(service.nodes()).size).toBe(4);
  for (const name of ['spare-0', 'spare-1']) {
    await plane.createNode(name);
    await giveCapacity(plane, name);
  }
  await whenAll('the programs to start', () =>
    [coordinator, ...nodes.map(({ agent }) => agent)].every((program) =>
      program.stderr().includes('Watching for notices'),
    ),
  );

  const notBefore = inMinutes(10);
  for (const { metadata } of nodes) metadata.schedule('Reboot', { notBefore });
  async function allTurnsTaken() {
    await whenAll('6 turns', () => nodes.every(({ metadata }) => metadata.acknowledged.length > 0));
    // Its rollout strategy spares one pod.
    expect(service.fewest).toBe(3);
    expect(cluster.turns.most).toBe(2);
    expect(cluster.turns.granted.toSorted()).toEqual(nodes.map(({ name }) => name).sort());
    const logs = [coordinator, ...nodes.map(({ agent }) => agent)].map(({ stderr }) => stderr());
    expect(logs.join()).not.toMatch(/DrainForced|keeps undoing/);
  }
  return { cluster, nodes, service, allTurnsTaken };
}

test('one window with --acknowledge is a rolling maintenance', async (context) => {
  const { nodes, service, allTurnsTaken } = await shareWindow(context, '--acknowledge');
  const startedAt = new Map();
  const reboots = { most: 0, underPods: [] };
  // Azure's part: an event that has been acknowledged is over a second later.
  const azure = setInterval(() => {
    const down = nodes.filter(({ metadata }) => metadata.instance.events[0]?.status === 'Started');
    reboots.most = Math.max(reboots.most, down.length);
    for (const { name, metadata } of down) {
      if (!startedAt.has(name)) startedAt.set(name, Date.now());
      if (Date.now() - startedAt.get(name) < 1000) continue;
      if (service.nodes().includes(name)) reboots.underPods.push(name);
      metadata.withdraw();
    }
  }, 50);
  context.onTestFinished(() => clearInterval(azure));

  await allTurnsTaken();
  expect(nodes.map(({ metadata }) => metadata.acknowledged.length)).toEqual(Array(6).fill(1));
  expect(reboots.most).toBeLessThanOrEqual(2);
  expect(reboots.underPods).toEqual([]);
  await expect
    .poll(() => nodes.filter((node) => node.isCordoned() || node.taints()[0]).length)
    .toBe(0);
});
