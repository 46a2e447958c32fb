import * as z from 'zod';
import { pageOf, readIfExists, type List } from './arm.ts';
import { collection, lookup, sharedList } from './collection.ts';
import {
  commonFields,
  hasState,
  provisioningState,
  taggedResource,
  type Tagged,
} from './resource.ts';

const NETWORKS = ['Microsoft.Network', 'virtualNetworks'] as const;

export const loadBalancers = collection(['Microsoft.Network', 'loadBalancers'], taggedResource);

const subnet = z.object({
  name: z.string(),
  properties: z.object({ provisioningState }).prefault({}),
});

const subnetsOfNetwork = z
  .object({
    ...commonFields,
    properties: z.object({ subnets: z.array(subnet).nullish() }).prefault({}),
  })
  .transform(({ name: network, tags, properties: { subnets } }) =>
    (subnets ?? []).map(({ name, properties }): Tagged => ({
      name: `${network}/${name}`,
      tags,
      ...properties,
    })),
  );

/** A group's subnets, named `<network>/<subnet>`. They have no tags, and get their network's. */
export const subnetList: List<Tagged> = {
  operation: 'virtualNetworks.list',
  path: NETWORKS,
  reply: pageOf(z.array(subnetsOfNetwork).transform((networks) => networks.flat())),
};

const oneSubnet = taggedResource.refine(hasState);

/** By `<network>/<subnet>`. */
export const findSubnet = lookup(subnetList, (context, fullName) => {
  const [network = '', name = ''] = fullName.split('/');
  return readIfExists(context, name, {
    operation: 'subnets.get',
    group: context.spec.resourceGroup,
    path: [...NETWORKS, network, 'subnets', name],
    reply: oneSubnet,
  });
});

const usage = z.object({ id: z.string(), currentValue: z.number(), limit: z.number() });
const usagePage = pageOf(z.array(usage));

/** The addresses of each subnet of a network. The limit leaves out the five that Azure keeps. */
export const usageList = (group: string, network: string): List<z.infer<typeof usage>> => ({
  operation: 'virtualNetworks.listUsage',
  group,
  path: [...NETWORKS, network, 'usages'],
  reply: usagePage,
});

export const addressUsages = sharedList(usageList);
