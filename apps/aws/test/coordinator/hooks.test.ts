import { expect, test } from 'vitest';
import { queueEvents } from '../../simulator/index.ts';
import { DRAIN_HOOK, eventually, LAUNCH_HOOK, minutesAgo, useFleet } from './harness.ts';

const openFleet = useFleet();
const draining = ['--action=drain', '--lifecycle-hooks=drain'];
const ASK = 'DescribeAutoScalingInstances';
const resultOf = (action) => eventually('the hook to end', () => action.result);
const deadlineOf = ({ message }) => Date.parse(/Deadline: (.*)\./.exec(message)[1]);

test('a scale-in from the queue is drained, and then its hook alone is completed', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK, { ...DRAIN_HOOK, name: 'backup' }] });
  const node = await fleet.addNode();
  const pod = await node.pod();
  fleet.start(fleet.queueFlag, ...draining);
  await fleet.polled('DescribeAutoScalingGroups', 1);

  const [ours, theirs] = node.scaleIn();
  const message = fleet.queue.send(queueEvents.bareLifecycle(node.id, 'workers', DRAIN_HOOK));
  await pod.stopping();
  await fleet.deleted(message);
  await fleet.polled(ASK);
  expect(ours.result).toBeUndefined();
  expect(deadlineOf(await node.condition()) - ours.startedAt).toBeGreaterThan(3_590_000);

  await pod.finish();
  expect(await resultOf(ours)).toBe('CONTINUE');
  expect((await node.event('HookCompleted')).message).toContain('the node is drained');
  await fleet.polled(ASK);
  expect(fleet.calls('CompleteLifecycleAction')).toBe(1);
  expect(theirs).toMatchObject({ heartbeats: [] });
  expect(theirs.result).toBeUndefined();
});

test('heartbeats hold a hook past its timeout, also while reads fail, until the drain runs out of time', async () => {
  const fleet = await openFleet({ hooks: [{ ...DRAIN_HOOK, heartbeatTimeout: 6 }] });
  const node = await fleet.addNode();
  const pod = await node.pod();
  await node.budget();
  fleet.start('--poll-cloud', ...draining, '--drain-timeout=9s');
  await fleet.polled('DescribeAutoScalingGroups');

  const [action] = node.scaleIn();
  const deadline = deadlineOf(await node.becomes('True'));
  const heal = fleet.cloud.inject({ operation: ASK }, { kind: 'status', status: 503 });
  await eventually('heartbeats', () => action.heartbeats.length >= 3);
  heal();
  expect(await resultOf(action)).toBe('CONTINUE');
  expect(Date.now()).toBeGreaterThanOrEqual(deadline);
  expect(await pod.state()).toBe('running');
});

test('a coordinator that is killed in mid-drain finishes the hook, by the same deadline', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const node = await fleet.addNode();
  const pod = await node.pod();
  const budget = await node.budget();
  const first = fleet.start(fleet.queueFlag, ...draining);
  const [action] = node.scaleIn();
  await fleet.deleted(fleet.queue.send(queueEvents.lifecycle(node.id, 'workers', DRAIN_HOOK)));
  await node.becomes('True', 'DrainInProgress');
  const { message } = await node.condition();
  first.kill('SIGKILL');
  await first.exited;

  const before = action.heartbeats.length;
  fleet.start(fleet.queueFlag, ...draining);
  await eventually('a heartbeat', () => action.heartbeats.length > before);
  await budget.allow(1);
  await pod.stopping();
  expect(action.result).toBeUndefined();
  await pod.finish();
  expect(await resultOf(action)).toBe('CONTINUE');
  expect((await node.condition()).message).toBe(message);
});

test('a drain that a person stops keeps its hook until the deadline, and no longer', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const node = await fleet.addNode();
  await node.pod();
  await node.budget();
  fleet.start('--poll-cloud', ...draining, '--drain-timeout=6s');
  const [action] = node.scaleIn();
  await node.becomes('True', 'DrainInProgress');
  await node.patch({ spec: { unschedulable: null } });

  expect(await resultOf(action)).toBe('CONTINUE');
  expect(Date.now()).toBeGreaterThanOrEqual(deadlineOf(await node.condition()));
  expect((await node.condition('Drained')).reason).toBe('Uncordoned');
});

test("a hook of an instance with no Node is completed in this cluster's groups, and in no other", async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const deleted = await fleet.addNode();
  const neverJoined = await fleet.addNode({ register: false });
  const foreign = await fleet.addNode({ register: false, group: fleet.addGroup('theirs') });
  await deleted.pod();
  await deleted.budget();
  const [[ofDeleted], [ofNeverJoined], [ofForeign]] = [deleted, neverJoined, foreign].map((node) =>
    node.scaleIn(),
  );
  fleet.start(fleet.queueFlag, ...draining);

  await deleted.becomes('True', 'DrainInProgress');
  expect(await resultOf(ofNeverJoined)).toBe('CONTINUE');
  expect(ofDeleted.result).toBeUndefined();
  await deleted.remove();
  expect(await resultOf(ofDeleted)).toBe('CONTINUE');
  expect([ofForeign.result, ofForeign.heartbeats]).toEqual([undefined, []]);
});

test('a drain that ends before the wait begins completes the hook once it does', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const node = await fleet.addNode();
  node.member.lifecycleState = 'Terminating';
  fleet.start('--poll-cloud', ...draining);
  await node.becomes('True', 'Drained');
  await fleet.polled(ASK);
  expect(fleet.calls('CompleteLifecycleAction')).toBe(0);

  const heal = fleet.cloud.inject({ operation: 'CompleteLifecycleAction' }, { kind: 'garbage' });
  const [action] = node.scaleIn();
  await fleet.polled('CompleteLifecycleAction', 1);
  heal();
  expect(await resultOf(action)).toBe('CONTINUE');
});

test('a node that is uncordoned after its drain keeps its hook until the deadline', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const node = await fleet.addNode();
  node.member.lifecycleState = 'Terminating';
  fleet.start('--poll-cloud', ...draining, '--drain-timeout=3s');
  await node.becomes('True', 'Drained');
  await node.patch({ spec: { unschedulable: null } });
  await node.becomes('False', 'Drained');

  node.scaleIn();
  expect((await node.event('HookCompleted')).message).toContain('ran out of time');
});

test('a hook that cannot be completed is left to its own timeout', async () => {
  const fleet = await openFleet({ hooks: [{ ...DRAIN_HOOK, heartbeatTimeout: 3 }] });
  const node = await fleet.addNode();
  fleet.cloud.inject({ operation: 'CompleteLifecycleAction' }, { kind: 'status', status: 503 });
  fleet.start('--poll-cloud', ...draining, '--drain-timeout=1s');
  await fleet.polled('DescribeAutoScalingGroups');
  expect(await resultOf(node.scaleIn()[0])).toBe('TIMEOUT');
});

test.for([[[]], [['--poll-cloud']]])(
  'a scale-in from the queue is completed while the groups cannot be listed, with %j',
  async ([flags]) => {
    const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
    const node = await fleet.addNode();
    fleet.cloud.inject({ operation: 'DescribeAutoScalingGroups' }, { kind: 'status', status: 503 });
    const [action] = node.scaleIn();
    fleet.queue.send(queueEvents.lifecycle(node.id, 'workers', DRAIN_HOOK));
    fleet.start(fleet.queueFlag, ...flags, ...draining);
    expect(await resultOf(action)).toBe('CONTINUE');
  },
);

test('a drain that runs out of time before the wait begins has the time of the hook too', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const node = await fleet.addNode();
  const [pod, budget] = [await node.pod(), await node.budget()];
  node.member.lifecycleState = 'Terminating';
  fleet.start('--poll-cloud', ...draining, '--drain-timeout=10s');
  await node.event('DrainIncomplete');

  const [action] = node.scaleIn();
  await eventually('a deadline', async () => (await node.condition()).message.includes('Deadline'));
  await fleet.polled(ASK, 8);
  expect(action.result).toBeUndefined();
  await budget.allow(1);
  await pod.stopping();
  await pod.finish();
  expect((await node.event('HookCompleted')).message).toContain('the node is drained');
});

test('a second scale-in has its hook completed, though maintenance kept the node drained in between', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const event = { id: 'instance-event-1', code: 'system-reboot', description: 'reboot' };
  const node = await fleet.addNode({ events: [{ ...event, notBefore: minutesAgo(-9) }] });
  fleet.start('--poll-cloud', ...draining, '--on-maintenance=drain');
  await node.becomes('True', 'Drained');
  expect(await resultOf(node.scaleIn('Warmed:Terminating')[0])).toBe('CONTINUE');

  node.member.lifecycleState = 'InService';
  await node.becomes('False');
  expect(await resultOf(node.scaleIn()[0])).toBe('CONTINUE');
});

test('a hook is completed while EC2 is down, and an instance that has left its group keeps its mark', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const [first, second] = [await fleet.addNode(), await fleet.addNode()];
  fleet.cloud.inject({ service: 'ec2' }, { kind: 'status', status: 503 });
  fleet.start('--poll-cloud', ...draining);
  expect(await resultOf(first.scaleIn()[0])).toBe('CONTINUE');

  fleet.account.autoScalingGroups.get('workers').instances.shift();
  expect(await resultOf(second.scaleIn()[0])).toBe('CONTINUE');
  expect((await first.condition()).status).toBe('True');
  expect(fleet.calls('DescribeInstances')).toBe(1);
});

test('a launch hook is completed when the Node is Ready, however late that is', async () => {
  const fleet = await openFleet({ hooks: [LAUNCH_HOOK] });
  const node = await fleet.addNode({ register: false });
  const [action] = node.launch();
  const event = queueEvents.lifecycle(node.id, 'workers', LAUNCH_HOOK);
  const message = fleet.queue.send(event, { sentAt: Date.now() - 6 * 60_000 });
  fleet.start(fleet.queueFlag, '--launch-hooks=join');
  await fleet.deleted(message);

  const providerID = `aws:///eu-west-1a/${node.id}`;
  await fleet.plane.create('/api/v1/nodes', {
    metadata: { name: node.name },
    spec: { providerID },
  });
  await fleet.polled(ASK);
  expect([action.result, action.heartbeats]).toEqual([undefined, []]);
  await node.setReady('True');
  expect(await resultOf(action)).toBe('CONTINUE');
  expect(await node.writes()).toEqual([]);
});

test('an instance that returns to a warm pool is drained, and is uncordoned when it serves again', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const node = await fleet.addNode();
  const [action] = node.scaleIn('Warmed:Pending');
  fleet.queue.send(queueEvents.lifecycle(node.id, 'workers', DRAIN_HOOK));
  fleet.start(fleet.queueFlag, ...draining);
  expect(await resultOf(action)).toBe('CONTINUE');

  node.member.lifecycleState = 'InService';
  await node.becomes('False');
  await eventually('the cordon to go', async () => !(await node.get()).spec.unschedulable);
});

test('a dry run deletes no message, touches no hook and writes nothing', async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK, LAUNCH_HOOK] });
  const [leaving, joining, spot] = [
    await fleet.addNode(),
    await fleet.addNode(),
    await fleet.addNode(),
  ];
  const actions = [...leaving.scaleIn(), ...joining.launch()];
  const events = [queueEvents.spot(spot.id), queueEvents.rebalance(spot.id), queueEvents.test()];
  const messages = events.map((event) => fleet.queue.send(event));
  const coordinator = fleet.start(
    fleet.queueFlag,
    ...draining,
    '--launch-hooks=join',
    '--drain-timeout=1s',
    '--dry-run',
  );

  for (const words of [
    'Would complete the hook drain',
    'Would complete the hook join',
    'this Spot Instance.',
  ]) {
    await eventually(words, () => coordinator.stderr().includes(words));
  }
  await eventually('the messages to come again', () =>
    messages.every(({ receives }) => receives > 1),
  );
  expect(fleet.queue.messages.size).toBe(3);
  expect(actions.flatMap(({ result, heartbeats }) => result ?? heartbeats)).toEqual([]);
  expect(await fleet.writes()).toEqual([]);
});
