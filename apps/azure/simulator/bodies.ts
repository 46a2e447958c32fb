// Each resource as Resource Manager's reference shows it.
import type {
  AksCluster,
  Deployment,
  Resource,
  ResourceGroup,
  ScaleSet,
  VirtualMachine,
} from './cloud.ts';

export type WithName<T> = T & { name: string };
export type Group = WithName<ResourceGroup>;

/** The ID of a resource group, and the type of what is asked for in it. */
export interface Place {
  groupId: string;
  type: string;
}

export const SUBNET_SIZE = 251;

const identify = ({ groupId, type }: Place, name: string) => ({
  id: `${groupId}/providers/${type}/${name}`,
  name,
  type,
});

export const resourceBody = (place: Place, found: WithName<Resource>, more: object = {}) => ({
  ...identify(place, found.name),
  location: 'westeurope',
  tags: found.tags,
  properties: { provisioningState: found.state, ...more },
});

export const deploymentBody = (place: Place, { name, state, error }: WithName<Deployment>) => ({
  ...identify(place, name),
  properties: {
    provisioningState: state,
    error,
    mode: 'Incremental',
    timestamp: new Date().toISOString(),
  },
});

/** `fullName` is `<virtual network>/<subnet>`. */
export const subnetId = ({ groupId }: Place, fullName: string) =>
  `${groupId}/providers/Microsoft.Network/virtualNetworks/${fullName.replace('/', '/subnets/')}`;

export const subnetBody = (place: Place, { name, state }: WithName<Resource>) => ({
  id: subnetId(place, name),
  name: name.split('/')[1],
  type: 'Microsoft.Network/virtualNetworks/subnets',
  properties: { provisioningState: state, addressPrefix: '10.0.0.0/24' },
});

export const scaleSetBody = (place: Place, found: WithName<ScaleSet>) =>
  resourceBody(place, found, { orchestrationMode: found.mode ?? 'Uniform' });

export const aksClusterBody = (place: Place, found: WithName<AksCluster>) => {
  const powerState = { code: found.power ?? 'Running' };
  const pools = Object.entries(found.pools ?? { system: 'Succeeded' });
  return resourceBody(place, found, {
    powerState,
    agentPoolProfiles: pools.map(([name, provisioningState]) => ({
      name,
      provisioningState,
      powerState,
    })),
  });
};

export const instanceView = ({ state, power }: VirtualMachine) => ({
  statuses: [
    { code: `ProvisioningState/${state.toLowerCase()}`, level: 'Info' },
    ...(power
      ? [{ code: `PowerState/${power}`, level: 'Info', displayStatus: `VM ${power}` }]
      : []),
  ],
});

export const scaleSetId = ({ groupId }: Place, name: string) =>
  `${groupId}/providers/Microsoft.Compute/virtualMachineScaleSets/${name}`;

export const machineBody = (place: Place, found: WithName<VirtualMachine>, withStatus: boolean) =>
  resourceBody(place, found, {
    instanceView: withStatus ? instanceView(found) : undefined,
    virtualMachineScaleSet: found.scaleSet && { id: scaleSetId(place, found.scaleSet) },
  });
