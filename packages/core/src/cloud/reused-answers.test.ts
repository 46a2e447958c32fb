import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { systemClock } from '../util/clock.ts';
import { ReusedAnswers } from './reused-answers.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

it('asks once for equal questions, until a check needs a fresher answer', async () => {
  const reused = new ReusedAnswers(systemClock);
  const fetch = vi.fn(async ([id]) => new Map([[id, fetch.mock.calls.length]]));
  async function ask(ids, freshSince) {
    const asked = ids.map((id) => reused.ask([id], { fetch, urgent: false, freshSince }));
    await vi.advanceTimersByTimeAsync(1000);
    return (await Promise.all(asked)).flatMap((answers) => [...answers.values()]);
  }
  expect(await ask(['a', 'b', 'a'], Infinity)).toEqual([1, 2, 1]);
  expect(await ask(['a'], 0)).toEqual([1]);
  expect(await ask(['a'], performance.now())).toEqual([3]);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await ask(['a'], 0)).toEqual([4]);
});
