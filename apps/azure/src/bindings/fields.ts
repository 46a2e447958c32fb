// What an AzureCluster names, with the defaults that the Azure provider's webhook would fill in.
import { CannotBind, fieldsOf, optionalText, type InfraObject } from '@bellwether/core/provider';
import * as z from 'zod';
import type { AzureSpec } from '../kind.ts';

const subnetSchema = z.object({ name: optionalText, role: optionalText });

const clusterSchema = z.object({
  spec: z.object({
    subscriptionID: z.string().trim().min(1, 'is required'),
    resourceGroup: optionalText,
    azureEnvironment: optionalText,
    controlPlaneEnabled: z.boolean().default(true),
    identityRef: z.object({ name: z.string(), namespace: optionalText }).optional(),
    networkSpec: z
      .object({
        vnet: z.object({ name: optionalText, resourceGroup: optionalText }).prefault({}),
        subnets: z.array(subnetSchema).default([]),
        apiServerLB: z.object({ name: optionalText, type: optionalText }).prefault({}),
      })
      .prefault({}),
  }),
});

const environments = {
  public: 'AzurePublicCloud',
  china: 'AzureChinaCloud',
  usgov: 'AzureUSGovernmentCloud',
};

/** The controller's `--cloud`. Undefined for a private one, which goes by any name. */
export type CloudName = keyof typeof environments | undefined;

export interface AzureCluster {
  scope: Pick<AzureSpec, 'credentialsRef' | 'subscriptionId' | 'resourceGroup'>;
  /** The fields of a check's `subnet` that all the cluster's subnets share. */
  network: { virtualNetwork: string; resourceGroup: string | undefined };
  /** Both are undefined if the control plane is hosted elsewhere. */
  controlPlaneSubnet: string | undefined;
  apiLoadBalancer: string | undefined;
  nodeSubnets: string[];
}

/** `whose` names the object in errors, if it is not the one bound. Throws CannotBind. */
export function readAzureCluster(
  object: InfraObject,
  cloud: CloudName,
  whose?: string,
): AzureCluster {
  const { name } = object.metadata;
  const { spec } = fieldsOf(object, clusterSchema, whose);
  const { resourceGroup = name, azureEnvironment, controlPlaneEnabled } = spec;
  const { vnet, subnets, apiServerLB } = spec.networkSpec;
  // Its secret would go to another cloud's sign-in service.
  if (cloud && azureEnvironment && azureEnvironment !== environments[cloud]) {
    throw new CannotBind(
      `${whose ?? 'it'} is in ${azureEnvironment}, and this controller runs with --cloud ${cloud}`,
    );
  }

  const named = (role: string, byDefault: (position: number) => string) =>
    subnets
      .filter((subnet) => subnet.role === role)
      .map((subnet, index) => subnet.name ?? byDefault(index + 1));
  const shared = named('cluster', () => `${name}-subnet`);
  const ofControlPlane = `${name}-controlplane-subnet`;
  const [controlPlane = ofControlPlane] = [
    ...named('control-plane', () => ofControlPlane),
    ...shared,
  ];
  const nodes = [...named('node', (position) => `${name}-node-subnet-${position}`), ...shared];
  const exposure = apiServerLB.type === 'Internal' ? 'internal' : 'public';

  return {
    scope: {
      credentialsRef: spec.identityRef && { kind: 'AzureClusterIdentity', ...spec.identityRef },
      subscriptionId: spec.subscriptionID,
      resourceGroup,
    },
    network: {
      virtualNetwork: vnet.name ?? `${name}-vnet`,
      resourceGroup: vnet.resourceGroup === resourceGroup ? undefined : vnet.resourceGroup,
    },
    controlPlaneSubnet: controlPlaneEnabled ? controlPlane : undefined,
    apiLoadBalancer: controlPlaneEnabled
      ? (apiServerLB.name ?? `${name}-${exposure}-lb`)
      : undefined,
    nodeSubnets: nodes.length > 0 ? nodes : [`${name}-node-subnet`],
  };
}
