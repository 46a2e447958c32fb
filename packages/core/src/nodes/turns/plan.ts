// Whose turn it is: pure functions of the Nodes and the time.
import { findCondition } from '../../status/conditions.ts';
import { compareText } from '../../util/text.ts';
import { shownDrain } from '../drain/conditions.ts';
import { isNodeReady, type Node } from '../node.ts';
import type { Turn } from './record.ts';
import { takesTurns } from './waiting.ts';

const minuteMs = 60_000;

/** No node holds up the rest for longer than these. */
export const turnBounds = {
  /** From the grant until the agent begins. */
  startMs: minuteMs,
  /** From then until the pods are gone. */
  evictionMs: 5 * minuteMs,
  /** From then until their replacements are ready. */
  replacementMs: 3 * minuteMs,
  /** From then until an event that we acknowledge is over. */
  eventMs: 30 * minuteMs,
};

export type MaxDraining = { count: number } | { percent: number };

export function turnLimit(max: MaxDraining, nodeCount: number): number {
  return Math.max(1, 'count' in max ? max.count : Math.floor((nodeCount * max.percent) / 100));
}

/** A Node that has not reported yet is not taken for dead. */
export const isDead = (node: Node) =>
  findCondition(node.status.conditions, 'Ready') !== undefined && !isNodeReady(node);

const turnNotices = ({ notices = [] }: Node) => notices.filter(takesTurns);

/** Its agent has asked for a turn. */
export const isWaiting = (node: Node): boolean =>
  shownDrain(node)?.reason === 'WaitingForTurn' && turnNotices(node).length > 0;

export const acknowledges = (node: Node): boolean =>
  turnNotices(node).some(({ acknowledgeable }) => acknowledgeable);

export type TurnStage =
  /** The turn ends at `until`, unless the Node changes first. */
  | { is: 'starting' | 'evicting' | 'inMaintenance'; until: number }
  /** Or as soon as the replacements are ready. */
  | { is: 'replacing'; since: number; until: number }
  | { is: 'over'; why: string };

export function turnStage(node: Node, turn: Turn, now: number): TurnStage {
  const { startMs, evictionMs, replacementMs, eventMs } = turnBounds;
  const { grantedAt, untilOver } = turn;
  const shown = shownDrain(node);
  // The node writes that time, so it is believed only as far as the bounds go.
  const since = Math.min(Math.max(grantedAt, shown?.since || 0), grantedAt + startMs + evictionMs);
  const within = (stage: TurnStage & { until: number }, why: string): TurnStage =>
    now < stage.until ? stage : { is: 'over', why };

  // Another event, which is still far off, is not what this turn is for.
  const hasEvent = node.notices?.some(
    ({ kind, harmless, underWay, acknowledgeable, actionAt = 0 }) =>
      kind === 'maintenance' &&
      !harmless &&
      (underWay === true || (acknowledgeable === true && actionAt <= now + startMs)),
  );
  if (untilOver && hasEvent && shown?.reason === 'PodsEvicted') {
    return within({ is: 'inMaintenance', until: since + eventMs }, 'its event is still not over');
  }
  if (shown?.reason === 'WaitingForTurn' || shown?.reason === 'EvictingPods') {
    if (isDead(node)) return { is: 'over', why: 'the Node is not Ready' };
    return shown.reason === 'WaitingForTurn'
      ? within({ is: 'starting', until: grantedAt + startMs }, 'its agent has not begun the drain')
      : within({ is: 'evicting', until: since + evictionMs }, 'its drain is held up, and goes on');
  }
  return { is: 'replacing', since, until: since + replacementMs };
}

/** A drain for maintenance that was forced, or that takes no turns, uses up room all the same. */
function drainsWithoutTurn(node: Node, now: number): boolean {
  const shown = shownDrain(node);
  const isTerminating = node.notices?.some(({ kind }) => kind === 'termination') ?? true;
  const counts = shown?.reason === 'EvictingPods' && !node.turn && !isTerminating && !isDead(node);
  // The node writes that time, and one far ahead must not keep the room until it comes.
  return counts && Math.abs(now - shown.since) < turnBounds.evictionMs;
}

interface GrantTerms {
  limit: number;
  now: number;
  /** It did not use its last turn, and has to pause. */
  skipped: (node: Node) => boolean;
  timesSkipped: (node: Node) => number;
}

/** The nodes to give a turn now: earliest deadline first, but those that have wasted turns last. */
export function planGrants(
  nodes: readonly Node[],
  { limit, now, skipped, timesSkipped }: GrantTerms,
): Node[] {
  const taken = nodes.filter((node) => node.turn ?? drainsWithoutTurn(node, now));
  return nodes
    .filter((node) => !node.turn && isWaiting(node) && !isDead(node) && !skipped(node))
    .map((node) => {
      const notices = turnNotices(node);
      const deadline = Math.min(...notices.map((notice) => notice.deadline ?? Number.MAX_VALUE));
      return { node, deadline, since: Math.min(...notices.map((notice) => notice.since)) };
    })
    .sort(
      (a, b) =>
        timesSkipped(a.node) - timesSkipped(b.node) ||
        a.deadline - b.deadline ||
        a.since - b.since ||
        compareText(a.node.metadata.name, b.node.metadata.name),
    )
    .slice(0, Math.max(0, limit - taken.length))
    .map(({ node }) => node);
}
