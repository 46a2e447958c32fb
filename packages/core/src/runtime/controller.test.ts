import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { testContext } from '../../test/context.ts';
import { sleep, untilAborted } from '../util/clock.ts';
import { Controller } from './controller.ts';
import { Metrics } from './metrics.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const done = { next: 'done' };
const forever = new AbortController().signal;

function start(reconcile, options = {}) {
  const context = testContext();
  const reconciles = [];
  const controller = new Controller(
    {
      name: 'test',
      timeoutMs: 60_000,
      backoff: { baseMs: 1000, maxMs: 4000 },
      workersPerLane: 1,
      metrics: new Metrics(),
      reconcile: async (key, given) => {
        reconciles.push([key, performance.now()]);
        return reconcile({ key, ...given, wait: (ms) => sleep(context.clock, ms, forever) });
      },
      ...options,
    },
    context,
  );
  return { controller, reconciles, context };
}
const taking = (ms) => (context) => context.wait(ms).then(() => done);

it('keeps one entry per key, and the earliest time wins', async () => {
  const { controller, reconciles } = start(() => done);
  for (const delayMs of [500, 100, 900]) controller.enqueue('a', { delayMs });
  await vi.advanceTimersByTimeAsync(5000);
  expect(reconciles).toEqual([['a', 100]]);
});

it('gives a key one worker, and runs it once more if asked meanwhile', async () => {
  const { controller, reconciles } = start(taking(100), { workersPerLane: 4 });
  for (let i = 0; i < 3; i++) controller.enqueue('a');
  await vi.advanceTimersByTimeAsync(5000);
  expect(reconciles).toEqual([
    ['a', 0],
    ['a', 100],
  ]);
});

it('lets urgent work past a full lane, and other lanes past a slow one', async () => {
  const { controller, reconciles } = start(taking(1000), { laneOf: (key) => key[0] });
  for (const key of ['a1', 'a2', 'a3', 'b1']) controller.enqueue(key);
  controller.enqueue('a3', { urgent: true });
  await vi.advanceTimersByTimeAsync(5000);
  expect(Object.fromEntries(reconciles)).toEqual({ a1: 0, a3: 0, b1: 0, a2: 1000 });
});

it('backs off from a reconcile that throws, with jitter, and names the object in the log', async () => {
  const { controller, reconciles, context } = start(() => Promise.reject(new Error('boom')));
  controller.enqueue('team/a');
  await vi.advanceTimersByTimeAsync(11_000);
  [1000, 2000, 4000, 4000].forEach((most, index) => {
    const gap = reconciles[index + 1][1] - reconciles[index][1];
    expect(gap).toBeGreaterThanOrEqual(most * 0.8);
    expect(gap).toBeLessThanOrEqual(most);
  });
  expect(context.logs[0]).toMatchObject({ namespace: 'team', name: 'a' });
});

const untilCalledOff = async ({ signal }) => {
  await untilAborted(signal);
  signal.throwIfAborted();
};

it('retries a reconcile that runs out of time', async () => {
  const { controller, reconciles, context } = start(untilCalledOff);
  controller.enqueue('a');
  await vi.advanceTimersByTimeAsync(61_000);
  expect(reconciles).toHaveLength(2);
  expect(context.logs[0].msg).toContain('no answer within 60s');
});

it('starts an interrupted reconcile afresh at once, without complaint', async () => {
  const { controller, reconciles, context } = start(untilCalledOff);
  controller.enqueue('a');
  await vi.advanceTimersByTimeAsync(10);
  controller.interrupt('a');
  await vi.advanceTimersByTimeAsync(10);
  expect(reconciles.map(([, at]) => at)).toEqual([0, 10]);
  expect(context.logs).toEqual([]);
});

it('stops once the reconciles under way have ended, and starts no other', async () => {
  const { controller, reconciles, context } = start(taking(100));
  for (const key of ['a', 'b']) controller.enqueue(key);
  const stoppedAt = controller.stopped().then(() => performance.now());
  await vi.advanceTimersByTimeAsync(10);
  context.stop();
  await vi.advanceTimersByTimeAsync(1000);
  expect([await stoppedAt, reconciles]).toEqual([100, [['a', 0]]]);
});

it("waits out an error's Retry-After, if that is longer than its back-off", async () => {
  const { controller, reconciles } = start(() => {
    throw Object.assign(new Error('not now'), { retryAfterMs: 16_000 });
  });
  controller.enqueue('a');
  await vi.advanceTimersByTimeAsync(40_000);
  expect(reconciles.map(([, at]) => at)).toEqual([0, 16_000, 32_000]);
});
