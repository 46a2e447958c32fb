import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { testContext } from '../../test/context.ts';
import { Metrics } from '../runtime/metrics.ts';
import { untilAborted } from '../util/clock.ts';
import { formatMessages } from './formats.ts';
import { createNotifier, Notifier } from './notifier.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000);
const about = (name, type = 'node.terminating') => ({
  type,
  kind: 'Node',
  name,
  condition: 'Terminating',
  reason: 'Because',
  message: 'Going.',
});
const busy = (retryAfterMs) => ({ problem: 'busy', isFinal: false, retryAfterMs });

/** `answer` gives the failure of each attempt, if any. */
function setUp(answer = () => undefined) {
  const context = testContext();
  const startedAt = Date.now();
  const posts = [];
  const counts = {};
  const notifier = new Notifier(
    {
      async post({ id, body }, signal) {
        posts.push({ id, at: (Date.now() - startedAt) / 1000, items: JSON.parse(body).data.items });
        return answer(posts.length, signal);
      },
      format: (batch) => formatMessages('cloudevents', batch, { component: 'test' }),
      count: (result, more) => (counts[result] = (counts[result] ?? 0) + more),
    },
    context,
  );
  return { ...context, notifier, posts, counts };
}

it('sends 200 nodes over a minute as a few messages, and is prompt again afterwards', async () => {
  const { notifier, posts, counts } = setUp();
  for (let index = 0; index < 200; index++) {
    notifier.send(about(`node-${index}`));
    await pass(0.3);
  }
  await pass(90);
  expect(posts[0].at).toBe(2);
  expect(posts.length).toBeLessThanOrEqual(6);
  expect(new Set(posts.flatMap(({ items }) => items.map(({ name }) => name))).size).toBe(200);
  expect(counts).toEqual({ delivered: 200 });

  notifier.send(about('late'));
  await pass(2);
  expect(posts.at(-1).items).toMatchObject([{ name: 'late' }]);
});

it('ends on the latest state of a condition that flaps', async () => {
  const { notifier, posts } = setUp();
  for (let round = 0; round < 50; round++) {
    notifier.send(about('a', 'node.withdrawn'));
    notifier.send(about('a', 'node.terminating'));
  }
  await pass(60);
  expect(posts).toMatchObject([
    { at: 2, items: [{ type: 'node.withdrawn' }] },
    { at: 3, items: [{ type: 'node.terminating' }] },
  ]);
});

it.each([
  [45_000, 47],
  [86_400_000, 902],
])('honours a Retry-After of %i ms, and keeps the ID', async (retryAfterMs, at) => {
  const { notifier, posts, counts } = setUp((nth) => (nth === 1 ? busy(retryAfterMs) : undefined));
  notifier.send(about('a'));
  await pass(3600);
  expect(posts).toMatchObject([{ at: 2 }, { at, id: posts[0].id }]);
  expect(counts).toEqual({ retried: 1, delivered: 1 });
});

it('backs off, gives up after ten attempts, and goes on to the next', async () => {
  const { notifier, posts, counts } = setUp((nth) => (nth <= 10 ? busy() : undefined));
  notifier.send(about('a'));
  await pass(10);
  notifier.send(about('b'));
  await pass(3600);
  expect(posts.map(({ items }) => items[0].name).join('')).toBe('aaaaaaaaaab');
  expect(posts[9].at).toBeGreaterThan(6 * 60);
  expect(counts).toEqual({ retried: 9, failed: 1, delivered: 1 });
});

it('does not repeat what the receiver refuses', async () => {
  const { notifier, posts, counts } = setUp(() => ({ problem: 'gone', isFinal: true }));
  notifier.send(about('a'));
  await pass(3600);
  expect([posts.length, counts]).toEqual([1, { failed: 1 }]);
});

it('drops the oldest from a full queue, with one warning', async () => {
  const { notifier, posts, counts, logs } = setUp();
  for (let index = 0; index < 5100; index++) notifier.send(about(`node-${index}`));
  await pass(600);
  expect(counts).toEqual({ dropped: 100, delivered: 5000 });
  expect(posts[0].items[0].name).toBe('node-100');
  expect(logs.filter(({ msg }) => msg.includes('dropping'))).toHaveLength(1);
});

it('sends what is queued at a shutdown, without the wait', async () => {
  const { notifier, posts, stop } = setUp();
  notifier.send(about('a'));
  stop();
  await notifier.flush();
  expect(posts).toMatchObject([{ at: 0 }]);
});

it('lets a receiver that hangs hold a shutdown for five seconds', async () => {
  const { notifier, counts, stop } = setUp((_, signal) => untilAborted(signal).then(() => busy()));
  notifier.send(about('a'));
  stop();
  const flushed = notifier.flush();
  await pass(5);
  await flushed;
  expect(counts).toEqual({ failed: 1 });
});

it('tries again within a shutdown', async () => {
  const { notifier, counts, stop } = setUp((nth) => (nth < 3 ? busy() : undefined));
  notifier.send(about('a'));
  stop();
  await Promise.all([notifier.flush(), pass(5)]);
  expect(counts).toEqual({ retried: 2, delivered: 1 });
});

it.each([
  ['delivered', undefined, true],
  ['refused for good', { problem: 'gone', isFinal: true }, true],
  ['given up', busy(), false],
])('tells its caller of what is %s', async (_, failure, isSettled) => {
  const onDone = vi.fn();
  setUp(() => failure).notifier.send(about('a'), onDone);
  await pass(3600);
  expect(onDone.mock.calls).toEqual([[isSettled]]);
});

it('is off without a URL and in a dry run, and refuses a key alone', () => {
  const create = (flags) =>
    createNotifier(flags, { component: 'test', metrics: new Metrics() }, testContext());
  const notifyUrl = 'http://127.0.0.1:1/';
  expect(create({ notifyUrl })).toBeInstanceOf(Notifier);
  expect(create({})).toBeUndefined();
  expect(create({ notifyUrl, dryRun: true })).toBeUndefined();
  expect(() => create({ notifySecret: Buffer.alloc(32) })).toThrow('without --notify-url');
});
