import { expect, it } from 'vitest';
import { Demand } from './demand.ts';

it('lists once a burst has asked for more than the list costs, and not for a lone probe', () => {
  let now = 0;
  const demand = new Demand({ elapsed: () => now });
  const listed = (names) =>
    [...names].filter((name) => demand.isWorthListing('sets', [name], 2)).join('');

  expect(listed('aaabcd')).toBe('cd');
  demand.recordCost('sets', 4);
  now += 60_000;
  expect(listed('abcdef')).toBe('ef');
  demand.recordCost('sets', Infinity);
  expect(demand.isUnlistable('sets')).toBe(true);
});
