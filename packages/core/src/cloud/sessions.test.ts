import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { FindingError, throttled, unauthenticated } from '../status/finding.ts';
import { systemClock } from '../util/clock.ts';
import { Sessions } from './sessions.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp() {
  let issued = 0;
  const signIn = vi.fn(async () => ({ session: ++issued, expiresAt: Date.now() + 3_600_000 }));
  const sessions = new Sessions(signIn, systemClock);
  const open = (needs, password = 'a') => sessions.open({ user: 'u', password }, needs);
  return { signIn, open };
}

it('shares one sign-in among identical credentials, and only among those', async () => {
  const { open } = setUp();
  const opened = await Promise.all([open(), open(), open({}, 'b')]);
  expect(opened.map(({ session }) => session)).toEqual([1, 1, 2]);
});

it('signs in again two minutes before the token runs out', async () => {
  const { open } = setUp();
  await open();
  vi.advanceTimersByTime(3_479_000);
  expect((await open()).session).toBe(1);
  vi.advanceTimersByTime(1000);
  expect((await open()).session).toBe(2);
});

it('replaces a refused session once, however many checks saw it refused', async () => {
  const { open } = setUp();
  const refused = await open();
  const replaced = [...(await Promise.all([open({ refused }), open({ refused })]))];
  replaced.push(await open({ refused }));
  expect(replaced.map(({ session }) => session)).toEqual([2, 2, 2]);
});

it('tries a rejected password a handful of times in an hour of asking', async () => {
  const { open, signIn } = setUp();
  signIn.mockRejectedValue(new FindingError(unauthenticated('no')));
  for (let second = 0; second < 3600; second++) {
    await expect(open()).rejects.toThrow('no');
    vi.advanceTimersByTime(1000);
  }
  expect(signIn.mock.calls.length).toBeGreaterThanOrEqual(8);
  expect(signIn.mock.calls.length).toBeLessThanOrEqual(10);
});

it('tries it once more when its Secret has been touched', async () => {
  const { open, signIn } = setUp();
  signIn.mockRejectedValue(new FindingError(unauthenticated('no')));
  await expect(open()).rejects.toThrow();
  vi.advanceTimersByTime(10);
  const touchedAt = performance.now();
  for (let i = 0; i < 3; i++) await expect(open({ touchedAt })).rejects.toThrow();
  expect(signIn).toHaveBeenCalledTimes(2);
});

it("obeys the token endpoint's Retry-After", async () => {
  const { open, signIn } = setUp();
  signIn.mockRejectedValueOnce(new FindingError(throttled(60_000)));
  await expect(open()).rejects.toThrow();
  vi.advanceTimersByTime(59_000);
  await expect(open()).rejects.toThrow('throttling');
  vi.advanceTimersByTime(1000);
  expect((await open()).session).toBe(1);
});

it('tries a rejected password once for all the regions that share it', async () => {
  const signIn = vi.fn(async ({ region, password }) => {
    if (password === 'wrong') throw new FindingError(unauthenticated('no'));
    return { session: region };
  });
  const sessions = new Sessions(signIn, systemClock, ({ password }) => password);
  const openAll = (password) =>
    ['a', 'b', 'c', 'b'].map((region) => sessions.open({ region, password }));

  const results = await Promise.allSettled(openAll('wrong'));
  expect(results.map(({ reason }) => reason.message)).toEqual(['no', 'no', 'no', 'no']);
  await expect(sessions.open({ region: 'd', password: 'wrong' })).rejects.toThrow('no');
  expect(signIn).toHaveBeenCalledTimes(1);

  const opened = await Promise.all(openAll('right'));
  expect(opened.map(({ session }) => session)).toEqual(['a', 'b', 'c', 'b']);
  expect(signIn).toHaveBeenCalledTimes(4);
});
