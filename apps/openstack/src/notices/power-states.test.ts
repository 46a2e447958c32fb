import { expect, it } from 'vitest';
import { powerOf, powerStatesFrom } from './power-states.ts';

it.each([
  ['SHUTOFF', undefined, 'off'],
  ['SHELVED_OFFLOADED', undefined, 'off'],
  ['SHUTOFF', 'powering-on', 'on'],
  ['SHELVED_OFFLOADED', 'spawning', 'on'],
  ['SHUTOFF', 'resize_prep', undefined],
  ['ACTIVE', 'powering-off', 'on'],
  ['SUSPENDED', undefined, 'on'],
  ['PAUSED', undefined, 'on'],
  ['ERROR', undefined, undefined],
  ['UNKNOWN', undefined, undefined],
])('a server that is %s, with the task %s, is %s', (status, task, power) => {
  expect(powerOf({ id: 'a', status, task })).toBe(power);
});

it.each([
  ...[1, 3, 7].map((powerState) => ['SHUTOFF', powerState, 'on']),
  ...[0, 4, 6].map((powerState) => ['SHUTOFF', powerState, 'off']),
  ['SHELVED', 1, 'on'],
  ['SOFT_DELETED', 1, 'on'],
  ['SHELVED_OFFLOADED', 1, 'off'],
  ['ACTIVE', 4, 'on'],
  ['ERROR', 4, undefined],
])('a server that is %s, with the power state %i, is %s', (status, powerState, power) => {
  expect(powerOf({ id: 'a', status, powerState })).toBe(power);
});

it('says nothing of a server that is missing or unreadable, and reads the others', async () => {
  const failed = [];
  const get = async (id) => {
    if (id === 'broken') throw new Error('500');
    return id === 'missing' ? undefined : { id, status: 'SHUTOFF' };
  };
  const read = powerStatesFrom(get, (id) => failed.push(id));
  const states = await read(['broken', 'missing', 'a'], new AbortController().signal);
  expect([...states]).toEqual([['a', 'off']]);
  expect(failed).toEqual(['broken']);
});
