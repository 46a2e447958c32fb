// Each guard fails on a break, and passes what only adds.
import { describe, expect, test } from 'vitest';
import { compareCommands, flagsIn } from '../commands.ts';
import { compareTypes } from '../compare-types.ts';
import { lostFrom, lostWords, metricsIn, wordsIn } from '../facts.ts';
import { compareFields, fieldsOf } from '../schemas.ts';

describe('types', () => {
  // `X` is the export's name. Each row is the released declaration, and today's.
  const breaks = {
    lost: ['const X: 1;', 'const Other: 1;'],
    onlyAType: ['class X { a: 1 }', 'interface X { a: 1 }'],
    lostMember: ['interface X { a: 1; b: 1 }', 'interface X { a: 1 }'],
    lostOptionalMember: ['interface X { a: 1; b?: 1 }', 'interface X { a: 1 }'],
    lostNestedOption: [
      'function X(o: { a: { b: 1; c?: 1 }[] }): void;',
      'function X(o: { a: { b: 1 }[] }): void;',
    ],
    newlyRequired: ['interface X { a?: 1 }', 'interface X { a: 1 }'],
    addedRequired: ['interface X { a: 1 }', 'interface X { a: 1; b: 1 }'],
    lostValue: ["type X = 'a' | 'b';", "type X = 'a';"],
    addedParameter: ['function X(): void;', 'function X(a: 1): void;'],
    widenedResult: ['function X(): string;', 'function X(): string | undefined;'],
    narrowedMethod: ['class X { m(a: string): void }', "class X { m(a: 'a'): void }"],
    narrowedConstructor: ['class X { constructor(a: string) }', "class X { constructor(a: 'a') }"],
    hiddenMember: ['class X { a: 1 }', 'class X { private a: 1 }'],
    lostStatic: ['class X { static a(): 1 }', 'class X {}'],
    swappedGenerics: ['interface X<A, B> { a: A; b: B }', 'interface X<B, A> { a: A; b: B }'],
    droppedGeneric: ['function X<T>(a: T): T;', 'function X<T>(a: T): unknown;'],
    tightenedConstraint: ['interface X<T> { a: T }', 'interface X<T extends object> { a: T }'],
    lostDefault: ['interface X<T = 1> { a: T }', 'interface X<T> { a: T }'],
  };
  const additions = {
    renamed: ['interface X<T> { a: T }', 'interface XNew<T> { a: T } export type X<T> = XNew<T>;'],
    addedOptional: ['interface X { a: 1 }', 'interface X { a: 1; b?: 1 }'],
    addedValue: ["type X = 'a' | 'b';", "type X = 'a' | 'b' | 'c';"],
    widenedParameter: ['function X(a: string): void;', 'function X(a: unknown, b?: 1): void;'],
    grownClass: [
      'class X { a(other: X): X }',
      'class X { #private; private p; a(other: X): X; b(): 1 }',
    ],
    madeByCore: ['interface X { a: 1 }', 'interface X { a: 1; b: 1 }'],
  };
  const rows = Object.entries({ ...breaks, ...additions });
  const side = (at) =>
    rows.map(([name, row]) => `export declare ${row[at].replaceAll('X', name)}`).join('\n');
  const problems = compareTypes({
    released: side(0),
    today: './today.js',
    files: { 'today.d.ts': side(1) },
    madeByCore: ['madeByCore'],
  });

  test('exactly the breaks are found', () => {
    const found = problems.map((problem) => /^\w+/.exec(problem)[0]);
    expect(new Set(found)).toEqual(new Set(Object.keys(breaks)));
  });
});

describe('schemas', () => {
  const compare = (was, is, options) =>
    compareFields(
      fieldsOf({ properties: { a: was } }),
      fieldsOf({ properties: { a: is } }),
      options,
    );
  const rules = (...list) => ({ 'x-kubernetes-validations': list.map((rule) => ({ rule })) });

  test.each([
    [{ enum: ['a', 'b'] }, { enum: ['a'] }],
    [{}, { enum: ['a'] }],
    [{ type: 'number' }, { type: 'integer' }],
    [{ required: ['b'] }, { required: ['b', 'c'] }],
    [{ minimum: 0 }, { minimum: 1 }],
    [{ maxItems: 9 }, { maxItems: 8 }],
    [{}, { maxLength: 8 }],
    [{}, { pattern: '^a' }],
    [{}, { additionalProperties: false }],
    [{}, { items: { type: 'string' } }],
    [{ properties: { b: {} } }, {}],
    [{ items: { enum: [1, 2] } }, { items: { enum: [1] } }],
    [rules('a || b'), rules('a')],
    [rules('a'), rules('a', 'b')],
  ])('%j to %j narrows, and the reverse does not', (wide, narrow) => {
    expect(compare(wide, narrow)).toHaveLength(1);
    const reverse = compare(narrow, wide);
    expect(reverse).toEqual(narrow.items && !wide.items ? ['.a[] is lost'] : []);
  });

  test.each([
    ['(has(self.id)) != (has(self.added))', 0],
    ['!has(self.added) || has(self.optional)', 0],
    ['(has(self.id)) != (has(self.optional))', 1],
    ['!has(self.optional) || has(self.added)', 1],
    ['has(self.added)', 1],
    ['(has(self.added) || has(self.id) || true) && false', 1],
  ])('the new rule %s narrows %i times', (rule, count) => {
    const was = { required: ['id'], properties: { id: {}, optional: {} } };
    const is = { properties: { ...was.properties, added: {} }, ...rules(rule) };
    expect(compare(was, is, { prunes: true })).toHaveLength(count);
  });

  test.each([
    ['!(has(self.a) && has(self.b))', 0],
    ['(has(self.a) || has(self.b)) != (has(self.added))', 0],
    ['has(self.a)', 1],
  ])('after "a or b, but not both", the rule %s narrows %i times', (rule, count) => {
    const was = { properties: { a: {}, b: {} }, ...rules('has(self.a) != has(self.b)') };
    const is = { properties: { ...was.properties, added: {} }, ...rules(rule) };
    expect(compare(was, is, { prunes: true })).toHaveLength(count);
  });

  test('a default stays', () => {
    const schema = { properties: { a: {} } };
    expect(compareFields(fieldsOf(schema, { a: 1 }), fieldsOf(schema, { a: 2 }))).toEqual([
      '.a: default was 1, is 2',
    ]);
  });

  test('a new optional field and a new description pass', () => {
    const closed = { additionalProperties: false };
    const grown = { description: 'new', properties: { b: { type: 'object', required: ['c'] } } };
    expect(compare(closed, { ...closed, ...grown })).toEqual([]);
    expect(compare({}, grown, { prunes: true })).toEqual([]);
  });
});

describe('commands', () => {
  const flags = flagsIn(`Options:
  -o, --output <format>   tree or json (default:
                          tree, env: B_OUTPUT)
  --dry-run [true|false]  write nothing (preset: "true", env: B_DRY_RUN)
`);
  const output = { ...flags['--output'], choices: ['tree', 'json'] };
  const compare = (is) => compareCommands({ status: { '--output': output } }, { status: is });

  test('are read from wrapped help', () => {
    expect(flags).toEqual({
      '--output': { short: '-o', default: 'tree', env: 'B_OUTPUT' },
      '--dry-run': { switch: true, env: 'B_DRY_RUN' },
    });
  });

  test.each([
    { short: undefined },
    { env: 'OTHER' },
    { default: 'json' },
    { switch: true },
    { required: true },
    { choices: ['tree'] },
  ])('%o is a break', (change) => {
    expect(compare({ '--output': { ...output, ...change } })).toHaveLength(1);
  });

  test('so are a lost command, a lost flag and a new required one', () => {
    expect(compareCommands({ status: {} }, {})).toEqual(['status is lost']);
    expect(compare({ '--new': { required: true } })).toEqual([
      'status --output is lost',
      'status --new is newly required',
    ]);
  });

  test('new flags and choices pass', () => {
    const choices = ['yaml', ...output.choices];
    expect(compare({ '--output': { ...output, choices }, '--new': {} })).toEqual([]);
  });
});

test("a metric's name, type, labels and steps stay", () => {
  const text = '# TYPE bellwether_a counter\nbellwether_a{kind="x",step="Drained"} 1\n';
  const lost = (from, to) => lostFrom(metricsIn(text), metricsIn(text.replaceAll(from, to)));
  expect(lost('_a', '_b')).toHaveLength(3);
  expect(lost('counter', 'gauge')).toEqual(['bellwether_a counter']);
  expect(lost('kind', 'type')).toEqual(['bellwether_a{kind}']);
  expect(lost('Drained', 'Done')).toEqual(['bellwether_a{step=Drained}']);
  expect(lost('"x"', '"y",more="z"')).toEqual([]);
});

test('a reason counts in code, but not in a comment or a type', () => {
  const words = wordsIn("// 'Old'\ntype T = 'Typed'; f('Vpc', `${a}NotFound`, { Drained: 1 });");
  const promised = ['Old', 'Typed', 'Vpc+NotFound', 'Subnet+NotFound', 'Drained'];
  expect(lostWords(promised, words)).toEqual(['Old', 'Typed', 'Subnet+NotFound']);
});
