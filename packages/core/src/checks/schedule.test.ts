import { expect, it } from 'vitest';
import { retryPeriodMs } from './next-probe.ts';
import { ResyncSchedule } from './resync-schedule.ts';

const intervalMs = 300_000;

it('spreads a fleet over the interval, in groups of one account', () => {
  const schedule = new ResyncSchedule(0);
  const delays = Array.from({ length: 1000 }, (_, n) =>
    schedule.delayMs(`c${n}`, 'a', intervalMs, 1),
  );
  expect(new Set(delays).size).toBe(50);
  for (let tenth = 0; tenth < 10; tenth++) {
    const share = delays.filter((ms) => Math.floor((ms / intervalMs) * 10) === tenth).length;
    expect(Math.abs(share - 100)).toBeLessThanOrEqual(20);
  }
});

it('resyncs up to 100 checks that share a list together, in whatever order they come', () => {
  const schedule = new ResyncSchedule(0);
  const delays = Array.from({ length: 2000 }, (_, n) =>
    schedule.delayMs(`c${n}`, { account: 'a', list: `list-${n % 10}` }, intervalMs, 1),
  );
  expect(new Set(delays).size).toBe(20);
  expect(new Set(delays.filter((_, n) => n % 10 === 3)).size).toBe(2);
});

it("keeps a check's resync, however late its last probe ended", () => {
  const schedule = new ResyncSchedule(0);
  const turns = [10, 5000, 301_000].map((now) => now + schedule.delayMs('c', 'a', intervalMs, now));
  expect(turns).toEqual([300_000, 300_000, 600_000]);
});

it("retries a group's checks together, whenever their probes ended", () => {
  const schedule = new ResyncSchedule(0);
  const retryAt = (key, now) => now + schedule.delayMs(key, 'a', intervalMs, now, 4000);
  expect([retryAt('a', 10), retryAt('b', 900)]).toEqual([4000, 4000]);
});

it('backs off from 1 s to a minute, or to the interval after a terminal failure', () => {
  const periods = [0, 1, 2, 20].map((repeats) => retryPeriodMs(repeats, false, intervalMs));
  expect(periods).toEqual([1000, 2000, 4000, 60_000]);
  expect(retryPeriodMs(20, true, intervalMs)).toBe(intervalMs);
});
