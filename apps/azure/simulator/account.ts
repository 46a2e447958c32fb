import { randomUUID } from 'node:crypto';
import {
  emptyGroup,
  Named,
  type Cloud,
  type Principal,
  type ResourceGroup,
  type Subscription,
} from './cloud.ts';

/** A tenant with one subscription, one resource group and a principal that may read it all. */
export interface Account {
  subscriptionId: string;
  resourceGroup: string;
  subscription: Subscription;
  group: ResourceGroup;
  principal: Principal;
  /** The keys of a Secret that signs in as the principal. */
  secretData: Record<'AZURE_TENANT_ID' | 'AZURE_CLIENT_ID' | 'AZURE_CLIENT_SECRET', string>;
  /** Adds another resource group to the subscription. */
  addGroup: (name: string) => ResourceGroup;
  /** Every token issued to the principal so far. */
  tokens: () => string[];
  /** Makes Resource Manager refuse every token issued so far. */
  revokeTokens: () => void;
}

export function addAccount(cloud: Cloud, resourceGroup: string): Account {
  const [tenantId, clientId, subscriptionId] = [randomUUID(), randomUUID(), randomUUID()];
  const principal: Principal = {
    tenantId,
    clientId,
    secret: `s3cr3t~+&=${randomUUID()}`,
    state: 'enabled',
    mayRead: new Set(['resources', 'network', 'compute', 'containerservice']),
    tokenEpoch: 0,
  };
  const group = emptyGroup();
  const subscription: Subscription = {
    tenantId,
    groups: new Named(),
    unregistered: new Set(),
    cores: new Named(),
  };
  subscription.groups.set(resourceGroup, group);
  cloud.tenants.add(tenantId);
  cloud.principals.set(clientId, principal);
  cloud.subscriptions.set(subscriptionId, subscription);

  return {
    subscriptionId,
    resourceGroup,
    // `Named` keeps a copy.
    subscription: cloud.subscriptions.get(subscriptionId) ?? subscription,
    group,
    principal,
    secretData: {
      AZURE_TENANT_ID: tenantId,
      AZURE_CLIENT_ID: clientId,
      AZURE_CLIENT_SECRET: principal.secret,
    },
    addGroup(name) {
      const added = emptyGroup();
      subscription.groups.set(name, added);
      return added;
    },
    tokens: () =>
      [...cloud.tokens].filter(([, token]) => token.principal === principal).map(([text]) => text),
    revokeTokens() {
      principal.tokenEpoch += 1;
    },
  };
}
