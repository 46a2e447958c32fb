import { compareText, truncate } from '../util/text.ts';
import { hasBeenReady, type CheckStatus, type Verdict } from './check-status.ts';
import { setConditions, type ConditionState } from './conditions.ts';
import { outcomeRank, type Finding, type Outcome } from './finding.ts';
import { applyGrace, type Moment, type Shown } from './grace.ts';
import { withError, withProcessing, withSuccess, type OperationStatus } from './operation.ts';

/** One probe's findings, by condition type. */
export type Findings = ReadonlyMap<string, Finding>;

const appearance: Record<Verdict, Pick<ConditionState, 'status' | 'severity'>> = {
  ready: { status: 'True' },
  pending: { status: 'False', severity: 'Warning' },
  degraded: { status: 'False', severity: 'Error' },
  terminal: { status: 'False', severity: 'Error' },
  unreachable: { status: 'Unknown' },
};

const errorOutcomes: readonly Outcome[] = ['terminal', 'degraded', 'unreachable'];
const allReady = 'Every resource is ready.';

/** A check's next status. It equals `previous` unless something that a reader cares about changed. */
export function nextStatus(
  previous: CheckStatus | undefined,
  findings: Findings,
  moment: Moment,
): CheckStatus {
  const byName = [...findings].sort(([a], [b]) => compareText(a, b));
  const shown = byName.map(([type, finding]) => applyGrace(previous, type, finding, moment));
  const [worst] = shown.toSorted((a, b) => outcomeRank[a.verdict] - outcomeRank[b.verdict]);
  if (!worst) throw new Error('A status needs at least one finding');

  const isReady = worst.verdict === 'ready';
  const isFailed = worst.verdict === 'terminal';
  const hasSucceeded = isReady || hasBeenReady(previous);

  const states: ConditionState[] = [
    { ...stateOf(worst), type: 'Ready', ...(isReady && { reason: 'Ready', message: allReady }) },
    ...shown.map(stateOf),
  ];
  if (isFailed) states.push({ ...stateOf(worst), type: 'Stalled', status: 'True' });

  const troubles = byName
    .map(([, finding]) => finding)
    .filter(({ outcome }) => errorOutcomes.includes(outcome))
    .sort((a, b) => outcomeRank[a.outcome] - outcomeRank[b.outcome]);

  return {
    ...nextOperation(previous, { shown, worst, troubles, hasSucceeded }, moment),
    observedGeneration: moment.generation,
    phase: phaseOf(worst.verdict, hasSucceeded),
    conditions: setConditions(previous?.conditions, states, moment),
    findings: shown.map(({ type, verdict, cause, heldSince }) => ({
      type,
      verdict,
      ...(cause && { cause }),
      ...(heldSince !== undefined && { heldSince }),
    })),
    ...(isFailed && { failureReason: worst.reason, failureMessage: truncate(worst.message) }),
  };
}

function stateOf({ type, verdict, reason, message }: Shown): ConditionState {
  return { type, ...appearance[verdict], reason, message };
}

function phaseOf(worst: Verdict, hasSucceeded: boolean): CheckStatus['phase'] {
  if (worst === 'terminal') return 'Failed';
  if (worst === 'ready') return 'Provisioned';
  return hasSucceeded ? 'Degraded' : 'Provisioning';
}

function nextOperation(
  previous: CheckStatus | undefined,
  probed: { shown: Shown[]; worst: Shown; troubles: Finding[]; hasSucceeded: boolean },
  { generation, now }: Moment,
): OperationStatus {
  const { shown, worst, troubles } = probed;
  const before: OperationStatus = { lastOperation: previous?.lastOperation };
  const report = { type: probed.hasSucceeded ? 'Reconcile' : 'Create', generation, now } as const;

  if (troubles[0]) {
    const codes = troubles.flatMap((finding) => finding.codes ?? []);
    return withError(
      { ...before, lastError: previous?.lastError },
      {
        ...report,
        description: truncate(troubles[0].message),
        codes: [...codes, ...codesOfHeldFailure(previous, shown)],
      },
    );
  }
  if (worst.verdict === 'ready') return withSuccess(before, { ...report, description: allReady });
  const progress = (100 * shown.filter(({ verdict }) => verdict === 'ready').length) / shown.length;
  return withProcessing(before, { ...report, description: truncate(worst.message), progress });
}

/** A failure that grace holds keeps its codes. Throttling belongs to one probe, so it is not kept. */
function codesOfHeldFailure(previous: CheckStatus | undefined, shown: Shown[]): string[] {
  if (!shown.some(({ verdict, heldSince }) => verdict === 'terminal' && heldSince)) return [];
  const codes = previous?.lastError?.codes ?? [];
  return codes.filter((code) => code !== 'ERR_INFRA_RATE_LIMITS_EXCEEDED');
}
