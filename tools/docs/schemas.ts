// The pages of chart values and of the checks' API, from the schemas that Helm and the API server enforce.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runProgram } from '@bellwether/testkit';
import { parse } from 'yaml';
import { mainOf } from '../setup/apps.js';
import { ROOT } from '../setup/shell.js';
import { acrossClouds, cloudNames, clouds, code, page, table } from './markdown.ts';

interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
}

export const chartFile = (cloud: string, name: string): unknown =>
  parse(readFileSync(join(ROOT, 'apps', cloud, 'chart', name), 'utf8'));

const shown = (value: unknown) =>
  code(
    value === undefined || value === ''
      ? ''
      : typeof value === 'string'
        ? value
        : JSON.stringify(value),
  );

/** A setting has a description, and a group of them has none. */
function valueRows({ properties = {} }: Schema, defaults: unknown, prefix = ''): string[][] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    const value = (defaults as Record<string, unknown> | undefined)?.[name];
    if (schema.description === undefined) return valueRows(schema, value, `${prefix}${name}.`);
    const isLong = JSON.stringify(value).length > 80;
    return [
      [code(prefix + name), isLong ? 'See `helm show values`' : shown(value), schema.description],
    ];
  });
}

export function chartValuesPage(): string {
  const rows = acrossClouds(
    Object.fromEntries(
      clouds.map((cloud) => [
        cloud,
        valueRows(
          chartFile(cloud, 'values.schema.json') as Schema,
          chartFile(cloud, 'values.yaml'),
        ),
      ]),
    ),
  );
  const groups = ['agent', 'coordinator', 'controller'];
  const groupOf = ([name = '']: string[]) => groups.find((group) => name.startsWith(`\`${group}.`));
  const section = (title: string, group?: string) => [
    `## ${title}`,
    table(
      ['Value', 'Default', 'Meaning', 'Only on'],
      rows.filter((row) => groupOf(row) === group),
    ),
  ];
  return page(
    '# Chart values',
    'A name that the chart does not know is an error. Set flags through these values, and not through `env`, since the chart derives the rights from them.',
    ...section('The release'),
    ...groups.flatMap((group) => section(`The ${group}`, group)),
  );
}

function fieldRows({ properties = {}, required = [] }: Schema, prefix: string): string[][] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    const type = schema.items ? `list of ${schema.items.type ?? ''}s` : (schema.type ?? '');
    const need =
      required.includes(name) && prefix.startsWith('spec') ? 'required' : shown(schema.default);
    return [
      [code(prefix + name), type, need, schema.description ?? ''],
      ...fieldRows(schema.items ?? schema, `${prefix}${name}${schema.items ? '[]' : ''}.`),
    ];
  });
}

interface Crd {
  spec: {
    group: string;
    names: { kind: string };
    versions: [{ name: string; schema: { openAPIV3Schema: Schema } }];
  };
}

export async function checksPage(): Promise<string> {
  const heads = ['Field', 'Type', 'Default', 'Meaning'];
  const parts = [];
  let status: Schema = {};
  for (const cloud of clouds) {
    const { spec: crd } = parse((await runProgram(mainOf(cloud), ['crds'])).stdout) as Crd;
    const [{ name: version, schema }] = crd.versions;
    const { spec = {}, status: own = {} } = schema.openAPIV3Schema.properties ?? {};
    status = own;
    parts.push(
      `## ${crd.names.kind}`,
      `Its \`apiVersion\` is \`${crd.group}/${version}\`. [Checks on ${cloudNames[cloud]}](../${cloud}-checks.md) has an example.`,
      table(heads, fieldRows(spec, 'spec.')),
    );
  }
  return page(
    "# The checks' API",
    'Each kind is namespaced, and needs at least one section. A field that is required inside a section is needed only if that section is there.',
    ...parts,
    '## Status',
    'All three kinds have the same status.',
    table(heads, fieldRows(status, 'status.')),
  );
}
