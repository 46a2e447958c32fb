import { expect, it } from 'vitest';
import { heapOf } from './heap.ts';
import { brokenJsonLimit, jsonLimits } from './json-limits.ts';

it.each([
  [560, 64],
  [704, 64],
  [2096, 256],
  [8192, 256],
])('a heap of %i MiB takes a text of %i MiB', (heap, maxMiB) => {
  expect(jsonLimits(heapOf(heap * 2 ** 20)).maxMiB).toBe(maxMiB);
});

it.each([
  [[[1, 2], 3], undefined],
  [['[[[,,,"[[[,,,\\', '[[['], undefined],
  [[1, 2, 3, 4], 'it has a list of more than 3 entries'],
  [[[1, 2], [3]], 'it is over the limit of 4 values'],
  [['\\', [{}]], 'it is nested more than 2 deep'],
])('%j breaks %s', (value, broken) => {
  expect(
    brokenJsonLimit(JSON.stringify(value), { values: 4, entries: 3, depth: 2, advice: '' }),
  ).toBe(broken);
});
