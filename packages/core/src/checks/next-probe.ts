import type { CheckStatus } from '../status/check-status.ts';
import { graceEndsAt } from '../status/grace.ts';
import type { Findings } from '../status/next-status.ts';
import { backoffDelay } from '../util/backoff.ts';

/** What is on its way should be seen to arrive within this, however long the interval. */
const maxWaitForProgressMs = 60_000;

export function isSettled(status: CheckStatus | undefined): boolean {
  const isHeld = status?.findings?.some(({ heldSince }) => heldSince !== undefined);
  return status?.lastOperation?.state === 'Succeeded' && !isHeld;
}

/** When to probe an unsettled check again, after `repeats` probes that showed nothing new. */
export function retryDelayMs(
  { status, findings }: { status: CheckStatus; findings: Findings },
  timing: { repeats: number; intervalMs: number; graceMs: number; now: number },
  random?: () => number,
): number {
  const { repeats, intervalMs, graceMs, now } = timing;
  const maxMs = status.phase === 'Failed' ? intervalMs : Math.min(intervalMs, maxWaitForProgressMs);
  const backoffMs = backoffDelay(repeats, { baseMs: 1000, maxMs }, random);
  const pausesMs = [...findings.values()].map((finding) =>
    finding.outcome === 'unreachable' ? (finding.retryAfterMs ?? 0) : 0,
  );
  const waitMs = Math.max(backoffMs, Math.min(intervalMs, Math.max(...pausesMs)));
  // Grace must end on time even in a pause; the limiter keeps that probe from the cloud.
  return Math.max(0, Math.min(waitMs, (graceEndsAt(status, graceMs) ?? Infinity) - now));
}
