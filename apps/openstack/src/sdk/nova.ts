import * as z from 'zod';
import { collection } from './collection.ts';

const server = z
  .object({
    id: z.string(),
    status: z.string(),
    'OS-EXT-STS:task_state': z.string().nullish(),
    updated: z.iso.datetime({ offset: true }).transform(Date.parse).optional().catch(undefined),
    fault: z.object({ message: z.string().nullish() }).nullish(),
  })
  .transform((each) => ({
    id: each.id,
    status: each.status,
    /** `status` stays ACTIVE while this says that the server is on its way out. */
    task: each['OS-EXT-STS:task_state'] ?? undefined,
    /** In epoch milliseconds, to the second. */
    updatedAt: each.updated,
    fault: each.fault?.message ?? undefined,
  }));

export type Server = z.infer<typeof server>;

/** A list hides deleted servers, unless its query has `changes-since`. */
export const servers = collection({
  service: 'compute',
  singular: 'server',
  path: 'servers',
  listPath: 'servers/detail',
  item: server,
});
