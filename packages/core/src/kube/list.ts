import * as z from 'zod';
import { keyOf } from '../util/object-key.ts';
import { describeIssue } from '../util/schema-issues.ts';
import type { KubeClient } from './client.ts';
import { pathOf, qualifiedName, type Resource } from './resource.ts';

export interface Selection {
  resource: Resource;
  namespace?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
  /** Leaves everything but `metadata` on the server. */
  metadataOnly?: boolean;
  pageSize?: number;
  /** For each page. */
  timeoutMs?: number;
}

const pageSchema = z.object({
  metadata: z.object({ resourceVersion: z.string(), continue: z.string().optional() }),
  items: z.array(z.unknown()).nullable(),
});

export function metadataAs(kind: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): string {
  return `application/json;as=${kind};g=meta.k8s.io;v=v1`;
}

/** Hands over the objects a page at a time, and gives the resourceVersion to watch from. */
export async function listEach(
  client: KubeClient,
  selection: Selection,
  signal: AbortSignal,
  onItem: (item: unknown) => void,
): Promise<string> {
  const { resource, namespace, labelSelector, fieldSelector, pageSize = 500 } = selection;
  const accept = selection.metadataOnly ? metadataAs('PartialObjectMetadataList') : undefined;
  for (let next: string | undefined; ;) {
    const query = { labelSelector, fieldSelector, limit: String(pageSize), continue: next };
    const options = { query, accept, signal, timeoutMs: selection.timeoutMs ?? 60_000 };
    const page = pageSchema.parse(await client.get(pathOf(resource, { namespace }), options));
    page.items?.forEach((item) => onItem(item));
    next = page.metadata.continue;
    if (!next) return page.metadata.resourceVersion;
  }
}

/** `onUnreadable` is told of each object that the schema refuses, which is then left out. Without it, the list fails. */
export async function listAll<T>(
  client: KubeClient,
  selection: Selection,
  schema: z.ZodType<T>,
  signal: AbortSignal,
  onUnreadable?: (problem: string) => void,
): Promise<T[]> {
  const items: T[] = [];
  await listEach(client, selection, signal, (item) => {
    const result = schema.safeParse(item);
    if (result.success) items.push(result.data);
    else if (onUnreadable) onUnreadable(describeUnreadable(selection.resource, item, result.error));
    else throw result.error;
  });
  return items;
}

const namedSchema = z.object({
  metadata: z.object({ namespace: z.string().optional(), name: z.string() }),
});

/** The key of an object whose other fields may be of any shape. */
export function keyOfItem(item: unknown): string | undefined {
  const metadata = namedSchema.safeParse(item).data?.metadata;
  return metadata && keyOf(metadata);
}

export function describeUnreadable(resource: Resource, item: unknown, error: z.ZodError): string {
  const problems = error.issues.slice(0, 3).map((issue) => describeIssue(issue).text);
  return `Skipping ${qualifiedName(resource)} ${keyOfItem(item) ?? 'with no name'}: ${problems.join('; ')}`;
}
