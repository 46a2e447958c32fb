// What each workload can spare, counted over all the nodes that drain.
import { hashLabel, type Detachment } from '../model/detachment.ts';
import { isServing, isStarting, type Pod } from '../model/pod.ts';
import type { Budget, Deployment, Workloads } from '../model/workloads.ts';

/** A pod that has been starting for longer than this is broken, and holds up no other. */
export const longestStartMs = 300_000;

/** What has been asked of the API server, and may not show in the cache yet. */
export interface Pending {
  isLeaving(pod: Pod): boolean;
  isDetaching(pod: Pod): boolean;
}

interface Tally {
  deployment: Deployment | undefined;
  /** Ready pods that are not on their way out, detached ones too. */
  available: number;
  /** Those, and the pods that have a node and are on their way to being available. */
  expected: number;
  detached: number;
  /** One of its pods is stopping or starting. */
  isMoving: boolean;
}

export type Allowance =
  | { is: 'free' }
  | { is: 'detach'; detachment: Detachment }
  /** For the pod's own replacement or room to start one; or for others of its workload. */
  | { is: 'replacement' | 'workload' };

/** The tallies of one plan. Each pod that is let go uses up some of them. */
export class Allowances {
  readonly #tallies = new Map<string, Tally>();
  readonly #spent = new Map<Budget, number>();

  constructor(
    private readonly workloads: Workloads,
    private readonly pending: Pending,
    private readonly now: number,
  ) {}

  /** The budget, as last seen, has no room for one more. */
  isHeld(budget: Budget | undefined): boolean {
    return budget !== undefined && budget.allows <= (this.#spent.get(budget) ?? 0);
  }

  /** A detached pod has a replacement, which its ReplicaSet would delete if it got the pod back. */
  hasSuccessor(pod: Pod): boolean {
    const { expected, deployment } = this.#tallyOf(pod);
    return Boolean(deployment?.replicas) && expected > this.#floorOf(pod);
  }

  /** It is ready, and so is another pod of its workload. */
  isSpare(pod: Pod): boolean {
    const { available, deployment } = this.#tallyOf(pod);
    return isServing(pod) && available > Number(this.#isAvailable(pod, deployment));
  }

  /** `hadReady` is how many ready pods its workload had: one that was broken already holds up no other. */
  of(pod: Pod, terms: { budgets: Budget[]; mayDetach: boolean; hadReady: number }): Allowance {
    if (!isServing(pod)) return { is: 'free' };
    if (pod.detachment) {
      const isReplaced = this.#tallyOf(pod).available > this.#floorOf(pod);
      return { is: isReplaced ? 'free' : 'replacement' };
    }
    if (this.pending.isDetaching(pod)) return { is: 'replacement' };

    const { deployment, available, detached, isMoving } = this.#tallyOf(pod);
    const { replicaSet, labels } = pod;
    const [budget] = terms.budgets;
    // Each kind has its own watch, and that of Deployments may be behind.
    const isNew = this.now < pod.createdAt + longestStartMs;
    if (!deployment && isNew && pod.workload.startsWith('Deployment ')) return { is: 'workload' };
    if (!deployment || deployment.isRecreated || !replicaSet) {
      const wanted = this.workloads.replicasOf(pod.workload) ?? Infinity;
      const isWhole = !isMoving && available >= Math.min(terms.hadReady, wanted);
      return { is: budget || isWhole ? 'free' : 'workload' };
    }
    const { replicas, maxUnavailable, maxSurge } = deployment;
    const isReplaceable =
      terms.mayDetach &&
      terms.budgets.length <= 1 &&
      !this.workloads.obstacleToReplacing(pod, deployment);
    if (!isReplaceable) {
      return { is: available > replicas - Math.max(1, maxUnavailable) ? 'free' : 'workload' };
    }
    if (available > replicas - maxUnavailable && !this.isHeld(budget)) return { is: 'free' };
    if (detached >= maxSurge) return { is: 'replacement' };
    const detachment = {
      hash: labels[hashLabel] ?? '',
      replicaSet,
      deployment: deployment.metadata,
      ready: Math.min(available, replicas),
      hasBudget: budget !== undefined,
    };
    return { is: 'detach', detachment };
  }

  onEvict(pod: Pod, budget: Budget | undefined): void {
    if (!isServing(pod)) return;
    if (budget && !budget.deducted.has(pod.metadata.name)) {
      this.#spent.set(budget, (this.#spent.get(budget) ?? 0) + 1);
    }
    if (this.pending.isLeaving(pod)) return;
    const tally = this.#tallyOf(pod);
    tally.available -= Number(this.#isAvailable(pod, tally.deployment));
    tally.expected--;
    tally.isMoving = true;
  }

  onDetach(pod: Pod): void {
    this.#tallyOf(pod).detached++;
  }

  /** How many ready pods the Deployment of a detached pod must keep. */
  #floorOf(pod: Pod): number {
    return Math.min(
      pod.detachment?.ready ?? Infinity,
      this.#tallyOf(pod).deployment?.replicas ?? 0,
    );
  }

  #isAvailable(pod: Pod, deployment: Deployment | undefined): boolean {
    const minReadyMs = deployment?.minReadyMs ?? 0;
    return isServing(pod) && (minReadyMs === 0 || (pod.readySince ?? 0) + minReadyMs <= this.now);
  }

  #tallyOf({ workload }: Pod): Tally {
    const known = this.#tallies.get(workload);
    if (known) return known;
    const [deployment] = this.workloads.deployments.get(workload);
    const tally = { deployment, available: 0, expected: 0, detached: 0, isMoving: false };
    for (const pod of this.workloads.pods.get(workload)) {
      const isLeaving = pod.stopping ? this.now < pod.stopping.by : this.pending.isLeaving(pod);
      const isComing = isStarting(pod) && this.now < pod.createdAt + longestStartMs;
      tally.isMoving ||= isLeaving || isComing;
      if (isLeaving || pod.stopping) continue;
      tally.available += Number(this.#isAvailable(pod, deployment));
      tally.expected += Number(isServing(pod) || (isComing && pod.nodeName !== ''));
      tally.detached += Number(pod.detachment !== undefined || this.pending.isDetaching(pod));
    }
    this.#tallies.set(workload, tally);
    return tally;
  }
}
