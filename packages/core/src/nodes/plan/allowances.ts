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

  isReplaced(pod: Pod): boolean {
    const { available, deployment } = this.#tallyOf(pod);
    return available > Math.min(pod.detachment?.ready ?? Infinity, deployment?.replicas ?? 0);
  }

  /** `hadReady` is how many ready pods its workload had: one that was broken already holds up no other. */
  of(pod: Pod, terms: { budgets: Budget[]; mayDetach: boolean; hadReady: number }): Allowance {
    if (!isServing(pod)) return { is: 'free' };
    if (pod.detachment) return { is: this.isReplaced(pod) ? 'free' : 'replacement' };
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
    tally.isMoving = true;
  }

  onDetach(pod: Pod): void {
    this.#tallyOf(pod).detached++;
  }

  #isAvailable(pod: Pod, deployment: Deployment | undefined): boolean {
    const minReadyMs = deployment?.minReadyMs ?? 0;
    return isServing(pod) && (minReadyMs === 0 || (pod.readySince ?? 0) + minReadyMs <= this.now);
  }

  #tallyOf({ workload }: Pod): Tally {
    const known = this.#tallies.get(workload);
    if (known) return known;
    const [deployment] = this.workloads.deployments.get(workload);
    const tally = { deployment, available: 0, detached: 0, isMoving: false };
    for (const pod of this.workloads.pods.get(workload)) {
      const isLeaving = pod.stopping ? this.now < pod.stopping.by : this.pending.isLeaving(pod);
      tally.isMoving ||=
        isLeaving || (isStarting(pod) && this.now < pod.createdAt + longestStartMs);
      if (isLeaving || pod.stopping) continue;
      tally.available += Number(this.#isAvailable(pod, deployment));
      tally.detached += Number(pod.detachment !== undefined || this.pending.isDetaching(pod));
    }
    this.#tallies.set(workload, tally);
    return tally;
  }
}
