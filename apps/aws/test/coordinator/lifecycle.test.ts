import { describe, expect, test } from 'vitest';
import { queueEvents } from '../../simulator/events.ts';
import { openWorld, seconds } from './stand-ins.ts';

const drain = { name: 'drain', transition: 'TERMINATING', heartbeatTimeout: 300 };
const join = { name: 'join', transition: 'LAUNCHING' };
const polling = { pollCloud: true, lifecycleHooks: ['drain'] };
const queued = { hasQueue: true, lifecycleHooks: ['drain'], launchHooks: ['join'] };

/** One Node, whose instance waits for the hook `drain` and has its notice. */
async function held(flags, state) {
  const world = openWorld([drain]);
  const node = world.add();
  const coordinator = world.start({ ...polling, ...flags });
  await seconds(15);
  const [action] = node.scaleIn(state);
  await seconds(10);
  const [{ deadline }] = node.notices();
  const untilDeadline = (offset = 0) => seconds((deadline - Date.now()) / 1000 + offset);
  return { world, node, coordinator, action, deadline, untilDeadline };
}

describe('a termination hook', () => {
  test('is completed once the node is drained, and Auto Scaling has said since that it waits', async () => {
    const { world, node, action } = await held();
    world.failing.add('members');
    node.change({ drain: 'drained' });
    await seconds(15);
    expect(action.result).toBeUndefined();
    world.failing.clear();
    await seconds(30);
    expect(action.result).toBe('CONTINUE');
    expect(node.events()).toEqual([expect.stringMatching(/^HookCompleted: .*the node is drained/)]);
    expect(world.calls('complete')).toHaveLength(1);
  });

  test('is held to the deadline by a drain that does not end, and no longer', async () => {
    const { node, action, untilDeadline } = await held({ drainTimeout: 1_000_000 });
    await untilDeadline();
    expect(action.result).toBeUndefined();
    expect(action.heartbeats).toHaveLength(11);
    await seconds(7);
    expect(node.events()).toEqual([expect.stringContaining('ran out of time')]);
  });

  test.for(['members', 'membersOf', 'hooksOf', 'instances'])(
    'gets its heartbeats while the call for %s fails',
    async (call) => {
      const { world, action } = await held({ drainTimeout: 1_000_000 });
      world.failing.add(call);
      await seconds(900);
      expect(Date.now() - action.heartbeats.at(-1)).toBeLessThanOrEqual(100_000);
    },
  );

  test('gives the drain its deadline though the hooks cannot be read at the scale-in', async () => {
    const world = openWorld([drain]);
    const node = world.add();
    world.start(polling);
    await seconds(7200);
    expect(world.calls('hooksOf').length).toBeLessThan(6);
    world.failing.add('hooksOf');
    node.scaleIn();
    await seconds(15);
    expect(node.notices()[0].deadline - Date.now()).toBeGreaterThan(280_000);
  });

  test('is completed at once while the groups cannot be listed', async () => {
    const { world, node, action } = await held();
    world.failing.add('membersOf');
    await seconds(200);
    node.change({ drain: 'drained' });
    await seconds(1);
    expect(action.result).toBe('CONTINUE');
  });

  test('gets heartbeats to the deadline after the Lease is lost, but no completion', async () => {
    const { world, coordinator, action, deadline } = await held({ drainTimeout: 1_000_000 });
    coordinator.stepDown();
    await seconds(2000);
    expect(action.heartbeats.at(-1)).toBeGreaterThan(deadline - 100_000);
    expect(action.heartbeats.at(-1)).toBeLessThanOrEqual(deadline + 5000);
    expect(world.calls('complete')).toEqual([]);
    expect(await coordinator.oldestHooks()).toEqual({});
  });

  test.for(['a new term', 'a new process'])('is finished by %s, with its deadline', async (how) => {
    const { world, node, coordinator, action, deadline } = await held();
    if (how === 'a new term') coordinator.stepDown();
    else coordinator.kill();
    await seconds(100);
    if (how === 'a new term') coordinator.lead();
    else world.start(polling);
    await seconds(20);
    expect(node.notices()).toMatchObject([{ deadline }]);
    node.change({ drain: 'drained' });
    await seconds(1);
    expect(action.result).toBe('CONTINUE');
  });

  test('that cannot be completed is tried ever more slowly, and left to its timeout', async () => {
    const { world, node, coordinator, action } = await held();
    world.failing.add('complete');
    node.change({ drain: 'drained' });
    await seconds(250);
    expect(await coordinator.oldestHooks()).toEqual({ completing: 250, launching: 0 });
    expect(world.calls('complete').length).toBeLessThan(13);
    await seconds(400);
    expect(action.result).toBe('TIMEOUT');
    expect(world.logs.filter((line) => line.includes('Cannot complete'))).toHaveLength(1);
  });

  test('gives its deadline while load balancers still let go, and is completed when it waits', async () => {
    const world = openWorld([drain]);
    const node = world.add();
    node.member.lifecycleState = 'Terminating';
    world.start(polling);
    await seconds(2);
    const [{ deadline }] = node.notices();
    expect(deadline - Date.now()).toBe(299_000);
    node.change({ drain: 'drained' });
    await seconds(60);
    expect([world.calls('heartbeat'), world.calls('complete')]).toEqual([[], []]);
    const [action] = node.scaleIn();
    await seconds(12);
    expect([action.result, node.notices()[0].deadline]).toEqual(['CONTINUE', deadline]);
  });

  test("gives its deadline within three seconds of an agent's notice, though Auto Scaling lags", async () => {
    const world = openWorld([drain]);
    const node = world.add();
    world.start(queued);
    await seconds(22);
    node.change({ hasOthersTermination: true });
    await seconds(1.5);
    expect(node.notices()).toEqual([]);
    node.member.lifecycleState = 'Terminating';
    await seconds(1);
    expect(node.notices()).toMatchObject([{ id: 'scale-in', deadline: expect.any(Number) }]);
  });

  test("an agent's notice that is no scale-in is asked about for a minute, and marks nothing", async () => {
    const world = openWorld([drain]);
    const node = world.add();
    world.start({ hasQueue: true });
    await seconds(5);
    for (let change = 0; change < 300; change++) {
      node.change({ hasOthersTermination: true });
      await seconds(1);
    }
    expect(node.notices()).toEqual([]);
    expect(world.calls('members').length).toBeLessThanOrEqual(10);
  });

  test("of an instance with no Node is completed in this cluster's groups, and in no other", async () => {
    const world = openWorld([drain]);
    const [deleted, neverJoined] = [world.add(), world.add({ hasNode: false })];
    const foreign = world.add({ hasNode: false, group: 'theirs' });
    const actions = [deleted, neverJoined, foreign].flatMap((node) => node.scaleIn());
    const results = () => actions.map(({ result }) => result);
    world.start(polling);
    await seconds(45);
    expect(results()).toEqual([undefined, 'CONTINUE', undefined]);
    deleted.remove();
    await seconds(29);
    expect(actions[0].result).toBeUndefined();
    await seconds(3);
    expect(results()).toEqual(['CONTINUE', 'CONTINUE', undefined]);
    expect(actions[2].heartbeats).toEqual([]);
    expect(new Set(world.calls('membersOf').flatMap(({ input }) => input))).toEqual(
      new Set(['workers']),
    );
  });

  test('is held to its deadline while the instance may have a Node that names no cloud', async () => {
    const world = openWorld([drain]);
    world.add();
    world.add({ hasNode: false }).register({ isUnmatched: true });
    const [action] = world.add({ hasNode: false }).scaleIn();
    world.start({ ...polling, drainTimeout: 300_000 });
    await seconds(295);
    expect(action.result).toBeUndefined();
    await seconds(45);
    expect(action.result).toBe('CONTINUE');
  });

  test.for(['Terminating', 'Warmed:Terminating'])(
    'in %s:Wait, of a group that never had a Node, is completed on a message, through a restart',
    async (state) => {
      const world = openWorld([drain]);
      const node = world.add({ hasNode: false });
      const [action] = node.scaleIn(state);
      const message = world.queue.send(queueEvents.lifecycle(node.id, 'workers', drain));
      const first = world.start(queued);
      await seconds(15);
      first.kill();
      world.start(queued);
      await seconds(45);
      expect([action.result, world.queue.messages.size]).toEqual(['CONTINUE', 0]);
      expect(message.receives).toBeLessThan(10);
    },
  );

  test('keeps its deadline for a Node that registers again', async () => {
    const { node, deadline } = await held();
    node.remove();
    await seconds(12);
    node.register();
    await seconds(2);
    expect(node.notices()).toMatchObject([{ deadline }]);
  });

  test('is completed again for a second scale-in', async () => {
    const { node, action } = await held({}, 'Warmed:Pending');
    node.change({ drain: 'drained' });
    await seconds(1);
    node.member.lifecycleState = 'InService';
    await seconds(20);
    const [second] = node.scaleIn();
    await seconds(15);
    expect([action.result, second.result]).toEqual(['CONTINUE', 'CONTINUE']);
  });

  test('is completed while EC2 is down, and an instance that has left its group keeps its mark', async () => {
    const { world, node } = await held();
    world.failing.add('instances');
    world.groups.get('workers').instances.shift();
    const other = world.add();
    const [action] = other.scaleIn();
    other.change({ drain: 'drained' });
    await seconds(60);
    expect([action.result, node.notices().length]).toEqual(['CONTINUE', 1]);
    expect(world.calls('instances')).toHaveLength(1);
  });
});

describe("hooks' names", () => {
  const kops = { ...drain, name: 'nodes-a-NTHLifecycleHook' };

  test.for([
    ['*-NTHLifecycleHook', 'CONTINUE', /^info: .*left alone: backup\.$/],
    [
      'NTHLifecycleHook',
      undefined,
      /^warn: .*--lifecycle-hooks.*nodes-a-NTHLifecycleHook, backup\.$/,
    ],
  ])('%s gives %s, and the others are named once', async ([pattern, result, line]) => {
    const world = openWorld([kops, { ...drain, name: 'backup' }, join]);
    const nodes = [world.add(), world.add()];
    const [ours, theirs] = nodes.flatMap((node) => node.scaleIn());
    world.start({ ...polling, lifecycleHooks: [pattern] });
    nodes[0].change({ drain: 'drained' });
    await seconds(200);
    expect([ours.result, theirs.result, theirs.heartbeats]).toEqual([result, undefined, []]);
    expect(world.logs).toEqual([expect.stringMatching(line)]);
  });
});

test('a root-volume replacement is maintenance for good, until the instance is in service', async () => {
  const { node, action } = await held({}, 'ReplacingRootVolume');
  expect(node.notices()).toMatchObject([{ kind: 'maintenance', underWay: true, forGood: true }]);
  node.change({ drain: 'drained' });
  await seconds(1);
  expect(action.result).toBe('CONTINUE');
  for (const state of ['RootVolumeReplaced', 'Pending', 'InService']) {
    expect(node.notices()).toHaveLength(1);
    node.member.lifecycleState = state;
    await seconds(11);
  }
  expect(node.notices()).toEqual([]);
});

describe('a warm pool', () => {
  test('keeps the notice of an instance that is parked, through a restart, until it is in service', async () => {
    const { world, node, coordinator } = await held({}, 'Warmed:Pending');
    node.member.lifecycleState = 'Warmed:Running';
    coordinator.kill();
    world.start(polling);
    for (const state of ['Warmed:Running', 'Pending', 'InService']) {
      expect(node.notices()).toMatchObject([{ kind: 'termination' }]);
      node.member.lifecycleState = state;
      await seconds(11);
    }
    expect(node.notices()).toEqual([]);
  });

  test('gives no old notice to the new Node of an instance that comes back', async () => {
    const { node } = await held({}, 'Warmed:Pending');
    node.member.lifecycleState = 'Warmed:Stopped';
    await seconds(11);
    node.remove();
    node.member.lifecycleState = 'Pending';
    node.register();
    expect(node.notices()).toEqual([]);
    await seconds(20);
    expect(node.notices()).toEqual([]);
  });

  test.for([true, false])('fills, and marks no Node (it has one: %s)', async (hasNode) => {
    const world = openWorld([drain, join]);
    const node = world.add({ hasNode });
    const [action] = node.launch('Warmed:Pending');
    world.start(queued);
    world.queue.send(
      queueEvents.lifecycle(node.id, 'workers', { ...join, Destination: 'WarmPool' }),
    );
    await seconds(4);
    expect([action.result, world.queue.messages.size]).toEqual(['CONTINUE', 0]);
    if (hasNode) expect(node.notices()).toEqual([]);
  });
});

test('a launch hook gets no heartbeats, and is completed when the Node is Ready, however late', async () => {
  const world = openWorld([join]);
  const node = world.add({ hasNode: false });
  const [action] = node.launch();
  const message = world.queue.send(queueEvents.lifecycle(node.id, 'workers', join));
  const first = world.start(queued);
  await seconds(600);
  expect((await first.oldestHooks()).launching).toBeGreaterThan(595);
  first.kill();
  world.start(queued);
  await seconds(5);
  node.register({ isReady: false });
  await seconds(5);
  expect([action.result, action.heartbeats, message.receives]).toEqual([undefined, [], 1]);
  node.change({ isReady: true });
  await seconds(1);
  expect(action.result).toBe('CONTINUE');
});

test('a quiet cluster costs three lists a poll, and an instance in no group a question now and then', async () => {
  const world = openWorld([drain]);
  const [, loner] = [world.add(), world.add({ group: 'none' })];
  world.groups.delete('none');
  world.start(polling);
  await seconds(995);
  const counts = ['membersOf', 'inStates', 'withEvents', 'instances', 'hooksOf'].map(
    (name) => world.calls(name).length,
  );
  expect(counts).toEqual([99, 100, 100, 0, 1]);
  expect(world.calls('members').slice(1)).toMatchObject([{ input: [loner.id] }]);
});
