// How a drain's record begins, and how it follows the drain.
import { keyOf } from '../../util/object-key.ts';
import { isUncordoned } from '../model/cordon.ts';
import { shownDrain } from '../model/drain-conditions.ts';
import type { DrainRecord, Moved, Role } from '../model/drain-record.ts';
import { isDead } from '../model/node.ts';
import { noticeKey } from '../model/notice-record.ts';
import { isCutShort, type Pod } from '../model/pod.ts';
import type { Cost } from '../model/reporter.ts';
import type { Workloads } from '../model/workloads.ts';
import { describeBlock } from './describe.ts';
import { earliest, type Drain } from './drain.ts';
import type { Running } from './holding.ts';
import { asUnwatched, isVerdictDue, movedBy, verdictOf, withDowntime } from './outcome.ts';
import { isStuck } from './phase.ts';
import { awaitsReplacement, type History, type PodPlan } from './pod-plan.ts';
import { renewalAt } from './takeover.ts';

const cordonWaitMs = 15_000;

/** A drain that shows on a Node with no record began before now, so a restart puts off no time limit. */
function beginningOf({ node, notices }: Drain, now: number): number {
  const shown = node.drain ? undefined : shownDrain(node);
  if (shown?.reason === 'EvictingPods') return Math.min(now, shown.since || now);
  const hasEnded = shown?.reason === 'PodsEvicted' || shown?.reason === 'DeadlineMissed';
  return hasEnded ? earliest([now, ...notices.map(({ since }) => since)]) : now;
}

function served({ kind, notices }: Drain) {
  const deadlines = notices.flatMap(({ deadline }) => deadline ?? []);
  const deadline = deadlines.length > 0 ? Math.max(0, ...deadlines) : undefined;
  return { kind, notices: notices.map(noticeKey).sort(), deadline };
}

export function firstRecord(drain: Drain, drainer: Role, now: number): DrainRecord {
  const { node } = drain;
  // A node that is empty already gets no second verdict.
  const isEmpty = shownDrain(node)?.reason === 'PodsEvicted' && node.drain?.kind !== 'drill';
  return {
    ...served(drain),
    drainer,
    since: Math.max(0, beginningOf(drain, now)),
    progress: { at: now, steps: 0 },
    moved: [],
    cutShort: [],
    verdict: isEmpty ? node.drain?.verdict : undefined,
  };
}

/** A cordon that can't be written must not keep the drain going for good. */
function isClosed(
  { node, notices }: Drain,
  record: DrainRecord,
  seenAt: number,
  now: number,
): boolean {
  if (node.cordon !== 'nobody') return true;
  const hasTried =
    record.closedAt !== undefined || now >= Math.max(record.since, seenAt) + cordonWaitMs;
  return hasTried && !notices.some((notice) => isUncordoned(node, notice));
}

interface Terms {
  role: Role;
  workloads: Workloads | undefined;
  history: History;
  now: number;
}

/** What the plan for the pods has to know: the workloads on the node, and how whole they are. */
export function recordBeforePlan(
  drain: Drain,
  record: DrainRecord,
  { left, seenAt }: { left: readonly Pod[]; seenAt: number },
  terms: Terms,
): DrainRecord {
  const { role, workloads, now } = terms;
  // A pod that is bound after the end gets a verdict of its own, but a failure has had the last word.
  const goesOn = left.length > 0 && record.verdict?.reason !== 'DrainIncomplete';
  const verdict = goesOn ? undefined : record.verdict;
  const closedAt = isClosed(drain, record, seenAt, now) ? (record.closedAt ?? now) : undefined;
  const moved = movedBy(drain, { ...record, closedAt }, left, now);
  const judged = (one: Moved) =>
    workloads ? withDowntime(one, workloads, now) : asUnwatched(one, left);
  const renews =
    role === 'coordinator' && (record.drainer !== role || now >= renewalAt(drain, left));
  return {
    ...record,
    ...served(drain),
    drainer: role,
    closedAt,
    renewedAt: renews ? now : record.renewedAt,
    moved: verdict ? moved : moved.map(judged),
    verdict,
  };
}

/** How far a pod is from being gone. A pause counts, so that its end is progress too. */
function stepsLeft({ pod, step }: PodPlan): number {
  if (pod.stopping) return 1;
  if (step === 'pause' || step === 'turn') return 4;
  return pod.detachment ? 2 : 3;
}

/** A pod that waits for its replacement may be a Service's only endpoint that load balancers reach. */
function exclusionOf({ drain, phase, plans }: Running, record: DrainRecord, now: number) {
  const isDelayed = drain.notices.some(({ drainDelayMs }) => drainDelayMs);
  if (record.excludedAt !== undefined) {
    // The delay counts from when the label is there, unless it can't be written.
    const isNews = isDelayed && !record.isExcluded && drain.node.exclusion !== 'nobody';
    return isNews && { excludedAt: now, isExcluded: true };
  }
  const waits = (plan: PodPlan) =>
    awaitsReplacement(plan) || plan.step === 'pause' || plan.step === 'turn';
  const isWanted = isDelayed || drain.kind === 'termination';
  return isWanted && phase !== 'waiting' && !plans.some(waits) && { excludedAt: now };
}

/** `pods` are all that are on the node. `cost` comes with the verdict, once. */
export function recordAfterPlan(
  running: Running,
  before: DrainRecord,
  { pods, isEmpty }: { pods: readonly Pod[]; isEmpty: boolean },
  terms: Terms,
): { record: DrainRecord; cost?: Cost } {
  const { drain, phase, left, plans } = running;
  const { now } = terms;
  const steps = plans.reduce((sum, plan) => sum + stepsLeft(plan), 0);
  const progress = steps === before.progress.steps ? before.progress : { at: now, steps };
  const isUnfinished = ({ pod, step, lastSafeAt }: PodPlan) =>
    pod.isWork && pod.policy === 'wait' && step === 'stopping' && now >= lastSafeAt;
  const cutShort = plans
    .filter((plan) => isUnfinished(plan) || isCutShort(plan.pod, now))
    .map(({ pod }) => keyOf(pod.metadata));
  const current = { ...running, drain: { ...drain, record: { ...before, progress } } };
  const record = {
    ...before,
    progress,
    ...exclusionOf(running, before, now),
    cutShort: [...new Set([...before.cutShort, ...cutShort])],
    blocked: describeBlock(current, terms),
  };
  const hasEnded = phase === 'missed' || (isEmpty && isVerdictDue(record, now));
  if (record.verdict || !hasEnded) return { record };

  const unfinished = isDead(drain.node)
    ? {
        pods: [...left, ...pods.filter((pod) => isStuck(drain, pod, now) && !pod.isPinned)],
        fate: 'lost' as const,
      }
    : { pods: left, fate: 'late' as const };
  const staying = pods.filter(
    (pod) => !pod.isPinned && !pod.isFinished && !pod.stopping && !left.includes(pod),
  );
  const { verdict, cost } = verdictOf(record, { ...unfinished, staying }, now);
  return { record: { ...record, verdict }, cost };
}
