import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { heapOf } from './heap.ts';
import { withoutEmptyDocuments } from './yaml-blanks.ts';
import { documentsIn, readYaml } from './yaml-documents.ts';
import { newTally, tokensWithinLimits } from './yaml-limits.ts';

const lines = `%YAML 1.2
---
a: 1
list:
  - one
  - plain
    folded
  - [x,
     y]
kept: |+
  # text
  more
folded: >
  p
  q
quoted: "r
  s"
empty:
...
---
--- # nothing
- &b {c: d}
- *b
-
  - e`.split('\n');
const fillers = ['\n', '\r\n', '   \n', '# c\n', '      # c\n\n'];

it.each(fillers)('reads as the library does, with lines of %j anywhere', (filler) => {
  for (const index of lines.keys()) {
    const text = lines
      .map((line, at) => `${line}\n${at === index ? filler.repeat(5) : ''}`)
      .join('');
    const theirs = parseAllDocuments(text);
    const read = () => readYaml('f', text).map(({ value }) => value);
    if (theirs.some(({ errors }) => errors.length > 0)) expect(read).toThrow('not valid YAML');
    else expect(read()).toEqual(theirs.flatMap((one) => (one.toJS() ? [one.toJS()] : [])));
  }
});

it.each([...fillers, '---\n', '...\n', '--- # c\n...\n'])(
  'keeps no more for many lines of %j than for few, and still counts them',
  (filler) => {
    const textOf = (times) => `${filler.repeat(times)}a: 1\n${filler.repeat(times)}---\nb: @\n`;
    const kept = (times) => {
      const tokens = withoutEmptyDocuments(tokensWithinLimits(textOf(times), () => new Error()));
      return JSON.stringify([...tokens]).match(/"type"/g).length;
    };
    expect(kept(5000)).toBe(kept(5));
    const line = textOf(5000).split('\n').length - 1;
    expect(() => readYaml('f', textOf(5000))).toThrow(`f:${line}:4: not valid YAML`);
  },
);

const lists = (count, item) => `- [${Array(100).fill(item)}]\n`.repeat(count);

it.each([
  ['many lists', [lists(100, '1')], 'this document is over the limit of 4000 entries for a heap'],
  ['many lines', [`|\n${' x\n'.repeat(20_000)}`], 'this document is over the limit'],
  ['many tags', ['! '.repeat(50_000)], 'this document is over the limit'],
  ['many documents', ['a\n---\n'.repeat(20_000)], 'over the limit of 16000 entries in all'],
  ['many files', Array(9).fill(lists(20, '1')), 'over the limit of 16000 entries in all'],
  ['many errors', [']'.repeat(1_000_000)], 'f:1:1: not valid YAML'],
])('a small heap is not filled by %s', (_, texts, message) => {
  const tally = newTally(heapOf(8 * 2 ** 20));
  expect(() => texts.map((text) => [...documentsIn('f', text, { tally })])).toThrow(message);
});
