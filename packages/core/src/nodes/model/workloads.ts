// What only a coordinator knows: the whole of each workload, and what its owner says it can spare.
import * as z from 'zod';
import { labelIn, meetsAll, requirementsOf, selectorSchema } from '../../kube/label-selector.ts';
import { coreResource, metadataSchema } from '../../kube/resource.ts';
import { keyOf } from '../../util/object-key.ts';
import { hashLabel } from './detachment.ts';
import type { Pod } from './pod.ts';

const countOrShare = z.union([z.number(), z.string()]).default('25%');

/** As the Deployment controller reckons it. */
const scaled = (value: number | string, replicas: number, round: (share: number) => number) =>
  typeof value === 'number' ? value : round((parseInt(value) * replicas) / 100) || 0;

const deploymentSchema = z
  .object({
    metadata: metadataSchema,
    spec: z.object({
      replicas: z.int().default(1),
      minReadySeconds: z.int().default(0),
      selector: selectorSchema,
      strategy: z
        .object({
          type: z.string().optional(),
          rollingUpdate: z
            .object({ maxSurge: countOrShare, maxUnavailable: countOrShare })
            .prefault({}),
        })
        .prefault({}),
    }),
  })
  .transform(({ metadata, spec: { replicas, minReadySeconds, selector, strategy } }) => ({
    metadata,
    replicas,
    minReadyMs: minReadySeconds * 1000,
    isRecreated: strategy.type === 'Recreate',
    maxSurge: scaled(strategy.rollingUpdate.maxSurge, replicas, Math.ceil),
    maxUnavailable: scaled(strategy.rollingUpdate.maxUnavailable, replicas, Math.floor),
    selectsByHash: requirementsOf(selector).some(({ key }) => key === hashLabel),
  }));

const statefulSetSchema = z
  .object({ metadata: metadataSchema, spec: z.object({ replicas: z.int().default(1) }) })
  .transform(({ metadata, spec: { replicas } }) => ({ metadata, replicas }));

const count = z.int().default(0);

const budgetSchema = z
  .object({
    metadata: metadataSchema,
    spec: z.object({ selector: selectorSchema }),
    status: z
      .object({
        disruptionsAllowed: count,
        desiredHealthy: count,
        expectedPods: count,
        disruptedPods: z.record(z.string(), z.unknown()).default({}),
      })
      .prefault({}),
  })
  .transform(({ metadata, spec: { selector }, status }) => ({
    metadata,
    /** No selector matches no pod, and an empty one all. */
    requirements: selector ? requirementsOf(selector) : undefined,
    allows: status.disruptionsAllowed,
    /** The names of the evicted pods that it has deducted, which may not show as stopping yet. */
    deducted: new Set(Object.keys(status.disruptedPods)),
    /** Not even with every pod ready. */
    neverAllows: status.expectedPods > 0 && status.desiredHealthy >= status.expectedPods,
    /** Nor with a replacement beside them. */
    wantsTooMany: status.expectedPods > 0 && status.desiredHealthy > status.expectedPods,
  }));

const serviceSchema = z
  .object({
    metadata: metadataSchema,
    spec: z.object({ selector: z.record(z.string(), z.string()).default({}) }),
  })
  .transform(({ metadata, spec: { selector } }) => ({
    metadata,
    /** Only if it selects by the hash, and so would lose a detached pod. */
    requirements: hashLabel in selector ? requirementsOf({ matchLabels: selector }) : undefined,
  }));

const claimSchema = z
  .object({
    metadata: metadataSchema,
    spec: z.object({ accessModes: z.array(z.string()).default([]) }),
  })
  .transform(({ metadata, spec }) => ({
    metadata,
    isShareable: spec.accessModes.some((mode) => mode.endsWith('Many')),
  }));

export type Deployment = z.infer<typeof deploymentSchema>;
export type Budget = z.infer<typeof budgetSchema>;
type StatefulSet = z.infer<typeof statefulSetSchema>;
type Service = z.infer<typeof serviceSchema>;
type Claim = z.infer<typeof claimSchema>;

export const claims = coreResource('persistentvolumeclaims');

/** What to list or watch, beside the pods, for the index of the same name in `Workloads`. */
export const workloadKinds = {
  deployments: {
    resource: { group: 'apps', version: 'v1', plural: 'deployments' },
    schema: deploymentSchema,
  },
  statefulSets: {
    resource: { group: 'apps', version: 'v1', plural: 'statefulsets' },
    schema: statefulSetSchema,
  },
  budgets: {
    resource: { group: 'policy', version: 'v1', plural: 'poddisruptionbudgets' },
    schema: budgetSchema,
  },
  services: { resource: coreResource('services'), schema: serviceSchema },
  claims: { resource: claims, schema: claimSchema },
};

interface Named {
  metadata: { namespace?: string | undefined; name: string; uid: string };
}

export interface Change<T> {
  before?: T;
  after?: T;
}

/** Objects by some property. One that lacks it is left out. */
export class Index<T extends Named> {
  readonly #groups = new Map<string, Map<string, T>>();

  constructor(private readonly groupOf: (object: T) => string | undefined) {}

  get(group: string): T[] {
    return [...(this.#groups.get(group)?.values() ?? [])];
  }

  apply({ before, after }: Change<T>): void {
    const [was, is] = [before && this.groupOf(before), after && this.groupOf(after)];
    if (before && was) {
      const group = this.#groups.get(was);
      if (group?.delete(before.metadata.uid) && group.size === 0) this.#groups.delete(was);
    }
    if (!after || !is) return;
    this.#groups.set(
      is,
      (this.#groups.get(is) ?? new Map<string, T>()).set(after.metadata.uid, after),
    );
  }
}

const selects = ({ requirements }: Budget | Service, { labels }: Pod) =>
  requirements !== undefined && meetsAll(requirements, (key) => labelIn(labels, key));

export class Workloads {
  /** By workload. */
  readonly pods = new Index<Pod>((pod) => (pod.isPinned ? undefined : pod.workload));
  readonly deployments = new Index<Deployment>(({ metadata }) => `Deployment ${keyOf(metadata)}`);
  readonly statefulSets = new Index<StatefulSet>(
    ({ metadata }) => `StatefulSet ${keyOf(metadata)}`,
  );
  readonly budgets = new Index<Budget>(({ metadata }) => metadata.namespace);
  readonly services = new Index<Service>((one) => one.requirements && one.metadata.namespace);
  readonly claims = new Index<Claim>(({ metadata }) => keyOf(metadata));

  /** How many pods it wants now, if it is of a kind that says so. */
  replicasOf(workload: string): number | undefined {
    return (this.deployments.get(workload)[0] ?? this.statefulSets.get(workload)[0])?.replicas;
  }

  /** The API server refuses every eviction of a pod that has more than one. */
  budgetsOf(pod: Pod): Budget[] {
    return this.budgets.get(pod.metadata.namespace).filter((budget) => selects(budget, pod));
  }

  /** Why a replacement can't start while this pod of the Deployment runs, or undefined if it can. */
  obstacleToReplacing(pod: Pod, deployment: Deployment): string | undefined {
    const { namespace } = pod.metadata;
    if (deployment.isRecreated) return 'its strategy is Recreate';
    if (deployment.maxSurge === 0) return 'its maxSurge is 0';
    const claim = pod.claims.find(
      (name) => !this.claims.get(keyOf({ namespace, name }))[0]?.isShareable,
    );
    if (claim) return `its claim ${claim} is ReadWriteOnce`;
    const service = this.services.get(namespace).find((one) => selects(one, pod));
    if (service) return `Service ${service.metadata.name} selects by ${hashLabel}`;
    // A detached pod would slip out from under such a budget.
    const terms = this.budgetsOf(pod).flatMap(({ requirements = [] }) => requirements);
    const needsHash = deployment.selectsByHash || terms.some(({ key }) => key === hashLabel);
    return needsHash ? `it or its budget selects by ${hashLabel}` : undefined;
  }
}
