import { absent } from '@bellwether/core/provider';
import type { AzureProbe } from '../sdk/arm.ts';
import { provisioningVerdict } from './provisioning.ts';

export const loadBalancer: AzureProbe<'loadBalancer'> = {
  subject: ({ name }) => `load balancer ${name}`,
  async run(section, look) {
    const { getLoadBalancer } = await import('../sdk/network.ts');
    const found = await getLoadBalancer(look, section.name);
    const describe = (state: string) => `${loadBalancer.subject(section)} is ${state}`;
    return found
      ? provisioningVerdict('LoadBalancer', found.provisioningState, describe)
      : absent('LoadBalancer', describe(`not in resource group ${look.spec.resourceGroup}`), look);
  },
};
