#!/usr/bin/env node
import {
  checkCommands,
  cleanupCommand,
  coordinatorCommand,
  discoverCommand,
  nodeAgentCommand,
  runCommandLine,
} from '@bellwether/core/provider';
import manifest from '../package.json' with { type: 'json' };
import { clusterApiFlags } from './bindings/flags.ts';
import { scopeFlags } from './discover/flags.ts';
import { endpointFlags, endpointsFrom } from './endpoints.ts';
import { azureCheck } from './kind.ts';
import { noticeFlags } from './notices/flags.ts';

/** Of the providerID that the cloud's controller manager gives a Node. */
const scheme = 'azure';

await runCommandLine({
  name: azureCheck.command,
  version: manifest.version,
  summary: 'Keeps Kubernetes truthful about Azure',
  commands: [
    ...checkCommands({
      kind: azureCheck,
      flags: endpointFlags,
      async loadProvider(flags) {
        const endpoints = endpointsFrom(flags);
        const { azureProvider } = await import('./provider.ts');
        return azureProvider(endpoints);
      },
      clusterApi: {
        flags: clusterApiFlags,
        async load(flags) {
          const { azureClusterApi } = await import('./bindings/index.ts');
          return azureClusterApi(flags, process.env);
        },
      },
    }),
    discoverCommand({
      kind: azureCheck,
      flags: { ...scopeFlags, ...endpointFlags },
      async load(flags) {
        const { azureDiscovery } = await import('./discover/index.ts');
        return azureDiscovery(flags, endpointsFrom(flags));
      },
    }),
    nodeAgentCommand({
      scheme,
      defaults: { metadataUrl: 'http://169.254.169.254', pollInterval: '1s' },
      flags: noticeFlags,
      async loadSources(flags, context) {
        const { noticeSources } = await import('./notices/sources.ts');
        return noticeSources(flags, context);
      },
    }),
    coordinatorCommand({ scheme, flags: {} }),
    cleanupCommand(scheme),
  ],
});
