// An `import()` that works from source may not in a bundle: a CommonJS package has no named exports there.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { scratchDirectory } from '@bellwether/testkit';
import ts from 'typescript';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { sourceFiles } from '../test/imports.ts';
import { compile } from './compile.js';

const run = promisify(execFile);
const apps = readdirSync('apps').map((name) => `apps/${name}`);
const scratch = scratchDirectory();
const metafiles = new Map();

beforeAll(async () => {
  writeFileSync(join(scratch.path, 'package.json'), '{ "type": "module" }');
  for (const app of apps) metafiles.set(app, await compile(app, join(scratch.path, app)));
});
afterAll(() => scratch.remove());

/** Each `import()`, with the names that are taken from it on the spot. */
function importsIn(file, text = readFileSync(file, 'utf8')) {
  const found = [];
  function visit(node) {
    if (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword) {
      let user = node.parent;
      while (ts.isAwaitExpression(user) || ts.isParenthesizedExpression(user)) user = user.parent;
      const bound = user.name?.elements?.map(
        (element) => (element.propertyName ?? element.name).text,
      );
      const names = ts.isPropertyAccessExpression(user) ? [user.name.text] : (bound ?? []);
      const [argument] = node.arguments;
      found.push({ file, specifier: ts.isStringLiteral(argument) && argument.text, names });
    }
    ts.forEachChild(node, visit);
  }
  visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true));
  return found;
}

function chunkOf({ inputs, outputs }, { file, specifier }) {
  const target = inputs[file]?.imports.find(({ original }) => original === specifier)?.path;
  return target && Object.keys(outputs).find((path) => outputs[path].entryPoint === target);
}

/** Loads the chunk in a plain Node, as the first thing, and lists the exports that have a value. */
async function exportsOf(chunk) {
  const script = `
    const loaded = await import(process.argv[1]);
    console.log(JSON.stringify(Object.keys(loaded).filter((name) => loaded[name] !== undefined)));`;
  const args = ['--input-type=module', '-e', script, resolve(chunk)];
  return JSON.parse((await run(process.execPath, args, { env: {} })).stdout);
}

const sites = ['packages/core', ...apps].flatMap((project) =>
  sourceFiles(`${project}/src`).flatMap((file) => importsIn(`${project}/src/${file}`)),
);
const loaded = new Map();

it('finds each form of import()', () => {
  const text = `
    const { a, b: c } = await import('x');
    (await import('y')).d;
    const all = await import(name);
    type T = import('z').T;`;
  expect(importsIn('f.ts', text)).toMatchObject([
    { specifier: 'x', names: ['a', 'b'] },
    { specifier: 'y', names: ['d'] },
    { specifier: false, names: [] },
  ]);
  expect(sites.map(({ specifier }) => specifier)).toContain('pino-pretty');
});

it.for(sites)('$file gets what it takes from $specifier, in each bundle', async (site) => {
  const chunks = [...metafiles.values()].flatMap((metafile) => chunkOf(metafile, site) ?? []);
  expect(chunks, 'no bundle has a chunk for it').not.toEqual([]);
  // Our own modules keep their exports, which the type checker has seen. A package may not.
  if (!site.specifier.startsWith('.')) {
    expect(site.names, 'destructure the import, so that this test sees the names').not.toEqual([]);
  }
  for (const chunk of chunks) {
    if (!loaded.has(chunk)) loaded.set(chunk, await exportsOf(chunk));
    expect(loaded.get(chunk)).not.toEqual([]);
    expect(loaded.get(chunk)).toEqual(expect.arrayContaining(site.names));
  }
});

it('logs readable lines on a terminal', async () => {
  const kubeconfig = join(scratch.path, 'kubeconfig');
  const config = {
    clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:1' } }],
    contexts: [{ name: 'c', context: { cluster: 'c' } }],
    'current-context': 'c',
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  const env = {
    PATH: process.env.PATH,
    NODE: process.execPath,
    MAIN: join(scratch.path, 'apps/aws/main.js'),
    KUBECONFIG: kubeconfig,
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  // util-linux's `script` gives a command a terminal.
  const terminal = execFile('script', ['-qc', 'exec "$NODE" "$MAIN" controller', '/dev/null'], {
    env,
  });
  let output = '';
  terminal.stdout.on('data', (chunk) => (output += chunk));
  try {
    await expect.poll(() => output).toMatch(/\[\d\d:\d\d:\d\d\.\d+\] .*(INFO|WARN|ERROR)/);
    expect(output).not.toContain('"level"');
  } finally {
    terminal.kill();
  }
});
