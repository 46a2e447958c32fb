import {
  absent,
  describeTags,
  sharedQuery,
  summarizeMembers,
  type Finding,
  type Probe,
} from '@bellwether/core/provider';
import { subnets as neutronSubnets, type Subnet } from '../sdk/networking.ts';
import type { Session } from '../sdk/session.ts';
import { distinctTags, listTagged } from '../sdk/tags.ts';
import type { OpenStackSpec, Section } from '../kind.ts';
import { addressFinding } from './addresses.ts';
import { distinctIds, filteredById } from './ids.ts';

const existing = filteredById(neutronSubnets, 'ip_version', 'allocation_pools');

const select = sharedQuery<OpenStackSpec, Session, string[], Subnet[]>((tags, account) =>
  listTagged(account, neutronSubnets, { tags, plural: 'subnets' }),
);

/** A subnet has no status: it is ready if it exists, and has the room that is asked for. */
export const subnets: Probe<Section<'subnets'>, OpenStackSpec, Session> = {
  subject: () => 'the subnets',
  async run({ ids: given = [], tags, minReady, minMatches, minFreeAddresses }, context) {
    const found = tags
      ? new Map((await select(distinctTags(tags), context)).map((subnet) => [subnet.id, subnet]))
      : await context.together(existing, distinctIds(given));
    const ids = tags ? [...found.keys()] : distinctIds(given);
    const entries = ids.map(async (id): Promise<[string, Finding]> => {
      const subnet = found.get(id);
      if (!subnet) return [id, absent('Subnet', 'not found', context)];
      return [id, await addressFinding(subnet, minFreeAddresses, context)];
    });
    const states = new Map(await Promise.all(entries));
    const plural = tags ? `subnets with ${describeTags(tags)}` : 'subnets';
    return summarizeMembers({ resource: 'Subnet', plural, states, minReady, minMatches }, context);
  },
};
