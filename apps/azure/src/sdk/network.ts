// The largest SDK by far, so the probes load this file only when a check needs it.
import { NetworkManagementClient } from '@azure/arm-network';
import { provisioned, readIfExists, type AzureProbeContext } from './arm.ts';

export const getSubnet = (look: AzureProbeContext, virtualNetwork: string, name: string) =>
  readIfExists(look, {
    operation: 'subnets.get',
    Client: NetworkManagementClient,
    send: (client) => client.subnets.get(look.spec.resourceGroup, virtualNetwork, name),
    about: name,
    reply: provisioned,
  });

export const getLoadBalancer = (look: AzureProbeContext, name: string) =>
  readIfExists(look, {
    operation: 'loadBalancers.get',
    Client: NetworkManagementClient,
    send: (client) => client.loadBalancers.get(look.spec.resourceGroup, name),
    about: name,
    reply: provisioned,
  });
