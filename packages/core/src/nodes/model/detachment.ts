// To detach a pod is to take it from its ReplicaSet, which then makes another, while its Services
// still select it. The Deployment is not written, so no autoscaler or GitOps tool fights back.
import * as z from 'zod';
import { parseJson } from '../../provider/notice-helpers.ts';

export const hashLabel = 'pod-template-hash';
export const detachedAnnotation = 'bellwether.dev/detached';

interface Owner {
  name: string;
  uid: string;
}

const detachmentSchema = z.object({
  hash: z.string(),
  replicaSet: z.object({ name: z.string(), uid: z.string() }),
  /** The pod has been replaced once its Deployment has this many ready pods without it. */
  ready: z.int(),
  /** A budget may allow too much while the pod is detached, which an agent can't see for itself. */
  hasBudget: z.boolean(),
});

export type Detachment = z.infer<typeof detachmentSchema> & { deployment: Owner };

/** A node can annotate its pods, but not change their owners, so the annotation alone proves nothing. */
export function detachmentOf(metadata: {
  annotations: Record<string, string>;
  ownerReferences: readonly (Owner & { kind: string; controller?: boolean | undefined })[];
}): Detachment | undefined {
  const { annotations, ownerReferences: owners } = metadata;
  const text = annotations[detachedAnnotation];
  if (text === undefined || owners.some(({ controller }) => controller)) return undefined;
  const deployment = owners.find(({ kind }) => kind === 'Deployment');
  const stored = parseJson(text, detachmentSchema);
  return stored && deployment && { ...stored, deployment };
}

const reference = (kind: string, { name, uid }: Owner) => ({
  apiVersion: 'apps/v1',
  kind,
  name,
  uid,
});

const without = ({ uid }: Owner) => ({ uid, $patch: 'delete' });

/** A strategic merge patch. The Deployment becomes an owner, so that the pod does not outlive it. */
export function detachPatch(uid: string, detachment: Detachment): object {
  const { replicaSet, deployment } = detachment;
  return {
    metadata: {
      uid,
      labels: { [hashLabel]: null },
      annotations: { [detachedAnnotation]: JSON.stringify(detachmentSchema.parse(detachment)) },
      ownerReferences: [without(replicaSet), reference('Deployment', deployment)],
    },
  };
}

/** The ReplicaSet then has a pod too many, and deletes one that is not ready. */
export function attachPatch(uid: string, { hash, replicaSet, deployment }: Detachment): object {
  const controller = { ...reference('ReplicaSet', replicaSet), controller: true };
  return {
    metadata: {
      uid,
      labels: { [hashLabel]: hash },
      annotations: { [detachedAnnotation]: null },
      ownerReferences: [without(deployment), controller],
    },
  };
}
