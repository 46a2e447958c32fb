import { expect, it } from 'vitest';
import { podSchema } from '../model/pod.ts';
import { workloadKinds, Workloads } from '../model/workloads.ts';
import { Allowances } from './allowances.ts';

const metadata = { namespace: 'shop', name: 'web-0', uid: 'a', resourceVersion: '1' };
const pod = podSchema.parse({
  metadata,
  spec: { nodeName: 'a', containers: [] },
  status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
});

it.each([
  ['uses up its budget', {}, true],
  [
    'that the budget has already counted uses up no more',
    { 'web-0': '2026-01-01T00:00:00Z' },
    false,
  ],
])('an eviction %s', (_, disruptedPods, isHeld) => {
  const budget = workloadKinds.budgets.schema.parse({
    metadata,
    spec: { selector: {} },
    status: { disruptionsAllowed: 1, disruptedPods },
  });
  const pending = { isLeaving: () => true, isDetaching: () => false };
  const allowances = new Allowances(new Workloads(), pending, 0);
  allowances.onEvict(pod, budget);
  expect(allowances.isHeld(budget)).toBe(isHeld);
});
