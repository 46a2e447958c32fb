#!/usr/bin/env node
import {
  checkCommands,
  fleetAgentCommand,
  readText,
  runCommandLine,
} from '@bellwether/core/provider';
import manifest from '../package.json' with { type: 'json' };
import { accessFlags } from './flags.ts';
import { openStackCheck } from './kind.ts';
import { novaFlags } from './notices/flags.ts';

await runCommandLine({
  name: openStackCheck.command,
  version: manifest.version,
  summary: 'Keeps Kubernetes truthful about OpenStack',
  commands: [
    ...checkCommands({
      kind: openStackCheck,
      flags: accessFlags,
      async loadProvider(flags) {
        if (flags.cloudsFile) await readText(flags.cloudsFile);
        const { openStackProvider } = await import('./provider.ts');
        return openStackProvider(flags);
      },
      clusterApi: {
        flags: {},
        load: async () => (await import('./bindings/index.ts')).openStackClusterApi,
      },
    }),
    fleetAgentCommand({
      defaults: { pollInterval: '5s' },
      flags: novaFlags,
      async loadSource(flags, context) {
        const { novaSource } = await import('./notices/source.ts');
        return novaSource(flags, context);
      },
    }),
  ],
});
