import { expect, it } from 'vitest';
import { probeSelected } from './selection.ts';

const front = { name: 'front', provisioningState: 'Succeeded', tags: { a: '1' } };

it.each([
  [[[], [front]], 'ready'],
  [[[], []], 'degraded'],
])('believes a loss only from a second list: %j is %s', async (lists, outcome) => {
  const from = { all: async ({ attempt = 1 }) => lists[attempt - 1] };
  const selection = { resource: 'LoadBalancer', plural: 'balancers', from, tags: { a: '1' } };
  expect(await probeSelected({ hasBeenReady: true }, selection)).toMatchObject({ outcome });
});
