// Where a Node stands: a pure function of the Node, its pods and the time, whoever asks.
import { findCondition } from '../../status/conditions.ts';
import { keyOf } from '../../util/object-key.ts';
import { isUncordoned } from '../model/cordon.ts';
import { shownDrain } from '../model/drain-conditions.ts';
import { isDead } from '../model/node.ts';
import type { Pod } from '../model/pod.ts';
import {
  delayEndsAt,
  firstSafeMoment,
  lastSafeMoment,
  marginMs,
  missedAt,
  type Drain,
} from './drain.ts';

export type Phase =
  | 'idle'
  /** For a turn, a window, the end of a pause, or after an uncordon for the last safe moment. */
  | 'waiting'
  /** For a notice whose action is `cordon`. */
  | 'cordoned'
  | 'evicting'
  /** The pods are gone, and their volumes are still attached. */
  | 'detaching'
  | 'drained'
  | 'missed'
  | 'undoing';

/** The scheduler may still bind a pod that it placed before it saw the cordon. */
export const settleMs = 3000;
/** A pod that is this far past its grace period will not go: its kubelet is gone, or it is stuck. */
const stuckAfterMs = { dead: 10_000, alive: 60_000 };
/** With no deadline, a volume that never detaches must not hold the machine for good. */
const maxVolumeWaitMs = 120_000;

/** A pod with no controller does not come back, so it stays if it may outlive the event. */
export function stays({ notices }: Drain, { policy, kind }: Pod): boolean {
  const isForGood = notices.some((notice) => notice.kind === 'termination' || notice.forGood);
  return policy === 'skip' || (kind === 'Pod' && policy !== 'evict' && !isForGood);
}

/** It would come back as often as it was evicted: it tolerates the cordon, or is given the node's name. */
function hasComeBack({ record }: Drain, pod: Pod): boolean {
  const moved = record?.moved.find(({ workload }) => workload === pod.workload);
  const closedAt = moved ? moved.since : pod.toleratesCordon ? record?.closedAt : undefined;
  return pod.createdAt > (closedAt ?? Infinity);
}

export const isStuck = ({ node }: Drain, { stopping }: Pod, now: number): boolean =>
  now > (stopping?.by ?? Infinity) + stuckAfterMs[isDead(node) ? 'dead' : 'alive'];

/** The pods that the drain is not done without. `spared` is the key of an agent's own. */
export function podsLeft(drain: Drain, pods: readonly Pod[], now: number, spared = ''): Pod[] {
  return pods.filter((pod) => {
    if (pod.isFinished || pod.isPinned || keyOf(pod.metadata) === spared) return false;
    if (hasComeBack(drain, pod) || isStuck(drain, pod, now)) return false;
    // Work that is never evicted still gets its time before the cloud is told to go ahead.
    const isWork = pod.isWork || pod.policy === 'wait';
    return !stays(drain, pod) || (isWork && now < lastSafeMoment(drain, pod));
  });
}

/** What a fresh list has shown, since a cache alone can't prove a node empty. */
export interface EmptyNode {
  /** The IDs of the volumes that belong to the pods that stay. */
  keptVolumes: readonly string[];
}

export function isPostponed(drain: Drain, left: readonly Pod[], now: number): boolean {
  const isLifted = drain.notices.every((notice) => isUncordoned(drain.node, notice));
  return isLifted && drain.kind !== 'termination' && now < firstSafeMoment(drain, left);
}

/** Nothing is left, and nothing more is on its way. */
export function looksEmpty(drain: Drain, left: readonly Pod[], now: number): boolean {
  const { node, record, deadline } = drain;
  if (!record || left.length > 0 || isPostponed(drain, left, now)) return false;
  // Even an empty node gives load balancers their time, since they may route through it.
  const settledAt = Math.max(
    Math.min((record.closedAt ?? Infinity) + settleMs, deadline),
    delayEndsAt(drain),
  );
  return now >= settledAt || shownDrain(node)?.reason === 'PodsEvicted';
}

/** A volume that is still attached when its machine goes is held for six more minutes. */
function awaitsVolumes({ node, deadline }: Drain, { keptVolumes }: EmptyNode, now: number) {
  const drained = findCondition(node.status.conditions, 'Drained');
  const emptyAt = drained?.status === 'True' ? Date.parse(drained.lastTransitionTime ?? '') : now;
  const until =
    emptyAt < deadline && deadline < Infinity ? deadline - marginMs : emptyAt + maxVolumeWaitMs;
  const isKept = (volume: string) => keptVolumes.some((id) => volume.endsWith(id));
  return now < until && !(node.volumes ?? []).every(isKept);
}

/** Of a drain that has begun. */
export function phaseOf(
  drain: Drain,
  left: readonly Pod[],
  empty: EmptyNode | undefined,
  now: number,
): Phase {
  if (isPostponed(drain, left, now)) return 'waiting';
  if (!looksEmpty(drain, left, now)) {
    return left.length > 0 && now >= missedAt(drain) ? 'missed' : 'evicting';
  }
  if (empty) return awaitsVolumes(drain, empty, now) ? 'detaching' : 'drained';
  // Until it has been listed again, the Node keeps the word that it has.
  const shown = shownDrain(drain.node)?.reason;
  return shown === 'PodsEvicted' ? 'detaching' : shown === 'DeadlineMissed' ? 'missed' : 'evicting';
}
