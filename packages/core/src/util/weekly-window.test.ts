import { expect, test } from 'vitest';
import { timestamp } from './text.ts';
import { openingsBetween, weeklyWindow } from './weekly-window.ts';

const openings = (text, from, until) =>
  openingsBetween([weeklyWindow.parse(text)], Date.parse(from), Date.parse(until)).map(
    (opening) => `${timestamp(opening.from)} ${timestamp(opening.until)}`,
  );

test('opens on its days, by the clock of its zone', () => {
  expect(openings('Fri-Mon 01:00-05:00 Asia/Kolkata', '2030-01-06T12:00Z', '2030-01-11')).toEqual([
    '2030-01-06T19:30:00Z 2030-01-06T23:30:00Z',
    '2030-01-10T19:30:00Z 2030-01-10T23:30:00Z',
  ]);
});

test('stays open past midnight, into a day that it does not name', () => {
  expect(openings('sat, wed 22:00-2:00 UTC', '2030-01-06T01:00Z', '2030-01-06T01:00Z')).toEqual([
    '2030-01-05T22:00:00Z 2030-01-06T02:00:00Z',
  ]);
});

test.each([
  ['01:00-05:00', '2030-03-30', '2030-03-31T00:00:00Z 2030-03-31T03:00:00Z'],
  ['02:00-03:00', '2030-03-30', '2030-03-31T01:00:00Z 2030-03-31T02:00:00Z'],
  ['02:30-05:00', '2030-10-26', '2030-10-27T00:30:00Z 2030-10-27T04:00:00Z'],
])('%s follows the change of the clock after %s', (hours, day, expected) => {
  const until = timestamp(Date.parse(day) + 3 * 86_400_000);
  expect(openings(`Sun ${hours} Europe/Berlin`, day, until)).toEqual([expected]);
});

test.each([
  ['Mon-Fry 01:00-05:00 UTC', '"Mon-Fry"'],
  ['Mon 01:00-25:00 UTC', '"01:00-25:00"'],
  ['Mon 01:00-01:00 UTC', '"01:00-01:00"'],
  ['Mon 01:00-05:00 Europe/Berlinn', '"Europe/Berlinn"'],
  ['Mon 01:00-05:00', 'a time zone'],
])('%s is refused, and the part is named', (text, part) => {
  expect(weeklyWindow.safeParse(text).error.issues[0].message).toContain(part);
});
