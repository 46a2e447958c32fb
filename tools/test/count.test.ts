// The last line of `npm test` and of .ci/run must be true.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runProgram } from '@bellwether/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../setup/shell.js';

function folderWith(files) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'count-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(folder, name), text, { mode: 0o755 });
  }
  return folder;
}

const lastLine = (text) => text.trimEnd().split('\n').at(-1);
const PASSES = "test('passes', () => {});";

test.each([
  ['passing tests', { 'a.test.js': `${PASSES} test.skip('skipped', () => {});` }, 1, 0],
  ['no tests', {}, 0, 1],
  [
    'every kind of failure',
    {
      'fails.test.js': `${PASSES} test('fails', () => expect(1).toBe(2));`,
      'unloadable.test.js': "import './absent.js';",
      'hook.test.js': `describe('a', () => { beforeAll(() => { throw 1; }); ${PASSES} });`,
      'unhandled.test.js': `test('leaks', async () => {
        Promise.reject(new Error('leak'));
        await new Promise((resolve) => setTimeout(resolve, 10));
      });`,
    },
    2,
    4,
  ],
])('a suite counts %s', async (_, files, passed, failed) => {
  const folder = folderWith({
    ...files,
    'main.mjs': `import { runSuite } from ${JSON.stringify(join(ROOT, 'tools/setup/suite.js'))};
      await runSuite(async () => {}, process.argv.slice(2));`,
  });
  const args = ['--root', folder, '--globals', '--maxWorkers=1'];
  const { code, stdout } = await runProgram(join(folder, 'main.mjs'), args);
  expect(lastLine(stdout)).toBe(`${passed} passed, ${failed} failed`);
  expect(code).toBe(failed > 0 ? 1 : 0);
});

test.each([
  ['all is well', 'test) echo 7 passed, 0 failed', '10 passed, 0 failed', 0],
  ['tests fail', 'test) echo 5 passed, 2 failed; exit 1', '8 passed, 2 failed', 1],
  ['lint fails', '*lint) exit 1;; test) echo 7 passed, 0 failed', '10 passed, 1 failed', 1],
  ['the demo fails', 'start) exit 1;; test) echo 7 passed, 0 failed', '10 passed, 1 failed', 1],
  ['the soak fails', '*soak*) exit 1;; test) echo 7 passed, 0 failed', '10 passed, 1 failed', 1],
  ['a suite gives no count', 'test) echo done', '3 passed, 1 failed', 1],
  ['a suite belies its count', 'test) echo 7 passed, 0 failed; exit 1', '10 passed, 1 failed', 1],
  [
    'the real servers fail',
    '*real) exit 1;; test) echo 7 passed, 0 failed',
    '7 passed, 1 failed',
    1,
  ],
  ['upstream CRDs are missing', 'test) echo 7 passed, 0 failed', '10 passed, 2 failed', 1, '/no'],
  ['the build fails', '*build) exit 1', '0 passed, 1 failed', 1],
  ['set-up fails', '*setup) exit 1', '0 passed, 1 failed', 1],
])('.ci/run when %s', (_, cases, line, code, crds = 'none') => {
  const npm = `#!/bin/sh\ncase "$*" in ${cases};; *real) echo 3 passed, 0 failed;; *test:*) echo 0 passed, 0 failed;; esac\n`;
  const folder = folderWith({ npm });
  const env = { PATH: `${folder}:${process.env.PATH}`, UPSTREAM_CRD_SETS: crds };
  const { status, stdout } = spawnSync(join(ROOT, '.ci/run'), { env, encoding: 'utf8' });
  expect([lastLine(stdout), status]).toEqual([line, code]);
});
