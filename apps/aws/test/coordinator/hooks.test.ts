import { expect, test } from 'vitest';
import { queueEvents } from '../../simulator/index.ts';
import { DRAIN_HOOK, eventually, LAUNCH_HOOK, useFleet } from './harness.ts';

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

test('heartbeats go on when the Lease is lost with the API server', async () => {
  const fleet = await openFleet({ hooks: [{ ...DRAIN_HOOK, heartbeatTimeout: 9 }] });
  const node = await fleet.addNode();
  await node.pod();
  await node.budget();
  const flags = ['--drain-timeout=10m', '--leader-elect', '--leader-elect-namespace=default'];
  const coordinator = fleet.start('--poll-cloud', ...draining, ...flags);
  await fleet.polled('DescribeAutoScalingGroups', 1);
  const [action] = node.scaleIn();
  await eventually('a heartbeat', () => action.heartbeats.length > 0);

  await fleet.plane.stopApiServer();
  try {
    await eventually('the Lease to go', () => coordinator.stderr().includes('Lost the Lease'));
    const before = action.heartbeats.length;
    await eventually('more heartbeats', () => action.heartbeats.length > before + 1);
  } finally {
    await fleet.plane.startApiServer();
  }
  expect(action.result).toBeUndefined();
});

test("a root volume is replaced after the drain, while the groups' list is throttled", async () => {
  const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
  const node = await fleet.addNode();
  const pod = await node.pod();
  const throttle = { kind: 'throttle', retryAfter: 600 };
  fleet.cloud.inject({ operation: 'DescribeAutoScalingGroups' }, throttle);
  fleet.start(fleet.queueFlag, '--action=drain', '--lifecycle-hooks=dr*');
  await eventually('the list to be refused', () => fleet.calls('DescribeAutoScalingGroups'));

  const [action] = node.scaleIn('ReplacingRootVolume');
  const way = { Destination: 'AutoScalingGroup', Action: 'ReplaceRootVolume' };
  fleet.queue.send(queueEvents.lifecycle(node.id, 'workers', { ...DRAIN_HOOK, ...way }));
  await pod.stopping();
  expect([action.result, await node.condition()]).toEqual([undefined, undefined]);
  await pod.finish();
  expect(await resultOf(action)).toBe('CONTINUE');

  node.member.lifecycleState = 'InService';
  await node.becomes('False', 'MaintenanceScheduled');
  await eventually('the cordon to go', async () => !(await node.get()).spec.unschedulable);
});

test('a launch is completed when the Node is Ready, and one into a warm pool at once', async () => {
  const fleet = await openFleet({ hooks: [LAUNCH_HOOK] });
  const [node, warm] = [await fleet.addNode(), await fleet.addNode({ register: false })];
  await node.setReady('False');
  const [[action], [warming]] = [node.launch(), warm.launch('Warmed:Pending')];
  const toPool = { ...LAUNCH_HOOK, Destination: 'WarmPool' };
  const message = fleet.queue.send(queueEvents.lifecycle(warm.id, 'workers', toPool));
  fleet.start(fleet.queueFlag, '--launch-hooks=join');
  await fleet.deleted(message);
  await fleet.polled(ASK);
  expect([action.result, warming.result]).toEqual([undefined, 'CONTINUE']);

  await node.setReady('True');
  expect(await resultOf(action)).toBe('CONTINUE');
  expect(await node.writes()).toEqual([]);
});

test.for([[[]], [['--wait-for-turn']]])(
  "an agent's word of a scale-in brings the hook's deadline with no message, and its completion (%j)",
  async ([flags]) => {
    const fleet = await openFleet({ hooks: [DRAIN_HOOK] });
    const node = await fleet.addNode();
    const pod = await node.pod();
    const metadata = await fleet.startAgent(node, ...flags);
    fleet.start(fleet.queueFlag, ...draining, '--poll-interval=10m');
    await eventually('the first look at the groups', () => fleet.calls(ASK));

    const [action] = node.scaleIn();
    metadata.instance.targetLifecycleState = 'Terminated';
    await eventually('a deadline', async () =>
      (await node.condition())?.message.includes('Deadline'),
    );
    await pod.stopping();
    expect(action.result).toBeUndefined();
    await pod.finish();
    expect((await node.event('HookCompleted')).message).toContain('the node is drained');
  },
);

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
