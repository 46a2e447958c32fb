import { Command as Commander, CommanderError } from 'commander';
import { systemClock } from '../util/clock.ts';
import type { Context } from '../util/context.ts';
import { createLogger } from '../util/logger.ts';
import { oneLine } from '../util/text.ts';
import { childController } from '../util/timeout.ts';
import { UsageError } from '../util/usage-error.ts';
import { addFlags, choice, readFlags, type Flags, type FlagValues } from './flags.ts';

export interface Command<F extends Flags = Flags> {
  name: string;
  summary: string;
  flags: F;
  /** Gives the exit code. */
  run(flags: FlagValues<F>, context: Context): Promise<number>;
}

export function defineCommand<F extends Flags>(command: Command<F>): Command {
  return command;
}

export interface Program {
  name: string;
  version: string;
  summary: string;
  commands: readonly Command[];
}

const logFlags = {
  logLevel: {
    help: 'debug, info, warn, error or silent',
    value: 'level',
    default: 'info',
    schema: choice('debug', 'info', 'warn', 'error', 'silent'),
  },
};

/** Runs the command that the process's arguments name, and exits. */
export async function runCommandLine(program: Program): Promise<never> {
  // A reader such as `head` may close the pipe early; the exit code must still be the command's.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  const exitCode = await parseAndRun(program).catch((error: unknown) => report(program, error));
  for (const stream of [process.stdout, process.stderr]) {
    await new Promise((flushed) => stream.write('', flushed));
  }
  // An SDK's pooled sockets and timers would keep the process alive.
  return process.exit(exitCode);
}

async function parseAndRun(program: Program): Promise<number> {
  let exitCode = 0;
  const parser = new Commander(program.name)
    .description(program.summary)
    .version(program.version)
    .exitOverride()
    .configureOutput({ outputError: () => undefined });

  for (const command of program.commands) {
    const subcommand = parser.command(command.name).description(command.summary);
    addFlags(subcommand, { ...command.flags, ...logFlags });
    subcommand.action(async () => {
      const flags = readFlags(subcommand, command.flags);
      const log = await createLogger(readFlags(subcommand, logFlags).logLevel);
      exitCode = await command.run(flags, { clock: systemClock, log, signal: shutdownSignal() });
    });
  }
  await parser.parseAsync();
  return exitCode;
}

/** A second signal finds no handler, and ends the process at once. */
function shutdownSignal(): AbortSignal {
  const shutdown = childController(undefined);
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => shutdown.abort());
  return shutdown.signal;
}

function report({ name }: Program, error: unknown): number {
  const printError = (text: string) => process.stderr.write(`${name}: ${oneLine(text)}\n`);
  if (error instanceof UsageError) {
    printError(error.message);
    return 2;
  }
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode === 0) return 0;
  // With no command at all, the help has been printed already.
  if (error.code !== 'commander.help') {
    // The value of a misspelt flag may be a secret.
    const message = error.message.replace(/(unknown option '[^=']*)=.*'/s, "$1'");
    printError(`${message.replace(/^error: /, '').replace(/\.$/, '')}. See "${name} --help".`);
  }
  return 2;
}
