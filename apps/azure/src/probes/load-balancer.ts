import { absent } from '@bellwether/core/provider';
import type { AzureProbe } from '../sdk/arm.ts';
import { loadBalancers } from '../sdk/network.ts';
import { provisioningFinding } from './provisioning.ts';
import { probeSelected, withTags } from './selection.ts';

const resource = 'LoadBalancer';

export const loadBalancer: AzureProbe<'loadBalancer'> = {
  subject: ({ name = '', tags }) =>
    tags ? withTags('load balancers', tags) : `load balancer ${name}`,
  async run(section, context) {
    const { name = '', tags } = section;
    const subject = loadBalancer.subject(section);
    if (tags) {
      return probeSelected(context, {
        ...section,
        tags,
        resource,
        plural: subject,
        from: loadBalancers,
      });
    }
    const found = await loadBalancers.find(context, name);
    const describe = (state: string) => `${subject} is ${state}`;
    return found
      ? provisioningFinding(resource, found.provisioningState, describe)
      : absent(resource, describe(`not in resource group ${context.spec.resourceGroup}`), context);
  },
};
