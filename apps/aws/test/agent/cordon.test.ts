import { readFile, writeFile } from 'node:fs/promises';
import { startTcpProxy, waitFor } from '@bellwether/testkit';
import { describe, test } from 'vitest';
import { EXCLUSION, reboot, useWorkers } from './actions.ts';

const worker = useWorkers();
const ours = { cordoned: true, cordonedFor: 'Terminating' };
const delayedDrain = ['--action=drain', '--drain-delay=1m'];

describe.concurrent('a cordon', () => {
  test('follows the mark, evicts nothing, and goes with the notice', async (context) => {
    const node = await worker(context);
    const pod = await node.pod('web');
    const agent = await node.start('--action=cordon', '--drain-delay=1s');

    node.metadata.interrupt();
    await node.reaches(ours);
    await node.polled();
    const writes = await node.writes({ resource: 'nodes' });
    context.expect(writes.map(({ subresource }) => subresource)).toEqual(['status', undefined]);

    node.metadata.withdraw();
    await node.reaches({});
    await node.expectSteps(agent, { Cordoned: 1, Uncordoned: 1 });
    context.expect(await pod.state()).toBe('running');
  });

  test.for([
    ["a kubelet's managedFields", { labels: { 'kubernetes.io/os': 'linux' } }, 'apply'],
    ['no managedFields', { managedFields: [{}] }, 'merge'],
  ])('is undone on a Node that had %s', async ([, metadata, type], context) => {
    const node = await worker(context);
    const body = { apiVersion: 'v1', kind: 'Node', metadata: { name: node.name, ...metadata } };
    const before = await node.plane.patch(`${node.path}?fieldManager=kubelet`, body, type);
    context.expect('managedFields' in before.metadata).toBe(type === 'apply');
    await node.start(...delayedDrain);

    node.metadata.interrupt();
    await node.reaches({ ...ours, excluded: 'true' });
    node.metadata.withdraw();
    await node.reaches({});
  });

  test('that outlasts a drain keeps the node out of no load balancer', async (context) => {
    const node = await worker(context);
    node.metadata.interrupt();
    await node.start(...delayedDrain, '--on-rebalance=cordon');
    await node.reaches({ ...ours, excluded: 'true' });
    node.metadata.instance.rebalanceRecommendedAt = new Date();
    const cordonedFor = 'Terminating,RebalanceRecommended';
    await node.reaches({ ...ours, cordonedFor, excluded: 'true' });
    node.metadata.withdraw();
    await node.reaches({ ...ours, cordonedFor });
  });

  test('is undone by an agent that now only marks, though the notice stands', async (context) => {
    const node = await worker(context);
    const first = await node.start(...delayedDrain);
    node.metadata.interrupt();
    await node.reaches({ ...ours, excluded: 'true' });
    await first.stop();

    await node.start();
    await node.reaches({});
    await node.event('ReturnedToLoadBalancers');
    context.expect((await node.condition('Terminating')).status).toBe('True');
  });

  test('stays if a person uncordons and cordons the node again', async (context) => {
    const node = await worker(context);
    node.metadata.instance.scheduledEvents = [reboot()];
    const agent = await node.start('--action=cordon');
    const cordonedFor = 'MaintenanceScheduled';
    await node.reaches({ cordoned: true, cordonedFor });

    await node.plane.kubectl(['uncordon', node.name]);
    await node.polled();
    context.expect(await node.state()).toEqual({ cordonedFor });
    await node.plane.kubectl(['cordon', node.name]);

    node.metadata.instance.scheduledEvents = [];
    await node.reaches({ cordoned: true });
    await node.expectSteps(agent, { Cordoned: 1 });
  });

  test('that a person lifts puts off a drain for maintenance, but not for a termination', async (context) => {
    const node = await worker(context);
    const [pod, budget] = [await node.pod('db', { owner: 'StatefulSet' }), await node.budget('db')];
    node.metadata.instance.scheduledEvents = [reboot()];
    await node.start('--action=drain');
    await node.event('EvictionRefused');

    const uncordon = () => node.plane.patch(node.path, { spec: { unschedulable: null } });
    await uncordon();
    await node.shows('Uncordoned', { inProgress: 'False', drained: 'False' });
    context.expect((await node.event('DrainPostponed')).type).toBe('Warning');
    await budget.allow(1);
    for (let round = 0; round < 3; round++) await node.polled();
    context.expect(await pod.state()).toBe('running');

    node.metadata.interrupt();
    await pod.stopping();
    await uncordon();
    await context.expect.poll(node.isCordoned).toBe(true);
  });

  test("or a label of somebody else's is left as it was, and the drain goes on", async (context) => {
    const node = await worker(context);
    const labels = { [EXCLUSION]: 'theirs' };
    await node.plane.patch(node.path, { metadata: { labels }, spec: { unschedulable: true } });
    const pod = await node.pod('web');
    const agent = await node.start('--action=drain', '--drain-delay=100ms');

    node.metadata.interrupt();
    await pod.stopping();
    node.metadata.withdraw();
    await node.becomes('False');
    await node.polled();
    context.expect(await node.state()).toEqual({ cordoned: true, excluded: 'theirs' });
    await node.expectSteps(agent, { DrainStarted: 1, PodEvicted: 1 });
  });

  test('and a drain begin anew on a Node that is made again', async (context) => {
    const node = await worker(context);
    await node.start('--action=drain');
    node.metadata.interrupt();
    await node.event('Drained');

    await node.plane.delete(node.path);
    const pod = await node.pod('late');
    const { metadata } = await node.plane.createNode(node.name);
    await node.reaches({ ...ours, excluded: 'true' });
    await pod.stopping();
    const reasons = async () =>
      (await node.events())
        .filter((e) => e.involvedObject.uid === metadata.uid)
        .map((e) => e.reason);
    await context.expect.poll(reasons).toContain('Cordoned');
  });

  test('is not written to a namesake on the strength of a stale watch', async (context) => {
    const node = await worker(context);
    const { url } = node.plane;
    const proxy = await startTcpProxy(Number(new URL(url).port));
    context.onTestFinished(proxy.close);
    const direct = await readFile(node.kubeconfig, 'utf8');
    await writeFile(node.kubeconfig, direct.replace(url, `https://127.0.0.1:${proxy.port}`));
    await node.start('--action=cordon');
    await waitFor(
      'a watch',
      async () => (await node.plane.requests({ user: node.user, verb: 'watch' })).length,
    );

    proxy.silence();
    await node.plane.delete(node.path);
    const { metadata } = await node.plane.createNode(node.name);
    node.metadata.interrupt();
    await node.reaches(ours);

    const writes = await node.writes({ resource: 'nodes' });
    const outcomes = writes.map(({ code, body }) => [body.metadata.uid === metadata.uid, code]);
    context.expect(outcomes).toEqual([
      [false, 422],
      [true, 200],
      [true, 200],
    ]);
  });
});
