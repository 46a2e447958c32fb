import type { Batch, Tags } from '@bellwether/core/provider';
import type { AwsSpec } from '../kind.ts';
import type { AwsContext, Session } from '../sdk/session.ts';

/** The two ways to find resources of one kind. Checks that ask at the same time share the calls. */
export interface Lookup<Item> {
  byId: Batch<AwsSpec, Session, Item>;
  byTags: (selector: Tags, context: AwsContext) => Promise<ReadonlyMap<string, Item>>;
}

export async function byId<Item extends { id: string }>(
  items: AsyncIterable<Item> | Iterable<Item>,
): Promise<Map<string, Item>> {
  const found = new Map<string, Item>();
  for await (const item of items) found.set(item.id, item);
  return found;
}
