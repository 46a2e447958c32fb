import { matchesTags, refuseTooMany, type Tags } from '@bellwether/core/provider';
import * as z from 'zod';

/** As every API but EKS's gives them. */
export const awsTags = z
  .array(z.object({ Key: z.string(), Value: z.string().default('') }))
  .default([])
  .transform((tags): Tags => Object.fromEntries(tags.map(({ Key, Value }) => [Key, Value])));

export interface Filter {
  Name: string;
  Values: string[];
}

const isLiteral = (text: string) => /^[^*?\\]+$/.test(text);

/** Filters that find at least what the selector does. AWS would read some texts as patterns. */
export const filtersFor = (selector: Tags): Filter[] =>
  Object.entries(selector)
    .filter(([key]) => isLiteral(key))
    .map(([key, value]) =>
      isLiteral(value)
        ? { Name: `tag:${key}`, Values: [value] }
        : { Name: 'tag-key', Values: [key] },
    );

/** Those that the selector truly matches, by ID. */
export async function matching<Item extends { id: string; tags: Tags }>(
  selector: Tags,
  plural: string,
  items: AsyncIterable<Item> | Iterable<Item>,
): Promise<Map<string, Item>> {
  const found = new Map<string, Item>();
  for await (const item of items) {
    if (matchesTags(selector, item.tags)) found.set(item.id, item);
    refuseTooMany(found.size, plural);
  }
  return found;
}
