import { Command as Commander, CommanderError } from 'commander';
import { systemClock } from '../util/clock.ts';
import type { Context } from '../util/context.ts';
import { createLogger } from '../util/logger.ts';
import { oneLine } from '../util/text.ts';
import { childController } from '../util/timeout.ts';
import { UsageError } from '../util/usage-error.ts';
import { chartValueNamer, chartValuesOf, type ChartSection } from './chart-values.ts';
import {
  addFlags,
  choice,
  closeSwitches,
  expandShortFlag,
  readFlags,
  requiredFlags,
  type Flags,
  type FlagValues,
} from './flags.ts';

export interface Command<F extends Flags = Flags> {
  name: string;
  summary: string;
  flags: F;
  /** What it takes beside flags. `usage` is as in `<node>` or `[name...]`. */
  arguments?: { usage: string; help: string };
  /** What follows its name in the example of `--help`. Required flags are added. */
  example?: string;
  /** Where the Helm chart has its flags. A message about a flag then names the value too. */
  chartSection?: ChartSection;
  /** Gives the exit code. */
  run(flags: FlagValues<F>, context: Context, args?: readonly string[]): Promise<number>;
}

export function defineCommand<F extends Flags>(command: Command<F>): Command {
  return command;
}

export interface Program {
  name: string;
  version: string;
  summary: string;
  commands: readonly Command[];
  /** By its name, where to find a command that people may look for here, as a sentence. */
  elsewhere?: Readonly<Record<string, string>>;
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

  const [, , name = ''] = process.argv;
  if (program.elsewhere && Object.hasOwn(program.elsewhere, name)) {
    throw new UsageError(program.elsewhere[name]);
  }
  const examples = (commands: readonly Command[]) =>
    `\nExample:\n${commands.map((command) => `  ${exampleOf(program, command)}`).join('\n')}`;
  parser.addHelpText('after', examples(program.commands));

  for (const command of program.commands) {
    const subcommand = parser.command(command.name).description(command.summary);
    if (command.arguments) subcommand.argument(command.arguments.usage, command.arguments.help);
    subcommand.addHelpText('after', examples([command]));
    const chartValues = chartValuesOf(command.chartSection, { ...command.flags, ...logFlags });
    const nameChartValues = chartValueNamer(chartValues);
    addFlags(subcommand, { ...command.flags, ...logFlags }, chartValues);
    const run = async () => {
      const flags = readFlags(subcommand, command.flags);
      const log = await createLogger(readFlags(subcommand, logFlags).logLevel, nameChartValues);
      const context = { clock: systemClock, log, signal: shutdownSignal(), nameChartValues };
      exitCode = await command.run(flags, context, subcommand.args);
    };
    subcommand.action(() =>
      run().catch((error: unknown) => {
        throw error instanceof UsageError ? new UsageError(nameChartValues(error.message)) : error;
      }),
    );
  }
  const chosen = program.commands.find((command) => command.name === name);
  const args = process.argv.slice(2).flatMap((arg) => expandShortFlag(arg, chosen?.flags ?? {}));
  const closed = chosen?.arguments ? closeSwitches(args, chosen.flags) : args;
  await parser.parseAsync(closed, { from: 'user' });
  return exitCode;
}

function exampleOf(program: Program, { name, flags, example = '' }: Command): string {
  const required = requiredFlags(flags).filter(
    (flag) => !example.includes(flag.split(' ')[0] ?? ''),
  );
  return [program.name, name, ...required, example].join(' ').trim();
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
