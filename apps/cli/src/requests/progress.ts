// How far a drill or a request has come: a pure function of its Node, as seen again and again.
import {
  drillEndsAt,
  isDrill,
  isUntaken,
  isVerdictDue,
  noticeKey,
  shownDrain,
  withDowntime,
  type DrainRecord,
  type Node,
  type NoticeRecord,
  type Workloads,
} from '@bellwether/core/internal';

export interface Progress {
  stage: 'untaken' | 'waiting' | 'draining' | 'done' | 'ended' | 'overtaken';
  /** As last seen on the Node. */
  notice: NoticeRecord;
  /** The workloads that had a ready pod when it was made. */
  serving: ReadonlySet<string>;
  /** Its drain's, once that has begun. It counts downtime, whoever drains. */
  record?: DrainRecord | undefined;
  drainedAt?: number | undefined;
  /** Why it waits, or what is left. */
  news?: string | undefined;
}

export const isOpen = ({ stage }: Progress) => ['untaken', 'waiting', 'draining'].includes(stage);

export const isStanding = (notice: NoticeRecord, node: Node, now: number): boolean =>
  now < Math.min(notice.expires, isDrill(notice) ? drillEndsAt(notice, node) : Infinity);

/** From then on, what happens to the pods says nothing of a drill. */
const hasRealNotice = ({ notices = [] }: Node) =>
  notices.some((one) => !isDrill(one) && (one.kind !== 'rebalance' || one.action === 'drain'));

/** An agent sees only its own node's pods, so its record knows of no downtime. */
function judged(record: DrainRecord, before: Progress, workloads: Workloads, now: number) {
  if (record.drainer === 'coordinator') return record;
  const counted = before.record?.moved ?? [];
  const moved = record.moved.map(({ workload }) => {
    // It may have lost its pods before the record named it.
    const first = { workload, ready: Number(before.serving.has(workload)) };
    const last = counted.find((one) => one.workload === workload) ?? first;
    return withDowntime(last, workloads, now);
  });
  return { ...record, moved };
}

export function advance(
  before: Progress,
  node: Node | undefined,
  workloads: Workloads,
  now: number,
): Progress {
  const key = noticeKey(before.notice);
  const notice = node?.notices?.find((one) => noticeKey(one) === key);
  if (node && isDrill(before.notice) && hasRealNotice(node))
    return { ...before, stage: 'overtaken' };
  if (notice && isUntaken(notice)) return before;
  if (!node || !notice || !isStanding(notice, node, now)) return { ...before, stage: 'ended' };

  const shown = shownDrain(node);
  if (!node.drain?.notices.includes(key)) {
    const news = shown?.reason === 'WaitingForTurn' ? shown.message : undefined;
    return { ...before, stage: 'waiting', notice, news };
  }
  const record = judged(node.drain, before, workloads, now);
  const isDone = record.verdict && (record.drainer === 'coordinator' || isVerdictDue(record, now));
  return {
    ...before,
    stage: isDone ? 'done' : 'draining',
    notice,
    record,
    drainedAt: shown?.reason === 'PodsEvicted' ? (before.drainedAt ?? now) : undefined,
    news: record.blocked ? `Blocked. ${record.blocked}` : shown?.message,
  };
}
