import { refuseTooMany } from '@bellwether/core/provider';
import * as z from 'zod';
import { NoServerTagsError, RefusedError } from '../failures.ts';
import { collection } from './collection.ts';
import type { Reader } from './session.ts';
import { hasTags, tagFilter, tagged } from './tags.ts';

const fields = z.object({
  id: z.string(),
  status: z.string(),
  'OS-EXT-STS:task_state': z.string().nullish(),
  updated: z.iso.datetime({ offset: true }).transform(Date.parse).optional().catch(undefined),
  fault: z.object({ message: z.string().nullish() }).nullish(),
});

const serverFrom = (each: z.infer<typeof fields>) => ({
  id: each.id,
  status: each.status,
  /** `status` stays ACTIVE while this says that the server is on its way out. */
  task: each['OS-EXT-STS:task_state'] ?? undefined,
  /** In epoch milliseconds, to the second. */
  updatedAt: each.updated,
  fault: each.fault?.message ?? undefined,
});

export type Server = ReturnType<typeof serverFrom>;

const service = 'compute';
const paths = { service, singular: 'server', path: 'servers', listPath: 'servers/detail' } as const;

/** A list hides deleted servers, unless its query has `changes-since`. */
export const servers = collection({ ...paths, item: fields.transform(serverFrom) });

// Apart from `servers`, of which the coordinator keeps a whole project in memory.
const selectable = fields
  .extend({ ...tagged.shape, metadata: z.record(z.string(), z.string().catch('')).nullish() })
  .transform((each) => ({ ...serverFrom(each), tags: each.tags, metadata: each.metadata ?? {} }));
export type SelectableServer = z.infer<typeof selectable>;

const withMetadata = collection({ ...paths, item: selectable });
const withTags = collection({
  ...paths,
  item: selectable,
  // Tags came with 2.26, and the standard header only with 2.27.
  headers: { 'openstack-api-version': 'compute 2.26', 'x-openstack-nova-api-version': '2.26' },
});

export interface ServerQuery {
  /** Without any, the whole project is listed, which every Nova can do. */
  tags: readonly string[];
  /** The caller narrows the list by metadata, so a long one need not be too many matches. */
  isNarrowedLater: boolean;
}

/** Throws a NoServerTagsError. */
export async function listServers(
  reader: Reader,
  { tags, isNarrowedLater }: ServerQuery,
): Promise<SelectableServer[]> {
  if (tags.length === 0) return withMetadata.list(reader);
  try {
    return await withTags.list(reader, tagFilter(tags), {
      keeps(server) {
        // Without microversions, as under /v2, Nova drops the filter and shows no tags.
        if (!server.tags) throw new NoServerTagsError();
        return hasTags(server, tags);
      },
      onPage: isNarrowedLater ? undefined : (count) => refuseTooMany(count, 'servers'),
    });
  } catch (error) {
    const refusal = error instanceof RefusedError ? error.refusal : undefined;
    throw refusal?.status === 406 && refusal.said ? new NoServerTagsError(refusal.said) : error;
  }
}

const limits = z
  .object({
    limits: z.object({
      absolute: z.object({
        maxTotalCores: z.number(),
        totalCoresUsed: z.number(),
        maxTotalInstances: z.number(),
        totalInstancesUsed: z.number(),
      }),
    }),
  })
  .transform(({ limits: { absolute } }) => ({
    cores: { limit: absolute.maxTotalCores, used: absolute.totalCoresUsed },
    instances: { limit: absolute.maxTotalInstances, used: absolute.totalInstancesUsed },
  }));

/** A limit of -1 is none. */
export type Quota = z.infer<typeof limits>;

export function readQuota({ session, call }: Reader): Promise<Quota> {
  const url = new URL(`${session.rootOf(service)}/limits`);
  return call('limits.get', (signal) => session.get({ service, url, expect: limits, signal }));
}
