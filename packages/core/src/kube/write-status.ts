import type { KubeClient } from './client.ts';
import { pathOf, type KubeObject, type Resource } from './resource.ts';

/** Replaces the whole status. Fails with 409 unless the object is still the version that was read. */
export function writeStatus(
  client: KubeClient,
  resource: Resource,
  { metadata }: KubeObject,
  status: object,
  fieldManager?: string,
): Promise<unknown> {
  return client.patch(
    pathOf(resource, metadata, 'status'),
    'json',
    [
      { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
      { op: 'add', path: '/status', value: status },
    ],
    { query: { fieldManager } },
  );
}
