#!/usr/bin/env node
import { runCommandLine } from '@bellwether/core/internal';
import manifest from '../package.json' with { type: 'json' };
import { cleanup } from './cleanup.ts';
import { drill } from './drill/command.ts';
import { status } from './status/command.ts';

const cloudCommands = ['check', 'discover', 'crds', 'controller', 'agent', 'coordinator'];
const whereIs = (name: string) =>
  `"${name}" is a command of each cloud's own program: run bellwether-aws ${name}, bellwether-azure ${name} or bellwether-openstack ${name}.`;

await runCommandLine({
  name: 'bellwether',
  version: manifest.version,
  summary: "Shows Bellwether's checks and notices, runs drills, and cleans up after it",
  commands: [status, drill, cleanup],
  elsewhere: Object.fromEntries(cloudCommands.map((name) => [name, whereIs(name)])),
});
