// Neutron's own count of free addresses is for administrators, so this counts the ports.
import {
  degraded,
  ready,
  sharedQuery,
  type Finding,
  type ProbeContext,
} from '@bellwether/core/provider';
import type { OpenStackSpec } from '../kind.ts';
import { ports, type Port, type Subnet } from '../sdk/networking.ts';
import type { Session } from '../sdk/session.ts';

const portsIn = sharedQuery<OpenStackSpec, Session, string, Port[]>((subnetId, account) =>
  ports.list(account, [
    ['fixed_ips', `subnet_id=${subnetId}`],
    ['fields', 'id'],
    ['fields', 'fixed_ips'],
  ]),
);

const numberOf = (ipv4: string) =>
  ipv4.split('.').reduce((sum, byte) => sum * 256 + Number(byte), 0);

/** On another project's network this misses that project's ports, so it never finds too few. */
export async function addressFinding(
  subnet: Subnet,
  minFree: number | undefined,
  context: ProbeContext<OpenStackSpec, Session>,
): Promise<Finding> {
  const pools = (subnet.ip_version === 4 && subnet.allocation_pools) || [];
  if (minFree === undefined || pools.length === 0) return ready('ready');
  const ranges = pools.map(({ start, end }) => ({ first: numberOf(start), last: numberOf(end) }));
  const size = ranges.reduce((sum, { first, last }) => sum + last - first + 1, 0);
  // The gateway's address, and any that was chosen by hand, may lie outside the pools.
  const used = (await portsIn(subnet.id, context))
    .flatMap(({ fixed_ips }) => fixed_ips.filter(({ subnet_id }) => subnet_id === subnet.id))
    .map(({ ip_address }) => numberOf(ip_address))
    .filter((address) => ranges.some(({ first, last }) => first <= address && address <= last));
  if (size - used.length >= minFree) return ready('ready');
  // The count moves with every port, so it stays out of the message.
  return degraded('SubnetAddressesLow', `with fewer than ${minFree} free addresses`, {
    advice: 'Delete unused ports, or widen its allocation pools.',
    codes: ['ERR_INFRA_RESOURCES_DEPLETED'],
  });
}
