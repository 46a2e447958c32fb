import { pinned, type DiscoveredCheck, type Tags } from '@bellwether/core/provider';
import { RefusedError } from '../failures.ts';
import type { AzureSpec } from '../kind.ts';
import { aksClusters } from '../sdk/aks.ts';
import { readAll, unlessAbsent, type AzureAccount, type List } from '../sdk/arm.ts';
import { machineList, scaleSets } from '../sdk/compute.ts';
import { loadBalancers, subnetList, usageList } from '../sdk/network.ts';
import { hasTags, type Tagged } from '../sdk/resource.ts';
import { checksOf, foundSubnet, type Found, type Sections } from './checks.ts';

export async function checksInCloud(
  account: AzureAccount,
  tags: Tags,
  denied: (section: string, why: string) => void,
): Promise<DiscoveredCheck<AzureSpec>[]> {
  const { subscriptionId, resourceGroup: group } = account.spec;
  const refusals = new Map<string, RefusedError>();

  async function read<Item>(section: string, list: List<Item>): Promise<Item[]> {
    try {
      return await readAll(account, { ...list, group });
    } catch (error) {
      const code = error instanceof RefusedError ? error.refusal.code : undefined;
      if (error instanceof RefusedError && code === 'AuthorizationFailed') {
        refusals.set(section, error);
      }
      // A provider that was never registered has made nothing.
      else if (code !== 'MissingSubscriptionRegistration') unlessAbsent(error);
      return [];
    }
  }
  const matching = async <Item extends Tagged>(section: keyof Sections, list: List<Item>) =>
    (await read(section, list)).filter(
      (item) => hasTags(tags, item) && item.provisioningState !== 'Deleting',
    );

  const subnets = (await matching('subnet', subnetList)).map(
    ({ name }) => name.split('/') as [string, string],
  );
  const sets = await matching('scaleSet', scaleSets.list);
  // A Flexible set's machines carry its tags, and are all gone when it scales to zero.
  const machines = (await matching('virtualMachines', machineList)).filter(
    ({ isInScaleSet }) => !isInScaleSet,
  );
  const balancers = await matching('loadBalancer', loadBalancers.list);
  const clusters = await matching('aksCluster', aksClusters.list);

  // A subnet has no selector that could stand in for those that were not seen.
  const isEmpty = [subnets, sets, machines, balancers, clusters].every(
    ({ length }) => length === 0,
  );
  const refusal = isEmpty ? [...refusals.values()][0] : refusals.get('subnet');
  if (refusal) throw refusal;

  const uncounted: string[] = [];
  for (const network of new Set(subnets.map(([network]) => network))) {
    const usages = await read('minFreeAddresses', usageList(group, network));
    uncounted.push(...usages.filter(({ limit }) => limit < 0).map(({ id }) => id.toLowerCase()));
  }
  const isCounted = (network: string, name: string) =>
    !uncounted.some((id) => id.endsWith(`/${network}/subnets/${name}`.toLowerCase()));

  for (const section of refusals.keys()) denied(section, 'you may not list what it needs');
  const selected = (
    key: keyof Sections,
    matches: readonly unknown[],
    { isPinned = true } = {},
  ): Found[] => {
    const section = { tags, minMatches: isPinned ? pinned(matches.length) : undefined };
    return matches.length > 0 || refusals.has(key)
      ? [{ name: group, section: { [key]: section } }]
      : [];
  };
  return checksOf({ subscriptionId, resourceGroup: group }, [
    subnets.map((subnet) => foundSubnet(...subnet, isCounted(...subnet))),
    selected('scaleSet', sets),
    selected('virtualMachines', machines, { isPinned: false }),
    selected('loadBalancer', balancers),
    selected('aksCluster', clusters),
  ]);
}
