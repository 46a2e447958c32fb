import type { DiscoveredCheck, Tags } from '@bellwether/core/provider';
import { RefusedError } from '../failures.ts';
import type { AzureSpec } from '../kind.ts';
import { aksClusters } from '../sdk/aks.ts';
import { readAll, unlessAbsent, type AzureAccount, type List } from '../sdk/arm.ts';
import { machineList, scaleSets } from '../sdk/compute.ts';
import { loadBalancers, subnetList } from '../sdk/network.ts';
import { hasTags, type Tagged } from '../sdk/resource.ts';
import { checksOf, foundSubnet, type Found } from './checks.ts';

export async function checksInCloud(
  account: AzureAccount,
  tags: Tags,
  note: (text: string) => void,
): Promise<DiscoveredCheck<AzureSpec>[]> {
  const { subscriptionId, resourceGroup: group } = account.spec;
  const refusals = new Map<string, RefusedError>();

  async function matching<Item extends Tagged>(plural: string, list: List<Item>): Promise<Item[]> {
    try {
      const all = await readAll(account, { ...list, group });
      return all.filter((item) => hasTags(tags, item) && item.provisioningState !== 'Deleting');
    } catch (error) {
      const code = error instanceof RefusedError ? error.refusal.code : undefined;
      if (error instanceof RefusedError && code === 'AuthorizationFailed') {
        refusals.set(plural, error);
      }
      // A provider that was never registered has made nothing.
      else if (code !== 'MissingSubscriptionRegistration') unlessAbsent(error);
      return [];
    }
  }

  const subnets = await matching('subnets', subnetList);
  const sets = await matching('scale sets', scaleSets.list);
  const machines = await matching('virtual machines', machineList);
  const balancers = await matching('load balancers', loadBalancers.list);
  const clusters = await matching('AKS clusters', aksClusters.list);

  const selected = (matches: readonly unknown[], section: Found['section']): Found[] =>
    matches.length > 0 ? [{ name: group, section }] : [];
  // A Flexible set's machines carry its tags, and are all gone when it scales to zero.
  const standalone = machines.filter(({ isInScaleSet }) => !isInScaleSet);
  const checks = checksOf({ subscriptionId, resourceGroup: group }, [
    subnets.map(({ name }) => foundSubnet(...(name.split('/') as [string, string]))),
    selected(sets, { scaleSet: { tags } }),
    selected(standalone, { virtualMachines: { tags } }),
    selected(balancers, { loadBalancer: { tags } }),
    selected(clusters, { aksCluster: { tags } }),
  ]);

  const [refusal] = refusals.values();
  if (refusal && checks.length === 0) throw refusal;
  for (const plural of refusals.keys()) note(`Passing over ${plural}: you may not list them.`);
  return checks;
}
