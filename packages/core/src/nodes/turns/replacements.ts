// Whether the pods that left a node have been replaced. It reads only pods, so any controller counts.
import * as z from 'zod';
import type { KubeClient } from '../../kube/client.ts';
import { listAll, type Selection } from '../../kube/list.ts';
import { metadataSchema } from '../../kube/resource.ts';
import type { ReconcileContext } from '../../runtime/controller.ts';
import { findCondition } from '../../status/conditions.ts';
import { mustLeave, pods, podSchema, podsOn } from '../drain/pods.ts';
import type { Turn, Workload } from './record.ts';

const templateLabel = 'pod-template-hash';

export const replicaSchema = z.object({
  metadata: metadataSchema.extend({
    labels: z.object({ [templateLabel]: z.string().optional() }).default({}),
    ownerReferences: z
      .array(z.object({ uid: z.string(), controller: z.boolean().optional() }))
      .default([]),
  }),
  spec: z.object({ nodeName: z.string().optional() }),
  status: z
    .object({
      phase: z.string().optional(),
      conditions: z.array(z.object({ type: z.string(), status: z.string() })).default([]),
    })
    .prefault({}),
});

type Replica = z.infer<typeof replicaSchema>;

const controllerOf = ({ metadata }: Replica) =>
  metadata.ownerReferences.find(({ controller }) => controller)?.uid;

const isServing = ({ status }: Replica) =>
  status.phase === 'Succeeded' || findCondition(status.conditions, 'Ready')?.status === 'True';

/** One that was not serving before the drain is not waited for after it. */
export function workloadsOf(leaving: readonly Replica[]): Workload[] {
  const byUid = new Map<string, Workload>();
  for (const pod of leaving) {
    const { namespace = '', labels, deletionTimestamp } = pod.metadata;
    const uid = controllerOf(pod);
    if (!uid || deletionTimestamp || !isServing(pod)) continue;
    const selector = labels[templateLabel] && `${templateLabel}=${labels[templateLabel]}`;
    byUid.set(uid, { namespace, uid, pods: (byUid.get(uid)?.pods ?? 0) + 1, selector });
  }
  return [...byUid.values()];
}

/** Enough pods have been made since the grant, and every one of them is ready. */
export function isReplaced(
  workload: Workload,
  pods: readonly Replica[],
  { nodeName, grantedAt }: { nodeName: string; grantedAt: number },
): boolean {
  const live = pods.filter(
    (pod) =>
      controllerOf(pod) === workload.uid &&
      !pod.metadata.deletionTimestamp &&
      pod.status.phase !== 'Failed',
  );
  const isNew = ({ metadata }: Replica) =>
    Date.parse(metadata.creationTimestamp ?? '') >= grantedAt;
  const stayed = live.filter((pod) => pod.spec.nodeName === nodeName && !isNew(pod));
  const made = live.filter(isNew);
  return made.length >= workload.pods - stayed.length && made.every(isServing);
}

/** Asks the API server what those two functions need. */
export class Replacements {
  constructor(private readonly parts: { actionClient: KubeClient; ownPod: string }) {}

  async workloadsOn(nodeName: string, context: ReconcileContext): Promise<Workload[]> {
    const schema = z.unknown().transform((item) => ({
      pod: podSchema.safeParse(item).data,
      replica: replicaSchema.safeParse(item).data,
    }));
    const all = await this.#list(podsOn(nodeName), schema, context);
    return workloadsOf(
      all.flatMap(({ pod, replica }) =>
        pod && replica && mustLeave(pod, this.parts.ownPod) ? replica : [],
      ),
    );
  }

  async areReady(nodeName: string, turn: Turn, context: ReconcileContext): Promise<boolean> {
    const lists = new Map<string, Replica[]>();
    for (const workload of turn.workloads) {
      const { namespace, selector: labelSelector } = workload;
      const key = `${namespace} ${labelSelector ?? ''}`;
      const selection = { resource: pods, namespace, labelSelector };
      const listed = lists.get(key) ?? (await this.#list(selection, replicaSchema, context));
      lists.set(key, listed);
      if (!isReplaced(workload, listed, { nodeName, grantedAt: turn.grantedAt })) return false;
    }
    return true;
  }

  #list<T>(selection: Selection, schema: z.ZodType<T>, { log, signal }: ReconcileContext) {
    const skip = (problem: string) => log.warn(problem);
    return listAll(
      this.parts.actionClient,
      { ...selection, timeoutMs: 10_000 },
      schema,
      signal,
      skip,
    );
  }
}
