import { expect, test } from 'vitest';
import { readEvent } from './events.ts';

const deadline = Date.UTC(2026, 0, 2, 15, 4, 5);
const preempt = {
  EventId: 'E1',
  EventType: 'Preempt',
  EventStatus: 'Scheduled',
  Resources: ['pool_3'],
  NotBefore: 'Fri, 02 Jan 2026 15:04:05 GMT',
};
const read = (changes, mayAcknowledge = true, drains = {}) =>
  readEvent({ ...preempt, ...changes }, { vmName: 'pool_3', mayAcknowledge, drains });

test.for([
  ['Preempt', { kind: 'termination', harmless: false, deadline }],
  ['Terminate', { kind: 'termination', harmless: false, deadline }],
  ['Reboot', { kind: 'maintenance', harmless: false, deadline }],
  ['Redeploy', { kind: 'maintenance', harmless: false, deadline }],
  ['Freeze', { kind: 'maintenance', harmless: true, deadline }],
  ['SomethingNew', { kind: 'maintenance', harmless: false, deadline }],
  ['SpotRebalanceRecommendation', { kind: 'rebalance', deadline: undefined }],
])('%s is %j', ([type, notice]) => {
  expect(read({ EventType: type })).toMatchObject([{ id: 'E1', type, underWay: false, ...notice }]);
});

test.for([
  [['POOL_3'], 1],
  [['pool_2', 'pool_3'], 1],
  [['pool_30'], 0],
  [['pool_'], 0],
  [['spool_3'], 0],
  [['pool'], 0],
  [[], 0],
])('Resources %j give pool_3 %i notices', ([Resources, count]) => {
  expect(read({ Resources })).toHaveLength(count);
});

test('a started event is under way, with no deadline', () => {
  expect(read({ EventStatus: 'Started', NotBefore: '' })).toMatchObject([
    { underWay: true, deadline: undefined },
  ]);
});

test.for(['', 'soon', null, undefined])('the date %j gives no deadline', (NotBefore) => {
  expect(read({ NotBefore })).toMatchObject([{ underWay: false, deadline: undefined }]);
});

test.for([{ Resources: 'pool_3' }, { EventType: null }, { EventStatus: 'Canceled' }])(
  "a Preempt with %j can't be read",
  (changes) => expect(read(changes)).toBeUndefined(),
);

test("a neighbour's event need not be readable", () => {
  expect(read({ Resources: ['pool_4'], EventType: null })).toEqual([]);
});

test.for([
  [{}, true, true],
  [{}, false, false],
  [{ EventStatus: 'Started' }, true, false],
  [{ Resources: ['pool_3', 'pool_30'] }, true, false],
  [{ EventId: undefined }, true, false],
  [{ EventType: 'SpotRebalanceRecommendation' }, true, false],
])('%j with --acknowledge=%s is acknowledgeable: %s', ([changes, flag, acknowledgeable]) => {
  expect(read(changes, flag)).toMatchObject([{ acknowledgeable }]);
});

const both = { termination: true, maintenance: true };

test.for([
  [{}, both, true, true],
  [{ EventType: 'Redeploy' }, { maintenance: true }, true, true],
  [{ EventType: 'Terminate' }, { termination: true }, true, true],
  [{ EventStatus: 'Started' }, both, true, false],
  [{}, { termination: true }, false, false],
  [{ EventType: 'Terminate' }, { maintenance: true }, false, false],
  [{ EventType: 'Freeze' }, both, false, false],
  [{ Resources: ['pool_3', 'pool_4'] }, both, false, false],
  [{ EventSource: 'Platform' }, both, false, false],
  [{ EventSource: undefined }, both, false, false],
])(
  "a user's reboot with %j, where %j drain, is requested: %s, and acknowledgeable: %s",
  ([changes, drains, isRequested, acknowledgeable]) => {
    const event = { EventType: 'Reboot', EventSource: 'User', ...changes };
    expect(read(event, false, drains)).toMatchObject([{ isRequested, acknowledgeable }]);
  },
);

test('a type and the resources are enough for a notice', () => {
  const event = { EventType: 'Preempt', Resources: ['pool_3'] };
  expect(readEvent(event, { vmName: 'pool_3', drains: {} })).toMatchObject([
    { kind: 'termination' },
  ]);
  expect(read({ EventType: 'Reboot', EventStatus: undefined })).toMatchObject([{ deadline }]);
});
