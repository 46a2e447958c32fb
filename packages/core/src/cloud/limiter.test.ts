import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { parseRetryAfter } from '../util/backoff.ts';
import { systemClock } from '../util/clock.ts';
import { Limiter } from './limiter.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const { signal } = new AbortController();
const timed = (promise) => promise.then(() => Math.round(performance.now() / 10) * 10);

it("passes a second's worth at once, then keeps the rate, urgent calls first", async () => {
  const limiter = new Limiter(2, systemClock);
  const times = [false, false, false, false, true].map((urgent) =>
    timed(limiter.acquire(signal, { urgent })),
  );
  await vi.advanceTimersByTimeAsync(5000);
  expect(await Promise.all(times)).toEqual([0, 0, 1000, 1500, 500]);
});

it('turns away waiting and new calls during a pause, and no longer', async () => {
  const limiter = new Limiter(1, systemClock);
  await limiter.acquire(signal);
  const waiting = limiter.acquire(signal);
  limiter.pause(120_000);
  await expect(waiting).rejects.toMatchObject({ remainingMs: 120_000 });
  await vi.advanceTimersByTimeAsync(119_000);
  await expect(limiter.acquire(signal)).rejects.toMatchObject({ remainingMs: 1000 });
  expect(limiter.isIdle).toBe(false);
  await vi.advanceTimersByTimeAsync(1000);
  await expect(limiter.acquire(signal)).resolves.toBeUndefined();
});

it('spends nothing on a call that was called off', async () => {
  const limiter = new Limiter(1, systemClock);
  const calledOff = new AbortController();
  await limiter.acquire(signal);
  const [first, second] = [limiter.acquire(calledOff.signal), timed(limiter.acquire(signal))];
  calledOff.abort();
  await expect(first).rejects.toThrow('aborted');
  await vi.advanceTimersByTimeAsync(5000);
  expect(await second).toBe(1000);
});

it.each([
  ['120', 120_000],
  ['Thu, 01 Jan 2026 00:00:30 GMT', 30_000],
  ['0', undefined],
  ['soon', undefined],
  [undefined, undefined],
])('reads Retry-After: %s', (header, ms) => {
  expect(parseRetryAfter(header, Date.parse('2026-01-01T00:00:00Z'))).toBe(ms);
});

it("keeps one operation's calls apart, and turns away those that would wait over a minute", async () => {
  const limiter = new Limiter(10, systemClock);
  const start = performance.now();
  const ask = (operation) =>
    limiter.acquire(signal, { operation }).then(
      () => performance.now() - start,
      (error) => error.constructor.name,
    );
  limiter.spaceOut('list', 25_000);
  const times = ['list', 'list', 'list', 'get'].map(ask);
  await vi.advanceTimersByTimeAsync(70_000);
  expect(await Promise.all(times)).toEqual([25_000, 50_000, 'PausedError', 0]);
  expect(limiter.isIdle).toBe(false);
  limiter.spaceOut('list', 0);
  expect(await ask('list')).toBe(70_000);
});
