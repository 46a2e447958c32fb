import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock } from '../util/clock.ts';
import { Batcher } from './batches.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function setUp(maxIds, answer = (ids) => ids.filter((id) => id !== 'missing'), rate = 1000) {
  const batcher = new Batcher(maxIds, rate, systemClock);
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

test.each([
  ['slowly', 15, false],
  ['slowly, as new checks', 15, true],
  ['quickly', 1, false],
])('takes under 60 calls for 1,000 IDs that come %s', async (_, gapMs, urgent) => {
  const { ask, fetch } = setUp(100, undefined, 10);
  const answered = vi.fn();
  for (let id = 0; id < 1000; id++) {
    void ask([String(id)], { urgent }).then(answered);
    await vi.advanceTimersByTimeAsync(gapMs);
    // No more wait than an account has workers.
    expect(id - answered.mock.calls.length).toBeLessThan(40);
  }
  await vi.advanceTimersByTimeAsync(400);
  expect(answered).toHaveBeenCalledTimes(1000);
  expect(fetch.mock.calls.length).toBeLessThan(60);
});

test('lets one new check go ahead of a backlog', async () => {
  const { ask, settle, rounds } = setUp(100, undefined, 10);
  await settle(ask(['a']));
  void ask(['b']);
  await vi.advanceTimersByTimeAsync(100);
  expect(rounds()).toEqual(['a']);
  await settle(ask(['c'], { urgent: true }));
  expect(rounds()).toEqual(['a', 'bc']);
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
  expect(rounds()).toEqual(['a', 'c', 'z']);
});

test('gives an answer, an absence or a failure again, until a check needs a fresher one', async () => {
  const { ask, settle, fetch, rounds } = setUp(1);
  fetch.mockRejectedValueOnce(new Error('away'));
  const askAll = (freshSince) =>
    settle(...['a', 'b', 'missing'].map((id) => ask([id], { freshSince })));
  expect(await askAll(Infinity)).toEqual(['away', { b: 'B' }, {}]);
  expect(await askAll(0)).toEqual(['away', { b: 'B' }, {}]);
  expect(rounds()).toHaveLength(3);
  expect(await askAll(systemClock.elapsed())).toEqual([{ a: 'A' }, { b: 'B' }, {}]);
  expect(rounds()).toHaveLength(6);
  await vi.advanceTimersByTimeAsync(60_000);
  await askAll(0);
  expect(rounds()).toHaveLength(9);
});
