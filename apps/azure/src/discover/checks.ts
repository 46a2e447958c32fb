import type { DiscoveredCheck } from '@bellwether/core/provider';
import type { AzureSpec } from '../kind.ts';

export type Scope = Pick<AzureSpec, 'subscriptionId' | 'resourceGroup'>;
export type Sections = Omit<AzureSpec, keyof Scope | 'interval'>;

/** A section, and a name for the check if it needs one of its own. */
export interface Found {
  name: string;
  section: Sections;
}

/** A check holds one section of each kind. Those that are alone of their kind share the group's. */
export function checksOf(scope: Scope, kinds: readonly Found[][]): DiscoveredCheck<AzureSpec>[] {
  const alone = kinds.filter((found) => found.length === 1).flat();
  const shared = alone.reduce<Sections>((all, { section }) => ({ ...all, ...section }), {});
  const several = kinds.filter((found) => found.length > 1).flat();
  return [
    ...(alone.length > 0 ? [{ name: scope.resourceGroup, spec: { ...scope, ...shared } }] : []),
    ...several.map(({ name, section }) => ({
      name: `${scope.resourceGroup}-${name}`,
      spec: { ...scope, ...section },
    })),
  ];
}

/** Azure does not count the addresses of some subnets, such as a gateway's. */
export const foundSubnet = (virtualNetwork: string, name: string, isCounted: boolean): Found => ({
  name: `${virtualNetwork}-${name}`,
  section: { subnet: { virtualNetwork, name, minFreeAddresses: isCounted ? 1 : undefined } },
});
