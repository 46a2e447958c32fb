import * as z from 'zod';
import { coreResource, metadataSchema } from '../../kube/resource.ts';
import { keyOf } from '../../util/object-key.ts';
import type { Node } from '../node.ts';

export const pods = coreResource('pods');

const mirrorAnnotation = 'kubernetes.io/config.mirror';
const drainLabel = 'cluster.x-k8s.io/drain';
const cordonTaint = 'node.kubernetes.io/unschedulable';
/** That of `system-cluster-critical`. Users' own classes can't reach it. */
const criticalPriority = 2_000_000_000;
/** A longer grace period overflows Go's durations, and leaves a `deletionTimestamp` of no use. */
const maxGraceSeconds = 2 ** 63 / 1e9;

/** Periods are int64, which a safe integer can't hold. */
export const podSchema = z.object({
  metadata: metadataSchema.extend({
    labels: z.object({ [drainLabel]: z.string().optional() }).default({}),
    annotations: z.object({ [mirrorAnnotation]: z.string().optional() }).default({}),
    ownerReferences: z.array(z.object({ kind: z.string() })).default([]),
    deletionGracePeriodSeconds: z.number().default(0),
  }),
  spec: z.object({
    priority: z.number().default(0),
    terminationGracePeriodSeconds: z.number().default(30),
    tolerations: z
      .array(
        z.object({
          key: z.string().default(''),
          value: z.string().default(''),
          effect: z.string().default(''),
        }),
      )
      .default([]),
    volumes: z
      .array(
        z.object({
          persistentVolumeClaim: z.object({ claimName: z.string() }).optional(),
          ephemeral: z.unknown().optional(),
        }),
      )
      .default([]),
  }),
  status: z.object({ phase: z.string().optional() }).default({}),
});

export type Pod = z.infer<typeof podSchema>;

/** A node may list and watch its pods in just this way, and may be refused a GET of one that is gone. */
export const podsOn = (nodeName: string) => ({
  resource: pods,
  fieldSelector: `spec.nodeName=${nodeName}`,
});

export const isFinished = ({ status: { phase } }: Pod): boolean =>
  phase === 'Succeeded' || phase === 'Failed';

/** Whether a drain moves it. `ownPod` is the agent's key. */
export function mustLeave(pod: Pod, ownPod: string): boolean {
  const { metadata } = pod;
  return (
    !isFinished(pod) &&
    metadata.annotations[mirrorAnnotation] === undefined &&
    metadata.labels[drainLabel] !== 'skip' &&
    !metadata.ownerReferences.some(({ kind }) => kind === 'DaemonSet') &&
    keyOf(metadata) !== ownPod
  );
}

export const isCritical = ({ spec }: Pod): boolean => spec.priority >= criticalPriority;

/** The taint has no value, and a toleration with the operator `Exists` has none either. */
export function toleratesCordon({ spec }: Pod): boolean {
  return spec.tolerations.some(
    ({ key, value, effect }) =>
      ['', cordonTaint].includes(key) && !value && ['', 'NoSchedule'].includes(effect),
  );
}

/** When a pod that is stopping should be gone, in epoch milliseconds. Infinity for any other. */
export function stopsBy({ metadata }: Pod): number {
  const isUsable = metadata.deletionGracePeriodSeconds < maxGraceSeconds;
  return (isUsable && Date.parse(metadata.deletionTimestamp ?? '')) || Infinity;
}

/**
 * The grace period in seconds that ends by the deadline, if the pod's own does not. It is never 0,
 * which would drop the pod from the API while it still runs.
 */
export function cappedGrace(pod: Pod, deadline: number, now: number): number | undefined {
  const { deletionTimestamp: isStopping, deletionGracePeriodSeconds } = pod.metadata;
  const own = isStopping ? deletionGracePeriodSeconds : pod.spec.terminationGracePeriodSeconds;
  // The API server counts a shortened period from when the deletion began.
  const beganAt = stopsBy(pod) === Infinity ? now : stopsBy(pod) - own * 1000;
  const cap = Math.max(1, Math.floor((deadline - beganAt) / 1000));
  // Its times are to the second, so a period that we capped can seem a little too long.
  return cap < own - (isStopping ? 2 : 0) ? cap : undefined;
}

/**
 * How many volumes of pods that have left are still attached. The Node does not say whose a volume
 * is, so those in use count as the remaining pods', up to the number of their claims.
 */
export function volumesToDetach({ volumes }: Node, remaining: readonly Pod[]): number {
  const claims = remaining
    .filter((pod) => !isFinished(pod))
    .flatMap(({ spec }) => spec.volumes)
    .filter(({ persistentVolumeClaim, ephemeral }) => persistentVolumeClaim ?? ephemeral);
  return volumes ? volumes.attached - Math.min(volumes.inUse, claims.length) : 0;
}
