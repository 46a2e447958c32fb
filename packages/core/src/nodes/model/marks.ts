import type { Notice, NoticeKind } from '../../provider/notice.ts';
import { findCondition } from '../../status/conditions.ts';
import { camelCase, compareText, oneLine, timestamp } from '../../util/text.ts';
import type { Node, NodeCondition } from './node.ts';
import type { NoticeRecord } from './notice-record.ts';
import { isFromPerson, isUntaken } from './requests.ts';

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
  node: Node,
  standing: { notices: readonly NoticeRecord[]; cleared: ReadonlySet<NoticeKind> },
  now: number,
): Mark[] {
  return noticeKinds.flatMap((kind) => {
    const { type, reason } = marks[kind];
    const current = findCondition(node.status.conditions, type);
    if (current?.status === 'True' && isAnothers(node, kind)) return [];
    // Every program must choose the same one, whichever order it knows them in.
    const [wanted] = standing.notices
      .filter((notice) => notice.kind === kind && !isUntaken(notice))
      .map((notice) => ({
        imminence: imminence(notice),
        reason: reason ?? camelCase(notice.type),
        message: messageFor(notice),
      }))
      .sort((a, b) => a.imminence - b.imminence || compareText(a.message, b.message));
    if (wanted) return conditionChange(current, { type, status: 'True', ...wanted }, now);
    const isOver = isMarked(node, kind) && standing.cleared.has(kind);
    return isOver ? conditionChange(current, { type, ...withdrawn }, now) : [];
  });
}

/** The condition to write, unless the Node has it. */
export function conditionChange(
  current: NodeCondition | undefined,
  { type, status, reason, message }: Omit<Mark, 'lastTransitionTime' | 'lastHeartbeatTime'>,
  now: number,
): Mark[] {
  const since = current?.status === status ? current.lastTransitionTime : undefined;
  if (since && current?.reason === reason && current.message === message) return [];
  const lastHeartbeatTime = timestamp(now);
  const lastTransitionTime = since ?? lastHeartbeatTime;
  return [{ type, status, reason, message, lastTransitionTime, lastHeartbeatTime }];
}

/** A person's comes last, so that it never hides real maintenance. */
function imminence(notice: NoticeRecord): number {
  if (isFromPerson(notice)) return Infinity;
  return notice.underWay ? 0 : Math.floor((notice.deadline ?? Number.MAX_VALUE) / 1000);
}

const isAnothers = (node: Node, kind: NoticeKind) =>
  kind === 'maintenance' && node.isMaintenanceAnothers === true;

/** The same condition with another reason is somebody else's. */
export function isMarked(node: Node, kind: NoticeKind): boolean {
  const { type, reason } = marks[kind];
  const current = findCondition(node.status.conditions, type);
  return (
    current?.status === 'True' && (reason ? current.reason === reason : !isAnothers(node, kind))
  );
}

/** The marks on a Node, those of withdrawn notices too. */
export function marksOf(node: Node): NodeCondition[] {
  return noticeKinds.flatMap((kind) => {
    const current = findCondition(node.status.conditions, marks[kind].type);
    const isOurs = isMarked(node, kind) || current?.reason === withdrawn.reason;
    return current && isOurs ? current : [];
  });
}

function messageFor({ description, deadline }: Notice): string {
  const sentence = `${oneLine(description).replace(/\.$/, '')}.`;
  return deadline === undefined ? sentence : `${sentence} Deadline: ${timestamp(deadline)}.`;
}
