// A drain in words: what is left, what holds it, and why it is stuck.
import { listSome } from '../../status/summary.ts';
import { keyOf } from '../../util/object-key.ts';
import { compareText, oneLine, timestamp, truncate } from '../../util/text.ts';
import type { DrainState } from '../model/drain-conditions.ts';
import { describePause, type Pause } from '../model/pause.ts';
import { isStarting, type Pod } from '../model/pod.ts';
import { isDrainRequest } from '../model/requests.ts';
import type { Budget, Workloads } from '../model/workloads.ts';
import { firstSafeMoment, type Drain } from './drain.ts';
import { strandedPod, type Running } from './holding.ts';
import type { History, PodPlan } from './pod-plan.ts';

/** With no progress for this long, people are told. */
const blockedAfterMs = 60_000;

const labels: Record<PodPlan['step'], string> = {
  stopping: 'Stopping',
  evict: 'Next',
  delete: 'Next',
  attach: 'Next',
  detach: 'Waiting for a replacement',
  replacement: 'Waiting for a replacement',
  workload: 'Waiting for the rest of the workload',
  end: 'Waiting to finish',
  pause: 'Paused',
  turn: 'Waiting for a turn',
  loadBalancers: 'Waiting for load balancers',
  others: 'Critical, so last',
};

export const budgetName = ({ metadata }: Budget) => `disruption budget ${keyOf(metadata)}`;

function blockerOf({ pod, step, budget, isHeld }: PodPlan, history: History): string | undefined {
  if (labels[step] !== 'Next' || pod.stopping) return undefined;
  return history.attemptOf(pod)?.blocker ?? (budget && isHeld ? budgetName(budget) : undefined);
}

/** Names the pods, by what holds them. */
function describePods(plans: readonly PodPlan[], history: History): string {
  const namesByLabel = new Map<string, string[]>();
  for (const plan of plans) {
    const blocker = blockerOf(plan, history);
    const label = blocker
      ? `Held by ${blocker}`
      : labels[plan.pod.stopping ? 'stopping' : plan.step];
    const names = namesByLabel.get(label) ?? [];
    names.push(keyOf(plan.pod.metadata));
    namesByLabel.set(label, names);
  }
  const parts = [...namesByLabel].map(([label, names]) => `${label}: ${listSome(names)}.`);
  return [`Pods left: ${plans.length}.`, ...parts.sort(compareText)].join(' ');
}

/** What the Node's two drain conditions say of a drain that has begun. */
export function drainStateOf(
  running: Running,
  pause: Pause | undefined,
  history: History,
): DrainState {
  const { drain, phase, left, plans } = running;
  if (phase === 'drained' || phase === 'detaching') {
    return { reason: 'PodsEvicted', message: 'Every pod that had to leave is gone.' };
  }
  if (phase === 'waiting') {
    const at = firstSafeMoment(drain, left);
    const then = at < Infinity ? ` The drain is put off until ${timestamp(Math.max(0, at))}.` : '';
    return { reason: 'Uncordoned', message: `Someone has uncordoned the node.${then}` };
  }
  const parts = [
    drain.deadline < Infinity && `Deadline: ${timestamp(drain.deadline)}.`,
    pause && describePause(pause),
    describePods(plans, history),
  ];
  const message = truncate(parts.filter(Boolean).join(' '));
  return { reason: phase === 'missed' ? 'DeadlineMissed' : 'EvictingPods', message };
}

const noRoom = 'cannot be scheduled';

export const blockKinds = ['room', 'budget', 'other'] as const;

/** What kind of help a block calls for, whichever pods it names. */
export const kindOfBlock = (text: string): (typeof blockKinds)[number] =>
  text.includes(noRoom) ? 'room' : text.includes('disruption budget') ? 'budget' : 'other';

function describeUnready(pod: Pod): string {
  const subject = `Pod ${keyOf(pod.metadata)}`;
  if (pod.unschedulable === undefined) return `${subject} is not ready.`;
  return `${subject} ${noRoom}: ${truncate(oneLine(pod.unschedulable), 300).replace(/\.?$/, '.')}`;
}

/** The cause behind the cause: a pod that the held one waits for. */
function rootCause({ pod, step, budget }: PodPlan, workloads: Workloads | undefined) {
  const starting = workloads?.pods.get(pod.workload).filter(isStarting) ?? [];
  const awaited = starting.find((other) => other.unschedulable !== undefined) ?? starting[0];
  const held = budget?.allows === 0 ? `Its ${budgetName(budget)} allows no disruption. ` : '';
  if (awaited) return `${labels[step] === 'Next' ? '' : held}${describeUnready(awaited)}`;
  if (budget?.neverAllows)
    return `The ${budgetName(budget)} allows none even with every pod ready.`;
  return pod.detachment && 'No replacement has been made: see the Events of its ReplicaSet.';
}

const hasStalled = ({ record }: Drain, now: number) =>
  now >= (record?.progress.at ?? now) + blockedAfterMs;

/** A drain that a person asked for keeps its turn with no limit, while the cloud's date comes nearer. */
export function describeKeptTurn({ drain, phase }: Running, next: Drain, now: number) {
  const isKept = phase === 'drained' && drain.notices.some(isDrainRequest);
  if (!isKept || !hasStalled(drain, now)) return undefined;
  const { name } = next.node.metadata;
  return `It keeps its turn until it is uncordoned, and Node ${name} needs one before ${timestamp(next.deadline)}.`;
}

/** Why someone should look at the drain while there is still time, or undefined if nobody need. */
export function describeBlock(
  running: Running,
  { workloads, history, now }: { workloads: Workloads | undefined; history: History; now: number },
): string | undefined {
  const { drain, phase, plans } = running;
  const isStalled = hasStalled(drain, now);
  const isStuck = (plan: PodPlan) => {
    const isRefused = blockerOf(plan, history) !== undefined;
    if (!isStalled) return isRefused && plan.budget?.neverAllows === true && !plan.pod.detachment;
    // Work has until its last safe moment, if it has one.
    if (plan.step === 'end') return plan.lastSafeAt === Infinity;
    return isRefused || ['detach', 'replacement', 'workload'].includes(plan.step);
  };
  const stuck = phase === 'evicting' ? plans.filter(isStuck) : [];
  if (stuck.length > 0) {
    const causes = new Set(stuck.slice(0, 20).flatMap((plan) => rootCause(plan, workloads) ?? []));
    const by = drain.deadline < Infinity ? [`Deadline: ${timestamp(drain.deadline)}.`] : [];
    return truncate([describePods(stuck, history), ...[...causes].slice(0, 2), ...by].join(' '));
  }
  const stranded = isStalled && drain.canWait ? strandedPod(running, workloads) : undefined;
  return stranded && `No other node gets a turn. ${describeUnready(stranded)}`;
}
