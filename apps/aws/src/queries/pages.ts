import { NoAnswerError } from '@bellwether/core/provider';

export interface Page<Item> {
  items: Item[];
  next: string | undefined;
}

/** The items of every page. A caller that stops early spares the rest. */
export async function* itemsOf<Item>(
  action: string,
  readPage: (token: string | undefined) => Promise<Page<Item>>,
  maxPages = 100,
): AsyncGenerator<Item> {
  let token: string | undefined;
  for (let pages = 0; pages < maxPages; pages++) {
    const { items, next } = await readPage(token);
    yield* items;
    if (!next) return;
    token = next;
  }
  throw new NoAnswerError(`${action} went on for more than ${maxPages} pages`);
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export function inChunks<T>(items: readonly T[], size: number): T[][] {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
}
