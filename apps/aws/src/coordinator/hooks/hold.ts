// When one of our hooks lets go of an instance.
import type { Machine, Notice } from '@bellwether/core/provider';
import { warmWait, type Hook, type Member } from '../lifecycle.ts';

/** One of our hooks, and an instance that Auto Scaling says is waiting for it. */
export interface Hold extends Member {
  hook: Hook;
  /** For a termination hook: the notice that calls for the drain. */
  notice?: Notice | undefined;
}

/** The drain tells of its own end at the deadline, after its last evictions. This is for one that does not. */
const overdueAfterMs = 5000;

/** Until when it gets heartbeats. A Node that never gets Ready should run into the hook's timeout. */
export const heldUntil = ({ notice }: Hold): number =>
  (notice?.deadline ?? -Infinity) + overdueAfterMs;

/**
 * From when the hook may be completed if nothing changes, in epoch milliseconds, and why. `lostAt` is
 * when an instance that has no Node stops being expected to get one.
 */
export function releaseOf(
  hold: Hold,
  machine: Pick<Machine, 'isReady' | 'drain' | 'notices'> | undefined,
  lostAt: number,
): { at: number; reason: string } {
  const { hook, state, notice } = hold;
  if (hook.transition === 'launch') {
    if (state === warmWait) return { at: -Infinity, reason: 'the instance goes to a warm pool' };
    return { at: machine?.isReady ? -Infinity : Infinity, reason: 'the Node is Ready' };
  }
  if (!machine)
    return { at: Math.min(lostAt, heldUntil(hold)), reason: 'the instance has no Node' };
  // A drain for something else, such as a reboot, leaves pods that this one must evict.
  const drain = machine.notices.some(({ id }) => id === notice?.id) ? machine.drain : undefined;
  if (drain === 'drained') return { at: -Infinity, reason: 'the node is drained' };
  const at = heldUntil(hold) - (drain === 'outOfTime' ? overdueAfterMs : 0);
  return { at, reason: 'the drain ran out of time' };
}
