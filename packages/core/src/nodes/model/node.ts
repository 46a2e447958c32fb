import * as z from 'zod';
import { coreResource, metadataSchema } from '../../kube/resource.ts';
import { parseJson } from '../../provider/notice-helpers.ts';
import { findCondition } from '../../status/conditions.ts';
import { drainAnnotation, oldTurn, readDrainRecord } from './drain-record.ts';
import {
  cordonHolder,
  exclusionHolder,
  exclusionLabel,
  isMaintenanceAnothers,
  managerSchema,
} from './managed-fields.ts';
import { noticeAnnotationPrefix, readRecords } from './notice-record.ts';
import { pauseOfNode } from './pause.ts';

export const nodes = coreResource('nodes');

/** The causes for which Bellwether has cordoned the node, with commas between. */
export const cordonAnnotation = 'bellwether.dev/cordoned-for';
/** Tells that the out-of-service taint is Bellwether's. */
export const outOfServiceAnnotation = 'bellwether.dev/out-of-service';
/** What people have been told of the Node, by topic. */
export const announcedAnnotation = 'bellwether.dev/announced';

export type Announced = Readonly<Record<string, string>>;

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

type Annotations = Record<string, string>;
const strings = z.record(z.string(), z.string()).default({});

/** The signs that the cluster autoscaler, Karpenter, medik8s, kured and OpenShift leave as they drain. */
function isDrainedByAnother(taints: readonly Taint[], annotations: Annotations): boolean {
  const keys = ['ToBeDeletedByClusterAutoscaler', 'karpenter.sh/disrupted', 'medik8s.io/drain'];
  return (
    taints.some(({ key }) => keys.includes(key)) ||
    'weave.works/kured-reboot-in-progress' in annotations ||
    (annotations['machineconfiguration.openshift.io/desiredDrain'] ?? '').startsWith('drain-')
  );
}

/** What Bellwether has stored. A quiet Node has none of these fields, and costs that much less memory. */
function storedIn(annotations: Annotations) {
  const own = Object.keys(annotations).filter((key) => /^(notices\.)?bellwether\.dev\//.test(key));
  const notices = own
    .filter((key) => key.startsWith(noticeAnnotationPrefix))
    .map((key) => readRecords(key.slice(noticeAnnotationPrefix.length), annotations[key] ?? ''));
  const drain = annotations[drainAnnotation];
  const announced = annotations[announcedAnnotation];
  const pause = pauseOfNode(annotations);
  return {
    /** The keys, those that can't be read too. */
    ...(own.length > 0 && { ownAnnotations: own }),
    ...(notices.length > 0 && { notices: notices.flat() }),
    ...(drain !== undefined && { drain: readDrainRecord(drain) }),
    ...(announced !== undefined && { announced: parseJson(announced, strings) }),
    ...(pause && { pause }),
    ...(outOfServiceAnnotation in annotations && { isOutOfService: true }),
    cordonedFor: annotations[cordonAnnotation]?.split(',') ?? [],
  };
}

/** What Bellwether reads of a Node. */
export const nodeSchema = z
  .object({
    metadata: metadataSchema.extend({
      labels: strings,
      annotations: strings,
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
        volumesAttached: z.array(z.object({ name: z.string() })).optional(),
      })
      .prefault({}),
  })
  .transform(({ metadata: { labels, annotations, managedFields, ...metadata }, spec, status }) => ({
    metadata,
    labels,
    status: { conditions: status.conditions },
    ...storedIn(annotations),
    ...(status.volumesAttached && { volumes: status.volumesAttached.map(({ name }) => name) }),
    ...(spec.taints && { taints: spec.taints }),
    ...(isDrainedByAnother(spec.taints ?? [], annotations) && { isDrainedByAnother: true }),
    ...(isMaintenanceAnothers(managedFields) && { isMaintenanceAnothers: true }),
    providerID: spec.providerID,
    hasManagers: managedFields.length > 0,
    cordon: cordonHolder(spec.unschedulable === true, managedFields),
    exclusion: exclusionHolder(exclusionLabel in labels, managedFields),
  }));

export type Node = z.infer<typeof nodeSchema>;
export type NodeCondition = z.infer<typeof nodeConditionSchema>;

export const isNodeReady = ({ status }: Node): boolean =>
  findCondition(status.conditions, 'Ready')?.status === 'True';

/** A Node that has not reported yet is not taken for dead. */
export const isDead = (node: Node): boolean =>
  findCondition(node.status.conditions, 'Ready') !== undefined && !isNodeReady(node);

export const hasAnnotation = ({ ownAnnotations }: Node, key: string): boolean =>
  ownAnnotations?.includes(key) ?? false;

export const hasOldTurn = ({ labels }: Node): boolean => oldTurn.label in labels;
