// How a drain shows on its Node, in the two conditions that Kubernetes has standardised for it.
import { findCondition } from '../../status/conditions.ts';
import { listSome } from '../../status/summary.ts';
import { keyOf } from '../../util/object-key.ts';
import { compareText } from '../../util/text.ts';
import type { Node, NodeCondition } from '../node.ts';
import { conditionChange, type Mark } from '../notices/marks.ts';
import type { EvictionHistory } from './eviction-plan.ts';
import { isCritical, type Pod } from './pods.ts';

/** By reason, the status of each. Others may write these conditions too, with reasons of their own. */
const drainReasons = {
  WaitingForTurn: { DrainInProgress: 'False', Drained: 'False' },
  EvictingPods: { DrainInProgress: 'True', Drained: 'False' },
  PodsEvicted: { DrainInProgress: 'False', Drained: 'True' },
  DeadlineMissed: { DrainInProgress: 'False', Drained: 'False' },
  Uncordoned: { DrainInProgress: 'False', Drained: 'False' },
  NoticeWithdrawn: { DrainInProgress: 'False', Drained: 'False' },
} as const;

export type DrainReason = keyof typeof drainReasons;

export interface DrainState {
  reason: DrainReason;
  message: string;
}

export const drainStates = {
  drained: { reason: 'PodsEvicted', message: 'Every pod that had to leave is gone.' },
  uncordoned: { reason: 'Uncordoned', message: 'Someone has uncordoned the node.' },
  over: { reason: 'NoticeWithdrawn', message: 'No notice calls for a drain any more.' },
} satisfies Record<string, DrainState>;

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

/** Names the pods that are left, by what holds them. */
export function describePods(pods: readonly Pod[], attempts: EvictionHistory['attempts']): string {
  const namesByState = new Map<string, string[]>();
  for (const pod of pods) {
    const { state, blocker } = attempts.get(pod.metadata.uid) ?? {};
    const waits = isCritical(pod) ? 'Critical, so last' : 'Next';
    const held = blocker === undefined ? waits : `Held by ${blocker}`;
    const label = pod.metadata.deletionTimestamp || state === 'accepted' ? 'Stopping' : held;
    namesByState.set(label, [...(namesByState.get(label) ?? []), keyOf(pod.metadata)]);
  }
  const parts = [...namesByState].map(([label, names]) => `${label}: ${listSome(names)}.`);
  return [`Pods left: ${pods.length}.`, ...parts.sort(compareText)].join(' ');
}
