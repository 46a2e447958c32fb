// Neutron's resources.
import * as z from 'zod';
import { collection } from './collection.ts';
import { tagged } from './tags.ts';

export const named = tagged.extend({
  name: z.string().nullish(),
  admin_state_up: z.boolean().nullish(),
});
const withStatus = named.extend({ status: z.string() });
export type Named = z.infer<typeof withStatus>;

const neutron = <Item extends { id: string }>(singular: string, item: z.ZodType<Item>) =>
  collection({ service: 'network', singular, path: `${singular}s`, item });

export const networks = neutron('network', withStatus);
export const routers = neutron('router', withStatus);

const subnet = tagged.extend({
  ip_version: z.int().nullish(),
  allocation_pools: z.array(z.object({ start: z.string(), end: z.string() })).nullish(),
});
export type Subnet = z.infer<typeof subnet>;
export const subnets = neutron('subnet', subnet);

const port = z.object({
  id: z.string(),
  fixed_ips: z.array(z.object({ subnet_id: z.string(), ip_address: z.string() })),
});
export type Port = z.infer<typeof port>;
export const ports = neutron('port', port);
