import type { Binding } from '@bellwether/core/provider';
import type { AzureSpec } from '../kind.ts';
import { readAzureCluster, type CloudName } from './fields.ts';

/** What the control plane stands on. A node subnet is checked with the pools that use it. */
export const clusterBinding = (cloud: CloudName): Binding<AzureSpec> => ({
  kind: 'AzureCluster',
  versions: ['v1beta1'],
  bind({ object }) {
    const cluster = readAzureCluster(object, cloud);
    const subnet = cluster.controlPlaneSubnet ?? cluster.nodeSubnets[0];
    return {
      ...cluster.scope,
      subnet: subnet ? { ...cluster.network, name: subnet } : undefined,
      loadBalancer: cluster.apiLoadBalancer ? { name: cluster.apiLoadBalancer } : undefined,
    };
  },
});
