import { expect, it } from 'vitest';
import { gapAfter } from './throttling.ts';

it.each([
  [undefined, 0],
  ['nonsense', 0],
  ['Microsoft.Compute/HighCostGet;300', 0],
  ['Microsoft.Compute/HighCostGet;240', 500],
  ['Microsoft.Compute/HighCostGet3Min;400, Microsoft.Compute/HighCostGet30Min;12', 10_000],
  ['Microsoft.Compute/HighCostGet;0', 30_000],
  ['Microsoft.Compute/GetSubscriptionMaximum;5999,Microsoft.Compute/GetResource;35', 0],
])('after %s, calls are %i ms apart', (header, gapMs) => {
  expect(gapAfter(header)).toBe(gapMs);
});
