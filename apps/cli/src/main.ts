#!/usr/bin/env node
import { cleanupCommand, runCommandLine } from '@bellwether/core/internal';
import manifest from '../package.json' with { type: 'json' };
import { assessCommand } from './assess/command.ts';
import { drain } from './drain.ts';
import { drill } from './drill/command.ts';
import { pause, resume } from './pause.ts';
import { status } from './status/command.ts';

const cloudCommands = ['check', 'discover', 'crds', 'controller', 'agent', 'coordinator'];
const whereIs = (name: string) =>
  `"${name}" is a command of each cloud's own program: run bellwether-aws ${name}, bellwether-azure ${name} or bellwether-openstack ${name}.`;

await runCommandLine({
  name: 'bellwether',
  version: manifest.version,
  summary: "Tells what a notice would break, shows Bellwether's checks and drains, and steers them",
  commands: [assessCommand, status, drain, pause, resume, drill, cleanupCommand()],
  elsewhere: Object.fromEntries(cloudCommands.map((name) => [name, whereIs(name)])),
});
