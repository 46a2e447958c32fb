import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock } from '../util/clock.ts';
import { Batcher } from './batches.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function setUp(maxIds, answer = (ids) => ids.filter((id) => id !== 'missing')) {
  const batcher = new Batcher(maxIds, systemClock);
  const fetch = vi.fn(async (ids) => new Map(answer(ids).map((id) => [id, id.toUpperCase()])));
  const ask = (ids, how) =>
    batcher.ask(ids, { fetch, urgent: false, freshSince: Infinity, ...how });
  const settle = async (...asked) => {
    const all = Promise.allSettled(asked);
    await vi.advanceTimersByTimeAsync(100);
    return (await all).map(({ value, reason }) => reason?.message ?? Object.fromEntries(value));
  };
  return { fetch, ask, settle, rounds: () => fetch.mock.calls.map(([ids]) => ids.join('')) };
}

test('asks once for those who ask together, and gives each only its own', async () => {
  const { ask, settle, rounds } = setUp(100);
  expect(await settle(ask(['a', 'b']), ask(['b', 'missing']))).toEqual([
    { a: 'A', b: 'B' },
    { b: 'B' },
  ]);
  expect(rounds()).toEqual(['abmissing']);
});

test('splits at the limit', async () => {
  const { ask, settle, rounds } = setUp(2);
  expect(await settle(ask(['a', 'b', 'c']), ask(['d', 'e']))).toEqual([
    { a: 'A', b: 'B', c: 'C' },
    { d: 'D', e: 'E' },
  ]);
  expect(rounds()).toEqual(['ab', 'cd', 'e']);
});

test('gathers while a call is out, but not for long', async () => {
  const { ask, fetch, rounds } = setUp(100);
  fetch.mockReturnValueOnce(new Promise(() => {}));
  for (const id of 'abcd') {
    ask([id]);
    await vi.advanceTimersByTimeAsync(100);
  }
  expect(rounds()).toEqual(['a']);
  await vi.advanceTimersByTimeAsync(100);
  expect(rounds()).toEqual(['a', 'bcd']);
});

test('is urgent if anyone is, and fails only the round that failed', async () => {
  const { ask, settle, fetch } = setUp(2);
  fetch.mockRejectedValueOnce(new Error('away'));
  const answers = await settle(ask(['a']), ask(['b'], { urgent: true }), ask(['c']));
  expect(answers).toEqual(['away', 'away', { c: 'C' }]);
  expect(fetch.mock.calls.map(([, { urgent }]) => urgent)).toEqual([true, false]);
});

test('serves from an earlier list only what it holds, and only while it is fresh enough', async () => {
  const { ask, settle, rounds } = setUp(100, () => ['a', 'b', 'c']);
  const before = systemClock.elapsed();
  await settle(ask(['a']));
  expect(await settle(ask(['b'], { freshSince: before }))).toEqual([{ b: 'B' }]);
  await settle(ask(['c'], { freshSince: systemClock.elapsed() }));
  await settle(ask(['b', 'z'], { freshSince: before }));
  expect(rounds()).toEqual(['a', 'c', 'bz']);
});
