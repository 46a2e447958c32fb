import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { reportFailure, run, workspaceBin } from './shell.js';

const REPORTER = fileURLToPath(new URL('tally-reporter.js', import.meta.url));

/**
 * Sets up, runs vitest once and ends with `N passed, N failed`. A run that breaks without a failing
 * test, in set-up or in vitest itself, counts as one failure.
 * @param {() => Promise<void>} setUp
 * @param {string[]} args For vitest.
 * @param {string[]} [wrapper] A command line that runs the one appended to it.
 */
export async function runSuite(setUp, args, wrapper = []) {
  const folder = await mkdtemp(join(tmpdir(), 'bellwether-tally-'));
  const file = join(folder, 'tally');
  const hasReporter = args.some((arg) => arg.startsWith('--reporter'));
  const reporters = [...(hasReporter ? [] : ['--reporter=default']), `--reporter=${REPORTER}`];

  let broke = false;
  try {
    await setUp();
    const [command = '', ...rest] = [
      ...wrapper,
      workspaceBin('vitest'),
      'run',
      ...reporters,
      ...args,
    ];
    await run(command, rest, { ...process.env, TALLY_FILE: file });
  } catch (error) {
    reportFailure(error);
    broke = true;
  }

  const tally = await readFile(file, 'utf8').catch(() => '0 1');
  await rm(folder, { recursive: true });
  const [passed = 0, counted = 0] = tally.split(' ').map(Number);
  const failed = Math.max(counted, broke ? 1 : 0);
  console.log(`${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
}
