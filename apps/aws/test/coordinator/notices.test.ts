import { scrape } from '@bellwether/testkit';
import { expect, test } from 'vitest';
import { queueEvents } from '../../simulator/index.ts';
import { DRAIN_HOOK, eventually, minutesAgo, useFleet } from './harness.ts';

const openFleet = useFleet();
const reboot = () => ({
  id: 'instance-event-0d59937288b749b32',
  code: 'system-reboot',
  description: 'scheduled reboot',
  notBefore: minutesAgo(-24 * 60),
});

test('--poll-cloud marks scale-ins, scheduled events and stops, and withdraws each when it is over', async () => {
  const fleet = await openFleet();
  const [quiet, leaving] = [await fleet.addNode(), await fleet.addNode()];
  const stopped = await fleet.addNode({ state: 'stopped' });
  const scheduled = await fleet.addNode({ events: [reboot()] });
  leaving.scaleIn();
  fleet.start('--poll-cloud');
  expect((await leaving.becomes('True')).message).toContain('workers will terminate');
  expect((await stopped.becomes('True')).message).toContain('is stopped');
  expect((await scheduled.becomes('True', 'MaintenanceScheduled')).reason).toBe('SystemReboot');

  // EC2 and Auto Scaling forget an instance that has ended, which is no all-clear.
  await leaving.setReady('Unknown');
  await fleet.polled('DescribeAutoScalingGroups');
  fleet.account.instances.delete(leaving.id);
  fleet.account.autoScalingGroups.clear();
  stopped.instance.state = 'running';
  scheduled.instance.events[0].description = '[Completed] scheduled reboot';
  await stopped.becomes('False');
  await scheduled.becomes('False', 'MaintenanceScheduled');
  await fleet.polled('DescribeAutoScalingGroups');
  expect((await leaving.condition()).status).toBe('True');
  expect(await leaving.writes()).toHaveLength(1);
  expect(await quiet.writes()).toEqual([]);
});

test('trouble withdraws nothing, lowers the calls, and keeps no other service from being read', async () => {
  const fleet = await openFleet();
  const [stopped, leaving] = [await fleet.addNode({ state: 'stopped' }), await fleet.addNode()];
  const coordinator = fleet.start('--poll-cloud', fleet.queueFlag);
  await stopped.becomes('True');

  const heal = fleet.cloud.inject({ service: 'ec2' }, { kind: 'throttle' });
  fleet.account.deny('sqs:ReceiveMessage');
  fleet.queue.send(queueEvents.test());
  const [ec2, sqs] = [fleet.cloud.calls.count({ service: 'ec2' }), fleet.calls('ReceiveMessage')];
  leaving.scaleIn();
  await leaving.becomes('True');
  await fleet.polled('DescribeAutoScalingGroups', 20);
  // Untroubled, it would have made three calls to EC2 for each of those twenty.
  expect(fleet.cloud.calls.count({ service: 'ec2' }) - ec2).toBeLessThan(20);
  expect(fleet.calls('ReceiveMessage') - sqs).toBeLessThan(10);
  expect(coordinator.stderr()).toContain('Allow sqs:ReceiveMessage in the IAM policy');
  expect(await stopped.writes()).toHaveLength(1);

  heal();
  stopped.instance.state = 'running';
  await stopped.becomes('False');
});

test('a Health event marks each instance with the date that EC2 gives', async () => {
  const fleet = await openFleet();
  const nodes = [await fleet.addNode(), await fleet.addNode()];
  fleet.start(fleet.queueFlag, '--on-maintenance=drain');
  await eventually('the first list', () => fleet.calls('DescribeInstanceStatus'));
  for (const { instance } of nodes) instance.events = [reboot()];
  const arn = `arn:aws:ec2:eu-west-1:123456789012:instance/${nodes[1].id}`;
  const message = fleet.queue.send(queueEvents.scheduledChange([nodes[0].id, arn]));
  await fleet.deleted(message);
  for (const node of nodes) {
    expect((await node.condition('MaintenanceScheduled')).message).toContain('Deadline:');
    expect((await node.get()).spec.unschedulable).toBeUndefined();
    node.instance.events[0].description = '[Canceled] scheduled reboot';
    await node.becomes('False', 'MaintenanceScheduled');
  }
});

test('a spot warning is put back on a Node that is deleted and registers again', async () => {
  const fleet = await openFleet();
  const node = await fleet.addNode();
  fleet.start(fleet.queueFlag);
  await fleet.deleted(fleet.queue.send(queueEvents.spot(node.id)));
  const { message } = await node.condition();
  await node.remove();
  await fleet.deleted(fleet.queue.send(queueEvents.test()));
  await node.register();
  expect((await node.becomes('True')).message).toBe(message);
});

test("the queue is read at AWS_ENDPOINT_URL, whatever its URL's host", async () => {
  const fleet = await openFleet();
  const url = fleet.queue.url.replace(/:\d+\//, ':1/');
  fleet.account.queues.set(url, fleet.queue);
  const coordinator = fleet.start(`--queue-url=${url}`);
  await fleet.deleted(fleet.queue.send(queueEvents.test()));
  expect(coordinator.stderr()).not.toContain('differs from');
});

test("Nodes that no instance can be found for are named, but not Fargate's", async () => {
  const fleet = await openFleet();
  const { plane } = fleet;
  await fleet.addNode();
  await plane.createNode('far', { providerID: 'aws:///eu-west-2a/i-0123456789abcdef0' });
  await plane.createNode('serverless', {
    providerID: 'aws:///eu-west-1a/0a1b/fargate-ip-10-0-0-1',
  });
  await plane.create('/api/v1/nodes', { metadata: { name: 'bare' } });
  const coordinator = fleet.start('--poll-cloud', '--listen=127.0.0.1:0');
  for (const name of ['far', 'bare']) {
    await eventually(name, () => coordinator.stderr().includes(`Nodes ${name} are not watched`));
  }
  expect(await scrape(coordinator)).toMatchObject({
    'bellwether_unwatched_nodes{reason="ForeignProviderID"}': 1,
    'bellwether_unwatched_nodes{reason="NoProviderID"}': 1,
  });
});

test.for([-180_000, 180_000])("a drain keeps to AWS's clock that is %i ms off", async (skewMs) => {
  const fleet = await openFleet();
  const node = await fleet.addNode();
  const pod = await node.pod({ terminationGracePeriodSeconds: 3600 });
  fleet.cloud.skewClock(skewMs);
  const time = new Date(Date.now() + skewMs);
  fleet.queue.send(queueEvents.spot(node.id, { time }), { sentAt: time.getTime() });
  fleet.start(fleet.queueFlag, '--action=drain');
  expect(await pod.stopping()).toSatisfy((seconds) => seconds > 80 && seconds < 125);
});

test('a warning outlasts a restart, and ends when EC2 has started the instance again', async () => {
  const fleet = await openFleet();
  const node = await fleet.addNode();
  const first = fleet.start(fleet.queueFlag, '--action=cordon');
  const time = minutesAgo(1);
  await fleet.deleted(fleet.queue.send(queueEvents.spot(node.id, { action: 'stop', time })));
  await node.event('Cordoned');
  expect(await first.stop()).toMatchObject({ code: 0 });

  const before = await node.writes();
  const second = fleet.start(fleet.queueFlag, '--action=cordon', '--listen=127.0.0.1:0');
  await fleet.polled('DescribeInstances');
  expect(await node.writes()).toHaveLength(before.length);
  node.instance.launchedAt = new Date();
  await node.becomes('False');
  await node.event('Uncordoned');
  const metrics = await scrape(second);
  expect(metrics['bellwether_node_actions_total{step="Uncordoned"}']).toBe(1);
  expect(metrics['bellwether_polls_total{source="ec2-warnings",result="ok"}']).toBeGreaterThan(0);
});

test('an agent and a coordinator on one Node never undo each other', async () => {
  const fleet = await openFleet();
  const node = await fleet.addNode();
  const metadata = await fleet.startAgent(node);
  fleet.start('--poll-cloud', '--action=drain');
  const owners = async () =>
    Object.keys((await node.get()).metadata.annotations).flatMap(
      (key) => /^notices\..*\/(.*)/.exec(key)?.[1] ?? [],
    );

  /** Each is alone with its notice in turn, while the other's sources say that all is clear. */
  async function expectSteady(wanted) {
    await expect.poll(owners, { timeout: 40_000 }).toEqual(wanted);
    await node.becomes('True', 'Drained');
    await fleet.polled('DescribeAutoScalingGroups', 5);
    const { metadata: before } = await node.get();
    await fleet.polled('DescribeAutoScalingGroups', 10);
    const after = await node.get();
    expect(after.metadata.resourceVersion).toBe(before.resourceVersion);
    expect(after.spec.unschedulable).toBe(true);
    return node.condition();
  }

  metadata.interrupt();
  const { lastTransitionTime } = await expectSteady(['ec2-metadata']);
  node.instance.state = 'stopping';
  await expectSteady(['ec2-metadata', 'ec2-state']);
  metadata.instance.interruption = undefined;
  expect(await expectSteady(['ec2-state'])).toMatchObject({ status: 'True', lastTransitionTime });
  node.instance.state = 'running';
  await node.becomes('False');
  await eventually('the cordon to go', async () => !(await node.get()).spec.unschedulable);
});

test('an agent and a coordinator whose deadlines differ agree on how the drain stands', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const node = await fleet.addNode();
  const [pod, budget] = [await node.pod(), await node.budget()];
  const metadata = await fleet.startAgent(node);
  fleet.start('--poll-cloud', '--action=drain', '--lifecycle-hooks=drain');
  node.scaleIn();
  await node.becomes('True', 'DrainInProgress');

  metadata.instance.interruption = { action: 'terminate', time: new Date(Date.now() + 3000) };
  await node.event('DrainIncomplete');
  await fleet.polled('DescribeAutoScalingGroups', 10);
  // Each write of a condition moves its lastHeartbeatTime. The drainer's own record is renewed meanwhile.
  const conditions = async () => (await node.get()).status.conditions;
  const before = await conditions();
  await fleet.polled('DescribeAutoScalingGroups', 25);
  expect(await conditions()).toEqual(before);
  expect((await node.condition('Drained')).reason).toBe('DeadlineMissed');

  metadata.instance.interruption = undefined;
  await node.becomes('True', 'DrainInProgress');
  await budget.allow(1);
  await pod.stopping();
  await pod.finish();
  await node.becomes('True', 'Drained');
});

test('--out-of-service taints only a dead Node whose instance is off, until it starts', async () => {
  const fleet = await openFleet();
  const off = await fleet.addNode({ state: 'stopped' });
  const stillReady = await fleet.addNode({ state: 'stopped' });
  const spared = [
    await fleet.addNode({ state: 'stopped', canHibernate: true }),
    await fleet.addNode({ state: 'stopping' }),
    await fleet.addNode(),
  ];
  for (const node of [off, ...spared]) await node.setReady('Unknown');
  fleet.start('--out-of-service');
  await off.event('OutOfService');
  off.instance.state = 'pending';
  await off.event('BackInService');
  for (const node of [stillReady, ...spared]) expect(await node.writes()).toEqual([]);
});

test('--out-of-service taints the Node of a terminated instance before its deletion could come', async () => {
  const fleet = await openFleet();
  const [sudden, graceful] = [await fleet.addNode({ state: 'terminated' }), await fleet.addNode()];
  const spot = { source: 'spot', id: 'spot', kind: 'termination', type: 'spot', description: '' };
  const times = { since: minutesAgo(2), expires: minutesAgo(-60) };
  const notices = JSON.stringify([{ ...spot, ...times, action: 'mark' }]);
  await sudden.patch({ metadata: { annotations: { 'notices.bellwether.dev/agent': notices } } });
  fleet.start('--out-of-service');
  // While it still reads Ready, nothing deletes it.
  await sudden.event('OutOfService');

  // The regular poll is ten seconds away, so it is none of these three.
  graceful.instance.state = 'shutting-down';
  const startedAt = Date.now();
  await graceful.setReady('False');
  await fleet.polled('DescribeInstances');
  expect(await graceful.writes()).toEqual([]);
  graceful.instance.state = 'terminated';
  await graceful.event('OutOfService');
  expect(Date.now() - startedAt).toBeLessThan(8000);
  // The taint may lose a conflict to the Node's condition, and is then sent again.
  const writes = (await sudden.writes()).filter(({ code }) => code !== 409);
  expect(writes.filter(({ subresource }) => subresource !== 'status')).toHaveLength(1);
});
