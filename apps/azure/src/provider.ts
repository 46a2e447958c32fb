import type { Provider } from '@bellwether/core/provider';
import { principalOf, readCredentials, secretsIn, type Credentials } from './credentials.ts';
import type { Endpoints } from './endpoints.ts';
import { classify } from './errors.ts';
import type { AzureSpec } from './kind.ts';
import { aksCluster } from './probes/aks-cluster.ts';
import { loadBalancer } from './probes/load-balancer.ts';
import { quota } from './probes/quota.ts';
import { scaleSet } from './probes/scale-set.ts';
import { subnet } from './probes/subnet.ts';
import { virtualMachines } from './probes/virtual-machines.ts';
import type { Session } from './sdk/arm.ts';
import { Demand } from './sdk/demand.ts';
import { fetchToken } from './sdk/sign-in.ts';

export const azureProvider = (endpoints: Endpoints): Provider<AzureSpec, Credentials, Session> => ({
  readCredentials,
  ambientCredentials: () => ({ type: 'ambient' }),
  secretsIn,
  // Resource Manager keeps a bucket of reads for each subscription and principal.
  account: (credentials, { subscriptionId }) =>
    `${subscriptionId.toLowerCase()}/${principalOf(credentials)}`,
  sharedListOf: ({ resourceGroup }) => resourceGroup.toLowerCase(),
  async signIn(credentials, { signal, clock }) {
    const token = await fetchToken(credentials, endpoints, signal);
    return {
      session: { endpoint: endpoints.arm, token, demand: new Demand(clock), compute: new Map() },
      expiresAt: token.expiresOnTimestamp,
      secrets: [token.token],
    };
  },
  probes: { subnet, scaleSet, virtualMachines, loadBalancer, aksCluster, quota },
  classify,
});
