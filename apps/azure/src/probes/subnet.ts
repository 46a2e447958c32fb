import type { AzureProbe } from '../sdk/arm.ts';
import { probeDeployed } from './deployment.ts';

export const subnet: AzureProbe<'subnet'> = {
  subject: ({ virtualNetwork, name }) => `subnet ${virtualNetwork}/${name}`,
  run(section, checkContext) {
    const resourceGroup = section.resourceGroup ?? checkContext.spec.resourceGroup;
    const context = { ...checkContext, spec: { ...checkContext.spec, resourceGroup } };
    return probeDeployed(context, {
      resource: 'Subnet',
      subject: subnet.subject(section),
      deployment: section.deployment,
      async get() {
        const { getSubnet } = await import('../sdk/network.ts');
        return getSubnet(context, section.virtualNetwork, section.name);
      },
    });
  },
};
