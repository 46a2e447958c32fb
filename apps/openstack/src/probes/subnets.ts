import {
  absent,
  summarizeFindings,
  ready,
  type Batch,
  type Probe,
} from '@bellwether/core/provider';
import { subnets as neutronSubnets } from '../sdk/networking.ts';
import type { Session } from '../sdk/session.ts';
import type { OpenStackSpec } from '../kind.ts';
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

/** A subnet has no status: it is ready if it exists. */
export const subnets: Probe<{ ids: string[] }, OpenStackSpec, Session> = {
  subject: () => 'the subnets',
  async run(section, context) {
    const ids = distinctIds(section.ids);
    const found = await context.together(existing, ids);
    const verdictOn = (id: string) =>
      found.has(id) ? ready('ready') : absent('Subnet', 'not found', context);
    return summarizeFindings('subnets', new Map(ids.map((id) => [id, verdictOn(id)])));
  },
};
