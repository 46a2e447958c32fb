#!/usr/bin/env node
import {
  checkCommands,
  coordinatorCommand,
  nodeAgentCommand,
  runCommandLine,
} from '@bellwether/core/provider';
import manifest from '../package.json' with { type: 'json' };
import { clusterApiFlags } from './bindings/flags.ts';
import { validateEndpoints } from './endpoints.ts';
import { awsCheck } from './kind.ts';
import { metadataUrls, noticeFlags } from './notices/flags.ts';

await runCommandLine({
  name: awsCheck.command,
  version: manifest.version,
  summary: 'Keeps Kubernetes truthful about AWS.',
  commands: [
    ...checkCommands({
      kind: awsCheck,
      flags: {},
      async loadProvider() {
        validateEndpoints(process.env);
        // It warns about the SDK's future versions, and this program brings its own.
        process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
        const { awsProvider } = await import('./provider.ts');
        return awsProvider;
      },
      clusterApi: {
        flags: clusterApiFlags,
        load: async (flags) => (await import('./bindings/index.ts')).awsClusterApi(flags),
      },
    }),
    nodeAgentCommand({
      defaults: { metadataUrl: metadataUrls.ipv4, pollInterval: '250ms' },
      flags: noticeFlags,
      async loadSources(flags, context) {
        const { noticeSources } = await import('./notices/sources.ts');
        return noticeSources(flags, context);
      },
    }),
    coordinatorCommand({ flags: {} }),
  ],
});
