import * as z from 'zod';
import type { ObjectRef } from '../util/object-key.ts';

export interface Resource {
  /** Empty for the core group. */
  group: string;
  version: string;
  plural: string;
}

export const coreResource = (plural: string): Resource => ({ group: '', version: 'v1', plural });

export const metadataSchema = z.object({
  name: z.string(),
  namespace: z.string().optional(),
  uid: z.string(),
  resourceVersion: z.string(),
  generation: z.int().optional(),
  creationTimestamp: z.string().optional(),
  deletionTimestamp: z.string().optional(),
});

export const ownerSchema = z.object({ kind: z.string(), name: z.string(), uid: z.string() });

export interface KubeObject {
  metadata: ObjectRef & { resourceVersion: string };
}

export function apiVersionOf({ group, version }: Resource): string {
  return group ? `${group}/${version}` : version;
}

export function qualifiedName({ group, plural }: Resource): string {
  return group ? `${plural}.${group}` : plural;
}

export function pathOf(
  resource: Resource,
  { namespace, name }: Partial<ObjectRef> = {},
  subresource?: string,
): string {
  const segments = [...(namespace ? ['namespaces', namespace] : []), resource.plural, name];
  const tail = [...segments, subresource].flatMap((part) => (part ? encodeURIComponent(part) : []));
  return `/${resource.group ? 'apis' : 'api'}/${apiVersionOf(resource)}/${tail.join('/')}`;
}
