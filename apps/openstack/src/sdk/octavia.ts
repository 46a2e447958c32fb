import * as z from 'zod';
import { collection } from './collection.ts';
import { named, type Named } from './networking.ts';
import type { Reader } from './session.ts';

const service = 'load-balancer';
const path = 'lbaas/loadbalancers';

export const loadBalancers = collection<Named>({
  service,
  singular: 'loadbalancer',
  path,
  item: named
    .extend({ provisioning_status: z.string() })
    .transform(({ provisioning_status: status, ...rest }) => ({ ...rest, status })),
});

const listOf = <Item>(item: z.ZodType<Item>) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const part = z.object({ provisioning_status: z.string(), operating_status: z.string() });
const pool = part.extend({ id: z.string(), name: z.string().nullish(), members: listOf(part) });
export type Pool = z.infer<typeof pool>;

const statusTree = z.object({
  statuses: z.object({
    loadbalancer: z.object({ listeners: listOf(z.object({ pools: listOf(pool) })) }),
  }),
});

/** The pools that a load balancer's listeners send to, with their members, in one call. */
export async function poolsOf({ session, call }: Reader, id: string): Promise<Pool[]> {
  const url = new URL(`${session.rootOf(service)}/${path}/${encodeURIComponent(id)}/status`);
  const { statuses } = await call('loadbalancers.status', (signal) =>
    session.get({ service, url, expect: statusTree, signal }),
  );
  const pools = statuses.loadbalancer.listeners.flatMap((listener) => listener.pools);
  return [...new Map(pools.map((each) => [each.id, each])).values()];
}
