import type { DiscoveredCheck, TerraformState } from '@bellwether/core/provider';
import * as z from 'zod';
import type { AzureSpec } from '../kind.ts';
import { checksOf, foundSubnet, type Found, type Scope } from './checks.ts';
import type { ScopeFlags } from './flags.ts';

const MAX_NAMES = 1000;

/** Only the ID has the subscription. What follows the provider alternates types and names. */
const idPattern = /^\/subscriptions\/([^/]+)\/resourceGroups\/([^/]+)\/providers\/[^/]+\/(.+)$/i;

interface Located extends Scope {
  name: string;
  /** A subnet's virtual network, or a pool's cluster. */
  parent: string;
}

const located = z
  .string()
  .regex(idPattern)
  .transform((id): Located => {
    const [, subscription = '', resourceGroup = '', path = ''] = idPattern.exec(id) ?? [];
    const [name = '', , parent = ''] = path.split('/').reverse();
    return { subscriptionId: subscription.toLowerCase(), resourceGroup, name, parent };
  });

const identified = z.object({ id: located });
/** A network may declare its subnets inline. */
const network = z.object({ subnet: z.array(identified).nullish() });

const types = {
  scaleSets: [
    'azurerm_linux_virtual_machine_scale_set',
    'azurerm_windows_virtual_machine_scale_set',
    'azurerm_orchestrated_virtual_machine_scale_set',
    'azurerm_virtual_machine_scale_set',
  ],
  machines: [
    'azurerm_linux_virtual_machine',
    'azurerm_windows_virtual_machine',
    'azurerm_virtual_machine',
  ],
};

const scopeKey = ({ subscriptionId, resourceGroup }: Scope) =>
  `${subscriptionId}/${resourceGroup}`.toLowerCase();

const distinct = <Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] => [
  ...new Map(items.map((item) => [keyOf(item).toLowerCase(), item])).values(),
];

export function checksInState(
  state: TerraformState,
  flags: ScopeFlags,
): DiscoveredCheck<AzureSpec>[] {
  const isWanted = (given: string | undefined, own: string) =>
    (given ?? own).toLowerCase() === own.toLowerCase();
  const wanted = (resources: readonly { id: Located }[]) =>
    distinct(
      resources.map(({ id }) => id),
      (id) => `${scopeKey(id)}/${id.parent}/${id.name}`,
    ).filter(
      ({ subscriptionId, resourceGroup }) =>
        isWanted(flags.subscription, subscriptionId) &&
        isWanted(flags.resourceGroup, resourceGroup),
    );
  const ofType = (...names: string[]) => wanted(state.resources(names, identified));

  const subnets = wanted([
    ...state.resources(['azurerm_virtual_network'], network).flatMap(({ subnet }) => subnet ?? []),
    ...state.resources(['azurerm_subnet'], identified),
  ]);
  const sets = ofType(...types.scaleSets);
  const machines = ofType(...types.machines);
  const balancers = ofType('azurerm_lb');
  // A cluster's section covers its pools. A pool tells of a cluster that another state manages.
  const clusters = wanted([
    ...state.resources(['azurerm_kubernetes_cluster'], identified),
    ...state
      .resources(['azurerm_kubernetes_cluster_node_pool'], identified)
      .map(({ id }) => ({ id: { ...id, name: id.parent, parent: '' } })),
  ]);

  const scopes = distinct([subnets, sets, machines, balancers, clusters].flat(), scopeKey);
  return scopes.flatMap(({ subscriptionId, resourceGroup }) => {
    const scope = { subscriptionId, resourceGroup };
    const here = (all: Located[]) => all.filter((id) => scopeKey(id) === scopeKey(scope));
    return checksOf(scope, [
      here(subnets).map(({ parent, name }) => foundSubnet(parent, name)),
      // Without minReady a named set is not ready while it is Updating, as at each scaling.
      here(sets).map(({ name }) => ({ name, section: { scaleSet: { name, minReady: 0 } } })),
      machineSections(here(machines).map(({ name }) => name)),
      here(balancers).map(({ name }) => ({ name, section: { loadBalancer: { name } } })),
      here(clusters).map(({ name }) => ({ name, section: { aksCluster: { name } } })),
    ]);
  });
}

/** A machine that Terraform manages keeps its name when it is replaced. */
const machineSections = (names: readonly string[]): Found[] =>
  Array.from({ length: Math.ceil(names.length / MAX_NAMES) }, (_, part) => ({
    name: 'machines',
    section: { virtualMachines: { names: names.slice(part * MAX_NAMES, (part + 1) * MAX_NAMES) } },
  }));
