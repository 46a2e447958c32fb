// `npm run soak [-- --seed N --faults N --minutes N --schedules N]`
import { parseArgs } from 'node:util';
import { runTypeScript } from '../setup/run-typescript.js';

/** So that a run with no `--minutes` has 100,000, and a short one none. */
const schedulesPerMinute = 5000;

/** @param {string[]} args */
function readOptions(args) {
  const option = (/** @type {string} */ value) =>
    /** @type {const} */ ({ type: 'string', default: value });
  const options = { seed: option('1'), faults: option('1000'), minutes: option('20') };
  const { values } = parseArgs({ args, options: { ...options, schedules: { type: 'string' } } });
  const { seed, faults, minutes, schedules = Number(minutes) * schedulesPerMinute } = values;
  for (const [name, text] of Object.entries(values)) {
    if (!/^\d+$/.test(text)) throw new Error(`--${name} must be a whole number.`);
  }
  return {
    seed: Number(seed),
    faults: Number(faults),
    minutes: Number(minutes),
    schedules: Number(schedules),
  };
}

await runTypeScript(readOptions, async (options) => (await import('./soak.ts')).soak(options));
