// Whether a Node should be cordoned, and whether what was done for earlier notices can be undone.
import type { NoticeKind } from '../../provider/notice.ts';
import { findCondition } from '../../status/conditions.ts';
import { causeOf, hasOwnCordon } from '../model/cordon.ts';
import { isMarked, marks, noticeKinds } from '../model/marks.ts';
import type { Node } from '../model/node.ts';
import { noticeKey, type NoticeRecord } from '../model/notice-record.ts';
import type { Standing } from '../notices/standing.ts';
import { actionSpan, drainOf, type Drain } from './drain.ts';

/** Another program's clock may differ, and what it does by that clock must not be undone by ours. */
const clockSlackMs = 300_000;

export interface CordonPlan {
  /** Those that call for a cordon now. */
  notices: readonly NoticeRecord[];
  /** It is cordoned again if someone lifts that. */
  insists: boolean;
  /** No program drains it, as opposed to our not knowing yet. */
  isOver: boolean;
  /** Nor does anything call for its cordon. */
  undoes: boolean;
}

function isDue(notice: NoticeRecord, now: number, slackMs = 0): boolean {
  const { from, until } = actionSpan(notice);
  return from - slackMs <= now && now < until + slackMs;
}

/** A cordon may be for a notice that its finder could not store, or has not stored yet. */
function mayHaveUnseenCause(node: Node, { notices, cleared }: Standing): boolean {
  return noticeKinds.some((kind: NoticeKind) => {
    if (cleared.has(kind) || notices.some((notice) => notice.kind === kind)) return false;
    const { type } = marks[kind];
    if (node.cordonedFor.length === 0) return isMarked(node, kind);
    const isUnsettled = isMarked(node, kind) || !findCondition(node.status.conditions, type);
    return node.cordonedFor.includes(type) && isUnsettled;
  });
}

/** Other programs go by the Node, and would cordon it again for a notice that it still shows. */
function awaitsWithdrawal(node: Node, { notices }: Standing): boolean {
  const standing = new Set(notices.map(noticeKey));
  return node.notices?.some((notice) => !standing.has(noticeKey(notice))) ?? false;
}

/** `ours` is the drain that this program runs on it, if any. */
export function cordonPlan(
  { node, standing }: { node: Node; standing: Standing },
  ours: Drain | undefined,
  now: number,
): CordonPlan {
  // Whoever sees a termination cordons at once. Any other drain is cordoned by its drainer.
  const atOnce = standing.notices.filter(
    (notice) =>
      (notice.action === 'cordon' || notice.kind === 'termination') &&
      isDue(notice, now) &&
      !standing.inDoubt.includes(notice),
  );
  const notices = [...new Set([...atOnce, ...(ours?.notices ?? [])])];

  const drain = drainOf(node, standing.notices, now);
  const isUnknown = mayHaveUnseenCause(node, standing) || awaitsWithdrawal(node, standing);
  const isOver = !isUnknown && (drain?.needsTurn ?? true);
  const keepsCordon = (notice: NoticeRecord) => {
    const slackMs = standing.owners.has(notice.owner) ? 0 : clockSlackMs;
    const wasCause = node.cordonedFor.includes(causeOf(notice)) || notice.action === 'cordon';
    return (wasCause || notice.kind === 'termination') && isDue(notice, now, slackMs);
  };
  const isKept = standing.notices.some(keepsCordon) || node.isDrainedByAnother === true;
  return {
    notices,
    insists: ours !== undefined || notices.some(({ kind }) => kind === 'termination'),
    isOver,
    undoes: isOver && !isKept && hasOwnCordon(node),
  };
}
