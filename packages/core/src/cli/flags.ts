import { Option, type Command } from 'commander';
import * as z from 'zod';
import { UsageError } from '../util/usage-error.ts';

export interface Flag<Value = unknown> {
  help: string;
  /** What the value is called in `--help`. A flag without one is a switch. */
  value?: string;
  short?: string;
  default?: string;
  /** A bad value is not repeated in the error. */
  isSecret?: boolean;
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

const kebabCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const variableOf = (name: string) =>
  `BELLWETHER_${kebabCase(name).replaceAll('-', '_').toUpperCase()}`;

export function addFlags(command: Command, flags: Flags): void {
  for (const [name, flag] of Object.entries(flags)) {
    const spelling = `${flag.short ? `-${flag.short}, ` : ''}--${kebabCase(name)}`;
    // A switch takes an optional value, or `BELLWETHER_DRY_RUN=false` would turn it on.
    const option = flag.value
      ? new Option(`${spelling} <${flag.value}>`, flag.help).default(flag.default, flag.default)
      : new Option(`${spelling} [true|false]`, flag.help).preset('true');
    command.addOption(option.env(variableOf(name)));
  }
}

export function readFlags<F extends Flags>(command: Command, flags: F): FlagValues<F> {
  const values = Object.entries(flags).map(([name, flag]) => {
    const fromEnvironment = command.getOptionValueSource(name) === 'env';
    const given: unknown = command.getOptionValue(name);
    // Templates leave a variable empty to mean that it is not set.
    const text = fromEnvironment && given === '' ? flag.default : given;
    const result = flag.schema.safeParse(text);
    if (result.success) return [name, result.data];

    const spelling = `--${kebabCase(name)}`;
    if (text === undefined) {
      throw new UsageError(`${spelling} is required (${flag.help}). Or set ${variableOf(name)}.`);
    }
    const problem = result.error.issues[0]?.message ?? 'is not valid';
    const source = fromEnvironment ? variableOf(name) : spelling;
    const found = flag.isSecret ? '' : `, but it is ${JSON.stringify(text)}`;
    throw new UsageError(`${source} ${problem}${found}.`);
  });
  return Object.fromEntries(values) as FlagValues<F>;
}
