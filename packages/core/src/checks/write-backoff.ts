// When a status may be written again, after a write of the same findings was refused or undone.
import { backoffDelay } from '../util/backoff.ts';

/** A write that has held for this long is not being undone. */
const forgetAfterMs = 600_000;
const slowest = { leastMs: 10_000, mostMs: forgetAfterMs / 2 };
const contestedAtWrite = 4;
const slowestWriteMs = 15_000;

/** Times are on the clock's `elapsed`. */
export interface Writes {
  count: number;
  at: number;
  nextAt: number;
  wasRefused?: boolean;
}

/** The record after one more write now. It slows to once an interval. */
export function afterWrite(last: Writes | undefined, now: number, intervalMs: number): Writes {
  const count = (last && now - last.at < forgetAfterMs ? last.count : 0) + 1;
  const maxMs = Math.min(Math.max(intervalMs, slowest.leastMs), slowest.mostMs);
  // The first repeat is at once: a person may have wiped the status.
  const waitMs = count === 1 ? 0 : backoffDelay(count - 2, { baseMs: 1000, maxMs });
  return { count, at: now, nextAt: now + waitMs };
}

/**
 * A write that is still under way when its resync group is probed would cost the check a call of its
 * own. So one that is due shortly before a probe waits for it.
 */
export function repeatAt(
  { nextAt }: Writes,
  { probeAt, lastProbeAt = -Infinity }: { probeAt: number; lastProbeAt?: number },
  now: number,
): number {
  const isProbeNear = probeAt - now < Math.min(slowestWriteMs, (probeAt - lastProbeAt) / 2);
  return isProbeNear ? Math.max(nextAt, probeAt) : nextAt;
}

/** True once, when enough writes have been accepted and then undone. */
export const isNowContested = (last: Writes | undefined, next: Writes): boolean =>
  next.count === contestedAtWrite && !last?.wasRefused;
