// When each pod leaves: as soon as that costs nothing, and otherwise at its last safe moment.
import { keyOf } from '../../util/object-key.ts';
import { compareText } from '../../util/text.ts';
import type { Detachment } from '../model/detachment.ts';
import { cappedGrace, type Pod } from '../model/pod.ts';
import type { Budget, Workloads } from '../model/workloads.ts';
import { Allowances, longestStartMs } from './allowances.ts';
import {
  delayEndsAt,
  headStartAt,
  lastGracefulMoment,
  lastSafeMoment,
  marginMs,
  mayDelete,
  stopBy,
  type Drain,
} from './drain.ts';
import { stays } from './phase.ts';

export type Verb = 'evict' | 'delete' | 'detach' | 'attach';

/** The last request for one pod. */
export interface Attempt {
  verb: Verb;
  state: 'inFlight' | 'accepted' | 'failed';
  /** When it was sent, and the pod's resourceVersion then. */
  at: number;
  version: string;
  /** What its grace period was capped to. */
  stopBy: number;
  /** What refused this request or the one before, such as `disruption budget shop/web`. */
  blocker: string | undefined;
  /** How often a detachment of the pod has been accepted or forbidden. */
  detachments: number;
}

/** What the eviction queue knows. A program that has just started knows none of it, and loses nothing. */
export interface History {
  attemptOf(pod: Pod): Attempt | undefined;
  /** An eviction of it, or in its namespace, has had no answer for too long. */
  hangs(pod: Pod): boolean;
}

export const noHistory: History = { attemptOf: () => undefined, hangs: () => false };

export type Wait =
  | 'pause'
  | 'turn'
  /** For work that can finish. */
  | 'end'
  | 'replacement'
  /** For the pods of its workload that have left to be ready again. */
  | 'workload'
  | 'loadBalancers'
  /** A critical pod, or the coordinator's own. */
  | 'others';

export interface PodPlan {
  pod: Pod;
  step: Verb | Wait | 'stopping';
  lastSafeAt: number;
  /** The one that the pod is under, if that is known. */
  budget?: Budget | undefined;
  /** That budget has no room for it now. It is asked all the same: some operators act on a refusal. */
  isHeld?: boolean;
  /** For `detach` and `attach`. */
  detachment?: Detachment | undefined;
}

export interface DrainingNode {
  drain: Drain;
  left: readonly Pod[];
  isPaused: boolean;
}

export interface PlanTerms {
  /** Without them, as in an agent, no pod waits for another of its workload. */
  workloads: Workloads | undefined;
  replacePods: boolean;
  history: History;
  /** The key of the pod that has to stay until the others have been asked to go. */
  lastPod?: string | undefined;
  now: number;
}

/** After this many, a policy or a rival is in the way. */
const maxDetachments = 4;
/** A budget's controller needs a moment to count a pod that is new, or attached again. */
const countedAfterMs = 2000;

const isRemoval = (verb: string | undefined): boolean => verb === 'evict' || verb === 'delete';

const removalOf = (pod: Pod, history: History): Attempt | undefined => {
  const attempt = history.attemptOf(pod);
  return isRemoval(attempt?.verb) ? attempt : undefined;
};

/** For each node, in the same order, a plan for each pod that is left on it. */
export function planPods(nodes: readonly DrainingNode[], terms: PlanTerms): PodPlan[][] {
  const planner = new Planner(nodes, terms);
  const plans = nodes.map((): PodPlan[] => []);
  const all = nodes.flatMap((node, at) =>
    node.left.map((pod) => ({ node, at, pod, rank: lastSafeMoment(node.drain, pod) })),
  );
  // Those with the least time get the first of what their workload can spare.
  all.sort(
    (a, b) =>
      a.rank - b.rank ||
      b.pod.graceSeconds - a.pod.graceSeconds ||
      a.at - b.at ||
      compareText(a.pod.metadata.name, b.pod.metadata.name),
  );
  for (const { node, at, pod } of all) plans[at]?.push(planner.plan(node, pod));

  const awaited = new Set(
    plans.flat().flatMap((plan) => (awaitsReplacement(plan) ? plan.pod.workload : [])),
  );
  return nodes.map(({ drain }, at) => inOrder(drain, plans[at] ?? [], awaited, terms));
}

export const awaitsReplacement = ({ step }: PodPlan): boolean =>
  step === 'detach' || step === 'replacement';

/** It has been asked to go, and nothing has said no. */
export function isOnItsWay({ pod, step, isHeld }: PodPlan, history: History): boolean {
  if (step === 'stopping' || pod.stopping) return true;
  const isRefused = isHeld === true || history.attemptOf(pod)?.blocker !== undefined;
  return isRemoval(step) && !isRefused && !history.hangs(pod);
}

/** Holds back the evictions that come after something else on the same node. */
function inOrder(drain: Drain, plans: PodPlan[], awaited: Set<string>, terms: PlanTerms) {
  const { history, lastPod, now } = terms;
  const { since = now, excludedAt } = drain.record ?? {};
  const isOwn = ({ pod }: PodPlan) => lastPod !== undefined && keyOf(pod.metadata) === lastPod;
  const othersStop = plans.some(
    (plan) => !plan.pod.isCritical && !isOwn(plan) && isOnItsWay(plan, history),
  );
  const othersRemain = plans.some((plan) => !isOwn(plan) && plan.step !== 'stopping');
  const isDelayed = now < delayEndsAt(drain);

  return plans.map((plan): PodPlan => {
    const { pod, step } = plan;
    if (!isRemoval(step) || pod.stopping || pod.policy === 'evict') return plan;
    const graceEndsAt = lastGracefulMoment(drain, pod);
    // The node leaves its load balancers only once its pods are replaced, which may take this eviction.
    const makesRoom = excludedAt === undefined && awaited.has(pod.workload);
    // The delay was asked for, so it may cut into a grace period, but by no more than half of the time.
    if (isDelayed && !makesRoom && now < Math.max(graceEndsAt, (since + drain.deadline) / 2)) {
      return { ...plan, step: 'loadBalancers' };
    }
    // Other pods may need a critical one in order to stop cleanly.
    const waits = isOwn(plan) ? othersRemain : pod.isCritical && othersStop;
    return waits && now < graceEndsAt ? { ...plan, step: 'others' } : plan;
  });
}

class Planner {
  readonly #allowances: Allowances | undefined;
  /** A budget counts a Deployment's replicas only while it sees a pod of its ReplicaSet. */
  readonly #loosened = new Set<Budget>();
  /** By workload. A drain that began later may never have seen it whole. */
  readonly #hadReady = new Map<string, number>();

  constructor(
    nodes: readonly DrainingNode[],
    private readonly terms: PlanTerms,
  ) {
    const { workloads, history, now } = terms;
    if (!workloads) return;
    for (const { drain, left } of nodes) {
      const isRecent = left.length > 0 || now < (drain.record?.progress.at ?? 0) + longestStartMs;
      for (const { workload, ready } of (isRecent && drain.record?.moved) || [])
        this.#hadReady.set(workload, Math.max(ready, this.#hadReady.get(workload) ?? 0));
    }
    const isLeaving = (pod: Pod) => {
      const removal = removalOf(pod, history);
      return removal !== undefined && removal.state !== 'failed' && !removal.blocker;
    };
    const isDetaching = (pod: Pod) => {
      const { verb, state, version } = history.attemptOf(pod) ?? {};
      return verb === 'detach' && state !== 'failed' && version === pod.metadata.resourceVersion;
    };
    this.#allowances = new Allowances(workloads, { isLeaving, isDetaching }, now);
    const isLoose = (pod: Pod) => {
      const { verb, at = 0 } = history.attemptOf(pod) ?? {};
      return (
        pod.detachment ?? (isDetaching(pod) || (verb === 'attach' && now < at + countedAfterMs))
      );
    };
    const isCounted = (pod: Pod) => !isLoose(pod) && now >= pod.createdAt + countedAfterMs;
    for (const pod of nodes.flatMap(({ left }) => left).filter(isLoose)) {
      if (workloads.pods.get(pod.workload).some(isCounted)) continue;
      for (const budget of workloads.budgetsOf(pod)) this.#loosened.add(budget);
    }
  }

  plan(node: DrainingNode, pod: Pod): PodPlan {
    const budgets = this.terms.workloads?.budgetsOf(pod) ?? [];
    const [budget] = budgets;
    const { step, detachment } = this.#stepFor(node, pod, budgets);
    const isHeld = pod.readySince !== undefined && this.#allowances?.isHeld(budget) === true;
    if (isRemoval(step)) this.#allowances?.onEvict(pod, budget);
    if (step === 'detach') this.#allowances?.onDetach(pod);
    return { pod, step, lastSafeAt: lastSafeMoment(node.drain, pod), budget, isHeld, detachment };
  }

  #stepFor(node: DrainingNode, pod: Pod, budgets: Budget[]): Pick<PodPlan, 'step' | 'detachment'> {
    const { drain, isPaused } = node;
    const { history, now } = this.terms;
    const removal = removalOf(pod, history);
    const by = stopBy(drain, now);
    if (stays(drain, pod)) return { step: 'end' };
    if (removal?.state === 'accepted' && removal.stopBy <= by) return { step: 'stopping' };
    // One that stops too slowly for the deadline is hurried by a second eviction.
    if (pod.stopping) return { step: cappedGrace(pod, by, now) ? 'evict' : 'stopping' };

    if (now < lastSafeMoment(drain, pod)) {
      if (isPaused) return { step: 'pause' };
      const wait = pod.policy === 'evict' ? undefined : this.#waitFor(drain, pod, budgets);
      if (wait) return wait;
    }
    const isStuck =
      removal?.blocker !== undefined || removal?.verb === 'delete' || history.hangs(pod);
    if (isStuck && mayDelete(drain, pod, now)) return { step: 'delete' };

    // A budget is never got round, and it counts right only while the ReplicaSet has a pod for this one.
    const { detachment } = pod;
    if (detachment && (detachment.hasBudget || budgets.length > 0)) {
      if (!this.#allowances) return { step: 'replacement' };
      if (!this.#allowances.hasSuccessor(pod)) return { step: 'attach', detachment };
    }
    return { step: budgets.some((budget) => this.#loosened.has(budget)) ? 'workload' : 'evict' };
  }

  #waitFor(
    drain: Drain,
    pod: Pod,
    budgets: Budget[],
  ): Pick<PodPlan, 'step' | 'detachment'> | undefined {
    const { node, record } = drain;
    const { history, replacePods, now } = this.terms;
    if (record?.isForced) {
      const isEarly = !this.#allowances || now < headStartAt(drain, lastSafeMoment(drain, pod));
      if (isEarly) return { step: 'turn' };
    }
    if (pod.policy === 'wait') return { step: 'end' };
    // Until the node is closed, a newcomer would only come back.
    if (record && !record.closedAt && pod.createdAt > record.since) return { step: 'workload' };
    if (!this.#allowances) return pod.detachment && { step: 'replacement' };
    if (removalOf(pod, history)?.state === 'inFlight') return undefined;

    const allowance = this.#allowances.of(pod, {
      budgets,
      mayDetach: replacePods && (history.attemptOf(pod)?.detachments ?? 0) < maxDetachments,
      hadReady: this.#hadReady.get(pod.workload) ?? 0,
    });
    if (allowance.is === 'free') {
      return record?.isForced && !this.#allowances.isSpare(pod) ? { step: 'turn' } : undefined;
    }
    if (allowance.is !== 'detach') return { step: allowance.is };
    // Without a cordon the replacement could land here, and with no time it would only be deleted.
    const isPointless = node.cordon === 'nobody' || now + marginMs > lastSafeMoment(drain, pod);
    return isPointless
      ? { step: 'replacement' }
      : { step: 'detach', detachment: allowance.detachment };
  }
}
