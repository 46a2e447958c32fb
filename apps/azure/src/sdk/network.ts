// The largest SDK by far, so the probes load this file only when a check needs it.
import { NetworkManagementClient } from '@azure/arm-network';
import { provisioned, readIfExists, type AzureProbeContext } from './arm.ts';

export const getSubnet = (context: AzureProbeContext, virtualNetwork: string, name: string) =>
  readIfExists(context, {
    operation: 'subnets.get',
    Client: NetworkManagementClient,
    send: (client) => client.subnets.get(context.spec.resourceGroup, virtualNetwork, name),
    about: name,
    reply: provisioned,
  });

export const getLoadBalancer = (context: AzureProbeContext, name: string) =>
  readIfExists(context, {
    operation: 'loadBalancers.get',
    Client: NetworkManagementClient,
    send: (client) => client.loadBalancers.get(context.spec.resourceGroup, name),
    about: name,
    reply: provisioned,
  });
