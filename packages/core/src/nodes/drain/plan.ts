import type { Notice, NoticeKind } from '../../provider/notice.ts';
import { findCondition } from '../../status/conditions.ts';
import type { Node } from '../node.ts';
import { isMarked, marks, noticeKinds } from '../notices/marks.ts';
import type { Outlook } from '../notices/store.ts';
import type { ActionOptions } from '../options.ts';

/** A rebalance recommendation is never withdrawn, and often comes to nothing. */
const rebalanceLastsMs = 3_600_000;

const flagOf = {
  termination: 'action',
  maintenance: 'onMaintenance',
  rebalance: 'onRebalance',
} as const satisfies Record<NoticeKind, keyof ActionOptions>;

export type Policy = Pick<ActionOptions, (typeof flagOf)[NoticeKind] | 'maintenanceLead'>;

/** What should be done to a node now, beyond marking it. */
export interface Plan {
  /** The notices that call for a cordon, those that call for a drain among them. */
  cordonFor: readonly Notice[];
  drainFor: readonly Notice[];
  /** Nothing calls for a cordon any more, as opposed to our not knowing yet. */
  isOver: boolean;
  /** When the plan next changes with no news, in epoch milliseconds. */
  changesAt: number | undefined;
}

/** The time in which a notice is acted on. */
type Window = [from: number, until: number];

const never: Window = [Infinity, Infinity];

const windows: Record<NoticeKind, (notice: Notice, markedAt: number, policy: Policy) => Window> = {
  termination: () => [-Infinity, Infinity],
  maintenance({ underWay, deadline }, _, { maintenanceLead }) {
    if (underWay) return [-Infinity, Infinity];
    return deadline === undefined ? never : [deadline - maintenanceLead, Infinity];
  },
  // Counted from the mark, so that a restart does not begin the hour again.
  rebalance: (_, markedAt) => [-Infinity, markedAt + rebalanceLastsMs],
};

export function planFor(node: Node, outlook: Outlook, policy: Policy, now: number): Plan {
  const { conditions } = node.status;
  const timed = outlook.notices.map((notice) => {
    const mark = findCondition(conditions, marks[notice.kind].type);
    const markedAt = (mark?.status === 'True' && Date.parse(mark.lastTransitionTime ?? '')) || now;
    const window = notice.harmless ? never : windows[notice.kind](notice, markedAt, policy);
    return { notice, window };
  });
  const due = timed.flatMap(({ notice, window }) =>
    window[0] <= now && now < window[1] ? notice : [],
  );
  const actionOn = ({ kind }: Pick<Notice, 'kind'>) => policy[flagOf[kind]];
  const cordonFor = due.filter((notice) => actionOn(notice) !== 'mark');

  // A cordon from a run with other flags stands as long as its notice does.
  const holdsCordon = (kind: NoticeKind) =>
    actionOn({ kind }) !== 'mark' || node.cordonedFor.includes(marks[kind].type);
  const mayStand = (kind: NoticeKind) =>
    due.some((notice) => notice.kind === kind) ||
    (isMarked(conditions, kind) && !outlook.answered.has(kind));

  const changesAt = Math.min(...timed.flatMap(({ window }) => window.filter((at) => at > now)));
  return {
    cordonFor,
    drainFor: cordonFor.filter((notice) => actionOn(notice) === 'drain'),
    // With no answer at all, the node may be another agent's.
    isOver:
      outlook.answered.size > 0 && !noticeKinds.some((kind) => holdsCordon(kind) && mayStand(kind)),
    changesAt: Number.isFinite(changesAt) ? changesAt : undefined,
  };
}

/** The earliest deadline. Maintenance that was overdue before the drain began tells of none. */
export function drainDeadline(notices: readonly Notice[], beganAt: number): number | undefined {
  const deadlines = notices.flatMap(({ kind, deadline }) =>
    deadline === undefined || (kind === 'maintenance' && deadline <= beganAt) ? [] : deadline,
  );
  return deadlines.length > 0 ? Math.min(...deadlines) : undefined;
}
