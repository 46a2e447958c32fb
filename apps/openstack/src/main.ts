#!/usr/bin/env node
import {
  agentCloud,
  checkCommands,
  cleanupCommand,
  coordinatorCommand,
  discoverCommand,
  fleetAgentCommand,
  readText,
  runCommandLine,
  UsageError,
} from '@bellwether/core/provider';
import manifest from '../package.json' with { type: 'json' };
import { discoverFlags } from './discover/flags.ts';
import { accessFlags } from './flags.ts';
import { openStackCheck } from './kind.ts';
import { novaFlags, optionalNovaFlags, usualPollInterval } from './notices/flags.ts';

/** Of the providerID that the cloud's controller manager gives a Node. */
const scheme = 'openstack';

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
    discoverCommand({
      kind: openStackCheck,
      flags: discoverFlags,
      load: async (flags) => (await import('./discover/index.ts')).openStackDiscovery(flags),
    }),
    fleetAgentCommand({
      scheme,
      defaults: { pollInterval: usualPollInterval },
      flags: novaFlags,
      async loadSource(flags, context) {
        const { novaSource } = await import('./notices/source.ts');
        return novaSource(flags, context);
      },
    }),
    coordinatorCommand({
      scheme,
      flags: optionalNovaFlags,
      chartSection: 'agent',
      async load({ osCloud, ...flags }, context) {
        if (osCloud === undefined) {
          const { outOfService, osRegionName, cloudsFile } = flags;
          if (!outOfService && !osRegionName && !cloudsFile) return undefined;
          throw new UsageError(
            '--out-of-service, --os-region-name and --clouds-file are for asking Nova. Give --os-cloud with them.',
          );
        }
        const { novaSource } = await import('./notices/source.ts');
        return agentCloud(await novaSource({ ...flags, osCloud }, context));
      },
    }),
    cleanupCommand(scheme),
  ],
});
