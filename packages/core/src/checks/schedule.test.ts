import { expect, it } from 'vitest';
import { throttled } from '../status/finding.ts';
import { retryDelayMs } from './next-probe.ts';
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

it("keeps a check's turn, however late its last probe ended", () => {
  const schedule = new ResyncSchedule(0);
  const turns = [10, 5000, 301_000].map((now) => now + schedule.delayMs('c', 'a', intervalMs, now));
  expect(turns).toEqual([300_000, 300_000, 600_000]);
});

const delay = ({ status = {}, finding, repeats = 0 }) =>
  retryDelayMs(
    { status, findings: new Map(finding && [['A', finding]]) },
    { repeats, intervalMs, graceMs: 30_000, now: 0 },
    () => 0,
  );

it('backs off from 1 s to a minute, or to the interval after a terminal failure', () => {
  expect([0, 1, 2, 20].map((repeats) => delay({ repeats }))).toEqual([1000, 2000, 4000, 60_000]);
  expect(delay({ repeats: 20, status: { phase: 'Failed' } })).toBe(intervalMs);
});

it('waits out a Retry-After, but not past the end of grace', () => {
  const finding = throttled(120_000);
  const findings = [{ type: 'A', verdict: 'ready', heldSince: new Date(0).toISOString() }];
  expect(delay({ finding })).toBe(120_000);
  expect(delay({ finding, status: { findings } })).toBe(30_000);
});
