import { expect, it } from 'vitest';
import { secretLine } from './probe-helpers.ts';

it.each(['abc', 'abc\n', '\uFEFFabc\r\n'])('reads the value %j', (KEY) => {
  expect(secretLine({ KEY }, 'KEY')).toBe('abc');
});

it.each([
  ['abc\ndef', 'KEY holds more than one line'],
  [Buffer.from('\uFEFFabc\r\n', 'utf16le').toString(), 'KEY is not UTF-8 text'],
  ['\n', 'KEY is missing or empty'],
])('refuses the value %j, and names the cause', (KEY, message) => {
  expect(() => secretLine({ KEY }, 'KEY')).toThrow(message);
});
