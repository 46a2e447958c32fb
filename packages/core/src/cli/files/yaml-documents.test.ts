import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { withoutEmptyDocuments } from './yaml-blanks.ts';
import { readYaml } from './yaml-documents.ts';
import { tokensWithinLimits } from './yaml-limits.ts';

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
