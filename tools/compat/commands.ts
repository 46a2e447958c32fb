// A program's commands and flags, read from its help and from what it says of bad values.
import { runProgram } from '@bellwether/testkit';

export interface FlagFacts {
  short?: string | undefined;
  switch?: true | undefined;
  required?: true | undefined;
  env?: string | undefined;
  default?: string | undefined;
  choices?: string[] | undefined;
}

export type Flags = Record<string, FlagFacts>;
export type Commands = Record<string, Flags>;

export function flagsIn(help: string): Flags {
  const entries = help.split(/\n(?= {2}-)|\n\n/).map((entry) => entry.replace(/\s+/g, ' '));
  const flags: Flags = {};
  for (const entry of entries) {
    const [, short, name, value] = /^ (?:(-\w), )?(--[\w-]+)( <)?/.exec(entry) ?? [];
    if (!name) continue;
    flags[name] = {
      short,
      switch: value ? undefined : true,
      env: /env: (\w+)\) ?$/.exec(entry)?.[1],
      default: /\(default: (?!.*\(default: )(.*), env: /.exec(entry)?.[1],
    };
  }
  return flags;
}

/** A bad log level ends each run before its command starts. These would hold it on loopback if not. */
const env = {
  BELLWETHER_LOG_LEVEL: '?',
  BELLWETHER_KUBECONFIG: '/no/kubeconfig',
  BELLWETHER_METADATA_URL: 'http://127.0.0.1:1',
};

async function readFlags(main: string, command: string, asksChoices: (flag: string) => boolean) {
  const flags = flagsIn((await runProgram(main, [command, '--help'])).stdout);
  const given: string[] = [];
  const complaint = async (...more: string[]) =>
    (await runProgram(main, [command, ...given, ...more], { env })).stderr;
  const choicesIn = (text: string) => /must be one of (.*), but it is/.exec(text)?.[1]?.split(', ');

  let usual;
  for (;;) {
    usual = await complaint();
    const missing = /(--[\w-]+) is required/.exec(usual)?.[1];
    const facts = missing && flags[missing];
    if (!facts || facts.required) break;
    facts.required = true;
    given.push(`${missing}=x`);
  }
  for (const [name, facts] of Object.entries(flags)) {
    if (facts.switch || !asksChoices(name)) continue;
    const isLevel = name === '--log-level';
    const text = isLevel ? usual : await complaint(`${name}=?`);
    if (text.includes(isLevel ? 'BELLWETHER_LOG_LEVEL' : name)) facts.choices = choicesIn(text);
  }
  return flags;
}

/** With `released`, asks only about its commands and choices. The program's own flags are under `.`. */
export async function readCommands(main: string, released?: Commands): Promise<Commands> {
  const { stdout } = await runProgram(main, ['--help']);
  const listed = [...stdout.matchAll(/^ {2}(\w[\w|-]*) \[options]/gm)];
  const commands: Commands = { '.': flagsIn(stdout) };
  for (const name of listed.flatMap(([, spellings = '']) => spellings.split('|'))) {
    if (released && !released[name]) continue;
    const asksChoices = (flag: string) => !released || !!released[name]?.[flag]?.choices;
    commands[name] = await readFlags(main, name, asksChoices);
  }
  return commands;
}

function compareFlag(was: FlagFacts | undefined, is: FlagFacts | undefined): string[] {
  if (!is) return ['is lost'];
  const changed = (['short', 'switch', 'env', 'default'] as const).filter(
    (fact) => was && was[fact] !== is[fact] && (was[fact] !== undefined || fact === 'switch'),
  );
  return [
    ...(is.required && !was?.required ? ['is newly required'] : []),
    ...changed.map((fact) => `had ${fact} ${String(was?.[fact])}, has ${String(is[fact])}`),
    ...(was?.choices ?? [])
      .filter((choice) => !is.choices?.includes(choice))
      .map((choice) => `no longer offers ${choice}`),
  ];
}

export function compareCommands(released: Commands, today: Commands): string[] {
  return Object.entries(released).flatMap(([command, was]) => {
    const is = today[command];
    if (!is) return `${command} is lost`;
    return Object.keys({ ...was, ...is }).flatMap((flag) =>
      compareFlag(was[flag], is[flag]).map((problem) => `${command} ${flag} ${problem}`),
    );
  });
}
