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
import { awsCoordinatorFlags, regionToCall } from './coordinator/flags.ts';
import { discoverFlags } from './discover/flags.ts';
import { validateEndpoints } from './endpoints.ts';
import { awsCheck } from './kind.ts';
import { metadataUrls, noticeFlags } from './notices/flags.ts';

function prepareForSdk(): void {
  validateEndpoints(process.env);
  // It warns about the SDK's future versions, and this program brings its own.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
}

async function loadProvider(command: 'controller' | 'check' | 'discover') {
  prepareForSdk();
  const { awsProvider, oneShotProvider } = await import('./provider.ts');
  return command === 'controller' ? awsProvider : oneShotProvider();
}

/** Of the providerID that the cloud's controller manager gives a Node. */
const scheme = 'aws';

await runCommandLine({
  name: awsCheck.command,
  version: manifest.version,
  summary: 'Keeps Kubernetes truthful about AWS.',
  commands: [
    ...checkCommands({
      kind: awsCheck,
      flags: {},
      loadProvider: (_, command) => loadProvider(command),
      clusterApi: {
        flags: clusterApiFlags,
        load: async (flags) => (await import('./bindings/index.ts')).awsClusterApi(flags),
      },
    }),
    discoverCommand({
      kind: awsCheck,
      flags: discoverFlags,
      async load(flags) {
        const { awsDiscovery } = await import('./discover/index.ts');
        return awsDiscovery(flags, () => loadProvider('discover'));
      },
    }),
    nodeAgentCommand({
      scheme,
      defaults: { metadataUrl: metadataUrls.ipv4, pollInterval: '250ms' },
      flags: noticeFlags,
      async loadSources(flags, context) {
        const { noticeSources } = await import('./notices/sources.ts');
        return noticeSources(flags, context);
      },
    }),
    coordinatorCommand({
      scheme,
      flags: awsCoordinatorFlags,
      async load(flags, context) {
        const region = regionToCall(flags);
        if (region === undefined) return undefined;
        prepareForSdk();
        const { awsCloud } = await import('./coordinator/cloud.ts');
        return awsCloud(region, flags, context);
      },
    }),
    cleanupCommand(scheme),
  ],
});
