// Each guard fails on a break, and passes what only adds.
import { describe, expect, test } from 'vitest';
import { compareCommands, flagsIn } from '../commands.ts';
import { lostFrom, lostWords, metricsIn, wordsIn } from '../facts.ts';
import { compareFields, fieldsOf } from '../schemas.ts';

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
