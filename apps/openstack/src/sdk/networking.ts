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
export const subnets = neutron('subnet', tagged);
