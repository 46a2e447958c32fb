import { expect, test } from 'vitest';
import { NoticeStore } from '../nodes/notices/store.ts';
import { eventDate } from './notice-helpers.ts';

test.for([
  'Fri, 02 Jan 2026 15:04:05 GMT',
  '2 Jan 2026 15:04:05 GMT',
  '02 Jan 2026 15:04:05 GMT ',
  '2026-01-02T16:04:05+01:00',
])('%j is a date', (text) => expect(eventDate.parse(text)).toBe(Date.UTC(2026, 0, 2, 15, 4, 5)));

test.for([
  '',
  'week 1',
  'Invalid Date',
  '31 Feb 2026 15:04:05 GMT',
  '2 Jan 2026 15:04:05',
  '2026-01-02T15:04:05',
])('%j is no date', (text) => expect(eventDate.safeParse(text).success).toBe(false));

test('a partial answer adds and updates notices, and only a whole one withdraws any', () => {
  const source = { name: 'events', kinds: ['maintenance'] };
  const store = new NoticeStore([source], { adoptsMarks: true, clock: { now: () => 0 } });
  const [a, b, laterB] = [{ id: 'a' }, { id: 'b' }, { id: 'b', deadline: 1 }];

  store.post('n', source, [a, b]);
  expect(store.post('n', source, [laterB], true)).toBe(true);
  expect(store.post('n', source, [laterB], true)).toBe(false);
  expect(store.answers('n')).toMatchObject({ found: [laterB, a], adopted: new Set() });

  store.post('n', source, [laterB]);
  expect(store.answers('n')).toMatchObject({ found: [laterB], adopted: new Set(['maintenance']) });
});
