import { scrape } from '@bellwether/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { queueEvents, startMetadataSimulator } from '../../simulator/index.ts';
import { DRAIN_HOOK, eventually, minutesAgo, newInstanceId, useFleet } from './harness.ts';

const openFleet = useFleet();
const reboot = () => ({
  id: 'instance-event-0d59937288b749b32',
  code: 'system-reboot',
  description: 'scheduled reboot',
  notBefore: minutesAgo(-24 * 60),
});

/** Gives its metadata service. */
async function startAgent(fleet, node) {
  const metadata = await startMetadataSimulator();
  onTestFinished(metadata.close);
  const kubeconfig = await fleet.plane.nodeKubeconfig(node.name);
  const ofAgent = [
    `--kubeconfig=${kubeconfig}`,
    `--node-name=${node.name}`,
    `--metadata-url=${metadata.url}`,
  ];
  fleet.launch(['agent', ...ofAgent, '--poll-interval=50ms', '--action=drain']);
  return metadata;
}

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
  const nodes = [
    await fleet.addNode({ events: [reboot()] }),
    await fleet.addNode({ events: [reboot()] }),
  ];
  const message = fleet.queue.send(queueEvents.scheduledChange(nodes.map(({ id }) => id)));
  fleet.start(fleet.queueFlag, '--on-maintenance=drain');
  await fleet.deleted(message);
  for (const node of nodes) {
    expect((await node.condition('MaintenanceScheduled')).message).toContain('Deadline:');
    expect((await node.get()).spec.unschedulable).toBeUndefined();
    node.instance.events[0].description = '[Canceled] scheduled reboot';
    await node.becomes('False', 'MaintenanceScheduled');
  }
});

test('late messages that AWS disproves mark nothing, and one that is ahead of EC2 is kept', async () => {
  const fleet = await openFleet();
  const restarted = await fleet.addNode({ launchedAt: minutesAgo(1) });
  const lagging = await fleet.addNode();
  const time = minutesAgo(4);
  const late = [
    queueEvents.spot(restarted.id, { action: 'stop', time }),
    queueEvents.rebalance(restarted.id, time),
    queueEvents.stateChange(restarted.id, 'stopped', time),
    queueEvents.scheduledChange([restarted.id], time),
    queueEvents.lifecycle(restarted.id, 'workers', DRAIN_HOOK, time),
  ].map((event) => fleet.queue.send(event));
  const early = fleet.queue.send(queueEvents.stateChange(lagging.id, 'stopping'));
  fleet.start(fleet.queueFlag);
  for (const message of late) await fleet.deleted(message);
  await fleet.polled('DescribeInstances');
  expect([...(await restarted.writes()), ...(await lagging.writes())]).toEqual([]);
  expect(fleet.queue.messages.has(early)).toBe(true);

  lagging.instance.state = 'stopping';
  await fleet.deleted(early);
  expect((await lagging.condition()).status).toBe('True');
});

test('a message waits five minutes for its Node, and is deleted only once its notice is written', async () => {
  const fleet = await openFleet();
  const node = await fleet.addNode({ register: false });
  const sentAt = minutesAgo(6).getTime();
  const waiting = fleet.queue.send(queueEvents.spot(node.id));
  const garbled = fleet.queue.send('{"detail');
  const old = [queueEvents.rebalance(newInstanceId()), 'hello'].map((body) =>
    fleet.queue.send(body, { sentAt }),
  );
  const coordinator = fleet.start(fleet.queueFlag);
  for (const message of old) await fleet.deleted(message);
  expect([...fleet.queue.messages]).toEqual([waiting, garbled]);
  expect(coordinator.stderr()).toContain(garbled.id);

  await node.register();
  await fleet.deleted(waiting);
  expect((await node.condition()).status).toBe('True');
});

test('a message stays in the queue while the API server is away', async () => {
  const fleet = await openFleet();
  const node = await fleet.addNode();
  fleet.start(fleet.queueFlag);
  await fleet.polled('ReceiveMessage', 1);
  await fleet.plane.stopApiServer();
  const message = fleet.queue.send(queueEvents.spot(node.id));
  await fleet.deleted(fleet.queue.send(queueEvents.test()));
  const wasKept = fleet.queue.messages.has(message);
  await fleet.plane.startApiServer();
  expect(wasKept).toBe(true);
  await fleet.deleted(message);
  await node.becomes('True');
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
  const metadata = await startAgent(fleet, node);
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
  const metadata = await startAgent(fleet, node);
  fleet.start('--poll-cloud', '--action=drain', '--lifecycle-hooks=drain');
  node.scaleIn();
  await node.becomes('True', 'DrainInProgress');

  metadata.instance.interruption = { action: 'terminate', time: new Date(Date.now() + 3000) };
  await node.event('DrainIncomplete');
  await fleet.polled('DescribeAutoScalingGroups', 10);
  const writes = async () => (await node.writes()).length;
  const before = await writes();
  await fleet.polled('DescribeAutoScalingGroups', 25);
  expect(await writes()).toBe(before);
  expect((await node.condition('Drained')).reason).toBe('DeadlineMissed');

  metadata.instance.interruption = undefined;
  await node.becomes('True', 'DrainInProgress');
  await budget.allow(1);
  await pod.stopping();
  await pod.finish();
  await node.becomes('True', 'Drained');
});

test('an agent and a coordinator agree that its own pod is still there', async () => {
  const fleet = await openFleet();
  const node = await fleet.addNode();
  await node.pod();
  await node.budget();
  const { items } = await fleet.plane.get(`/api/v1/pods?fieldSelector=spec.nodeName=${node.name}`);
  const { namespace, name } = items[0].metadata;
  const metadata = await startAgent(fleet, node);
  metadata.interrupt();
  await node.becomes('True', 'DrainInProgress');

  node.scaleIn();
  fleet.start('--poll-cloud', '--action=drain', `--own-pod=${namespace}/${name}`);
  await node.event('Drained');
  await fleet.polled('DescribeAutoScalingGroups', 5);
  const before = (await node.writes()).length;
  await fleet.polled('DescribeAutoScalingGroups', 25);
  expect(await node.writes()).toHaveLength(before);
  expect((await node.condition('Drained')).reason).toBe('EvictingPods');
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
