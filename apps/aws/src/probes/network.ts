import {
  absent,
  camelCase,
  degraded,
  pending,
  ready,
  type Finding,
} from '@bellwether/core/provider';
import type { NatGateway, Subnet, Vpc } from '../queries/network.ts';
import type { AwsProbe } from '../sdk/session.ts';
import { about, describeSelection, probeMembers, type Kind } from './members.ts';

const WAIT = { advice: 'Wait for AWS to finish.' };

const queries = () => import('../queries/network.ts');

const vpcFinding = ({ State: state }: Vpc): Finding =>
  state === 'available' ? ready(state) : pending(`VpcState${camelCase(state)}`, state, WAIT);

export const vpc: AwsProbe<'vpc'> = {
  subject: ({ id, tags }) => (id ? `VPC ${id}` : describeSelection('VPCs', { tags })),
  async run({ id, ...selection }, context) {
    const { vpcs } = await queries();
    if (id === undefined) {
      const kind = { resource: 'Vpc', plural: 'VPCs', judge: vpcFinding };
      return probeMembers(kind, vpcs, selection, context);
    }
    const found = (await context.together(vpcs.byId, [id])).get(id);
    if (!found) return absent('Vpc', `VPC ${id} not found in ${context.spec.region}`, context);
    return about(`VPC ${id}`, vpcFinding(found));
  },
};

export const subnets: AwsProbe<'subnets'> = {
  subject: (section) => describeSelection('subnets', section),
  async run(section, context) {
    const judge = (subnet: Subnet) => subnetFinding(subnet, section.minFreeAddresses ?? 0);
    const kind = { resource: 'Subnet', plural: 'subnets', judge };
    return probeMembers(kind, (await queries()).subnets, section, context);
  },
};

export function subnetFinding(
  subnet: Omit<Subnet, 'id' | 'tags'>,
  minFreeAddresses: number,
): Finding {
  const { State: state, AvailableIpAddressCount: free = 0 } = subnet;
  const reason = `SubnetState${camelCase(state)}`;
  if (state === 'unavailable' || state.startsWith('failed')) {
    return degraded(reason, state, { advice: 'See AWS Health, or replace the subnet.' });
  }
  if (state !== 'available') return pending(reason, state, WAIT);
  if (free >= minFreeAddresses || subnet.Ipv6Native) return ready(state);
  // The count moves with every pod, so it stays out of the message.
  return degraded('SubnetAddressesLow', `with fewer than ${minFreeAddresses} free addresses`, {
    advice: 'Free some addresses, or add a subnet.',
    codes: ['ERR_INFRA_RESOURCES_DEPLETED'],
  });
}

export const securityGroups: AwsProbe<'securityGroups'> = {
  subject: (section) => describeSelection('security groups', section),
  async run(section, context) {
    const judge = () => ready('found');
    const kind = { resource: 'SecurityGroup', plural: 'security groups', judge };
    return probeMembers(kind, (await queries()).securityGroups, section, context);
  },
};

export const isDeleted = ({ State }: NatGateway) => State === 'deleting' || State === 'deleted';

const natGateway: Kind<NatGateway> = {
  resource: 'NatGateway',
  plural: 'NAT gateways',
  transitionOf: (gateway) => (isDeleted(gateway) ? 'leaving' : undefined),
  judge(gateway) {
    const { State: state, FailureCode, FailureMessage } = gateway;
    if (state === 'available') return ready(state);
    const reason = `NatGatewayState${camelCase(state)}`;
    if (state !== 'failed' && !isDeleted(gateway)) return pending(reason, state, WAIT);
    const isDepleted = FailureCode === 'InsufficientFreeAddressesInSubnet';
    return degraded(reason, state, {
      said: FailureMessage,
      advice: 'Make a new one, and point the routes and the check at it.',
      codes: isDepleted ? ['ERR_INFRA_RESOURCES_DEPLETED'] : undefined,
    });
  },
};

export const natGateways: AwsProbe<'natGateways'> = {
  subject: (section) => describeSelection(natGateway.plural, section),
  run: async (section, context) =>
    probeMembers(natGateway, (await queries()).natGateways, section, context),
};
