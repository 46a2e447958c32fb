// What `status` tells of drains: the queue, the pauses, and stored data that makes no sense.
import {
  describePause,
  drainAnnotation,
  isDrainRequest,
  listSome,
  nextInLine,
  noticeAnnotationPrefix,
  oldTurn,
  pauseAnnotation,
  pauseInForce,
  shownDrain,
  storedTime,
  type Node,
  type Pause,
} from '@bellwether/core/internal';

/** 0.1.0 kept the time of a turn in a label, in epoch seconds. */
const oldTurnOf = ({ labels }: Node) =>
  storedTime.safeParse(Number(labels[oldTurn.label]) * 1000).data;

export const turnGrantedAt = (node: Node): number | undefined =>
  node.drain && node.drain.kind !== 'termination' && !node.drain.isForced
    ? node.drain.since
    : oldTurnOf(node);

/** The keys of Bellwether's labels and annotations whose values can't be read. */
export function unreadableOn(node: Node): string[] {
  const { ownAnnotations = [], notices = [], labels } = node;
  const isUnreadable = (key: string) => {
    if (key === drainAnnotation) return !node.drain;
    if (key === pauseAnnotation) return !node.pause;
    const isRead = notices.some(({ owner }) => key === noticeAnnotationPrefix + owner);
    return key.startsWith(noticeAnnotationPrefix) && !isRead;
  };
  const hasOddTurn = oldTurn.label in labels && oldTurnOf(node) === undefined;
  return [...ownAnnotations.filter(isUnreadable), ...(hasOddTurn ? [oldTurn.label] : [])];
}

/** A pause with no end is Karpenter's annotation, which is no news on a Node that has no notice. */
export const isWorthShowing = (node: Node, now: number): boolean =>
  unreadableOn(node).length > 0 || Number.isFinite(pauseInForce([node.pause], now)?.until);

export function queueOf(nodes: readonly Node[]) {
  const placeOf = (node: Node) => {
    const { reason, message = '' } = shownDrain(node) ?? {};
    if (reason === 'WaitingForTurn') return message.endsWith(nextInLine) ? 'next' : 'waiting';
    if (reason === 'EvictingPods' || reason === 'DeadlineMissed') return 'draining';
    return reason === 'PodsEvicted' && node.notices?.some(isDrainRequest) && 'awaitingUncordon';
  };
  const at = (place: ReturnType<typeof placeOf>) =>
    nodes.flatMap((node) => (placeOf(node) === place ? node.metadata.name : []));
  return {
    draining: at('draining'),
    awaitingUncordon: at('awaitingUncordon'),
    next: at('next'),
    waiting: at('waiting'),
  };
}

/** Why each node waits is in its own branch of the tree. */
export function describeQueue(nodes: readonly Node[], pause: Pause | undefined): string[] {
  const { draining, awaitingUncordon, next, waiting } = queueOf(nodes);
  const line = (label: string, names: string[]) =>
    names.length > 0 ? [`${label}: ${listSome(names)}.`] : [];
  return [
    ...(pause ? [`The cluster: ${describePause(pause)}`] : []),
    ...line('Draining', draining),
    ...line('Drained, and keeping a turn until "kubectl uncordon"', awaitingUncordon),
    ...line('Next', next),
    ...line('Waiting', waiting),
  ];
}
