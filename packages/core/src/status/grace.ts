import { defaultCause } from './cause.ts';
import type { CheckStatus, Verdict, VerdictRecord } from './check-status.ts';
import { findCondition } from './conditions.ts';
import type { Finding } from './finding.ts';

/** What one condition shows: this probe's finding, or an earlier one that grace holds. */
export interface Shown extends VerdictRecord {
  reason: string;
  message: string;
}

export interface Moment {
  generation: number;
  now: number;
  graceMs: number;
}

function mayHold(verdict: Verdict, { outcome }: Finding): boolean {
  if (outcome === 'unreachable') return verdict !== 'unreachable';
  return outcome === 'changing' && verdict === 'ready';
}

export function applyGrace(
  previous: CheckStatus | undefined,
  type: string,
  finding: Finding,
  { generation, now, graceMs }: Moment,
): Shown {
  const sameSpec = previous?.observedGeneration === generation ? previous : undefined;
  const record = findCondition(sameSpec?.findings, type);
  const condition = findCondition(sameSpec?.conditions, type);

  if (record && condition && mayHold(record.verdict, finding)) {
    // To the millisecond: rounding down would cut a short grace period by up to a second.
    const heldSince = record.heldSince ?? new Date(now).toISOString();
    if (now < Date.parse(heldSince) + graceMs) {
      return { ...record, heldSince, reason: condition.reason, message: condition.message };
    }
  }
  const verdict = finding.outcome === 'changing' ? 'pending' : finding.outcome;
  const { reason, message, cause } = finding;
  // The default is left out, so that a status from a version without causes needs no write.
  const statesCause = cause && verdict !== 'ready' && cause !== defaultCause(verdict, reason);
  return { type, verdict, reason, message, ...(statesCause && { cause }) };
}

/** When the first held verdict runs out, if any is held. */
export function graceEndsAt(status: CheckStatus, graceMs: number): number | undefined {
  const starts = (status.findings ?? []).flatMap(({ heldSince }) => heldSince ?? []);
  return starts.length > 0 ? Math.min(...starts.map(Date.parse)) + graceMs : undefined;
}
