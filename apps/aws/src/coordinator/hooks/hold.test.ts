import { expect, test } from 'vitest';
import { releaseOf } from './hold.ts';

const leaving = {
  hook: { transition: 'termination' },
  notice: { id: 'scale-in', deadline: 100_000 },
};
const joining = { hook: { transition: 'launch' }, state: 'Pending:Wait' };
const notices = [{ id: 'scale-in' }];

test.each([
  [leaving, { notices }, 105_000, 'the drain ran out of time'],
  [leaving, { notices, drain: 'outOfTime' }, 100_000, 'the drain ran out of time'],
  [leaving, { notices, drain: 'drained' }, -Infinity, 'the node is drained'],
  [
    leaving,
    { notices: [{ id: 'reboot' }], drain: 'drained' },
    105_000,
    'the drain ran out of time',
  ],
  [leaving, undefined, 30_000, 'the instance has no Node'],
  [joining, undefined, Infinity, 'the Node is Ready'],
  [joining, { isReady: false }, Infinity, 'the Node is Ready'],
  [joining, { isReady: true }, -Infinity, 'the Node is Ready'],
  [
    { ...joining, state: 'Warmed:Pending:Wait' },
    undefined,
    -Infinity,
    'the instance goes to a warm pool',
  ],
])('the hold %j on the machine %j ends at %d', (hold, machine, at, reason) => {
  expect(releaseOf(hold, machine, 30_000)).toEqual({ at, reason });
});
