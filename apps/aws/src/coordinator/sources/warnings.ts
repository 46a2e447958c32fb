// What only the queue tells: spot and capacity interruptions, and rebalance recommendations.
import {
  timestamp,
  type Cluster,
  type Clock,
  type Hint,
  type Notice,
  type Question,
} from '@bellwether/core/provider';
import type { Ec2 } from '../../queries/fleet.ts';
import { isRunning, type Instance } from '../instance.ts';

/** EC2's warning before it takes an instance back. */
export const warningMs = 120_000;
/** The time is approximate and clocks differ, so one that has only just passed still counts. */
const overdueAfterMs = 5 * 60_000;
const rebalanceLastsMs = 24 * 3_600_000;

/** The time in the ID tells a second warning from a second copy of the first. */
export const issuedAt = (at: number, notice: Omit<Notice, 'id'>): Notice => ({
  ...notice,
  id: `${notice.type}@${timestamp(at)}`,
});

const timeOf = ({ id }: Notice) => Date.parse(id.split('@')[1] ?? '') || 0;

/** A warning is over only if its instance runs, and has been started since or has outlived it. */
export function stands(
  notice: Notice,
  { instance, isNodeReady }: { instance: Instance | undefined; isNodeReady: boolean },
  now: number,
): boolean {
  if (!isRunning(instance, isNodeReady)) return true;
  const { deadline } = notice;
  const at = timeOf(notice);
  const endsAt = deadline === undefined ? at + rebalanceLastsMs : deadline + overdueAfterMs;
  return (instance?.launchedAt ?? 0) <= at && now < endsAt;
}

export const readWarnings =
  (ec2: Pick<Ec2, 'instances'>, cluster: Cluster, clock: Clock) =>
  async ({ ids, hints, noticesOf }: Question<Hint & { notice: Notice }>, signal: AbortSignal) => {
    const instances = await ec2.instances(ids, signal);
    const standing = (id: string) => {
      const late = hints.flatMap((hint) => (hint.id === id ? hint.notice : []));
      const all = new Map([...noticesOf(id), ...late].map((notice) => [notice.id, notice]));
      const isNodeReady = cluster.machine(id)?.isReady ?? false;
      const machine = { instance: instances.get(id), isNodeReady };
      return [...all.values()].filter((notice) => stands(notice, machine, clock.now()));
    };
    return new Map(ids.map((id) => [id, standing(id)]));
  };
