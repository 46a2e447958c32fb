// What Bellwether reads of Cluster API's objects, in both of its API versions.
import * as z from 'zod';
import { metadataSchema, ownerSchema } from '../kube/resource.ts';

export const clusterNameLabel = 'cluster.x-k8s.io/cluster-name';
const pausedAnnotation = 'cluster.x-k8s.io/paused';

const textMap = z.record(z.string(), z.string()).default({});

const upstreamMetadata = metadataSchema.required({ namespace: true }).extend({
  labels: textMap,
  // kubectl's copy of the whole object would double its size.
  annotations: textMap.transform((all) =>
    Object.fromEntries(Object.entries(all).filter(([key]) => !key.startsWith('kubectl.'))),
  ),
  ownerReferences: z.array(ownerSchema).default([]),
});

const failureFields = {
  failureReason: z.string().optional(),
  failureMessage: z.string().optional(),
};

/** Loose, because the rest of the status is written back as it was read. */
const infraStatusSchema = z.looseObject({
  ...failureFields,
  ready: z.boolean().optional(),
  initialization: z.looseObject({ provisioned: z.boolean().optional() }).optional(),
  conditions: z
    .array(
      z.looseObject({
        type: z.string(),
        status: z.string(),
        severity: z.string().optional(),
        reason: z.string().optional(),
        message: z.string().optional(),
        lastTransitionTime: z.string().optional(),
      }),
    )
    .optional(),
});

export const infraSchema = z.object({
  metadata: upstreamMetadata,
  spec: z
    .looseObject({
      controlPlaneEndpoint: z
        .looseObject({ host: z.string().optional(), port: z.number().optional() })
        .nullish(),
      providerIDList: z.array(z.string()).nullish(),
    })
    .default({}),
  status: infraStatusSchema.default({}),
});

export type Infra = z.infer<typeof infraSchema>;
export type InfraStatus = Infra['status'];

const infrastructureRef = z.object({ kind: z.string(), name: z.string() }).partial().optional();

/** A `Cluster` or a `MachinePool`. */
export const parentSchema = z
  .object({
    metadata: upstreamMetadata,
    spec: z
      .object({
        paused: z.boolean().optional(),
        clusterName: z.string().optional(),
        infrastructureRef,
        template: z.object({ spec: z.object({ infrastructureRef }).optional() }).optional(),
      })
      .default({}),
    status: z
      .object({
        ...failureFields,
        deprecated: z.object({ v1beta1: z.object(failureFields).optional() }).optional(),
      })
      .default({}),
  })
  .transform(({ metadata, spec, status: { deprecated, ...current } }) => ({
    metadata,
    isPaused: spec.paused === true || isPaused(metadata),
    clusterName: spec.clusterName ?? metadata.name,
    infrastructureRef: spec.infrastructureRef ?? spec.template?.spec?.infrastructureRef,
    failure: deprecated?.v1beta1
      ? { ...deprecated.v1beta1, isDeprecated: true }
      : { ...current, isDeprecated: false },
  }));

export type Parent = z.infer<typeof parentSchema>;

export function isPaused({ annotations }: Infra['metadata']): boolean {
  return pausedAnnotation in annotations;
}

export function isProvisioned({ status }: Infra): boolean {
  return status.ready === true || status.initialization?.provisioned === true;
}

export const replicasOf = ({ spec }: Infra): number => spec.providerIDList?.length ?? 0;

export function hasFailure({ status }: Infra): boolean {
  return Boolean(status.failureReason) || Boolean(status.failureMessage);
}
