import type { CheckStatus } from '../status/check-status.ts';
import type { Findings } from '../status/next-status.ts';
import { backoffDelay } from '../util/backoff.ts';

/** What is on its way, or an outage's end, should be seen within this, however long the interval. */
const maxWaitForProgressMs = 60_000;
const slowestWriteMs = 15_000;

export function isSettled(status: CheckStatus | undefined): boolean {
  const isHeld = status?.findings?.some(({ heldSince }) => heldSince !== undefined);
  return status?.lastOperation?.state === 'Succeeded' && !isHeld;
}

/** The time between probes of an unsettled check, after `repeats` that showed nothing new. */
export function retryPeriodMs(repeats: number, isFailed: boolean, intervalMs: number): number {
  const maxMs = isFailed ? intervalMs : Math.min(intervalMs, maxWaitForProgressMs);
  return backoffDelay(repeats, { baseMs: 1000, maxMs }, () => 0);
}

/** A write that is still under way when its resync group is probed would cost the check a call of its own. */
export function isProbeNear(
  { probeAt, lastProbeAt }: { probeAt: number; lastProbeAt: number },
  now: number,
): boolean {
  return probeAt - now < Math.min(slowestWriteMs, (probeAt - lastProbeAt) / 2);
}

/** An outage or a refusal, which as a rule hits all of an account's checks alike. */
export interface Trouble {
  reason: string;
  isFailed: boolean;
  retryAfterMs: number;
}

export function troubleIn(findings: Findings): Trouble | undefined {
  const all = [...findings.values()];
  const worst =
    all.find(({ outcome }) => outcome === 'terminal') ??
    all.find(({ outcome }) => outcome === 'unreachable');
  const pausesMs = all.map((one) => (one.outcome === 'unreachable' ? (one.retryAfterMs ?? 0) : 0));
  const retryAfterMs = Math.max(...pausesMs);
  return worst && { reason: worst.reason, isFailed: worst.outcome === 'terminal', retryAfterMs };
}

/** Whether two probes tell a reader the same. */
export function areSameFindings(a: Findings | undefined, b: Findings): boolean {
  return (
    a?.size === b.size &&
    [...b].every(([type, { outcome, reason, message }]) => {
      const other = a.get(type);
      return other?.outcome === outcome && other.reason === reason && other.message === message;
    })
  );
}
