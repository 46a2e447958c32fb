import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectory } from '@bellwether/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../setup/shell.js';
import { findCycles, readImports } from './imports.ts';

const apps = readdirSync(join(ROOT, 'apps')).map((app) => `apps/${app}/src`);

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

test.for(['packages/core/src', ...apps])('%s has no import cycle', (root) => {
  expect(findCycles(readImports(join(ROOT, root)))).toEqual([]);
});
