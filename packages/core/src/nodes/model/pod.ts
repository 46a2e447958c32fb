// What a drain reads of a pod. A coordinator holds one of these for every pod in the cluster.
import * as z from 'zod';
import { coreResource, metadataSchema } from '../../kube/resource.ts';
import { findCondition } from '../../status/conditions.ts';
import { keyOf } from '../../util/object-key.ts';
import { detachmentOf, hashLabel } from './detachment.ts';
import { doNotDisruptAnnotation } from './pause.ts';

export const pods = coreResource('pods');

export const policyAnnotation = 'bellwether.dev/drain';
const clusterApiLabel = 'cluster.x-k8s.io/drain';
const cordonTaint = 'node.kubernetes.io/unschedulable';
/** That of `system-cluster-critical`. Users' own classes can't reach it. */
const criticalPriority = 2_000_000_000;
/** A longer grace period overflows Go's durations, and leaves a `deletionTimestamp` of no use. */
const maxGraceSeconds = 2 ** 63 / 1e9;

const strings = z.record(z.string(), z.string()).default({});
const text = z.string().default('');

/** Periods are int64, which a safe integer can't hold. */
const apiPodSchema = z.object({
  metadata: metadataSchema.extend({
    labels: strings,
    annotations: strings,
    ownerReferences: z
      .array(z.object({ kind: text, name: text, uid: text, controller: z.boolean().optional() }))
      .default([]),
    deletionGracePeriodSeconds: z.number().default(0),
  }),
  spec: z.object({
    nodeName: text,
    priority: z.number().default(0),
    restartPolicy: z.string().default('Always'),
    terminationGracePeriodSeconds: z.number().default(30),
    tolerations: z.array(z.object({ key: text, value: text, effect: text })).default([]),
    volumes: z
      .array(
        z.object({
          name: text,
          persistentVolumeClaim: z.object({ claimName: z.string() }).optional(),
          ephemeral: z.unknown().optional(),
        }),
      )
      .default([]),
  }),
  status: z
    .object({
      phase: text,
      conditions: z
        .array(
          z.object({
            type: text,
            status: text,
            message: text,
            lastTransitionTime: z.string().nullish(),
          }),
        )
        .default([]),
    })
    .prefault({}),
});

type ApiPod = z.infer<typeof apiPodSchema>;

const timeOf = (stamp: string | null | undefined) => Date.parse(stamp ?? '') || 0;

/** A Deployment names its ReplicaSets after itself and their hash. A pod with no controller is its own. */
function workloadOf({ metadata }: ApiPod) {
  const { labels, ownerReferences: owners } = metadata;
  const controller = owners.find((owner) => owner.controller);
  const detachment = detachmentOf(metadata);
  const suffix = `-${labels[hashLabel] ?? ''}`;
  const replicaSet =
    controller?.kind === 'ReplicaSet' && controller.name.endsWith(suffix) ? controller : undefined;
  const deployment = detachment?.deployment.name ?? replicaSet?.name.slice(0, -suffix.length);
  const kind = deployment === undefined ? (controller?.kind ?? 'Pod') : 'Deployment';
  const name = deployment ?? controller?.name ?? metadata.name;
  return { kind, workload: `${kind} ${keyOf({ ...metadata, name })}`, replicaSet, detachment };
}

/** `wait` is for work that can finish. Without a policy, the pod's workload decides. */
function policyOf({ metadata: { labels, annotations }, spec }: ApiPod, kind: string) {
  const canEnd = spec.restartPolicy !== 'Always';
  const asksForTime =
    annotations[doNotDisruptAnnotation] === 'true' ||
    annotations['cluster-autoscaler.kubernetes.io/safe-to-evict'] === 'false';
  const isWork =
    kind === 'Job' || (canEnd && asksForTime) || labels[clusterApiLabel] === 'wait-completed';
  const given = annotations[policyAnnotation];
  const chosen = (['evict', 'wait', 'skip'] as const).find((policy) => policy === given);
  const usual = labels[clusterApiLabel] === 'skip' ? 'skip' : isWork ? 'wait' : undefined;
  return { isWork, policy: chosen ?? usual, invalidPolicy: chosen ? undefined : given };
}

/** The taint has no value, and a toleration with the operator `Exists` has none either. */
const toleratesCordon = ({ spec }: ApiPod) =>
  spec.tolerations.some(
    ({ key, value, effect }) =>
      ['', cordonTaint].includes(key) && !value && ['', 'NoSchedule'].includes(effect),
  );

function stoppingOf({ metadata: { deletionTimestamp, deletionGracePeriodSeconds } }: ApiPod) {
  if (!deletionTimestamp) return undefined;
  const by =
    (deletionGracePeriodSeconds < maxGraceSeconds && timeOf(deletionTimestamp)) || Infinity;
  return { by, graceSeconds: deletionGracePeriodSeconds };
}

export const podSchema = apiPodSchema.transform((pod) => {
  const { metadata, spec, status } = pod;
  const { namespace = '', name, uid, resourceVersion, labels } = metadata;
  const { kind, workload, replicaSet, detachment } = workloadOf(pod);
  const { isWork, policy, invalidPolicy } = policyOf(pod, kind);
  const ready = findCondition(status.conditions, 'Ready');
  const scheduled = findCondition(status.conditions, 'PodScheduled');
  const isStatic = 'kubernetes.io/config.mirror' in metadata.annotations;
  return {
    metadata: { namespace, name, uid, resourceVersion },
    labels,
    nodeName: spec.nodeName,
    /** That of its workload, such as `Deployment`; `Pod` if it has no controller. */
    kind,
    workload,
    replicaSet,
    detachment,
    isWork,
    policy,
    invalidPolicy,
    createdAt: timeOf(metadata.creationTimestamp),
    readySince: ready?.status === 'True' ? timeOf(ready.lastTransitionTime) : undefined,
    /** The scheduler's words, while it finds no node for the pod. */
    unschedulable: scheduled?.status === 'False' && !spec.nodeName ? scheduled.message : undefined,
    stopping: stoppingOf(pod),
    graceSeconds: spec.terminationGracePeriodSeconds,
    isFinished: status.phase === 'Succeeded' || status.phase === 'Failed',
    /** It belongs to its node, and has nowhere else to go. */
    isPinned: isStatic || metadata.ownerReferences.some((owner) => owner.kind === 'DaemonSet'),
    isCritical: spec.priority >= criticalPriority,
    toleratesCordon: toleratesCordon(pod),
    /** Those that it would share with a replacement, and those that are its own. */
    claims: spec.volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []),
    ownClaims: spec.volumes.flatMap((volume) => (volume.ephemeral ? `${name}-${volume.name}` : [])),
  };
});

export type Pod = z.infer<typeof podSchema>;

/** A node may list and watch its pods in just this way, and may be refused a GET of one that is gone. */
export const podsOn = (nodeName: string) => ({
  resource: pods,
  fieldSelector: `spec.nodeName=${nodeName}`,
});

export const isServing = (pod: Pod): boolean =>
  pod.readySince !== undefined && !pod.stopping && !pod.isFinished;

/** It has been made, and is not ready yet. */
export const isStarting = (pod: Pod): boolean =>
  pod.readySince === undefined && !pod.stopping && !pod.isFinished;

/**
 * The grace period in seconds that ends by the deadline, if the pod's own does not. It is never 0,
 * which would drop the pod from the API while it still runs.
 */
export function cappedGrace(pod: Pod, deadline: number, now: number): number | undefined {
  const { stopping } = pod;
  const own = (stopping ?? pod).graceSeconds;
  // The API server counts a shortened period from when the deletion began.
  const beganAt = stopping && stopping.by < Infinity ? stopping.by - own * 1000 : now;
  const cap = Math.max(1, Math.floor((deadline - beganAt) / 1000));
  // Its times are to the second, so a period that we capped can seem a little too long.
  return cap < own - (stopping ? 2 : 0) ? cap : undefined;
}

/** Its shortened grace period is running out. A kubelet sets that to 0 once the pod has stopped. */
export const isCutShort = ({ stopping, graceSeconds }: Pod, now: number): boolean =>
  stopping !== undefined &&
  stopping.graceSeconds > 0 &&
  stopping.graceSeconds < graceSeconds &&
  now >= stopping.by - 1000;
