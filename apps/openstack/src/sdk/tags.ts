// Lists by tag, which Neutron, Octavia and Nova filter in the same way.
import { refuseTooMany } from '@bellwether/core/provider';
import * as z from 'zod';
import type { Collection } from './collection.ts';
import type { Reader } from './session.ts';

export const tagged = z.object({ id: z.string(), tags: z.array(z.string()).nullish() });
export type Tagged = z.infer<typeof tagged>;

/** The same for equal selectors, so that they share a call. */
export const distinctTags = (tags: readonly string[] = []): string[] => [...new Set(tags)].sort();

export const hasTags = (item: Tagged, tags: readonly string[]): boolean =>
  tags.every((tag) => item.tags?.includes(tag));

/** A comma parts the filter's tags, so a tag that holds one can only be matched in the reply. */
export function tagFilter(tags: readonly string[]): [string, string][] {
  const sendable = tags.filter((tag) => !tag.includes(','));
  return sendable.length > 0 ? [['tags', sendable.join(',')]] : [];
}

/** A service drops a filter that it does not know, so the reply is matched again. */
export function listTagged<Item extends Tagged>(
  reader: Reader,
  collection: Collection<Item>,
  { tags, plural }: { tags: readonly string[]; plural: string },
): Promise<Item[]> {
  return collection.list(reader, tagFilter(tags), {
    keeps: (item) => hasTags(item, tags),
    onPage: (count) => refuseTooMany(count, plural),
  });
}
