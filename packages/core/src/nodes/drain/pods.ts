import * as z from 'zod';
import type { KubeClient } from '../../kube/client.ts';
import { listAll } from '../../kube/list.ts';
import { coreResource, metadataSchema } from '../../kube/resource.ts';
import { keyOf } from '../../util/object-key.ts';

export const pods = coreResource('pods');

const mirrorAnnotation = 'kubernetes.io/config.mirror';
const cordonTaint = 'node.kubernetes.io/unschedulable';

export const podSchema = z.object({
  metadata: metadataSchema.extend({
    annotations: z.object({ [mirrorAnnotation]: z.string().optional() }).default({}),
    ownerReferences: z.array(z.object({ kind: z.string() })).default([]),
    deletionGracePeriodSeconds: z.int().default(0),
  }),
  spec: z.object({
    terminationGracePeriodSeconds: z.int().default(30),
    tolerations: z
      .array(z.object({ key: z.string().default(''), effect: z.string().default('') }))
      .default([]),
  }),
  status: z.object({ phase: z.string().optional() }).default({}),
});

export type Pod = z.infer<typeof podSchema>;

/** Whether a drain moves it. `ownPod` is the agent's key. */
export function mustLeave({ metadata, status }: Pod, ownPod: string): boolean {
  return (
    status.phase !== 'Succeeded' &&
    status.phase !== 'Failed' &&
    metadata.annotations[mirrorAnnotation] === undefined &&
    !metadata.ownerReferences.some(({ kind }) => kind === 'DaemonSet') &&
    keyOf(metadata) !== ownPod
  );
}

export function toleratesCordon({ spec }: Pod): boolean {
  return spec.tolerations.some(
    ({ key, effect }) => ['', cordonTaint].includes(key) && ['', 'NoSchedule'].includes(effect),
  );
}

/**
 * The grace period in seconds that ends by the deadline, if the pod's own does not. It is never 0,
 * which would drop the pod from the API while it still runs.
 */
export function cappedGrace(
  { metadata, spec }: Pod,
  deadline: number | undefined,
  now: number,
): number | undefined {
  if (deadline === undefined) return undefined;
  const { deletionTimestamp: endsAt, deletionGracePeriodSeconds } = metadata;
  const own = endsAt ? deletionGracePeriodSeconds : spec.terminationGracePeriodSeconds;
  // The API server counts a shortened period from when the deletion began.
  const beganAt = endsAt ? Date.parse(endsAt) - own * 1000 : now;
  const cap = Math.max(1, Math.floor((deadline - beganAt) / 1000));
  // Its times are to the second, so a period that we capped can seem a little too long.
  return cap < own - (endsAt ? 2 : 0) ? cap : undefined;
}

export async function podsToMove(
  { client, ownPod }: { client: KubeClient; ownPod: string },
  nodeName: string,
  signal: AbortSignal,
): Promise<Pod[]> {
  // A node may list its pods in just this way, and may be refused a GET of one that is gone.
  const selection = { resource: pods, fieldSelector: `spec.nodeName=${nodeName}` };
  const all = await listAll(client, selection, podSchema, signal);
  return all.filter((pod) => mustLeave(pod, ownPod));
}
