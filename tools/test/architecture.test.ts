// Holds the source to docs/architecture.md.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchDirectory } from '@bellwether/testkit';
import { ESLint } from 'eslint';
import tseslint from 'typescript-eslint';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../setup/shell.js';
import { byFolder, findCycles, readImports, sourceFiles, transitiveReduction } from './imports.ts';

const MAX_FILES = 16;
const CORE = 'packages/core/src';
const roots = [CORE, ...readdirSync(join(ROOT, 'apps')).map((app) => `apps/${app}/src`)];
const coreFolders = byFolder(readImports(join(ROOT, CORE)));

const page = readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8');
const section = page.split(/^## /m).find((text) => text.startsWith("Core's layers"));
/** The folders in the page's table, lowest first. */
const layers = [...section.matchAll(/^\| `(\w+)`/gm)].map(([, folder]) => folder);

test.for([
  "import { a } from './a.ts';",
  "import type { A } from './a.ts';",
  "export { a } from './a.ts';",
  "const load = () => import('./a.ts');",
  "type A = import('./a.ts').A;",
])('a cycle is found through %s', (line) => {
  const scratch = scratchDirectory();
  onTestFinished(scratch.remove);
  writeFileSync(join(scratch.path, 'a.ts'), "import './b.ts';");
  writeFileSync(join(scratch.path, 'b.ts'), line);
  expect(findCycles(readImports(scratch.path))).toEqual(['a.ts -> b.ts -> a.ts']);
});

describe.for(roots)('%s', (root) => {
  test('has no import cycle', () => {
    expect(findCycles(readImports(join(ROOT, root)))).toEqual([]);
  });

  test(`has no folder with more than ${MAX_FILES} source files`, () => {
    const folders = sourceFiles(join(ROOT, root)).map((file) => dirname(file));
    const isCrowded = (folder) => folders.filter((other) => other === folder).length > MAX_FILES;
    expect([...new Set(folders)].filter(isCrowded)).toEqual([]);
  });
});

test("the diagram shows the imports between core's folders", () => {
  const [, diagram] = /^```mermaid$([^]*?)^```$/m.exec(section);
  const arrows = diagram.match(/\S+ --> \S+/g);
  expect(arrows.sort()).toEqual(transitiveReduction(coreFolders).sort());
});

test("the table lists each of core's folders", () => {
  expect([...layers].sort()).toEqual([...coreFolders.keys()].sort());
});

describe('the linter', () => {
  // These rules need no types, so the files need not exist.
  const eslint = new ESLint({
    cwd: ROOT,
    overrideConfig: tseslint.configs.disableTypeChecked,
    ruleFilter: ({ ruleId }) => ruleId.startsWith('no-restricted-'),
  });
  async function brokenRules(file, code) {
    const [{ messages }] = await eslint.lintText(code, { filePath: join(ROOT, file) });
    return messages.map(({ ruleId, message }) => ruleId ?? message);
  }

  test.for([
    ['a static', (path) => `import { a } from '${path}';`, 'no-restricted-imports'],
    ['a type-only', (path) => `import type { A } from '${path}';`, 'no-restricted-imports'],
    ['a dynamic', (path) => `await import('${path}');`, 'no-restricted-syntax'],
  ])('refuses %s import of a higher layer, and allows a lower', async ([, importOf, rule]) => {
    for (const [index, from] of layers.entries()) {
      for (const [otherIndex, to] of layers.entries()) {
        const broken = await brokenRules(`${CORE}/${from}/new.ts`, importOf(`../${to}/a.ts`));
        expect(broken, `${from} imports ${to}`).toEqual(otherIndex > index ? [rule] : []);
      }
    }
    const nested = await brokenRules(`${CORE}/nodes/drain/new.ts`, importOf('../../cli/a.ts'));
    expect(nested).toEqual([rule]);
  });

  test.for([
    `${CORE}/index.ts`,
    `${CORE}/entry/new.ts`,
    `${CORE}/kube/new.ts`,
    `${CORE}/util/new.ts`,
    'apps/aws/src/new.ts',
  ])('refuses `export *` in %s', async (file) => {
    expect(await brokenRules(file, "export * from './a.ts';")).toEqual(['no-restricted-syntax']);
  });
});
