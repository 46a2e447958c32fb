import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { testContext } from '../../test/context.ts';
import { sleep, untilAborted } from '../util/clock.ts';
import { runElection, leaseName } from './leader-election.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function stand({ context = testContext(), windDownMs = 0 } = {}) {
  const lease = { claim: vi.fn(async () => true), release: vi.fn(async () => undefined) };
  const terms = [];
  const ended = runElection(lease, context, async (leader) => {
    terms.push(leader);
    await untilAborted(leader.signal);
    await sleep(context.clock, windDownMs, new AbortController().signal);
  });
  return { lease, terms, context, ended };
}

it('steps down within 10 s of its last renewal, and leads again when it can', async () => {
  const { lease, terms } = stand();
  lease.claim.mockRejectedValue(new Error('away'));
  await vi.advanceTimersByTimeAsync(9999);
  expect([terms[0].signal.aborted, terms[0].mayWrite()]).toEqual([false, true]);
  await vi.advanceTimersByTimeAsync(1);
  expect([terms[0].signal.aborted, terms[0].mayWrite()]).toEqual([true, false]);

  lease.claim.mockResolvedValue(true);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(terms.map((leader) => leader.mayWrite())).toEqual([false, true]);
});

it('stands by for as long as a Retry-After asks', async () => {
  const { lease } = stand();
  lease.claim.mockRejectedValue(Object.assign(new Error('not now'), { retryAfterMs: 16_000 }));
  await vi.advanceTimersByTimeAsync(20_000);
  lease.claim.mockClear();
  await vi.advanceTimersByTimeAsync(32_000);
  expect(lease.claim).toHaveBeenCalledTimes(2);
});

it('steps down as soon as another holds the Lease', async () => {
  const { lease, terms } = stand();
  lease.claim.mockResolvedValue(false);
  await vi.advanceTimersByTimeAsync(2000);
  expect(terms[0].signal.aborted).toBe(true);
  expect(lease.release).not.toHaveBeenCalled();
});

it('may not write after a freeze, even before any timer has run', async () => {
  const context = testContext();
  let frozenMs = 0;
  const clock = { ...context.clock, elapsed: () => performance.now() + frozenMs };
  const { terms } = stand({ context: { ...context, clock } });
  await vi.advanceTimersByTimeAsync(100);
  frozenMs = 20_000;
  expect(terms[0].mayWrite()).toBe(false);
});

it('holds the Lease until its work has ended, and then releases it', async () => {
  const { lease, terms, context, ended } = stand({ windDownMs: 12_000 });
  await vi.advanceTimersByTimeAsync(100);
  context.stop();
  await vi.advanceTimersByTimeAsync(11_000);
  expect([terms[0].mayWrite(), lease.release.mock.calls.length]).toEqual([true, 0]);
  await vi.advanceTimersByTimeAsync(1000);
  await ended;
  expect(lease.release).toHaveBeenCalledOnce();
});

it('gives each scope a Lease of its own', () => {
  const scopes = [[], ['a'], [undefined, 'a'], [undefined, 'b']];
  expect(new Set(scopes.map((scope) => leaseName('x', scope))).size).toBe(4);
  expect(leaseName('x', [undefined, undefined])).toBe('x');
});
