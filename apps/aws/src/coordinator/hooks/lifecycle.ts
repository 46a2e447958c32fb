// Auto Scaling's lifecycle, and the decisions about a hook.
import type { Notice } from '@bellwether/core/provider';

/** An instance of an Auto Scaling group. */
export interface Member {
  id: string;
  group: string;
  /** Such as `InService` or `Terminating:Wait`. */
  state: string;
}

export type Transition = 'launch' | 'termination';

export interface Hook {
  name: string;
  transition: Transition;
  heartbeatTimeoutMs: number;
  globalTimeoutMs: number;
}

export const scaleInId = 'scale-in';

/** Time to complete a hook before Auto Scaling ends the wait by itself. */
const globalMarginMs = 60_000;
/** The drain tells of its own end at the deadline, after its last evictions. This is for one that does not. */
const overdueAfterMs = 5000;

const stayingStates =
  /^(Pending|InService|Quarantined|Detach|EnteringStandby|Standby|Warmed:Running|ReplacingRootVolume|RootVolumeReplaced)/;

/**
 * Undefined is a state that is new to us. An instance passes through `Warmed:Pending` both when it is
 * launched into a warm pool and when it returns there, so that counts only if a scale-in is expected.
 */
export function isLeaving(state: string, isExpected: boolean): boolean | undefined {
  if (/^(Warmed:)?Terminat/.test(state)) return true;
  if (/^Warmed:(Pending|Stopped|Hibernated)/.test(state)) return isExpected;
  return stayingStates.test(state) ? false : undefined;
}

/** The kind of hook that holds an instance, if any does. */
export function waitOf(state: string, isExpected: boolean): Transition | undefined {
  if (state === 'Pending:Wait') return 'launch';
  return state.endsWith(':Wait') && isLeaving(state, isExpected) ? 'termination' : undefined;
}

export function scaleInNotice({ group, state }: Member, deadline: number | undefined): Notice {
  const isReused = !state.includes('Terminat');
  const fate = isReused ? 'return this instance to its warm pool' : 'terminate this instance';
  const description = `The Auto Scaling group ${group} will ${fate}.`;
  return { kind: 'termination', id: scaleInId, type: scaleInId, description, deadline };
}

/** `known` is the deadline that the Node has from an earlier run. A restart does not put it off. */
export function hookDeadline(
  hooks: readonly Hook[],
  times: { seenAt: number; drainTimeoutMs: number | undefined; known: number | undefined },
): number {
  const limits = hooks.flatMap(({ heartbeatTimeoutMs, globalTimeoutMs }) => [
    times.drainTimeoutMs ?? heartbeatTimeoutMs,
    globalTimeoutMs - Math.min(globalMarginMs, globalTimeoutMs / 10),
  ]);
  return Math.min(times.known ?? Infinity, times.seenAt + Math.min(...limits));
}

export interface Progress {
  transition: Transition;
  /** Undefined if the instance has no Node. */
  isNodeReady: boolean | undefined;
  hasLostNode: boolean;
  drain: 'drained' | 'outOfTime' | undefined;
  deadline: number | undefined;
}

/** Why the hook may be completed now, or undefined if it may not. */
export function reasonToComplete(progress: Progress, now: number): string | undefined {
  const { transition, isNodeReady, hasLostNode, drain, deadline = Infinity } = progress;
  if (transition === 'launch') return isNodeReady ? 'the Node is Ready' : undefined;
  if (drain === 'drained') return 'the node is drained';
  // A drain that ran out of time before the wait began goes on, to the hook's deadline.
  const outOfTimeAt = deadline + (drain === 'outOfTime' ? 0 : overdueAfterMs);
  if (now >= outOfTimeAt) return 'the drain ran out of time';
  return hasLostNode ? 'the instance has no Node' : undefined;
}

/** A Node that never gets Ready, or a hook that can't be completed, should run into the timeout. */
export const needsHeartbeats = (
  { transition, deadline = Infinity }: Pick<Progress, 'transition' | 'deadline'>,
  now: number,
): boolean => transition === 'termination' && now < deadline + overdueAfterMs;
