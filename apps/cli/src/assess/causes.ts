// What can go wrong for one workload when one node drains, read from the drain's own plan.
import {
  budgetName,
  cappedGrace,
  listSome,
  marginMs,
  type Drain,
  type PodPlan,
  type Workloads,
} from '@bellwether/core/internal';

/** Worst first. */
export const harms = ['lost', 'down', 'blocked', 'cutShort', 'degraded'] as const;

export interface Cause {
  reason: 'NoController' | 'Budget' | 'SoleReplica' | 'SlowStart' | 'NoRoom' | 'LongGrace';
  harm: (typeof harms)[number];
  cause: string;
  fix: string;
}

export interface Case {
  drain: Drain;
  workloads: Workloads;
  /** The plans for its pods on the node, the first to go first, and for those of them that are ready. */
  plans: readonly [PodPlan, ...PodPlan[]];
  serving: readonly PodPlan[];
  /** The node has all of its ready pods. */
  isAllHere: boolean;
  /** How many of them find no room. */
  unplaced: number;
  startMs: number;
  emptyDirs: readonly string[];
  now: number;
}

export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  return `${minutes > 0 ? `${minutes}m` : ''}${minutes > 0 && seconds % 60 === 0 ? '' : `${seconds % 60}s`}`;
}

const isReplacedFirst = ({ step }: PodPlan) => step === 'detach' || step === 'replacement';
/** It stays until another pod of its workload is ready. */
const waitsForStart = (plan: PodPlan) =>
  isReplacedFirst(plan) || plan.step === 'workload' || plan.isHeld === true;

/** Completes "… cannot be replaced first: ". */
function obstacleOf({ workloads, plans: [{ pod, lastSafeAt }], now }: Case) {
  const [deployment] = workloads.deployments.get(pod.workload);
  if (!deployment) return { why: 'only a Deployment can run a pod too many' };
  const obstacle = workloads.obstacleToReplacing(pod, deployment);
  if (obstacle) return { why: obstacle, or: 'remove that obstacle' };
  if (lastSafeAt <= now) {
    const why = `its grace period of ${span(pod.graceSeconds * 1000)} leaves no time`;
    return { why, or: 'shorten terminationGracePeriodSeconds' };
  }
  if (pod.policy) return { why: `it asks the drain to ${pod.policy}`, or: 'take that off the pod' };
  return { why: 'its maxUnavailable lets every pod go', or: 'set maxUnavailable to 0' };
}

function noController({ plans: [{ pod }], emptyDirs }: Case): Cause | undefined {
  if (pod.kind !== 'Pod') return undefined;
  const data = emptyDirs.length > 0 ? ` The data in emptyDir ${listSome(emptyDirs)} goes too.` : '';
  return {
    reason: 'NoController',
    harm: 'lost',
    cause: `It has no controller, so nothing makes it again.${data}`,
    fix: 'Run it in a Deployment, a StatefulSet or a Job.',
  };
}

function blockingBudget({ workloads, serving: [plan], drain }: Case): Cause | undefined {
  if (!plan?.budget) return undefined;
  const { budget } = plan;
  const end = drain.deadline < Infinity ? 'the pod dies with the machine' : 'the drain cannot end';
  const blocked = (what: string, fix: string): Cause => {
    return { reason: 'Budget', harm: 'blocked', cause: `${what}, so ${end}.`, fix };
  };
  const all = workloads.budgetsOf(plan.pod).map(({ metadata }) => metadata.name);
  if (all.length > 1) {
    const what = `Kubernetes evicts no pod that is under several budgets (${listSome(all)})`;
    return blocked(what, 'Keep one of them.');
  }
  if (budget.allows > 0 || (isReplacedFirst(plan) && !budget.wantsTooMany)) return undefined;
  const subject = `The ${budgetName(budget)}`;
  return budget.neverAllows
    ? blocked(`${subject} can never allow an eviction`, 'Give it maxUnavailable: 1.')
    : blocked(`${subject} allows no eviction now`, 'Get its other pods ready.');
}

function soleReplica(one: Case): Cause | undefined {
  const { serving, isAllHere } = one;
  if (!isAllHere || serving.some(waitsForStart)) return undefined;
  const { why, or } = obstacleOf(one);
  const subject =
    serving.length > 1
      ? `All its ${serving.length} ready pods are on one node, and`
      : 'Its only ready pod';
  const fix =
    serving.length > 1 ? 'Spread them over nodes' : 'Run a second replica on another node';
  return {
    reason: 'SoleReplica',
    harm: 'down',
    cause: `${subject} cannot be replaced first: ${why}.`,
    fix: `${fix}${or ? `, or ${or}` : ''}.`,
  };
}

function slowStart({ serving, isAllHere, startMs, now }: Case): Cause | undefined {
  const waiting = serving.filter(waitsForStart);
  const [first] = waiting;
  if (!first || first.lastSafeAt <= now) return undefined;
  // As many start at a time as the plan lets go, or detaches, at the beginning.
  const atOnce = serving.filter((plan) => plan.step === 'detach' || !waitsForStart(plan)).length;
  const rounds = Math.ceil(waiting.length / Math.max(1, atOnce));
  const leftMs = first.lastSafeAt - now;
  if (Math.max(marginMs, rounds * startMs) <= leftMs) return undefined;
  const inAll = rounds > 1 ? `, ${rounds} times in a row` : '';
  const isDark = isAllHere && Math.max(marginMs, startMs) > leftMs;
  return {
    reason: 'SlowStart',
    harm: first.isHeld ? 'blocked' : isDark ? 'down' : 'degraded',
    cause: `Its pods take ${span(startMs)} to get ready${inAll}, and the notice leaves ${span(leftMs)} before they must begin to stop.`,
    fix: 'Make it start sooner, shorten its grace period, or spread more replicas over nodes.',
  };
}

function noRoom({ plans, unplaced, isAllHere }: Case): Cause | undefined {
  if (unplaced === 0) return undefined;
  return {
    reason: 'NoRoom',
    harm: isAllHere && unplaced === plans.length ? 'down' : 'degraded',
    cause: `The other nodes have no room for ${plans.length > 1 ? `${unplaced} of its pods` : 'its pod'}. This is an estimate, going by requests.`,
    fix: 'Add a node or lower the requests, unless an autoscaler adds one in time.',
  };
}

function longGrace({ plans: [{ pod }], drain: { deadline }, now }: Case): Cause | undefined {
  if (cappedGrace(pod, deadline, now) === undefined) return undefined;
  return {
    reason: 'LongGrace',
    harm: 'cutShort',
    cause: `Its grace period of ${span(pod.graceSeconds * 1000)} is longer than the notice.`,
    fix: 'Make it stop sooner, and lower terminationGracePeriodSeconds.',
  };
}

export function causesOf(one: Case): Cause[] {
  // A pod that cannot leave, or does not come back, waits for no replacement.
  const obstacle = noController(one) ?? blockingBudget(one) ?? soleReplica(one) ?? slowStart(one);
  return [obstacle, noRoom(one), longGrace(one)].filter((cause) => cause !== undefined);
}
