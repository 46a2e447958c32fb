import { collect, FindingError, ReplyTooLargeError, unreachable } from '@bellwether/core/provider';
import { expect, it, vi } from 'vitest';
import { inFittingPages } from './fitting-pages.ts';

/** Of `count` items, of which no more than `fits` go into one reply. */
function listOf(count, fits) {
  const readPage = vi.fn(async (size, token = '0') => {
    if (size > fits) throw new ReplyTooLargeError('too large');
    const [start, end] = [Number(token), Math.min(count, Number(token) + size)];
    const items = Array.from({ length: end - start }, (_, index) => start + index);
    return { items, next: end < count ? String(end) : undefined };
  });
  const sizes = () => readPage.mock.calls.map(([size]) => size);
  return { action: 'list', pageSize: { most: 100, least: 5 }, readPage, sizes };
}

it('finds a size that fits, and keeps it for that session alone', async () => {
  const [session, list] = [{}, listOf(30, 25)];
  for (const each of [session, session, {}]) {
    expect(await collect(inFittingPages(each, list))).toHaveLength(30);
  }
  expect(list.sizes()).toEqual([100, 25, 25, 25, 25, 100, 25, 25]);
});

it('has room for the largest match in the smallest pages', async () => {
  expect(await collect(inFittingPages({}, listOf(10_001, 5)))).toHaveLength(10_001);
});

it("sees the cap behind the coordinator's own error too", async () => {
  const list = listOf(30, 25);
  const readPage = (size, token) =>
    list.readPage(size, token).catch((cause) => {
      throw new FindingError(unreachable('too large'), { cause });
    });
  expect(await collect(inFittingPages({}, { ...list, readPage }))).toHaveLength(30);
});

it('gives up at the least size that AWS takes', async () => {
  const list = listOf(30, 4);
  await expect(collect(inFittingPages({}, list))).rejects.toThrow('too large');
  expect(list.sizes()).toEqual([100, 25, 6, 5]);
});
