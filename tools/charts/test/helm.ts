import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectory, startChild } from '@bellwether/testkit';
import { inject } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { ROOT } from '../../setup/shell.js';

export const APPS = ['aws', 'azure', 'openstack'];

export const chartOf = (app) => join(ROOT, 'apps', app, 'chart');
export const mainOf = (app) => join(ROOT, 'apps', app, 'dist/main.js');
export const readChartFile = (app, file) => parse(readFileSync(join(chartOf(app), file), 'utf8'));
export const readDoc = (page) => readFileSync(join(ROOT, 'docs', page), 'utf8');

/** Runs helm, promtool or lua, away from the caller's settings, and gives its standard output. */
export async function run(program, args, input?) {
  const home = scratchDirectory();
  const child = startChild(inject('chartPrograms')[program], args, {
    env: { HOME: home.path },
    input,
  });
  const { code } = await child.exited.finally(home.remove);
  if (code !== 0) throw new Error(`${program} failed: ${child.stdout()}${child.stderr()}`);
  return child.stdout();
}

export const helm = (args, values = {}) =>
  run('helm', [...args, '--values=-'], JSON.stringify(values));

/** The objects of a release that is named after its chart, in the namespace `bellwether`. */
export async function render(app, values?, chart = chartOf(app), flags = []) {
  const args = [
    'template',
    `bellwether-${app}`,
    chart,
    '--namespace=bellwether',
    '--no-hooks',
    ...flags,
  ];
  return parseAllDocuments(await helm(args, values)).flatMap((document) => document.toJS() ?? []);
}

/** The least that turns the agent on. Nothing may be run from it. */
export const agentOn = (app, values = {}) => ({
  enabled: true,
  ...(app === 'openstack' && { cloudsSecret: 'clouds' }),
  ...values,
});

const off = { enabled: false };

/** The values of a release that has one component, and no other. */
export const only = (component, values = {}) => ({
  controller: off,
  agent: off,
  coordinator: off,
  [component]: { enabled: true, ...values },
});
