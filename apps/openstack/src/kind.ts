import { celRule, commonSpecFields, defineCheckKind, idList } from '@bellwether/core/provider';
import * as z from 'zod';

const uuid = z
  .string()
  .regex(/^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$/, 'must be an ID, which is a UUID');

const name = z.string().min(1, 'must not be empty').max(255, 'must be at most 255 characters');

const oneOfThem = 'needs either id or name, not both';
const idOrName = z
  .strictObject({ id: uuid.optional(), name: name.optional() })
  .refine((given) => (given.id === undefined) !== (given.name === undefined), oneOfThem)
  .meta(celRule('has(self.id) != has(self.name)', oneOfThem));

const ids = z.strictObject({ ids: idList(uuid) });

const spec = z.strictObject({
  ...commonSpecFields(),
  cloud: name.describe('The entry under "clouds" in clouds.yaml.'),
  region: name.optional().describe('Overrides the region in clouds.yaml.'),
  network: idOrName.optional().describe('Gives the condition NetworkReady.'),
  subnets: ids.optional().describe('Gives the condition SubnetsReady: all exist.'),
  router: idOrName.optional().describe('Gives the condition RouterReady.'),
  loadBalancer: idOrName.optional().describe('Gives the condition LoadBalancerReady.'),
  servers: ids.optional().describe('Gives the condition ServersReady: all are active.'),
});

export type OpenStackSpec = z.infer<typeof spec>;
export type IdOrName = z.infer<typeof idOrName>;

export const openStackCheck = defineCheckKind({
  cloud: 'OpenStack',
  spec,
  conditions: {
    network: 'NetworkReady',
    subnets: 'SubnetsReady',
    router: 'RouterReady',
    loadBalancer: 'LoadBalancerReady',
    servers: 'ServersReady',
  },
});
