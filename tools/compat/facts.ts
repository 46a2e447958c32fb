// What is promised by name alone, as lists of lines. A line that is no longer there is a break.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOOPBACK, runProgram, waitFor, type Program } from '@bellwether/testkit';
import ts from 'typescript';
import { parse } from 'yaml';
import { mainOf } from '../setup/apps.js';
import { ROOT } from '../setup/shell.js';
import { fieldsOf, type Fields, type Keywords } from './schemas.ts';

export const lostFrom = (released: readonly string[], today: readonly string[]): string[] =>
  released.filter((line) => !today.includes(line));

const chartFile = (cloud: string, name: string) =>
  readFileSync(join(ROOT, 'apps', cloud, 'chart', name), 'utf8');

export const readValues = (cloud: string): Fields =>
  fieldsOf(
    JSON.parse(chartFile(cloud, 'values.schema.json')) as Keywords,
    parse(chartFile(cloud, 'values.yaml')),
  );

export function readAlerts(cloud: string): string[] {
  const found = chartFile(cloud, 'generated/alerts.yaml').matchAll(/^[ -]*alert: (\w+)$/gm);
  return [...new Set([...found].map(([, name = '']) => name))];
}

interface Crd {
  spec: {
    group: string;
    scope: string;
    names: Record<string, string | string[]>;
    versions: {
      name: string;
      served: boolean;
      subresources?: object;
      additionalPrinterColumns?: { name: string }[];
      schema: { openAPIV3Schema: Keywords };
    }[];
  };
}

export async function readCrd(cloud: string) {
  const { spec } = parse((await runProgram(mainOf(cloud), ['crds'])).stdout) as Crd;
  const served = spec.versions.filter((version) => version.served);
  const names = [
    `group ${spec.group}`,
    `scope ${spec.scope}`,
    ...Object.entries(spec.names).flatMap(([key, value]) =>
      [value].flat().map((v) => `${key} ${v}`),
    ),
    ...served.flatMap(({ name, subresources = {}, additionalPrinterColumns = [] }) => [
      ...Object.keys(subresources).map((subresource) => `${name} subresource ${subresource}`),
      ...additionalPrinterColumns.map((column) => `${name} column ${column.name}`),
    ]),
  ];
  const fields = served.flatMap(({ name, schema }) =>
    Object.entries(fieldsOf(schema.openAPIV3Schema, undefined, name)),
  );
  return { names, fields: Object.fromEntries(fields) };
}

/** The labels whose values are the same in every run. */
const enumerated = ['step', 'source', 'le'];

/** Each metric's type, each of its labels, and the values of the enumerated ones. */
export function metricsIn(exposition: string): string[] {
  const types = [...exposition.matchAll(/^# TYPE (bellwether_\w+) (\w+)$/gm)];
  const labels = [...exposition.matchAll(/^(bellwether_\w+)\{(.*)\} /gm)].flatMap(
    ([, name = '', pairs = '']) =>
      [...pairs.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)].map(
        ([, label = '', value = '']) =>
          `${name}{${label}${enumerated.includes(label) ? `=${value}` : ''}}`,
      ),
  );
  return [
    ...new Set([...types.map(([, name = '', type = '']) => `${name} ${type}`), ...labels]),
  ].sort();
}

export async function readMetrics(program: Program): Promise<string[]> {
  const { port } = await waitFor('the metrics port', () =>
    program.logs().find((line) => line.port),
  );
  return metricsIn(await (await fetch(`http://${LOOPBACK}:${Number(port)}/metrics`)).text());
}

/** The words that code can put out: strings, pieces of templates and patterns, and keys of tables. */
export function wordsIn(source: string): string[] {
  const words: string[] = [];
  (function visit(node: ts.Node) {
    if (ts.isTypeNode(node)) return;
    if (ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node)) words.push(node.text);
    if (ts.isPropertyAssignment(node) && ts.isIdentifier(node.name)) words.push(node.name.text);
    if (ts.isRegularExpressionLiteral(node)) words.push(...node.text.split(/[^\w-]+/));
    node.forEachChild(visit);
  })(ts.createSourceFile('source.ts', source, ts.ScriptTarget.Latest));
  return words;
}

export function readWords(project: string): string[] {
  const folder = join(ROOT, project, 'src');
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts') && !name.endsWith('.test.ts'))
    .flatMap((name) => wordsIn(readFileSync(join(folder, name), 'utf8')));
}

/** `Vpc+NotFound` is a reason that the code puts together; it may as well stand there whole. */
export function lostWords(released: readonly string[], words: readonly string[]): string[] {
  const isThere = (word: string) => words.includes(word);
  return released.filter(
    (reason) => !isThere(reason.replaceAll('+', '')) && !reason.split('+').every(isThere),
  );
}
