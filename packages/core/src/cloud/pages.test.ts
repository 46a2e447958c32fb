import { expect, test, vi } from 'vitest';
import { collect, itemsOf, ListTooLongError, pagesOf } from './pages.ts';

const listOf = (pages) =>
  vi.fn(async (token = '0') => ({
    items: pages[token] ?? [],
    next: Number(token) + 1 === pages.length ? '' : String(Number(token) + 1),
  }));

test('reads past an empty page, to the one with no token', async () => {
  expect(await collect(itemsOf('a list', listOf([['a'], [], ['b', 'c']])))).toEqual([...'abc']);
});

test('reads no page that the caller does not get to', async () => {
  const read = listOf([['a'], ['b']]);
  for await (const item of itemsOf('a list', read)) if (item === 'a') break;
  expect(read).toHaveBeenCalledOnce();
});

test('refuses a list that goes in a circle, or on for ever', async () => {
  const circle = vi.fn(async () => ({ items: [], next: 'same' }));
  await expect(collect(itemsOf('a list', circle))).rejects.toThrow(ListTooLongError);
  expect(circle).toHaveBeenCalledTimes(2);
  await expect(collect(itemsOf('a list', listOf([]), { maxPages: 3 }))).rejects.toThrow(
    'a list did not end within 3 pages',
  );
});

test('goes on from a position, and counts the pages before it', async () => {
  const read = listOf([['a'], ['b'], ['c']]);
  const from = (await pagesOf('a list', read).next()).value.next;
  expect(await collect(itemsOf('a list', read, { from, maxPages: 3 }))).toEqual([...'bc']);
  await expect(collect(itemsOf('a list', read, { from, maxPages: 2 }))).rejects.toThrow('2 pages');
});
