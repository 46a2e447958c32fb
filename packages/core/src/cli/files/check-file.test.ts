import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { toyKind } from '../../../test/toy-kind.ts';
import { parseCheckFiles } from './check-file.ts';

const check = `apiVersion: toy.bellwether.dev/v1alpha1
kind: ToyCheck
metadata: {name: one, namespace: team}
spec:
  credentialsRef: {name: key}
  network:
    name: main
`;
const secret = `apiVersion: v1
kind: Secret
metadata: {name: key, namespace: team}
stringData: {PASSWORD: hunter2}
`;
const clean = `${check}---\n${secret}`;
const items = parseAllDocuments(clean).map((document) => document.toJS());
const parseAll = (texts, options?) =>
  parseCheckFiles(
    toyKind,
    texts.map((text, index) => ({ source: `${'fgh'[index]}.yaml`, text })),
    options,
  );
const parse = (text) => parseAll([text]);

it.each([
  ['as it is', clean],
  ['with Windows line ends', clean.replaceAll('\n', '\r\n')],
  ['with carriage returns alone', `# ours\n${clean}`.replaceAll('\n', '\r')],
  ['with a Secret key left empty', clean.replace('hunter2', 'hunter2, TOKEN: ')],
  ['with empty documents', `---\n# nothing\n---\n${clean}---\n`],
  ['as a List in JSON', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, '\t')],
  ['with data', clean.replace('stringData: {PASSWORD: hunter2}', 'data: {PASSWORD: aHVudGVyMg==}')],
  ['with !!binary', clean.replace('hunter2', '!!binary aHVudGVyMg==')],
  ['with stringData over data', `${clean}data: {PASSWORD: b2xk}\n`],
  ['with a status', `${check}status: {phase: Nonsense}\n---\n${secret}`],
  ['with a field left empty', `${check}    zone:\n  servers:\n---\n${secret}`],
  ['with a Secret in no namespace', `${check}---\n${secret.replace(', namespace: team', '')}`],
  [
    'beside a kind that only sounds like a List',
    `${clean}---\n{apiVersion: x/v1, kind: AllowList, items: [a]}`,
  ],
  [
    'as kubectl get prints it',
    clean.replaceAll(
      'namespace: team',
      'namespace: team, uid: u, creationTimestamp: null, labels: {a: b}, managedFields: [{}]',
    ),
  ],
  ['beside other kinds', `${clean}---\n{apiVersion: v1, kind: Namespace}`],
])('reads a file %s', (_, text) => {
  const file = parse(text);
  expect(file.checks.map(({ spec }) => spec)).toEqual([
    { credentialsRef: { name: 'key' }, interval: '5m', network: { name: 'main' } },
  ]);
  expect(file.secretFor('team', 'key')).toEqual({ PASSWORD: 'hunter2' });
});

it("gives no check another namespace's Secret", () => {
  expect(parse(clean).secretFor('other', 'key')).toBeUndefined();
});

it('takes checks and Secrets from every file, and the same Secret from several', () => {
  const encoded = secret.replace(
    'stringData: {PASSWORD: hunter2}',
    'data: {PASSWORD: aHVudGVyMg==}',
  );
  const file = parseAll([clean, encoded, check.replace('one', 'two')]);
  expect(file.checks.map(({ metadata }) => metadata.name)).toEqual(['one', 'two']);
  expect(file.secretFor('team', 'key')).toEqual({ PASSWORD: 'hunter2' });
});

it.each([
  [
    [clean, secret.replace('hunter2', 'other')],
    /^g.yaml:3:12: Secret team\/key stands twice with different values, here and at f.yaml:11:12$/,
  ],
  [[clean, check], 'g.yaml:3:12: ToyCheck team/one stands twice, here and at f.yaml:3:12'],
  [['just words', clean], 'f.yaml:1:1: '],
  [[secret, ''], /f.yaml.*g.yaml hold no ToyCheck/],
])('refuses several files with the place in each (%#)', (texts, message) => {
  expect(() => parseAll(texts)).toThrow(message);
});

it("refuses another cloud's check when strict, and no other kind", () => {
  const foreign = check.replace('toy.', 'other.').replace('ToyCheck', 'OtherCheck');
  const namespace = '{apiVersion: v1, kind: Namespace}';
  expect(parseAll([clean, foreign]).otherKinds).toEqual(['OtherCheck']);
  expect(parseAll([clean, namespace], { strict: true }).otherKinds).toEqual(['Namespace']);
  expect(() => parseAll([clean, foreign], { strict: true })).toThrow(
    'g.yaml:2:1: --strict refuses OtherCheck',
  );
});

const level = (name, below) => `${name}: &${name} [${Array(10).fill(below).join(',')}]\n`;
const nested = (inner) => `${'['.repeat(40)}${inner}${']'.repeat(40)}`;
const keys = Array.from({ length: 1000 }, (_, n) => `k${n}: 1`);
const mergeBomb = `a: &a {${keys}}\nb:\n${'- <<: *a\n'.repeat(9000)}`;
const aliasBomb =
  level('a', 'x') + [...'bcdefgh'].map((n, i) => level(n, `*${'abcdefg'[i]}`)).join('');

it.each([
  [check.replace('name: main', 'nmae: main'), 'f.yaml:7:5: spec.network.nmae is not a known field'],
  [`${check}  servers: {ids: [s-1, 2x]}`, 'f.yaml:8:24: spec.servers.ids[1] must start with s-'],
  [`${check}  servers: {ids: [${Array(1001).fill('s-1')}]}`, 'must name at most 1000'],
  [`${check}  interval: 30`, 'f.yaml:8:3: spec.interval must be a duration with a unit'],
  [`${check}  interval: 10ms`, 'spec.interval must be at least 1s'],
  [check.replace(/ {2}network.*/s, ''), 'spec needs at least one of network, servers'],
  [check.replace('ToyCheck', 'ToyChek'), 'f.yaml:2:1: kind must be ToyCheck'],
  [check.replace('v1alpha1', 'v1'), 'apiVersion must be toy.bellwether.dev/v1alpha1'],
  [`${check}---\n${check}`, 'f.yaml:11:12: ToyCheck team/one stands twice'],
  [check + check, 'f.yaml:8:1: not valid YAML: Map keys must be unique'],
  [clean.replace('stringData', 'data'), 'data.PASSWORD must be base64'],
  [secret, 'f.yaml holds no ToyCheck'],
  [check.replace('kind: ', 'kind:\u00A0'), 'f.yaml:2:1: not valid YAML: this line has a no-break'],
  [Buffer.from(clean, 'utf16le').toString(), 'f.yaml is not UTF-8 text'],
  ['just words', 'must be a Kubernetes object'],
  [check.replace('name: main', 'nmae: main'), 'the fields here are name'],
  [check.replace('namespace', 'namepsace'), 'f.yaml:3:23: metadata.namepsace is not a known field'],
  [check.replace('main', '007'), 'f.yaml:7:5: spec.network.name must be text; put it in quotes'],
  [`${check}  suspend: yes`, 'f.yaml:8:3: spec.suspend must be true or false'],
  [`${check}  servers: [s-1]`, 'f.yaml:8:3: spec.servers must be a mapping of fields'],
  [clean.replace('kind: Secret', 'kind: secret'), 'f.yaml:10:1: kind must be Secret'],
  ['&a {apiVersion: v1, kind: List, items: [*a]}', 'aliases expand to more than 8 MiB'],
  [
    `${check}  servers:\n    ids:\n${'    - s-1\n'.repeat(1_500_000)}`,
    'f.yaml:10:5: ids has more than 10000 entries',
  ],
  [
    `${check}  x: {${Array.from({ length: 200_000 }, (_, n) => `k${n}: 1`)}}`,
    'f.yaml:8:6: x has more than 10000 entries',
  ],
  [`${check}  x: ${'['.repeat(100_000)}`, 'nested more than 64 deep'],
  [`a: &a x\nb:\n${`- [${Array(100).fill('*a')}]\n`.repeat(1000)}`, 'more than 10000 YAML aliases'],
  [aliasBomb, 'aliases expand to more than 8 MiB'],
  [mergeBomb, 'aliases expand to more than 8 MiB'],
  [`a: &a ${nested('x')}\nb: ${nested('*a')}`, 'nested more than 64 deep'],
  [`${secret}...\n%YAML 1.2\n--- # ours\n${check}  x: 1`, 'f.yaml:15:3: spec.x is not a known'],
  [`  apiVersion: v1\n  kind: 1`, 'f.yaml:2:3: kind must be text'],
])('refuses bad input with its place (%#)', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

it.each(['*hunter2', '"\\qhunter2"', '|hunter2', '!hunter2!x y', '"hunter2', 'hunter2: x: y'])(
  'does not quote a broken Secret value such as %s',
  (value) => {
    const text = clean.replace('{PASSWORD: hunter2}', `\n  PASSWORD: ${value}`);
    expect(() => parse(text)).toThrow(/^f\.yaml:\d+:\d+: not valid YAML(?!.*hunter2)/);
  },
);

it.each(['{PASSWORD:hunter2}', '{PASSWORD=hunter2}'])('does not quote the key in %s', (values) => {
  const text = clean.replace('{PASSWORD: hunter2}', values);
  expect(() => parse(text)).toThrow(/^f\.yaml:12:1: stringData needs keys(?!.*hunter2)/);
});
