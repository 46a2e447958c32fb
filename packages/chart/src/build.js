// Completes apps/<name>/chart from the shared source, the app's own part and its built program.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse, stringify } from 'yaml';
import * as z from 'zod';
import { dashboard } from './dashboard.js';
import { flagsOf, inheritedFrom, mergeSettings, valuesSchema, valuesYaml } from './settings.js';

const [app] = process.argv.slice(2);
if (!app) throw new Error('Usage: build.js apps/<name>');

/** @param {string} path */
const shared = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
/** @param {string} path */
const read = async (path) => z.unknown().parse(parse(await readFile(path, 'utf8')));
/** @param {unknown} value */
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
/** @param {string} folder */
const filesIn = async (folder) =>
  (await readdir(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();

const chart = join(app, 'chart');
const name = `bellwether-${basename(app)}`;
const { version, description } = z
  .object({ version: z.string(), description: z.string() })
  .parse(await read(join(app, 'package.json')));
const own = z
  .strictObject({ agentOf: z.enum(['node', 'cluster']), settings: z.unknown() })
  .parse(await read(join(chart, 'settings.yaml')));

/** @param {string} file */
const sharedSettings = async (file) =>
  z.object({ settings: z.unknown() }).parse(await read(shared(`settings/${file}.yaml`))).settings;
const workload = await sharedSettings('workload');
const coordinating = await sharedSettings('coordinating');
const actions = await sharedSettings('actions');
const isPerNode = own.agentOf === 'node';
const settings = mergeSettings([
  await sharedSettings('common'),
  { agent: actions },
  await sharedSettings(`${own.agentOf}-agent`),
  isPerNode ? { coordinator: coordinating } : { agent: coordinating },
  isPerNode ? { coordinator: inheritedFrom(actions, 'agent') } : {},
  own.settings,
  { controller: workload, agent: workload, ...(isPerNode && { coordinator: workload }) },
]);

const main = join(app, 'dist/main.js');
// From all that goes into the image, so that a node never takes an earlier build for this one.
const build = createHash('sha256').update(await readFile(shared('../../Dockerfile')));
for (const path of await filesIn(join(app, 'dist'))) {
  build.update(`${path}\0`).update(await readFile(join(app, 'dist', path)));
}
const appVersion = `${version}-${build.digest('hex').slice(0, 12)}`;
const crd = execFileSync(process.execPath, [main, 'crds'], {
  encoding: 'utf8',
});
const { group, names } = z
  .object({
    spec: z.object({
      group: z.string(),
      names: z.object({ kind: z.string(), plural: z.string() }),
    }),
  })
  .parse(parse(crd)).spec;
const health = await readFile(shared('monitoring/argocd-health.lua'), 'utf8');

const files = {
  'Chart.yaml': stringify({ apiVersion: 'v2', name, description, version, appVersion }),
  'values.yaml': valuesYaml(settings),
  'values.schema.json': json(valuesSchema(settings)),
  'generated/crd.yaml': crd,
  'generated/facts.yaml': stringify({
    name,
    group,
    plural: names.plural,
    agentOf: own.agentOf,
    flags: {
      controller: flagsOf(settings, 'controller'),
      agent: flagsOf(settings, 'agent'),
      coordinator: flagsOf(settings, 'coordinator'),
    },
  }),
  'generated/alerts.yaml': await readFile(shared('monitoring/alerts.yaml'), 'utf8'),
  'generated/dashboard.json': json(dashboard({ name, title: description })),
  'generated/argocd-cm.yaml': stringify({
    data: { [`resource.customizations.health.${group}_${names.kind}`]: health },
  }),
};

for (const folder of ['generated', 'templates/shared']) {
  await rm(join(chart, folder), { recursive: true, force: true });
  await mkdir(join(chart, folder));
}
// Named templates are global among a chart's dependencies, so each cloud's get its own prefix.
for (const file of await filesIn(shared('templates'))) {
  const text = await readFile(shared(`templates/${file}`), 'utf8');
  const named = text.replace(/"bellwether\.(?!dev\b)/g, `"${name}.`);
  await writeFile(join(chart, 'templates/shared', file), named);
}
for (const [path, text] of Object.entries(files)) await writeFile(join(chart, path), text);
