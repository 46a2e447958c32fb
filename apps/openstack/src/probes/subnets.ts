import {
  absent,
  describeTags,
  ready,
  sharedQuery,
  summarizeMembers,
  type Batch,
  type Finding,
  type Probe,
} from '@bellwether/core/provider';
import { subnets as neutronSubnets } from '../sdk/networking.ts';
import type { Session } from '../sdk/session.ts';
import { distinctTags, listTagged, type Tagged } from '../sdk/tags.ts';
import type { OpenStackSpec, Section } from '../kind.ts';
import { distinctIds } from './ids.ts';

const existing: Batch<OpenStackSpec, Session, true> = {
  // They go in the URL, and 8 KiB is a common limit.
  maxIds: 100,
  async fetch(ids, account) {
    const filters = ids.map((id): [string, string] => ['id', id]);
    const found = await neutronSubnets.list(account, [...filters, ['fields', 'id']]);
    return new Map(found.map(({ id }) => [id, true]));
  },
};

const select = sharedQuery<OpenStackSpec, Session, string[], Tagged[]>((tags, account) =>
  listTagged(account, neutronSubnets, { tags, plural: 'subnets' }),
);

/** A subnet has no status: it is ready if it exists. */
export const subnets: Probe<Section<'subnets'>, OpenStackSpec, Session> = {
  subject: () => 'the subnets',
  async run({ ids: given = [], tags, minReady }, context) {
    const summarize = (plural: string, states: [string, Finding][]) =>
      summarizeMembers({ resource: 'Subnet', plural, states: new Map(states), minReady }, context);
    if (tags) {
      const matches = await select(distinctTags(tags), context);
      const plural = `subnets with ${describeTags(tags)}`;
      return summarize(
        plural,
        matches.map(({ id }) => [id, ready('ready')]),
      );
    }
    const ids = distinctIds(given);
    const found = await context.together(existing, ids);
    const verdictOn = (id: string) =>
      found.has(id) ? ready('ready') : absent('Subnet', 'not found', context);
    return summarize(
      'subnets',
      ids.map((id) => [id, verdictOn(id)]),
    );
  },
};
