import { expect, test } from 'vitest';
import { hookDeadline, isLeaving, reasonToComplete, waitOf } from './lifecycle.ts';

test.each([
  ['InService', true, false, undefined],
  ['Standby', true, false, undefined],
  ['Detaching', true, false, undefined],
  ['ReplacingRootVolume:Wait', true, false, undefined],
  ['Pending:Wait', true, false, 'launch'],
  ['Terminating', false, true, undefined],
  ['Terminating:Wait', false, true, 'termination'],
  ['Terminating:Retained', false, true, undefined],
  ['Warmed:Terminating:Wait', false, true, 'termination'],
  ['Warmed:Pending:Wait', false, false, undefined],
  ['Warmed:Pending:Wait', true, true, 'termination'],
  ['Migrating:Wait', true, undefined, undefined],
])(
  '%s, with a scale-in expected %s: leaves %s, waits for %s',
  (state, isExpected, leaves, wait) => {
    expect([isLeaving(state, isExpected), waitOf(state, isExpected)]).toEqual([leaves, wait]);
  },
);

const hook = (seconds) => ({
  heartbeatTimeoutMs: seconds * 1000,
  globalTimeoutMs: seconds * 100_000,
});

test.each([
  ['the shortest HeartbeatTimeout', {}, 30_000],
  ['--drain-timeout', { drainTimeoutMs: 600_000 }, 600_000],
  ['a minute before GlobalTimeout at most', { drainTimeoutMs: 7_200_000 }, 2_940_000],
  ['the one on the Node', { known: 10_000 }, 10_000],
  ['not put off by what a node writes', { known: 1e12 }, 30_000],
])('the deadline is %s', (_, times, wanted) => {
  expect(hookDeadline([hook(300), hook(30)], { seenAt: 0, ...times })).toBe(wanted);
});

test.each([
  [{ isNodeReady: false }, undefined],
  [{ deadline: 100_000 }, undefined],
  [{ deadline: 95_000 }, 'the drain ran out of time'],
  [{ drain: 'outOfTime', deadline: 100_000 }, 'the drain ran out of time'],
  [{ drain: 'outOfTime', deadline: 100_001 }, undefined],
  [{ drain: 'drained' }, 'the node is drained'],
  [{ hasLostNode: true }, 'the instance has no Node'],
  [{ transition: 'launch', hasLostNode: true }, undefined],
  [{ transition: 'launch', isNodeReady: true }, 'the Node is Ready'],
])('a hook with %j is completed because %s', (progress, wanted) => {
  expect(reasonToComplete({ transition: 'termination', ...progress }, 100_000)).toBe(wanted);
});
