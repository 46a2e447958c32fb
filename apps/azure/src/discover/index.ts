import { tagMapOf, UsageError, type Discovery } from '@bellwether/core/provider';
import type { Credentials } from '../credentials.ts';
import type { Endpoints } from '../endpoints.ts';
import type { AzureSpec } from '../kind.ts';
import type { Session } from '../sdk/arm.ts';
import type { ScopeFlags } from './flags.ts';
import { checksInState } from './terraform.ts';

export const azureDiscovery = (
  flags: ScopeFlags,
  endpoints: Endpoints,
): Discovery<AzureSpec, Credentials, Session> => ({
  async loadProvider() {
    const { azureProvider } = await import('../provider.ts');
    return azureProvider(endpoints);
  },
  async fromCloud(given, context) {
    const { subscription: subscriptionId, resourceGroup } = flags;
    if (!subscriptionId || !resourceGroup) {
      throw new UsageError('--tag needs --subscription and --resource-group.');
    }
    // Azure's tag names have no case, so two spellings of one name must agree.
    tagMapOf(given.map(({ key, value }) => ({ key: key.toLowerCase(), value })));
    const tags = tagMapOf(given);
    const { checksInCloud } = await import('./cloud.ts');
    return context.inAccount({ subscriptionId, resourceGroup, interval: '5m' }, (account) =>
      checksInCloud(account, tags, context.denied),
    );
  },
  fromTerraform: (state, note) => checksInState(state, flags, note),
});
