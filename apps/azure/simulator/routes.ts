// Which of Resource Manager's operations a path names.
import type { ArmService } from './cloud.ts';

const operations = {
  getDeployment: ['resources', 'Microsoft.Resources/deployments/*'],
  getSubnet: ['network', 'Microsoft.Network/virtualNetworks/*/subnets/*'],
  getLoadBalancer: ['network', 'Microsoft.Network/loadBalancers/*'],
  getScaleSet: ['compute', 'Microsoft.Compute/virtualMachineScaleSets/*'],
  getVirtualMachine: ['compute', 'Microsoft.Compute/virtualMachines/*'],
  getInstanceView: ['compute', 'Microsoft.Compute/virtualMachines/*/instanceView'],
  listVirtualMachines: ['compute', 'Microsoft.Compute/virtualMachines'],
  listDeployments: ['resources', 'Microsoft.Resources/deployments'],
  listVirtualNetworks: ['network', 'Microsoft.Network/virtualNetworks'],
  listAddressUsages: ['network', 'Microsoft.Network/virtualNetworks/*/usages'],
  listLoadBalancers: ['network', 'Microsoft.Network/loadBalancers'],
  listScaleSets: ['compute', 'Microsoft.Compute/virtualMachineScaleSets'],
  listInstances: ['compute', 'Microsoft.Compute/virtualMachineScaleSets/*/virtualMachines'],
  listUsages: ['compute', 'Microsoft.Compute/locations/*/usages'],
  getAksCluster: ['containerservice', 'Microsoft.ContainerService/managedClusters/*'],
  listAksClusters: ['containerservice', 'Microsoft.ContainerService/managedClusters'],
} as const satisfies Record<string, [ArmService, string]>;

export type ArmOperation = keyof typeof operations;

export interface Route {
  operation: ArmOperation;
  service: ArmService;
  subscriptionId: string;
  /** Absent from a list of the whole subscription. */
  group: string | undefined;
  /** As in `Microsoft.Network/virtualNetworks/subnets`. */
  type: string;
  /** The resource's name, after its parent's and a slash if it has one. */
  name: string;
}

const patterns = Object.entries(operations).map(([operation, [service, path]]) => ({
  operation: operation as ArmOperation,
  service,
  type: path.replaceAll('/*', ''),
  pattern: new RegExp(
    `^/subscriptions/([^/]+)(?:/resourceGroups/([^/]+))?/providers/${path.replaceAll('*', '([^/]+)')}/?$`,
    'i',
  ),
}));

export function route(path: string): Route | undefined {
  for (const { pattern, ...rest } of patterns) {
    const [, subscriptionId, group, ...names] = pattern.exec(path) ?? [];
    if (!subscriptionId) continue;
    return {
      ...rest,
      subscriptionId: subscriptionId.toLowerCase(),
      group: group && decodeURIComponent(group),
      name: names.map(decodeURIComponent).join('/'),
    };
  }
  return undefined;
}
