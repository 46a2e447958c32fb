// The one way to read a list that comes in pages.
import { NoAnswerError } from './failures.ts';

export interface Page<Item> {
  items: Item[];
  /** A token, marker or link. Absent or empty on the last page. */
  next: string | undefined;
}

export type ReadPage<Item> = (token: string | undefined) => Promise<Page<Item>>;

/** Where a list that was broken off goes on. */
export interface Position {
  token: string;
  pagesRead: number;
}

export interface Paging {
  maxPages?: number | undefined;
  from?: Position | undefined;
}

export class ListTooLongError extends NoAnswerError {}

/**
 * Each page as it comes. A caller that stops early spares the rest. A list that doesn't end throws,
 * since a part of it would read as "the rest is gone". `what` starts that error's sentence.
 */
export async function* pagesOf<Item>(
  what: string,
  readPage: ReadPage<Item>,
  { maxPages = 100, from }: Paging = {},
): AsyncGenerator<{ items: Item[]; next: Position | undefined }> {
  let token = from?.token;
  for (let pagesRead = (from?.pagesRead ?? 0) + 1; pagesRead <= maxPages; pagesRead++) {
    const { items, next } = await readPage(token);
    if (next && next === token) throw new ListTooLongError(`${what} leads back to the same page`);
    yield { items, next: next ? { token: next, pagesRead } : undefined };
    if (!next) return;
    token = next;
  }
  throw new ListTooLongError(`${what} did not end within ${maxPages} pages`);
}

/** The items of `pagesOf`. */
export async function* itemsOf<Item>(
  what: string,
  readPage: ReadPage<Item>,
  paging?: Paging,
): AsyncGenerator<Item> {
  for await (const { items } of pagesOf(what, readPage, paging)) yield* items;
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
