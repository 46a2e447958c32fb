import { degraded, listSome, pending, type Finding } from '@bellwether/core/provider';
import type { Pool } from '../sdk/octavia.ts';

/** Neither being made nor being deleted. */
const isSettled = (part: { provisioning_status: string }) =>
  !['PENDING_CREATE', 'PENDING_DELETE', 'DELETED'].includes(part.provisioning_status);

/** Without a health monitor Octavia sends to every member that is enabled. */
export const healthyIn = ({ members }: Pool) =>
  members.filter(
    (member) =>
      isSettled(member) &&
      member.provisioning_status !== 'ERROR' &&
      ['ONLINE', 'NO_MONITOR'].includes(member.operating_status),
  ).length;

/** Undefined if each pool has enough. The message follows the load balancer's name. */
export function shortageOfTargets(
  allPools: readonly Pool[],
  needed: number,
  { hasBeenReady }: { hasBeenReady: boolean },
): Finding | undefined {
  const pools = allPools.filter(isSettled);
  const short = pools
    .filter((pool) => healthyIn(pool) < needed)
    .map((pool) => {
      const name = pool.name?.trim() ? pool.name.slice(0, 64) : pool.id;
      return `${healthyIn(pool)} of ${pool.members.length} in pool ${name}`;
    });
  if (pools.length > 0 && short.length === 0) return undefined;
  const found = pools.length > 0 ? listSome(short) : 'no listener has a pool';
  return (hasBeenReady ? degraded : pending)(
    'LoadBalancerTargetsLow',
    `short of the ${needed} healthy targets needed: ${found}`,
    { advice: "Add members, or find why they fail the pool's health monitor." },
  );
}
