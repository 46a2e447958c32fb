import { parseArgs, type ParseArgsConfig } from 'node:util';
import { reportFailure, SetupError } from '../setup/shell.js';

type Flags = NonNullable<ParseArgsConfig['options']>;
export type Values<F extends Flags> = ReturnType<typeof parseArgs<{ options: F }>>['values'];

function readFlags<F extends Flags>(options: F): Values<F> {
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    const known = Object.keys(options).map((name) => `--${name}`);
    throw new SetupError(
      `${(error as Error).message}\nThe flags are ${known.join(', ')}. See docs/development/releasing.md.`,
    );
  }
}

/** Runs a script on the process's flags. What the user can fix is shown without a stack trace. */
export async function runScript<F extends Flags>(
  flags: F,
  main: (values: Values<F>) => Promise<void>,
): Promise<void> {
  try {
    await main(readFlags(flags));
  } catch (error) {
    reportFailure(error);
    process.exitCode = 1;
  }
}
