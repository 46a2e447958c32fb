import { expect, test } from 'vitest';
import { issuedAt, stands } from './warnings.ts';

const at = Date.parse('2026-01-02T15:00:00Z');
const spot = issuedAt(at, { kind: 'termination', type: 'spot-stop', deadline: at + 120_000 });
const rebalance = issuedAt(at, { kind: 'rebalance', type: 'rebalance-recommendation' });
const running = { instance: { state: 'running', launchedAt: at - 1 } };

test.each([
  ['until five minutes after its deadline', spot, running, 6, true],
  ['no longer on an instance that outlives it', spot, running, 7, false],
  ['while the instance is off', spot, { instance: { state: 'stopped' } }, 9999, true],
  ['not after a new start', spot, { instance: { state: 'pending', launchedAt: at + 1 } }, 3, false],
  ['on a dead Node that EC2 has forgotten', spot, { isNodeReady: false }, 9999, true],
  ['not for good on a Ready Node that EC2 does not show', spot, { isNodeReady: true }, 7, false],
  ['as a recommendation, for a day', rebalance, running, 1439, true],
  ['as a recommendation, no longer', rebalance, running, 1440, false],
])('a warning stands %s', (_, notice, machine, minutes, wanted) => {
  expect(stands(notice, machine, at + minutes * 60_000)).toBe(wanted);
});
