import type { Batch } from '@bellwether/core/provider';
import type { OpenStackSpec } from '../kind.ts';
import type { Collection } from '../sdk/collection.ts';
import type { Session } from '../sdk/session.ts';

export type ById<Item> = Batch<OpenStackSpec, Session, Item>;

/** OpenStack writes UUIDs in lower case. Sorted, so that the same ones are always asked first. */
export const distinctIds = (ids: readonly string[]): string[] =>
  [...new Set(ids.map((id) => id.toLowerCase()))].sort();

/** For Neutron, whose list shows whatever a GET would. It sends only these `fields` and the ID. */
export const filteredById = <Item extends { id: string }>(
  collection: Collection<Item>,
  ...fields: string[]
): ById<Item> => ({
  // They go in the URL, and 8 KiB is a common limit.
  maxIds: 100,
  async fetch(ids, account) {
    const found = await collection.list(account, [
      ...ids.map((id): [string, string] => ['id', id]),
      ...['id', ...fields].map((field): [string, string] => ['fields', field]),
    ]);
    return new Map(found.map((item) => [item.id, item]));
  },
});

/** For Octavia, whose filter takes one ID. */
export const eachById = <Item>(collection: Collection<Item>): ById<Item> => ({
  maxIds: 1,
  async fetch([id = ''], account) {
    const found = await collection.get(account, id);
    return new Map(found ? [[id, found]] : []);
  },
});
