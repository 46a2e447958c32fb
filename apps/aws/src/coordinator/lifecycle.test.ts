import { LifecycleState } from '@aws-sdk/client-auto-scaling';
import { expect, test } from 'vitest';
import { hookDeadline, readState } from './lifecycle.ts';

const read = (state, ...told) => readState({ id: 'i-1', group: 'workers', state }, new Set(told));
const kindsOf = ({ notices }) => notices?.map(({ kind }) => kind);

test.each([
  ['InService', ['termination'], [], [], false],
  ['Standby', ['termination'], [], [], false],
  ['Detaching', ['termination'], [], [], false],
  ['Pending:Wait', ['termination'], undefined, ['launch'], false],
  ['Terminating', [], ['termination'], [], true],
  ['Terminating:Wait', [], ['termination'], ['termination'], true],
  ['Terminating:Proceed', [], ['termination'], [], false],
  ['Terminating:Retained', [], ['termination'], [], false],
  ['ReplacingRootVolume', [], ['maintenance'], [], true],
  ['ReplacingRootVolume:Wait', [], ['maintenance'], ['termination'], true],
  ['RootVolumeReplaced', [], undefined, [], false],
  ['Warmed:Terminating:Wait', [], ['termination'], ['termination'], true],
  ['Warmed:Pending:Wait', [], undefined, [], false],
  ['Warmed:Pending:Wait', ['launch'], undefined, ['launch'], false],
  ['Warmed:Pending:Wait', ['termination'], ['termination'], ['termination'], true],
  ['Warmed:Running', [], undefined, [], false],
  ['Warmed:Running', ['termination'], ['termination'], [], false],
  ['Migrating:Wait', ['termination'], undefined, [], false],
])('%s, when told of %j, gives %j and is held by %j', (state, told, kinds, heldBy, getsTime) => {
  const reading = read(state, ...told);
  expect([kindsOf(reading), reading.heldBy, reading.getsTime]).toEqual([kinds, heldBy, getsTime]);
});

test("every wait state in the SDK's model is held by a hook that we know", () => {
  const waits = Object.values(LifecycleState).filter((state) => state.endsWith(':Wait'));
  expect(waits).toContain('Terminating:Wait');
  expect(waits.filter((state) => read(state, 'termination').heldBy.length === 0)).toEqual([]);
});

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
  expect(hookDeadline([hook(300), hook(30)], { now: 0, ...times })).toBe(wanted);
});
