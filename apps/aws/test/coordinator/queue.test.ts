import { expect, test } from 'vitest';
import { queueEvents } from '../../simulator/events.ts';
import { openWorld, seconds } from './stand-ins.ts';

const queued = { hasQueue: true };
const drain = { name: 'drain', transition: 'TERMINATING' };
const reboot = { Code: 'system-reboot', InstanceEventId: 'e-1', Description: 'reboot' };
const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000);

test.for([
  ['a state change', (id) => queueEvents.stateChange(id, 'terminated')],
  ['a Health event', (id) => queueEvents.scheduledChange([id])],
  ['a hook that no flag names', (id) => queueEvents.lifecycle(id, 'workers', drain)],
])('%s of an instance with no Node is deleted at once, with no question', async ([, eventFor]) => {
  const world = openWorld();
  const { id } = world.add({ hasNode: false });
  world.start(queued);
  await seconds(5);
  world.queue.send(eventFor(id));
  await seconds(1);
  expect(world.queue.messages.size).toBe(0);
  expect([...world.calls('instances'), ...world.calls('members')]).toEqual([]);
});

test("a warning with no Node goes before a dead-letter queue takes it, and what can't be read does not", async () => {
  const world = openWorld();
  const warning = world.queue.send(queueEvents.spot(world.add({ hasNode: false }).id));
  const garbled = world.queue.send('{"detail');
  world.start(queued);
  await seconds(115);
  expect(world.queue.messages.size).toBe(2);
  await seconds(190);
  expect(world.queue.messages.size).toBe(0);
  expect(warning.receives).toBeLessThan(10);
  expect(garbled.receives).toBeGreaterThan(10);
  expect(world.logs).toEqual([expect.stringContaining('no event that AWS sends')]);
});

test.for([
  ['a spot warning', queueEvents.spot, 'termination'],
  ['a rebalance recommendation', queueEvents.rebalance, 'rebalance'],
])('%s reaches a Node that registers late, and again', async ([, eventFor, kind]) => {
  const world = openWorld();
  const node = world.add({ hasNode: false });
  world.start(queued);
  world.queue.send(eventFor(node.id));
  for (let time = 0; time < 2; time++) {
    await seconds(12);
    node.register();
    await seconds(1.5);
    expect(node.notices()).toMatchObject([{ kind }]);
    expect(world.queue.messages.size).toBe(0);
    node.remove();
  }
});

test('a Node that registers again has its warning back before EC2 answers, but not after a new start', async () => {
  const world = openWorld();
  const node = world.add();
  world.start(queued);
  world.queue.send(queueEvents.spot(node.id, { action: 'stop' }));
  await seconds(5);
  node.remove();
  await seconds(12);
  node.register();
  expect(node.notices()).toHaveLength(1);

  node.remove();
  await seconds(200);
  node.instance.launchedAt = Date.now();
  node.register();
  expect(node.notices()).toEqual([]);
  await seconds(20);
  expect(node.notices()).toEqual([]);
});

test('a spot warning behind 5,000 state changes of other instances is marked within two seconds', async () => {
  const world = openWorld();
  const [node, other] = [world.add(), world.add({ hasNode: false })];
  world.start(queued);
  await seconds(5);
  const change = queueEvents.stateChange(other.id, 'terminated');
  const changes = Array.from({ length: 5000 }, () => world.queue.send(change));
  world.queue.send(queueEvents.spot(node.id));
  await seconds(2);
  expect([node.notices().length, world.queue.messages.size]).toEqual([1, 0]);
  expect(changes.filter(({ receives }) => receives > 1)).toEqual([]);
});

test('a message stays until its notice is on the Node', async () => {
  const world = openWorld();
  const node = world.add();
  world.start(queued);
  world.setAway(true);
  world.queue.send(queueEvents.spot(node.id));
  await seconds(150);
  expect(world.queue.messages.size).toBe(1);
  world.setAway(false);
  await seconds(11);
  expect([node.notices().length, world.queue.messages.size]).toEqual([1, 0]);
});

test('late messages that AWS disproves mark nothing, and one that is ahead of EC2 is kept', async () => {
  const world = openWorld();
  const [restarted, lagging] = [world.add({ launchedAt: Date.now() - 60_000 }), world.add()];
  const time = minutesAgo(4);
  world.queue.send(queueEvents.spot(restarted.id, { action: 'stop', time }));
  world.queue.send(queueEvents.rebalance(restarted.id, time));
  world.queue.send(queueEvents.stateChange(restarted.id, 'stopped', time));
  world.queue.send(queueEvents.scheduledChange([restarted.id], time));
  world.queue.send(queueEvents.lifecycle(restarted.id, 'workers', drain, time));
  const early = world.queue.send(queueEvents.stateChange(lagging.id, 'stopping'));
  world.start(queued);
  await seconds(30);
  expect([...restarted.notices(), ...lagging.notices()]).toEqual([]);
  expect([...world.queue.messages]).toEqual([early]);

  lagging.instance.state = 'stopping';
  await seconds(11);
  expect([lagging.notices().length, world.queue.messages.size]).toEqual([1, 0]);
});

test('scheduled events are listed at the start and every five minutes, with no message', async () => {
  const world = openWorld();
  const later = world.add();
  world.start(queued);
  await seconds(290);
  expect(world.calls('withEvents')).toHaveLength(1);
  later.instance.events = [reboot];
  await seconds(11);
  expect(later.notices()).toMatchObject([{ kind: 'maintenance', id: 'e-1' }]);
});

test('deletions that fail are tried ever more slowly, however many messages come', async () => {
  const world = openWorld();
  world.failing.add('delete');
  world.start(queued);
  for (let count = 0; count < 60; count++) {
    world.queue.send(queueEvents.test());
    await seconds(1);
  }
  expect(world.calls('delete').length).toBeLessThanOrEqual(7);
  world.failing.clear();
  await seconds(31);
  expect(world.queue.messages.size).toBe(0);
});
