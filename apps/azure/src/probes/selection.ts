// What the sections that select by tag have in common.
import {
  absent,
  camelCase,
  describeTags,
  ready,
  refuseTooMany,
  summarizeMembers,
  type Finding,
  type MemberState,
  type Tags,
} from '@bellwether/core/provider';
import type { AzureProbeContext } from '../sdk/arm.ts';
import type { Collection, ListContext } from '../sdk/collection.ts';
import { hasTags, type Resource, type Tagged } from '../sdk/resource.ts';
import { provisioningFinding } from './provisioning.ts';

export const withTags = (plural: string, tags: Tags): string =>
  `${plural} with ${describeTags(tags)}`;

export function select<Item extends Tagged>(all: readonly Item[], tags: Tags, plural: string) {
  const matches = all.filter((item) => hasTags(tags, item));
  refuseTooMany(matches.length, plural);
  return matches;
}

/** Scaling makes a scale set, a new machine and a load balancer read Updating, so that is no fault. */
export function memberState(resource: string, { provisioningState }: Resource): MemberState {
  switch (camelCase(provisioningState)) {
    case 'Creating':
      return 'starting';
    case 'Deleting':
    case 'Deleted':
      return 'leaving';
    case 'Updating':
      return ready('updating');
    default:
      return provisioningFinding(resource, provisioningState, (state) => state);
  }
}

/** A selector has no names to ask for, so what a list says is lost is looked for in a second one. */
export async function confirmingLoss(
  context: AzureProbeContext,
  probe: (context: ListContext) => Promise<Finding>,
): Promise<Finding> {
  const first = await probe(context);
  const isLoss = first.outcome === 'degraded' && /(NotFound|TooFewReady)$/.test(first.reason);
  return isLoss ? probe({ ...context, attempt: 2 }) : first;
}

/** Not even `minReady: 0` excuses this: a pool that has scaled to zero still has its group. */
export const groupAbsent = (resource: string, context: AzureProbeContext): Finding =>
  absent(resource, `resource group ${context.spec.resourceGroup} is not there`, context);

export interface Selection<Item> {
  /** Starts the reasons. */
  resource: string;
  plural: string;
  from: Collection<Item>;
  tags: Tags;
  minReady?: number | undefined;
  minMatches?: number | undefined;
  stateOf?: (item: Item) => MemberState;
}

export function probeSelected<Item extends Tagged>(
  probeContext: AzureProbeContext,
  { resource, plural, from, tags, minReady, minMatches, stateOf }: Selection<Item>,
): Promise<Finding> {
  return confirmingLoss(probeContext, async (context) => {
    const all = await from.all(context);
    if (!all) return groupAbsent(resource, context);
    const matches = select(all, tags, plural);
    const states = new Map(
      matches.map((item) => [item.name, stateOf?.(item) ?? memberState(resource, item)]),
    );
    return summarizeMembers({ resource, plural, states, minReady, minMatches }, context);
  });
}
