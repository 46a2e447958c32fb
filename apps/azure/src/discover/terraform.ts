import {
  inChunks,
  listSome,
  type DiscoveredCheck,
  type TerraformState,
} from '@bellwether/core/provider';
import * as z from 'zod';
import type { AzureSpec } from '../kind.ts';
import { azapiResources } from './azapi.ts';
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
  .regex(idPattern, 'must be the ID of something in a resource group')
  .transform((id): Located => {
    const [, subscription = '', resourceGroup = '', path = ''] = idPattern.exec(id) ?? [];
    const [name = '', , parent = ''] = path.split('/').reverse();
    return { subscriptionId: subscription.toLowerCase(), resourceGroup, name, parent };
  });

const identified = z.object({ id: located });
/** A network may declare its subnets inline. */
const network = z.object({ subnet: z.array(identified).nullish() });

const gateway = z.object({ gateway_ip_configuration: z.array(z.object({ subnet_id: located })) });

/** Each of Resource Manager's types that is read, and the `azurerm` provider's types for it. */
const types = {
  'Microsoft.Network/virtualNetworks/subnets': ['azurerm_subnet'],
  'Microsoft.Network/loadBalancers': ['azurerm_lb'],
  'Microsoft.Compute/virtualMachineScaleSets': [
    'azurerm_linux_virtual_machine_scale_set',
    'azurerm_windows_virtual_machine_scale_set',
    'azurerm_orchestrated_virtual_machine_scale_set',
    'azurerm_virtual_machine_scale_set',
  ],
  'Microsoft.Compute/virtualMachines': [
    'azurerm_linux_virtual_machine',
    'azurerm_windows_virtual_machine',
    'azurerm_virtual_machine',
  ],
  'Microsoft.ContainerService/managedClusters': ['azurerm_kubernetes_cluster'],
  'Microsoft.ContainerService/managedClusters/agentPools': ['azurerm_kubernetes_cluster_node_pool'],
};

const scopeKey = ({ subscriptionId, resourceGroup }: Scope) =>
  `${subscriptionId}/${resourceGroup}`.toLowerCase();

const keyOf = (id: Located) => `${scopeKey(id)}/${id.parent}/${id.name}`.toLowerCase();

const distinct = <Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] => [
  ...new Map(items.map((item) => [keyOf(item).toLowerCase(), item])).values(),
];

export function checksInState(
  state: TerraformState,
  flags: ScopeFlags,
  note: (text: string) => void,
): DiscoveredCheck<AzureSpec>[] {
  const isWanted = (given: string | undefined, own: string) =>
    (given ?? own).toLowerCase() === own.toLowerCase();
  const wanted = (resources: readonly { id: Located; address: string }[]) => {
    const isInScope = ({ id }: { id: Located }) =>
      isWanted(flags.subscription, id.subscriptionId) &&
      isWanted(flags.resourceGroup, id.resourceGroup);
    const outside = new Set(resources.filter((one) => !isInScope(one)).map((one) => one.address));
    if (outside.size > 0) {
      note(`Passing over ${listSome([...outside])}: outside --subscription or --resource-group.`);
    }
    const ids = resources.filter(isInScope).map(({ id }) => id);
    return distinct(ids, keyOf);
  };
  const azapi = azapiResources(state, Object.keys(types), note);
  const ofType = (type: keyof typeof types) => [
    ...state.resources(types[type], identified),
    ...azapi(type, located),
  ];

  const subnets = wanted([
    ...state
      .resources(['azurerm_virtual_network'], network)
      .flatMap(({ subnet, address }) => (subnet ?? []).map(({ id }) => ({ id, address }))),
    ...ofType('Microsoft.Network/virtualNetworks/subnets'),
  ]);
  const ofGateways = state
    .resources(['azurerm_application_gateway'], gateway)
    .flatMap((found) => found.gateway_ip_configuration.map(({ subnet_id }) => keyOf(subnet_id)));
  const isCounted = (id: Located) =>
    !/^GatewaySubnet$/i.test(id.name) && !ofGateways.includes(keyOf(id));
  const sets = wanted(ofType('Microsoft.Compute/virtualMachineScaleSets'));
  const machines = wanted(ofType('Microsoft.Compute/virtualMachines'));
  const balancers = wanted(ofType('Microsoft.Network/loadBalancers'));
  // A cluster's section covers its pools. A pool tells of a cluster that another state manages.
  const clusters = wanted([
    ...ofType('Microsoft.ContainerService/managedClusters'),
    ...ofType('Microsoft.ContainerService/managedClusters/agentPools').map(({ id, address }) => ({
      id: { ...id, name: id.parent, parent: '' },
      address,
    })),
  ]);

  const scopes = distinct([subnets, sets, machines, balancers, clusters].flat(), scopeKey);
  return scopes.flatMap(({ subscriptionId, resourceGroup }) => {
    const scope = { subscriptionId, resourceGroup };
    const here = (all: Located[]) => all.filter((id) => scopeKey(id) === scopeKey(scope));
    return checksOf(scope, [
      here(subnets).map((id) => foundSubnet(id.parent, id.name, isCounted(id))),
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
  inChunks(names, MAX_NAMES).map((part) => ({
    name: 'machines',
    section: { virtualMachines: { names: part } },
  }));
