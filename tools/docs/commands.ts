// The page of commands, from the help of the built programs.
import { runProgram } from '@bellwether/testkit';
import { mainOf } from '../setup/apps.js';
import { acrossClouds, cloudNames, clouds, code, page, table } from './markdown.ts';

interface Help {
  usage: string;
  summary: string;
  flags: string[][];
}

const sentence = (text: string) =>
  `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.?$/, '.')}`;

async function helpOf(app: string, command: string): Promise<Help> {
  const { stdout } = await runProgram(mainOf(app), [command, '--help']);
  const [usage = '', summary = ''] = stdout.split('\n\n');
  const entries = stdout.split(/\n(?= {2}-)|\n\n/).map((entry) => entry.replace(/\s+/g, ' '));
  const flags = entries.flatMap((entry) => {
    const [, spelling, rest = ''] =
      /^ ((?:-\w, )?--[\w-]+(?: <[^>]+>| \[true\|false])?) (.*)$/.exec(entry) ?? [];
    if (!spelling || /--(help|log-level)\b/.test(spelling)) return [];
    const [, meaning = '', byDefault = ''] =
      /^(.*?)(?:\. In the chart: \S+)? \((?:default: (.*), )?env: \w+\) ?$/.exec(rest) ?? [];
    return [[code(spelling.replace(' [true|false]', '')), code(byDefault), sentence(meaning)]];
  });
  return {
    usage: usage.replace('Usage: ', ''),
    summary: sentence(summary.replace(/\s+/g, ' ')),
    flags,
  };
}

async function commandsOf(app: string): Promise<Map<string, Help>> {
  const { stdout } = await runProgram(mainOf(app), ['--help']);
  const commands = new Map<string, Help>();
  for (const [, name = ''] of stdout.matchAll(/^ {2}([\w-]+) \[options]/gm)) {
    commands.set(name, await helpOf(app, name));
  }
  return commands;
}

/** One summary if the clouds differ only in the name of their kind, and else one for each wording. */
function summariesOf(byCloud: readonly string[]): string[] {
  const kind = new RegExp(`(${Object.values(cloudNames).join('|')})Check`, 'g');
  const rows = clouds.map(
    (cloud, at) => [cloud, [[byCloud[at]?.replace(kind, 'check') ?? '']]] as const,
  );
  return acrossClouds(Object.fromEntries(rows)).map(([summary = '', names]) =>
    names ? `On ${names}: ${summary}` : summary,
  );
}

export async function commandsPage(): Promise<string> {
  const [cli = new Map<string, Help>(), ...apps] = await Promise.all(
    ['cli', ...clouds].map(commandsOf),
  );
  const ofCli = [...cli].flatMap(([name, { usage, summary, flags }]) => [
    `### \`bellwether ${name}\``,
    summary,
    `\`\`\`\n${usage}\n\`\`\``,
    table(['Flag', 'Default', 'Meaning'], flags),
  ]);
  const ofClouds = [...(apps[0]?.keys() ?? [])].flatMap((name) => {
    const byCloud = clouds.map((cloud, at) => [cloud, apps[at]?.get(name)?.flags ?? []] as const);
    const rows = acrossClouds(Object.fromEntries(byCloud));
    return [
      `### \`${name}\``,
      ...summariesOf(clouds.map((_, at) => apps[at]?.get(name)?.summary ?? '')),
      ...(rows.length > 0 ? [table(['Flag', 'Default', 'Meaning', 'Only on'], rows)] : []),
    ];
  });
  return page(
    '# Commands and flags',
    'Every flag can also be set in the environment: `--cloud-qps` is `BELLWETHER_CLOUD_QPS`. A flag with no value is a switch, and `--flag=false` turns it off. Durations are written as in Go, such as `90s` or `1h30m`. Every command takes `--log-level`, and exits with 2 on bad input.',
    '## `bellwether`',
    'This runs on your own machine, and reads your kubeconfig as kubectl does. It also works as `kubectl bellwether`.',
    ...ofCli,
    '## `bellwether-aws`, `bellwether-azure` and `bellwether-openstack`',
    'These are the programs in the images. In a cluster, set their flags through [the chart values](chart-values.md), whose defaults may differ.',
    ...ofClouds,
  );
}
