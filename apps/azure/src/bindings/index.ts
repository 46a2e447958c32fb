import { UsageError, type ClusterApi, type FlagValues } from '@bellwether/core/provider';
import type { Credentials } from '../credentials.ts';
import type { endpointFlags } from '../endpoints.ts';
import type { AzureSpec } from '../kind.ts';
import { clusterBinding } from './cluster.ts';
import type { clusterApiFlags } from './flags.ts';
import { credentialsOfIdentity } from './identity.ts';
import { machinePoolBinding } from './machine-pool.ts';

export function azureClusterApi(
  flags: FlagValues<typeof clusterApiFlags & typeof endpointFlags> & { clusterApi: boolean },
  env: NodeJS.ProcessEnv,
): ClusterApi<AzureSpec, Credentials> {
  if (flags.ownMachinePools && !flags.clusterApi) {
    throw new UsageError('--own-machine-pools does nothing without --cluster-api. Give both.');
  }
  const cloud = flags.armEndpoint ? undefined : (flags.cloud ?? 'public');
  return {
    bindings: [clusterBinding(cloud), machinePoolBinding(cloud, flags.ownMachinePools)],
    credentialsFrom: (ref, _, reader) =>
      credentialsOfIdentity(ref, reader, env.AZURE_FEDERATED_TOKEN_FILE),
  };
}
