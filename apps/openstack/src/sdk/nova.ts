import { refuseTooMany } from '@bellwether/core/provider';
import * as z from 'zod';
import { NoServerTagsError, RefusedError } from '../failures.ts';
import { collection, type Collection } from './collection.ts';
import type { Reader, Session } from './session.ts';
import { hasTags, tagFilter, tagged } from './tags.ts';

const fields = z.object({
  id: z.string(),
  status: z.string(),
  'OS-EXT-STS:task_state': z.string().nullish(),
  'OS-EXT-STS:power_state': z.int().optional().catch(undefined),
  updated: z.iso.datetime({ offset: true }).transform(Date.parse).optional().catch(undefined),
  fault: z.object({ message: z.string().nullish() }).nullish(),
});

const serverFrom = (each: z.infer<typeof fields>) => ({
  id: each.id,
  status: each.status,
  /** `status` stays ACTIVE while this says that the server is on its way out. */
  task: each['OS-EXT-STS:task_state'] ?? undefined,
  /** What the hypervisor last said of the guest, which may be at odds with `status`. */
  powerState: each['OS-EXT-STS:power_state'],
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
const checked = fields
  .extend({
    ...tagged.shape,
    metadata: z.record(z.string(), z.string().catch('')).nullish(),
    host_status: z.string().optional().catch(undefined),
  })
  .transform((each) => ({
    ...serverFrom(each),
    tags: each.tags,
    metadata: each.metadata ?? {},
    /** Only where Nova's policy shows it, which by default is to administrators. */
    hostStatus: each.host_status,
  }));
export type CheckedServer = z.infer<typeof checked>;

const atMicroversion = (version: string) =>
  collection({
    ...paths,
    item: checked,
    // The standard header came only with 2.27.
    headers: {
      'openstack-api-version': `compute ${version}`,
      'x-openstack-nova-api-version': version,
    },
  });
const oldest = collection({ ...paths, item: checked });
const withHostStatus = atMicroversion('2.16');
const withTags = atMicroversion('2.26');

const lacksMicroversion = (error: unknown): error is RefusedError =>
  error instanceof RefusedError && error.refusal.status === 406 && Boolean(error.refusal.said);

const withoutHostStatus = new WeakSet<Session>();

/** Reads servers with the status of their hosts, from any Nova that knows of it. */
export async function readServers<T>(
  { session }: Reader,
  read: (servers: Collection<CheckedServer>) => Promise<T>,
): Promise<T> {
  if (withoutHostStatus.has(session)) return read(oldest);
  return read(withHostStatus).catch((error: unknown) => {
    if (!lacksMicroversion(error)) throw error;
    withoutHostStatus.add(session);
    return read(oldest);
  });
}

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
): Promise<CheckedServer[]> {
  if (tags.length === 0) return readServers(reader, (all) => all.list(reader));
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
    throw lacksMicroversion(error) ? new NoServerTagsError(error.refusal.said) : error;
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

/** A limit of -1 is none. Under unified limits, one that is not set reads 0. */
export type Quota = z.infer<typeof limits>;

export function readQuota({ session, call }: Reader): Promise<Quota> {
  const url = new URL(`${session.rootOf(service)}/limits`);
  return call('limits.get', (signal) => session.get({ service, url, expect: limits, signal }));
}
