import {
  CannotBind,
  fieldsOf,
  optionalText,
  type Binding,
  type InfraObject,
} from '@bellwether/core/provider';
import * as z from 'zod';
import type { AzureSpec } from '../kind.ts';
import { readAzureCluster, type CloudName } from './fields.ts';

const namingAnnotation = 'bellwether.dev/naming';
const maxWindowsNameLength = 9;

const poolSchema = z.object({
  spec: z.object({
    template: z.object({
      osDisk: z.object({ osType: optionalText }).optional(),
      subnetName: optionalText,
      networkInterfaces: z.array(z.object({ subnetName: optionalText })).default([]),
    }),
  }),
});

type Names = Record<'subnet' | 'scaleSet', { name: string; deployment?: string }>;

function providerNames(pool: InfraObject, nodeSubnets: readonly string[]): Names {
  const { name } = pool.metadata;
  const { osDisk, subnetName, networkInterfaces } = fieldsOf(pool, poolSchema).spec.template;
  const onlySubnet = nodeSubnets.length === 1 ? nodeSubnets[0] : undefined;
  const subnet = networkInterfaces[0]?.subnetName ?? subnetName ?? onlySubnet;
  if (!subnet) {
    throw new CannotBind(
      `spec.template.networkInterfaces[0].subnetName is required, as its cluster has ${nodeSubnets.length} subnets for nodes`,
    );
  }
  const isShortened = osDisk?.osType === 'Windows' && name.length > maxWindowsNameLength;
  return {
    subnet: { name: subnet },
    scaleSet: { name: isShortened ? `win-${name.slice(-5)}` : name },
  };
}

function namesOf(pool: InfraObject, nodeSubnets: readonly string[]): Names {
  const { name, annotations } = pool.metadata;
  const naming = annotations[namingAnnotation];
  if (!naming) return providerNames(pool, nodeSubnets);
  if (naming !== 'arm-deployments') {
    throw new CannotBind(
      `annotation ${namingAnnotation} is ${JSON.stringify(naming)}, and can only be arm-deployments`,
    );
  }
  return {
    subnet: { name, deployment: `subnet-${name}` },
    scaleSet: { name: `nodepool-${name}`, deployment: `nodepool-${name}` },
  };
}

export const machinePoolBinding = (cloud: CloudName, mayOwn: boolean): Binding<AzureSpec> => ({
  kind: 'AzureMachinePool',
  versions: ['v1beta1'],
  poolOf: 'AzureCluster',
  namesItselfInReady: true,
  whyNotOwned: mayOwn
    ? undefined
    : "The Azure provider's pool controller ignores managed-by. Where none runs, give --own-machine-pools.",
  bind({ object, infraCluster }) {
    const whose = `AzureCluster ${infraCluster.metadata.name}`;
    const { scope, network, nodeSubnets } = readAzureCluster(infraCluster, cloud, whose);
    const { subnet, scaleSet } = namesOf(object, nodeSubnets);
    return { ...scope, subnet: { ...network, ...subnet }, scaleSet };
  },
});
