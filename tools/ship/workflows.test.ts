import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { ROOT } from '../setup/shell.js';
import { attempt } from './shell.ts';

const { linters } = inject('shipyard');
const folder = join(ROOT, '.github/workflows');
const files = readdirSync(folder).map((name) => join(folder, name));

test('the workflows pass actionlint, with shellcheck', async () => {
  const line = [
    join(linters, 'actionlint'),
    `-shellcheck=${join(linters, 'shellcheck')}`,
    ...files,
  ];
  expect(await attempt(line, { cwd: ROOT })).toEqual({ code: 0, stdout: '', stderr: '' });
});
