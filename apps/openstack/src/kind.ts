import {
  commonSpecFields,
  defineCheckKind,
  idList,
  minMatches,
  minReady,
  namedOrSelected,
  needing,
  tagList,
  tagMap,
  withRule,
} from '@bellwether/core/provider';
import * as z from 'zod';

export const uuid = z
  .string()
  .regex(/^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$/, 'must be an ID, which is a UUID');

const name = z.string().min(1, 'must not be empty').max(255, 'must be at most 255 characters');

const count = z.int32('must be a whole number').min(1, 'must be at least 1');

export const serverTags = tagList(
  z
    .string()
    .max(60, "must be at most 60 characters, as Nova's tags are")
    .regex(/^[^,/]+$/, "must not be empty or hold a comma or a slash, as Nova's tags cannot"),
);

const oneOrTagged = z.strictObject({
  id: uuid.optional(),
  name: name.optional(),
  tags: tagList(name).optional(),
  minReady,
  minMatches,
});

function byIdNameOrTags<Section extends z.ZodObject>(fields: Section): Section {
  const section = withRule(
    namedOrSelected(fields, ['id', 'name']),
    (given) => given.id === undefined || given.name === undefined,
    '!(has(self.id) && has(self.name))',
    'needs either id or name, not both',
  );
  const counted = needing(section, 'minReady', 'tags', 'needs tags to have minReady');
  return needing(counted, 'minMatches', 'tags');
}

const loadBalancer = oneOrTagged.extend({
  minHealthyTargets: count.optional().describe('Each pool needs this many healthy members.'),
});

const idsOrTagged = z.strictObject({
  ids: idList(uuid).optional(),
  tags: tagList(name).optional(),
  minReady,
});

const subnets = idsOrTagged.extend({
  minMatches,
  minFreeAddresses: count
    .optional()
    .describe('The fewest free IPv4 addresses that each subnet must have.'),
});

const servers = idsOrTagged.extend({
  tags: serverTags.optional(),
  metadata: tagMap
    .optional()
    .describe('Selects the servers that have all of this metadata. The value * means any value.'),
});

const quota = withRule(
  z.strictObject({ minFreeCores: count.optional(), minFreeInstances: count.optional() }),
  (given) => (given.minFreeCores ?? given.minFreeInstances) !== undefined,
  'has(self.minFreeCores) || has(self.minFreeInstances)',
  'needs minFreeCores or minFreeInstances',
);

const spec = z.strictObject({
  ...commonSpecFields({ kinds: ['OpenStackClusterIdentity'] }),
  cloud: name.describe('The entry under "clouds" in clouds.yaml.'),
  region: name.optional().describe('Overrides the region in clouds.yaml.'),
  network: byIdNameOrTags(oneOrTagged).optional().describe('Gives the condition NetworkReady.'),
  subnets: needing(namedOrSelected(subnets, ['ids']), 'minMatches', 'tags')
    .optional()
    .describe('Gives the condition SubnetsReady.'),
  router: byIdNameOrTags(oneOrTagged).optional().describe('Gives the condition RouterReady.'),
  loadBalancer: byIdNameOrTags(loadBalancer)
    .optional()
    .describe('Gives the condition LoadBalancerReady.'),
  servers: namedOrSelected(servers, ['ids'], ['tags', 'metadata'])
    .optional()
    .describe('Gives the condition ServersReady: all are active.'),
  quota: quota
    .optional()
    .describe("Gives the condition QuotaReady: the project's quota in Nova has this much room."),
});

export type OpenStackSpec = z.infer<typeof spec>;
export type Section<Name extends keyof OpenStackSpec> = NonNullable<OpenStackSpec[Name]>;
export type IdOrName = Pick<z.infer<typeof oneOrTagged>, 'id' | 'name'>;

export const openStackCheck = defineCheckKind({
  cloud: 'OpenStack',
  spec,
  conditions: {
    network: 'NetworkReady',
    subnets: 'SubnetsReady',
    router: 'RouterReady',
    loadBalancer: 'LoadBalancerReady',
    servers: 'ServersReady',
    quota: 'QuotaReady',
  },
});
