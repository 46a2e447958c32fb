import * as z from 'zod';
import { fieldManager } from '../kube/client.ts';
import { coreResource, metadataSchema } from '../kube/resource.ts';
import { findCondition } from '../status/conditions.ts';
import { noticeAnnotationPrefix, readRecords, type NoticeRecord } from './notices/record.ts';
import { readTurn, turnAnnotation, turnLabel } from './turns/record.ts';

export const nodes = coreResource('nodes');

/** Takes a node out of Services' load balancers. A node may set it on itself. */
export const exclusionLabel = 'node.kubernetes.io/exclude-from-external-load-balancers';
/** The conditions for which Bellwether has cordoned the node, or `Drill`, with commas between. */
export const cordonAnnotation = 'bellwether.dev/cordoned-for';
/** Tells that the out-of-service taint is Bellwether's. */
export const outOfServiceAnnotation = 'bellwether.dev/out-of-service';

const taintSchema = z.object({
  key: z.string(),
  value: z.string().optional(),
  effect: z.string(),
  timeAdded: z.string().nullish(),
});

export type Taint = z.infer<typeof taintSchema>;

const nodeConditionSchema = z.object({
  type: z.string(),
  status: z.string(),
  reason: z.string().optional(),
  message: z.string().optional(),
  lastTransitionTime: z.string().nullish(),
});

const present = z.object({}).optional();
const managerSchema = z.object({
  manager: z.string().optional(),
  fieldsV1: z
    .object({
      'f:spec': z.object({ 'f:unschedulable': present }).optional(),
      'f:metadata': z
        .object({ 'f:labels': z.object({ [`f:${exclusionLabel}`]: present }).optional() })
        .optional(),
    })
    .default({}),
});

type Manager = z.infer<typeof managerSchema>;

/** Who set a field. One that another manager shares, or that has no manager, is not ours. */
export type Holder = 'nobody' | 'bellwether' | 'another';

function holderOf(
  isSet: boolean,
  managers: readonly Manager[],
  field: (fields: Manager['fieldsV1']) => unknown,
): Holder {
  if (!isSet) return 'nobody';
  const holders = managers.filter(({ fieldsV1 }) => field(fieldsV1) !== undefined);
  const isOurs = holders.length > 0 && holders.every(({ manager }) => manager === fieldManager);
  return isOurs ? 'bellwether' : 'another';
}

/** `noticeOwners` has those whose annotation can't be read too. Both are left out of a quiet Node. */
function recordsIn(annotations: Record<string, string>): {
  notices?: NoticeRecord[];
  noticeOwners?: string[];
} {
  const entries = Object.entries(annotations)
    .filter(([key]) => key.startsWith(noticeAnnotationPrefix))
    .map(([key, text]) => [key.slice(noticeAnnotationPrefix.length), text] as const);
  if (entries.length === 0) return {};
  return {
    notices: entries.flatMap(([owner, text]) => readRecords(owner, text)),
    noticeOwners: entries.map(([owner]) => owner),
  };
}

/** How many volumes are attached, and how many of those are in use. */
function volumesIn(status: { volumesAttached: { name: string }[]; volumesInUse: string[] }): {
  volumes?: { attached: number; inUse: number };
} {
  const { volumesAttached: attached, volumesInUse } = status;
  const inUse = attached.filter(({ name }) => volumesInUse.includes(name)).length;
  return attached.length > 0 ? { volumes: { attached: attached.length, inUse } } : {};
}

/** What Bellwether reads of a Node. */
export const nodeSchema = z
  .object({
    metadata: metadataSchema.extend({
      labels: z
        .object({ [exclusionLabel]: z.string().optional(), [turnLabel]: z.string().optional() })
        .default({}),
      annotations: z
        .object({ [cordonAnnotation]: z.string().optional() })
        .catchall(z.string())
        .default({}),
      managedFields: z.array(managerSchema).default([]),
    }),
    spec: z
      .object({
        providerID: z.string().optional(),
        unschedulable: z.boolean().optional(),
        taints: z.array(taintSchema).optional(),
      })
      .default({}),
    status: z
      .object({
        conditions: z.array(nodeConditionSchema).default([]),
        volumesAttached: z.array(z.object({ name: z.string() })).default([]),
        volumesInUse: z.array(z.string()).default([]),
      })
      .prefault({}),
  })
  .transform(({ metadata: { labels, annotations, managedFields, ...metadata }, spec, status }) => ({
    metadata,
    status: { conditions: status.conditions },
    ...recordsIn(annotations),
    ...volumesIn(status),
    ...(spec.taints && { taints: spec.taints }),
    ...(labels[turnLabel] !== undefined && {
      turn: readTurn(labels[turnLabel], annotations[turnAnnotation]),
    }),
    ...(outOfServiceAnnotation in annotations && { isOutOfService: true }),
    providerID: spec.providerID,
    hasManagers: managedFields.length > 0,
    cordon: holderOf(
      spec.unschedulable === true,
      managedFields,
      (fields) => fields['f:spec']?.['f:unschedulable'],
    ),
    exclusion: holderOf(
      labels[exclusionLabel] !== undefined,
      managedFields,
      (fields) => fields['f:metadata']?.['f:labels']?.[`f:${exclusionLabel}`],
    ),
    cordonedFor: annotations[cordonAnnotation]?.split(',') ?? [],
  }));

export type Node = z.infer<typeof nodeSchema>;
export type NodeCondition = z.infer<typeof nodeConditionSchema>;

export const isNodeReady = ({ status }: Node): boolean =>
  findCondition(status.conditions, 'Ready')?.status === 'True';
