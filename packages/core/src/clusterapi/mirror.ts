import { defaultCause } from '../status/cause.ts';
import type { CheckStatus, Verdict } from '../status/check-status.ts';
import { findCondition } from '../status/conditions.ts';
import { outcomeRank } from '../status/finding.ts';
import { compareText, timestamp } from '../util/text.ts';
import { isProvisioned, replicasOf, type Infra, type InfraStatus } from './objects.ts';
import { cutToShape, shapeOfField, type Shape } from './shape.ts';

type InfraCondition = NonNullable<InfraStatus['conditions']>[number];

interface ConditionWithVerdict extends InfraCondition {
  verdict: Verdict;
}

export interface MirrorInput {
  object: Infra;
  check: CheckStatus;
  /** The installed CRD's schema of the status. */
  shape: Shape | undefined;
  /** Every condition type that the check's kind can have. Any other is somebody else's. */
  ownedTypes: readonly string[];
  isCluster: boolean;
  /** What the check remembers of the object, whose own status does not survive a move. */
  wasProvisioned: boolean;
  /** False where the parent's controller cannot take the failure fields. */
  mayFail: boolean;
  namesItselfInReady: boolean;
  now: number;
}

/** The next status of an owned object. It equals the present one unless something has changed. */
export function mirroredStatus(input: MirrorInput): InfraStatus {
  const { object, check, shape, isCluster } = input;
  const before = object.status;
  const wasReady = input.wasProvisioned || isProvisioned(object);

  const all = (check.findings ?? []).flatMap(({ type, verdict, cause }) => {
    const condition = findCondition(check.conditions, type);
    return condition
      ? [{ ...condition, verdict, cause: cause ?? defaultCause(verdict, condition.reason) }]
      : [];
  });
  // Trouble with our own access says nothing of the object, and a cluster's Ready gates its health checks.
  const inaccessible = wasReady ? all.filter(({ cause }) => cause === 'access') : [];
  const sections = all.flatMap((condition) =>
    inaccessible.includes(condition) ? asLastMirrored(before, condition.type) : condition,
  );
  const ready = summaryOf(sections, input, wasReady);

  const mayHideFailure = ({ type }: ConditionWithVerdict) =>
    findCondition(before.conditions, type)?.status !== 'True';
  const failure =
    input.mayFail &&
    (ready?.verdict === 'terminal'
      ? { failureReason: 'InvalidConfiguration', failureMessage: ready.message }
      : inaccessible.some(mayHideFailure) && before);
  const isReady = wasReady || ready?.verdict === 'ready';
  const ours = {
    ready: isReady,
    initialization: isReady
      ? { ...before.initialization, provisioned: true }
      : before.initialization,
    failureReason: failure ? failure.failureReason : undefined,
    failureMessage: failure ? failure.failureMessage : undefined,
    // A MachinePool runs only once this agrees with the list.
    ...(!isCluster && isReady && { replicas: replicasOf(object) }),
    conditions: mergeConditions(ready ? [ready, ...sections] : sections, input),
  };

  const others = Object.entries(before).filter(([field]) => !(field in ours));
  const { conditions, ...fields } = ours;
  return {
    ...Object.fromEntries(others),
    ...(cutToShape(fields, shape) as InfraStatus | undefined),
    ...(shapeOfField(shape, 'conditions') && { conditions }),
  };
}

function asLastMirrored(status: InfraStatus, type: string): ConditionWithVerdict[] {
  const last = findCondition(status.conditions, type);
  if (!last) return [];
  const unready = last.severity === 'Error' ? 'degraded' : 'pending';
  return [{ ...last, verdict: last.status === 'True' ? 'ready' : unready }];
}

function summaryOf(
  sections: ConditionWithVerdict[],
  input: MirrorInput,
  wasReady: boolean,
): ConditionWithVerdict | undefined {
  const [worst] = sections.toSorted(
    (a, b) => outcomeRank[a.verdict] - outcomeRank[b.verdict] || compareText(a.type, b.type),
  );
  if (worst && worst.verdict !== 'ready') return { ...worst, type: 'Ready' };
  const { spec, status } = input.object;
  // With nothing seen, an earlier writer's verdict is no more raised than lowered.
  if (!worst) return asLastMirrored(status, 'Ready')[0];
  const { host, port } = spec.controlPlaneEndpoint ?? {};
  if (!input.isCluster || wasReady || (host && port)) {
    const message = 'Every resource is ready.';
    return { type: 'Ready', verdict: 'ready', status: 'True', reason: 'Ready', message };
  }
  return {
    type: 'Ready',
    verdict: 'pending',
    status: 'False',
    severity: 'Warning',
    reason: 'WaitingForControlPlaneEndpoint',
    message:
      'Every resource is ready, but spec.controlPlaneEndpoint lacks a host or a port. Set both.',
  };
}

/** Others' conditions stay as and where they are, so that two writers never undo each other. */
function mergeConditions(conditions: ConditionWithVerdict[], input: MirrorInput): InfraCondition[] {
  const before = input.object.status.conditions ?? [];
  const ours = conditions.map((condition) => inDialect(condition, input));
  const kept = before.flatMap(
    (condition) =>
      findCondition(ours, condition.type) ??
      (input.ownedTypes.includes(condition.type) ? [] : condition),
  );
  const added = ours.filter(({ type }) => !findCondition(before, type));
  const isReady = ({ type }: InfraCondition) => type === 'Ready';
  return [...added.filter(isReady), ...kept, ...added.filter((condition) => !isReady(condition))];
}

function inDialect(condition: ConditionWithVerdict, input: MirrorInput): InfraCondition {
  const { type, status, severity, reason, message } = condition;
  const { metadata, status: before } = input.object;
  const list = shapeOfField(input.shape, 'conditions');
  const shape = list?.items ?? list;
  const last = findCondition(before.conditions, type);
  const since = last?.status === status ? last.lastTransitionTime : undefined;
  const stamped = { type, status, lastTransitionTime: since ?? timestamp(input.now) };

  const isCarriedOver = reason === last?.reason && message === last?.message;
  const namesOrigin = type === 'Ready' && input.namesItselfInReady && !isCarriedOver;
  const origin = namesOrigin ? ` @ /${metadata.name}` : '';
  // metav1.Condition requires a reason. Cluster API's v1beta1 gives one only to what is not True.
  const details = shape?.required?.includes('reason')
    ? { reason, message, observedGeneration: metadata.generation }
    : status !== 'True' && { severity, reason: reason && reason + origin, message };
  return (cutToShape({ ...stamped, ...details }, shape) ?? stamped) as InfraCondition;
}
