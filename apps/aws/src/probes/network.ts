import {
  absent,
  camelCase,
  degraded,
  listSome,
  summarizeFindings,
  pending,
  ready,
  type Finding,
} from '@bellwether/core/provider';
import type { Subnet } from '../sdk/ec2.ts';
import type { AwsProbe } from '../sdk/session.ts';

const WAIT = { advice: 'Wait for AWS to finish.' };

export const vpc: AwsProbe<'vpc'> = {
  subject: ({ id }) => `VPC ${id}`,
  async run({ id }, context) {
    const ec2 = await import('../sdk/ec2.ts');
    const found = (await context.together(ec2.vpcs, [id])).get(id);
    if (!found) return absent('Vpc', `VPC ${id} not found in ${context.spec.region}`, context);
    if (found.State === 'available') return ready(`VPC ${id} is available`);
    return pending(`VpcState${camelCase(found.State)}`, `VPC ${id} is ${found.State}`, WAIT);
  },
};

export const subnets: AwsProbe<'subnets'> = {
  subject: ({ ids }) => `subnets ${listSome(ids)}`,
  async run({ ids, minFreeAddresses = 0 }, context) {
    const ec2 = await import('../sdk/ec2.ts');
    const found = await context.together(ec2.subnets, ids);
    const finding = (id: string) => subnetFinding(found.get(id), minFreeAddresses, context);
    return summarizeFindings('subnets', new Map(ids.map((id) => [id, finding(id)])));
  },
};

export function subnetFinding(
  subnet: Omit<Subnet, 'SubnetId'> | undefined,
  minFreeAddresses: number,
  context: { hasBeenReady: boolean },
): Finding {
  if (!subnet) return absent('Subnet', 'not found', context);
  const { State: state, AvailableIpAddressCount: free = 0 } = subnet;
  const reason = `SubnetState${camelCase(state)}`;
  if (state === 'unavailable' || state.startsWith('failed')) {
    return degraded(reason, state, { advice: 'See AWS Health, or replace the subnet.' });
  }
  if (state !== 'available') return pending(reason, state, WAIT);
  if (free >= minFreeAddresses) return ready(state);
  // The count moves with every pod, so it stays out of the message.
  return degraded('SubnetAddressesLow', `with fewer than ${minFreeAddresses} free addresses`, {
    advice: 'Free some addresses, or add a subnet.',
    codes: ['ERR_INFRA_RESOURCES_DEPLETED'],
  });
}

export const securityGroups: AwsProbe<'securityGroups'> = {
  subject: ({ ids }) => `security groups ${listSome(ids)}`,
  async run({ ids }, context) {
    const ec2 = await import('../sdk/ec2.ts');
    const found = await context.together(ec2.securityGroups, ids);
    const finding = (id: string) =>
      found.has(id) ? ready('found') : absent('SecurityGroup', 'not found', context);
    return summarizeFindings('security groups', new Map(ids.map((id) => [id, finding(id)])));
  },
};
