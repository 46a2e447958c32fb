import { expect, test } from 'vitest';
import { queueEvents as sent } from '../../../simulator/events.ts';
import { eventsIn } from './events.ts';

const id = 'i-0123456789abcdef0';
const time = new Date('2026-01-02T15:00:00Z');
const at = time.getTime();
const leaving = { name: 'drain', transition: 'TERMINATING' };
const spot = sent.spot(id, { time });
const health = sent.scheduledChange(['vol-1', id], time);
const read = (message, sentAt = at + 3000) => eventsIn(JSON.stringify(message), sentAt);

test.each([
  [spot, { type: 'warning', notice: { kind: 'termination', deadline: at + 120_000 } }],
  [
    sent.capacityReservation(id, new Date(at + 600_000), time),
    { notice: { deadline: at + 600_000 } },
  ],
  [
    sent.capacityReservation(id, new Date(at + 1e10), time),
    { notice: { deadline: at + 3_600_000 } },
  ],
  [sent.rebalance(id, time), { notice: { kind: 'rebalance' } }],
  [sent.stateChange(id, 'shutting-down', time), { type: 'stateChange' }],
  [health, { type: 'scheduledEvent' }],
  [
    sent.scheduledChange([`arn:aws-cn:ec2:cn-north-1:123456789012:instance/${id}`], time),
    { type: 'scheduledEvent' },
  ],
  [sent.lifecycle(id, 'workers', leaving, time), { transition: 'termination' }],
  [sent.bareLifecycle(id, 'workers', leaving, time), { transition: 'termination' }],
  [
    sent.lifecycle(id, 'workers', { transition: 'LAUNCHING' }, time),
    { transition: 'launch', isWarm: false },
  ],
  [
    sent.bareLifecycle(id, 'workers', { transition: 'LAUNCHING', Destination: 'WarmPool' }, time),
    { transition: 'launch', isWarm: true },
  ],
])('event %# reads the same by itself and through SNS', (message, wanted) => {
  expect(read(message)).toMatchObject([{ id, at, ...wanted }]);
  expect(read(sent.throughSns(message))).toEqual(read(message));
});

test('a time that is missing or ahead of the message is taken from the message', () => {
  expect(read({ ...spot, time: 'soon' }, at + 9)).toMatchObject([{ at: at + 9 }]);
  expect(read(spot, at - 9)).toMatchObject([{ at: at - 9 }]);
});

test.each([
  sent.test(),
  sent.stateChange(id, 'running'),
  { ...spot, 'detail-type': 'EC2 Spot Instance Request Fulfillment' },
  { ...spot, source: 'my.app' },
  { ...health, detail: { ...health.detail, eventTypeCategory: 'issue' } },
  { ...health, detail: { ...health.detail, service: 'RDS' } },
])('message %# calls for nothing', (message) => {
  expect(read(message)).toEqual([]);
});

test.each([
  [null],
  [[spot]],
  [{}],
  [{ ...spot, detail: {} }],
  [sent.spot('i-*')],
  [sent.spot(id, { action: 'keep' })],
  [{ Type: 'Notification', Message: 'hello' }],
])("message %# can't be read", (message) => {
  expect(read(message)).toBeUndefined();
});
