import type { Notice, NoticeKind } from '../../provider/notice.ts';
import { findCondition } from '../../status/conditions.ts';
import { camelCase, oneLine, timestamp, truncate } from '../../util/text.ts';
import type { Node, NodeCondition } from '../node.ts';
import type { Outlook } from './store.ts';

/** The Node conditions that Bellwether owns. Without a fixed reason, the event's type is the reason. */
export const marks: Record<NoticeKind, { type: string; reason?: string }> = {
  termination: { type: 'Terminating', reason: 'TerminationRequested' },
  maintenance: { type: 'MaintenanceScheduled' },
  rebalance: { type: 'RebalanceRecommended', reason: 'RebalanceRecommended' },
};

export const noticeKinds = Object.keys(marks) as NoticeKind[];

const withdrawn = {
  status: 'False',
  reason: 'NoticeWithdrawn',
  message: 'The notice is withdrawn, or the event is over.',
};

export interface Mark {
  type: string;
  status: string;
  reason: string;
  message: string;
  lastTransitionTime: string;
  lastHeartbeatTime: string;
}

/** The conditions to write. A quiet node gets none, not even a False one. */
export function markChanges(
  conditions: readonly NodeCondition[],
  outlook: Outlook,
  now: number,
): Mark[] {
  return noticeKinds.flatMap((kind) => {
    const { type } = marks[kind];
    const current = findCondition(conditions, type);
    const wanted = wantedState(kind, current, outlook);
    if (!wanted) return [];
    const since = current?.status === wanted.status ? current.lastTransitionTime : undefined;
    if (since && current?.reason === wanted.reason && current.message === wanted.message) return [];
    const lastHeartbeatTime = timestamp(now);
    return { type, ...wanted, lastTransitionTime: since ?? lastHeartbeatTime, lastHeartbeatTime };
  });
}

function wantedState(kind: NoticeKind, current: NodeCondition | undefined, outlook: Outlook) {
  const fixedReason = marks[kind].reason;
  // The sort is stable, so among equals the first source's notice is shown.
  const [notice] = outlook.notices
    .filter((candidate) => candidate.kind === kind)
    .sort((a, b) => imminence(a) - imminence(b));
  if (notice) {
    const reason = fixedReason ?? camelCase(notice.type);
    return { status: 'True', reason, message: messageFor(notice) };
  }
  return current && isMarked([current], kind) && outlook.answered.has(kind) ? withdrawn : undefined;
}

const imminence = ({ underWay, deadline }: Notice) =>
  underWay ? 0 : (deadline ?? Number.MAX_VALUE);

/** The same condition with another reason is somebody else's. */
export function isMarked(conditions: readonly NodeCondition[], kind: NoticeKind): boolean {
  const { type, reason } = marks[kind];
  const current = findCondition(conditions, type);
  return current?.status === 'True' && (!reason || current.reason === reason);
}

/** Bellwether's conditions on a Node, those of withdrawn notices too. */
export function ownConditions({ status: { conditions } }: Node): NodeCondition[] {
  return noticeKinds.flatMap((kind) => {
    const current = findCondition(conditions, marks[kind].type);
    const isOurs = isMarked(conditions, kind) || current?.reason === withdrawn.reason;
    return current && isOurs ? current : [];
  });
}

function messageFor({ description, deadline }: Notice): string {
  const sentence = `${truncate(oneLine(description), 900).replace(/\.$/, '')}.`;
  return deadline === undefined ? sentence : `${sentence} Deadline: ${timestamp(deadline)}.`;
}
