import { Option, type Command } from 'commander';
import * as z from 'zod';
import { UsageError } from '../util/usage-error.ts';
import { printNote } from './print-note.ts';

export interface Flag<Value = unknown> {
  help: string;
  /** What the value is called in `--help`. A flag without one is a switch. */
  value?: string;
  short?: string;
  default?: string;
  /** The schema gets a list of every value given. Any other flag keeps its last, with a warning. */
  isRepeatable?: boolean;
  /** A bad value is not repeated in the error. */
  isSecret?: boolean;
  /** The name of the chart's value that sets it, if that is not the flag's own. */
  chartValue?: string;
  /** Gets the text from the command line, the environment or `default`; else undefined. */
  schema: z.ZodType<Value>;
}

/** By name in camelCase: `cloudQps` is `--cloud-qps` and `BELLWETHER_CLOUD_QPS`. */
export type Flags = Record<string, Flag>;
export type FlagValues<F extends Flags> = { [Name in keyof F]: z.output<F[Name]['schema']> };

export function switchFlag(help: string): Flag<boolean> {
  return { help, schema: z.stringbool({ error: 'must be true or false' }).default(false) };
}

export function choice<const Values extends readonly [string, ...string[]]>(...values: Values) {
  return z.enum(values, { error: `must be one of ${values.join(', ')}` });
}

export const commaList = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));

export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });

export const kebabCase = (name: string) =>
  name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
export const variableOf = (name: string) =>
  `BELLWETHER_${kebabCase(name).replaceAll('-', '_').toUpperCase()}`;

export function addFlags(
  command: Command,
  flags: Flags,
  chartValues?: ReadonlyMap<string, string>,
): void {
  for (const [name, flag] of Object.entries(flags)) {
    const spelling = `${flag.short ? `-${flag.short}, ` : ''}--${kebabCase(name)}`;
    const chartValue = chartValues?.get(name);
    const help = chartValue ? `${flag.help}. In the chart: ${chartValue}` : flag.help;
    // A switch takes an optional value, or `BELLWETHER_DRY_RUN=false` would turn it on.
    const option = flag.value
      ? new Option(`${spelling} <${flag.value}>`, help).default(flag.default, flag.default)
      : new Option(`${spelling} [true|false]`, help);
    const collect = (text: string, earlier: unknown) => [
      ...(Array.isArray(earlier) ? (earlier as string[]) : []),
      text,
    ];
    if (flag.isRepeatable) option.argParser(collect);
    command.addOption(option.env(variableOf(name)));

    let count = 0;
    command.on(`option:${kebabCase(name)}`, () => {
      if (++count !== 2 || flag.isRepeatable) return;
      printNote(`Warning: --${kebabCase(name)} is given more than once, and only the last counts.`);
    });
  }
}

export function readFlags<F extends Flags>(command: Command, flags: F): FlagValues<F> {
  const values = Object.entries(flags).map(([name, flag]) => {
    const fromEnvironment = command.getOptionValueSource(name) === 'env';
    const given: unknown = command.getOptionValue(name);
    // Templates leave a variable empty to mean that it is not set.
    const isUnset = fromEnvironment && String(given) === '';
    // A switch with no value is true.
    const text = isUnset ? flag.default : given === true ? 'true' : given;
    const result = flag.schema.safeParse(text);
    if (result.success) return [name, result.data];

    const spelling = `--${kebabCase(name)}`;
    if (text === undefined) {
      throw new UsageError(`${spelling} is required (${flag.help}). Or set ${variableOf(name)}.`);
    }
    const problem = result.error.issues[0]?.message ?? 'is not valid';
    const source = fromEnvironment ? variableOf(name) : spelling;
    const [index] = result.error.issues[0]?.path ?? [];
    const bad: unknown = Array.isArray(text) && typeof index === 'number' ? text[index] : text;
    const found = flag.isSecret ? '' : `, but it is ${JSON.stringify(bad)}`;
    throw new UsageError(`${source} ${problem}${found}.`);
  });
  return Object.fromEntries(values) as FlagValues<F>;
}

/** Each flag that must be given, as in `--node-name NAME`. */
export function requiredFlags(flags: Flags): string[] {
  return Object.entries(flags)
    .filter(([, flag]) => !flag.schema.safeParse(flag.default).success)
    .map(([name, { value = '' }]) => `--${kebabCase(name)} ${value.toUpperCase()}`);
}

/** Spells out the short forms that kubectl reads and commander does not: `-Rf dir`, `-o=json`. */
export function expandShortFlag(arg: string, flags: Flags): string[] {
  const [, short, rest = ''] = /^-(\w)(.+)$/s.exec(arg) ?? [];
  const [name, flag] = Object.entries(flags).find(([, one]) => short && one.short === short) ?? [];
  if (!name || !flag) return [arg];
  if (rest.startsWith('=')) return [`--${kebabCase(name)}${rest}`];
  if (flag.value || /^(true|false)$/.test(rest)) return [arg];
  return [`--${kebabCase(name)}=true`, ...expandShortFlag(`-${rest}`, flags)];
}

/** Gives each switch its value, so that the word after it is left to be an argument. */
export function closeSwitches(args: readonly string[], flags: Flags): string[] {
  return args.map((arg, index) => {
    const [name] =
      Object.entries(flags).find(
        ([name, { value, short }]) =>
          !value && (arg === `--${kebabCase(name)}` || (short && arg === `-${short}`)),
      ) ?? [];
    const hasValue = /^(true|false)$/.test(args[index + 1] ?? '');
    return name && !hasValue ? `--${kebabCase(name)}=true` : arg;
  });
}
