// How a drain shows on its Node, in the two conditions that Kubernetes has standardised for it.
import { findCondition } from '../../status/conditions.ts';
import type { Node, NodeCondition } from './node.ts';
import { conditionChange, type Mark } from './marks.ts';

/** By reason, the status of each. Others may write these conditions too, with reasons of their own. */
const drainReasons = {
  /** The drain has not begun. The message says whether it waits for a turn, a window or a pause. */
  WaitingForTurn: { DrainInProgress: 'False', Drained: 'False' },
  /** Pods are left. The message names them, and what each waits for. */
  EvictingPods: { DrainInProgress: 'True', Drained: 'False' },
  /** Every pod that had to leave is gone. */
  PodsEvicted: { DrainInProgress: 'False', Drained: 'True' },
  /** Pods are left after the deadline. */
  DeadlineMissed: { DrainInProgress: 'False', Drained: 'False' },
  /** Someone has uncordoned the node, so the drain is put off. */
  Uncordoned: { DrainInProgress: 'False', Drained: 'False' },
  /** No notice calls for a drain any more. */
  NoticeWithdrawn: { DrainInProgress: 'False', Drained: 'False' },
} as const;

export type DrainReason = keyof typeof drainReasons;

export interface DrainState {
  reason: DrainReason;
  message: string;
}

/** Those of the two that Bellwether wrote. */
export function drainConditionsOf({ status }: Pick<Node, 'status'>): NodeCondition[] {
  return status.conditions.filter(
    ({ type, reason = '' }) =>
      Object.hasOwn(drainReasons.EvictingPods, type) && Object.hasOwn(drainReasons, reason),
  );
}

/** What the Node says of Bellwether's drain, and since when a drain has been in progress or not. */
export function shownDrain(node: Node): (DrainState & { since: number }) | undefined {
  const condition = findCondition(drainConditionsOf(node), 'DrainInProgress');
  if (!condition) return undefined;
  const { reason, message = '', lastTransitionTime } = condition;
  return { reason: reason as DrainReason, message, since: Date.parse(lastTransitionTime ?? '') };
}

/** The conditions to write. */
export function drainConditionChanges(node: Node, state: DrainState, now: number): Mark[] {
  return Object.entries(drainReasons[state.reason]).flatMap(([type, status]) =>
    conditionChange(findCondition(node.status.conditions, type), { type, status, ...state }, now),
  );
}
