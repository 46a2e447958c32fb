// What a drain that has begun means for those that wait for a turn.
import { shownDrain } from '../model/drain-conditions.ts';
import type { Moved } from '../model/drain-record.ts';
import { isDead } from '../model/node.ts';
import { isStarting, type Pod } from '../model/pod.ts';
import { isFromPerson } from '../model/requests.ts';
import type { Workloads } from '../model/workloads.ts';
import { longestStartMs } from './allowances.ts';
import type { Drain } from './drain.ts';
import { settleMs, type Phase } from './phase.ts';
import { isOnItsWay, type History, type PodPlan } from './pod-plan.ts';

/** For a pod's controller to make its replacement. */
const replacedWithinMs = 10_000;
/** For an acknowledged event to be over. */
const longestEventMs = 30 * 60_000;

export interface Running {
  drain: Drain;
  phase: Phase;
  left: readonly Pod[];
  /** None if another program drains it. */
  plans: readonly PodPlan[];
}

/** The pods of its workloads that are not ready yet, but for those made after the drain's end. */
function startingPods({ drain: { record }, left }: Running, workloads: Workloads | undefined) {
  const until = left.length > 0 ? Infinity : (record?.progress.at ?? 0) + replacedWithinMs;
  // A Job's pods may queue for hours, and one that has ended is not replaced.
  const isServed = ({ workload }: Moved) => !workload.startsWith('Job ');
  return (record?.moved ?? [])
    .filter(isServed)
    .flatMap(({ workload }) => workloads?.pods.get(workload) ?? [])
    .filter((pod) => isStarting(pod) && pod.createdAt <= until);
}

/** A pod that it has moved, and for which the scheduler finds no node. */
export function strandedPod(running: Running, workloads: Workloads | undefined): Pod | undefined {
  // Times in pods are to the second.
  const since = (running.drain.record?.since ?? Infinity) - 1000;
  return startingPods(running, workloads).find(
    (pod) => pod.unschedulable !== undefined && pod.createdAt >= since,
  );
}

/** A node that only waits, for a job or for a budget that nothing is about to free, lets the next one go. */
export function holdsTurn(
  running: Running,
  { workloads, history, now }: { workloads: Workloads | undefined; history: History; now: number },
): boolean {
  const { drain, phase, left, plans } = running;
  const { node, notices, record } = drain;
  if (!record || drain.kind === 'termination' || phase === 'waiting') return false;
  if (notices.some(isFromPerson)) return true;

  const shown = shownDrain(node);
  const isInMaintenance = notices.some(
    ({ acknowledgeable, underWay }) => acknowledgeable ?? underWay,
  );
  const emptyAt = shown?.reason === 'PodsEvicted' ? shown.since : now;
  if (left.length === 0 && isInMaintenance) return Math.abs(now - emptyAt) < longestEventMs;
  // One whose cordon can't be written has no pod replaced, and must not keep the rest waiting.
  if (isDead(node) || (node.cordon === 'nobody' && record.closedAt !== undefined)) return false;

  // A pod that never comes, or never starts, must not use up the other nodes' time.
  const isHopeful = now < record.progress.at + longestStartMs;
  const isMoving = (plan: PodPlan) =>
    (isHopeful && ['detach', 'attach', 'replacement', 'workload'].includes(plan.step)) ||
    plan.step === 'loadBalancers' ||
    isOnItsWay(plan, history);
  return (
    (phase === 'evicting' && left.length === 0) ||
    Math.abs(now - record.progress.at) < settleMs ||
    left.some(({ stopping }) => stopping) ||
    plans.some(isMoving) ||
    startingPods(running, workloads).some(({ createdAt }) => now < createdAt + longestStartMs)
  );
}
