import type { NoticeKind } from '../../provider/notice.ts';
import { findCondition } from '../../status/conditions.ts';
import type { Node } from '../node.ts';
import { isDrill } from '../notices/drill.ts';
import { isMarked, marks, noticeKinds } from '../notices/marks.ts';
import type { NoticeRecord } from '../notices/record.ts';
import type { Standing } from '../notices/standing.ts';
import { forcedAt, hasDrainBegun, takesTurns } from '../turns/waiting.ts';

/** A rebalance recommendation is never withdrawn, and often comes to nothing. */
const rebalanceLastsMs = 3_600_000;
/** Another program's clock may differ, and what it does by that clock must not be undone by ours. */
const clockSlackMs = 300_000;

/** What should be done to a node now, beyond marking it. */
export interface Plan {
  /** This program's notices that call for a cordon, those that call for a drain among them. */
  cordonFor: readonly NoticeRecord[];
  drainFor: readonly NoticeRecord[];
  /** Those that would call for a drain, if the node had its turn. */
  waitingFor: readonly NoticeRecord[];
  /** The drain begins only because it can wait no longer. */
  isForced: boolean;
  /** Another program's notice calls for a drain too. */
  isDrainShared: boolean;
  /** No program's notice calls for a drain, as opposed to our not knowing yet. */
  isDrainOver: boolean;
  /** Nor for a cordon. */
  isOver: boolean;
  /** When the plan next changes by itself, in epoch milliseconds. Infinity is never. */
  changesAt: number;
}

/** The time in which a notice is acted on. */
function windowOf(notice: NoticeRecord): [from: number, until: number] {
  const { kind, harmless, underWay, actionAt = Infinity, since } = notice;
  if (harmless) return [Infinity, Infinity];
  if (kind === 'rebalance') return [-Infinity, since + rebalanceLastsMs];
  return [kind === 'termination' || underWay ? -Infinity : actionAt, Infinity];
}

export function planFor(node: Node, standing: Standing, now: number): Plan {
  const { notices, own, cleared } = standing;
  const { conditions } = node.status;
  const windowWithSlack = (notice: NoticeRecord): [number, number] => {
    const [from, until] = windowOf(notice);
    const slackMs = own.includes(notice) ? 0 : clockSlackMs;
    return [from - slackMs, until + slackMs];
  };
  const due = notices.filter((notice) => {
    const [from, until] = windowWithSlack(notice);
    return from <= now && now < until;
  });
  const acted = due.filter((notice) => own.includes(notice) && notice.action !== 'mark');

  const drains = acted.filter(({ action }) => action === 'drain');
  const needsTurn =
    drains.length > 0 && drains.every(takesTurns) && !node.turn && !hasDrainBegun(node);
  const forcedFrom = needsTurn ? Math.min(...drains.map(forcedAt)) : Infinity;
  const waitingFor = needsTurn && now < forcedFrom ? drains : [];
  const cordonFor = acted.filter((notice) => !waitingFor.includes(notice));
  const drainFor = cordonFor.filter(({ action }) => action === 'drain');

  const hadCordon = (kind: NoticeKind) => node.cordonedFor.includes(marks[kind].type);
  // Another program's cordon is lifted only once the Node shows that its cause has ended.
  const isUnknown = (kind: NoticeKind) =>
    !cleared.has(kind) &&
    !notices.some((notice) => notice.kind === kind) &&
    (isMarked(conditions, kind) || !findCondition(conditions, marks[kind].type));
  const mayStand = noticeKinds.some((kind) => hadCordon(kind) && isUnknown(kind));
  const isTraceable = node.cordonedFor.length > 0 || cleared.size > 0;

  const edges = [...notices.flatMap(windowWithSlack), forcedFrom].filter((at) => at > now);
  return {
    cordonFor,
    // A real notice takes over from a drill.
    drainFor: drainFor.every(isDrill) ? drainFor : drainFor.filter((notice) => !isDrill(notice)),
    waitingFor,
    isForced: now >= forcedFrom,
    isDrainShared: due.some((notice) => notice.action === 'drain' && !own.includes(notice)),
    isDrainOver: !mayStand && !due.some(({ action }) => action === 'drain'),
    // A cordon from a run with other flags stands as long as its notice does.
    isOver:
      isTraceable &&
      !mayStand &&
      !due.some(({ action, kind }) => action !== 'mark' || hadCordon(kind)),
    changesAt: Math.min(standing.changesAt, ...edges),
  };
}

/**
 * By when a drain for this notice has to end, or Infinity. Maintenance that was overdue before the
 * drain began tells of no time left.
 */
export function drainDeadline(
  { kind, deadline, since }: NoticeRecord,
  { beganAt, timeoutMs = Infinity }: { beganAt: number; timeoutMs: number | undefined },
): number {
  const hasNone = deadline === undefined || (kind === 'maintenance' && deadline <= beganAt);
  return hasNone ? Math.max(beganAt, since) + timeoutMs : deadline;
}
