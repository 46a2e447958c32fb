import { absent } from '@bellwether/core/provider';
import type { AzureProbe } from '../sdk/arm.ts';
import { provisioningFinding } from './provisioning.ts';

export const loadBalancer: AzureProbe<'loadBalancer'> = {
  subject: ({ name }) => `load balancer ${name}`,
  async run(section, context) {
    const { getLoadBalancer } = await import('../sdk/network.ts');
    const found = await getLoadBalancer(context, section.name);
    const describe = (state: string) => `${loadBalancer.subject(section)} is ${state}`;
    return found
      ? provisioningFinding('LoadBalancer', found.provisioningState, describe)
      : absent(
          'LoadBalancer',
          describe(`not in resource group ${context.spec.resourceGroup}`),
          context,
        );
  },
};
