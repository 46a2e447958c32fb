// `npm run bench [-- [--scale SHARE] NAME...]`
import { parseArgs } from 'node:util';
import { runTypeScript } from '../setup/run-typescript.js';
import { SetupError } from '../setup/shell.js';

/** @param {string[]} args */
function readOptions(args) {
  const options = /** @type {const} */ ({ scale: { type: 'string', default: '1' } });
  const { values, positionals: names } = parseArgs({ args, options, allowPositionals: true });
  const share = Number(values.scale);
  if (share > 0 && share <= 1) return { names, share };
  throw new SetupError('--scale takes a number above 0 and up to 1.');
}

await runTypeScript(readOptions, async ({ names, share }) =>
  (await import('./bench.ts')).runBenchmarks(names, share),
);
