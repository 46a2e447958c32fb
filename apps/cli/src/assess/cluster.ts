// Reads what a drain's plan knows of a cluster, and what an assessment needs beyond that.
import {
  Index,
  listAll,
  nodes as nodeResource,
  nodeSchema,
  pods as podResource,
  podSchema,
  workloadKinds,
  Workloads,
  type KubeClient,
  type Resource,
} from '@bellwether/core/internal';
import * as z from 'zod';
import { printWarning } from '../print.ts';
import { amountsSchema, demandSchema } from './room.ts';

/** Reads one object by the plan's schema, and by another for what that leaves out. */
const extended = <A extends object, B extends object>(base: z.ZodType<A>, more: z.ZodType<B>) =>
  z
    .preprocess((object) => [object, object], z.tuple([base, more]))
    .transform(([a, b]) => ({ ...a, ...b }));

const restarts = z.array(z.object({ restartCount: z.number().default(0) })).default([]);
const volumesSchema = z.object({
  volumes: z.array(z.object({ name: z.string(), emptyDir: z.object({}).optional() })).default([]),
});

export const sizedPodSchema = extended(
  podSchema,
  z
    .object({
      spec: extended(demandSchema, volumesSchema),
      status: z
        .object({ startTime: z.string().nullish(), containerStatuses: restarts })
        .prefault({}),
    })
    .transform(({ spec: { volumes, ...demand }, status }) => ({
      demand,
      emptyDirs: volumes.flatMap(({ name, emptyDir }) => (emptyDir ? name : [])),
      /** When its kubelet took it, before any image was pulled. */
      startedAt: Date.parse(status.startTime ?? '') || undefined,
      hasRestarted: status.containerStatuses.some(({ restartCount }) => restartCount > 0),
    })),
);

export const sizedNodeSchema = extended(
  nodeSchema,
  z
    .object({ status: z.object({ allocatable: amountsSchema }).prefault({}) })
    .transform(({ status }) => status),
);

export type SizedPod = z.infer<typeof sizedPodSchema>;
export type SizedNode = z.infer<typeof sizedNodeSchema>;
export type Cluster = ReturnType<typeof clusterOf>;

/** The other indexes of its `workloads` are still to be filled. */
export function clusterOf(nodes: readonly SizedNode[], pods: readonly SizedPod[]) {
  const workloads = new Workloads();
  const byNode = new Index<SizedPod>(({ nodeName }) => nodeName);
  const byWorkload = new Index<SizedPod>(({ workload }) => workload);
  for (const after of pods) {
    for (const index of [workloads.pods, byNode, byWorkload]) index.apply({ after });
  }
  return { nodes, workloads, byNode, byWorkload };
}

/** `isComplete` is false if an object could not be read, which is then named on standard error. */
export async function readCluster(client: KubeClient, signal: AbortSignal) {
  const unread: string[] = [];
  const list = <T>({ resource, schema }: { resource: Resource; schema: z.ZodType<T> }) =>
    listAll(client, { resource }, schema, signal, (problem) => unread.push(problem));
  const [nodes, pods, deployments, budgets, services, claims] = await Promise.all([
    list({ resource: nodeResource, schema: sizedNodeSchema }),
    list({ resource: podResource, schema: sizedPodSchema }),
    list(workloadKinds.deployments),
    list(workloadKinds.budgets),
    list(workloadKinds.services),
    list(workloadKinds.claims),
  ]);
  const cluster = clusterOf(nodes, pods);
  for (const after of deployments) cluster.workloads.deployments.apply({ after });
  for (const after of budgets) cluster.workloads.budgets.apply({ after });
  for (const after of services) cluster.workloads.services.apply({ after });
  for (const after of claims) cluster.workloads.claims.apply({ after });
  unread.forEach(printWarning);
  return { ...cluster, isComplete: unread.length === 0 };
}
