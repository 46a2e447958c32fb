#!/usr/bin/env node
import { runCommandLine } from '@bellwether/core/internal';
import manifest from '../package.json' with { type: 'json' };
import { cleanup } from './cleanup.ts';
import { status } from './status.ts';

await runCommandLine({
  name: 'bellwether',
  version: manifest.version,
  summary: "Shows Bellwether's checks and notices, and cleans up after it",
  commands: [status, cleanup],
});
