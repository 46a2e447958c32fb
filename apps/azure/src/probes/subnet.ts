import { changing, degraded, misconfigured, type Finding } from '@bellwether/core/provider';
import type { AzureProbe } from '../sdk/arm.ts';
import { addressUsages, findSubnet } from '../sdk/network.ts';
import { probeDeployed } from './deployment.ts';
import { provisioningFinding } from './provisioning.ts';

export const subnet: AzureProbe<'subnet'> = {
  subject: ({ virtualNetwork, name }) => `subnet ${virtualNetwork}/${name}`,
  run(section, checkContext) {
    const { virtualNetwork, name, deployment, minFreeAddresses } = section;
    const resourceGroup = section.resourceGroup ?? checkContext.spec.resourceGroup;
    const context = { ...checkContext, spec: { ...checkContext.spec, resourceGroup } };
    const subject = subnet.subject(section);
    return probeDeployed(context, {
      resource: 'Subnet',
      subject,
      deployment,
      async probe() {
        const found = await findSubnet(context, `${virtualNetwork}/${name}`);
        if (!found) return undefined;
        const describe = (state: string) => `${subject} is ${state}`;
        const state = provisioningFinding('Subnet', found.provisioningState, describe);
        if (!minFreeAddresses || !['ready', 'changing'].includes(state.outcome)) return state;

        const usages = await addressUsages(context, virtualNetwork);
        const suffix = `/subnets/${name}`.toLowerCase();
        const usage = usages?.find(({ id }) => id.toLowerCase().endsWith(suffix));
        return shortageOf(subject, usage, minFreeAddresses) ?? state;
      },
    });
  },
};

function shortageOf(
  subject: string,
  usage: { limit: number; currentValue: number } | undefined,
  minFree: number,
): Finding | undefined {
  if (!usage) {
    const message = `Azure has not counted the addresses of ${subject} yet`;
    return changing('SubnetUsageUnknown', message, { advice: 'Wait for it.' });
  }
  // Such as a gateway's subnet.
  if (usage.limit < 0 || usage.currentValue < 0) {
    const message = `Azure does not count the addresses of ${subject}`;
    return misconfigured('SubnetUsageUnknown', message, { advice: 'Remove minFreeAddresses.' });
  }
  if (usage.limit - usage.currentValue >= minFree) return undefined;
  // The number in use is left out: it changes with every pod, and each change would be a write.
  const message = `${subject} has fewer than ${minFree} of its ${usage.limit} addresses free`;
  return degraded('SubnetAddressesLow', message, {
    advice: 'Free some addresses, or enlarge the subnet.',
    codes: ['ERR_INFRA_RESOURCES_DEPLETED'],
  });
}
