// Which of a Node's notices call for a drain now, and how much time they leave.
import { shownDrain } from '../model/drain-conditions.ts';
import type { DrainRecord } from '../model/drain-record.ts';
import { hasOldTurn, type Node } from '../model/node.ts';
import { noticeKey, type NoticeRecord } from '../model/notice-record.ts';
import type { Pod } from '../model/pod.ts';
import { isDrill, isFromPerson } from '../model/requests.ts';

/** For an eviction to be sent, tried again, or left to the agent, and still give the whole grace period. */
export const marginMs = 5000;
/** What a node is given before its first pod's last safe moment, so that replacements can start. */
export const headStartMs = 120_000;
/** A rebalance recommendation is never withdrawn, and often comes to nothing. */
const rebalanceLastsMs = 3_600_000;
/** Maintenance that is moved by more than this is not the one that a drain began for. */
const postponedAfterMs = 600_000;
/** How long a coordinator may take to learn the deadline of a notice that `mayGetDeadline`. */
const deadlineFollowsMs = 3000;

/** Times are in epoch milliseconds, and Infinity is never. */
export interface Drain {
  node: Node;
  notices: readonly NoticeRecord[];
  kind: DrainRecord['kind'];
  /** Undefined until it has begun. */
  record: DrainRecord | undefined;
  needsTurn: boolean;
  /** Nothing is being done to the machine yet, so a person may pause it. */
  canWait: boolean;
  /** When it is due by the lead alone. */
  dueAt: number;
  deadline: number;
  /** When every wait ends, because the machine is going and nobody knows when. */
  hurriesAt: number;
}

const isGoing = ({ kind, underWay }: NoticeRecord) => kind === 'termination' || underWay === true;
const isUrgent = (notice: NoticeRecord) => isGoing(notice) || notice.isRequested === true;

/** When a notice is acted on, by the lead alone. */
export function actionSpan(notice: NoticeRecord): { from: number; until: number } {
  const { kind, harmless, action, actionAt = Infinity, since } = notice;
  if (harmless || action === 'mark') return { from: Infinity, until: Infinity };
  if (kind === 'rebalance') return { from: -Infinity, until: since + rebalanceLastsMs };
  return { from: isUrgent(notice) ? -Infinity : actionAt, until: Infinity };
}

export const earliest = (times: readonly number[]): number =>
  times.reduce((a, b) => Math.min(a, b), Infinity);

/** `--drain-timeout` counts from when the drain began. */
function deadlineOf({ deadline, drainTimeoutMs, since }: NoticeRecord, beganAt: number): number {
  return deadline ?? Math.max(beganAt, since) + (drainTimeoutMs ?? Infinity);
}

function hurriesAt(notices: readonly NoticeRecord[]): number {
  const going = notices.filter(isGoing);
  // One owner may know the time that another does not.
  if (going.some(({ deadline }) => deadline !== undefined)) return Infinity;
  return earliest(
    going.map(({ since, mayGetDeadline, drainTimeoutMs }) => {
      if (!mayGetDeadline) return -Infinity;
      return drainTimeoutMs === undefined ? since + deadlineFollowsMs : Infinity;
    }),
  );
}

/** The notices that are due or already being served, or else the next to come. */
function noticesToServe(node: Node, notices: readonly NoticeRecord[], now: number) {
  const calling = notices.filter((notice) => {
    const { from, until } = actionSpan(notice);
    return notice.action === 'drain' && from < Infinity && now < until;
  });
  const due = calling.filter((notice) => actionSpan(notice).from <= now || isServed(node, notice));
  const ahead = calling.toSorted((a, b) => actionSpan(a).from - actionSpan(b).from).slice(0, 1);
  const chosen = due.length > 0 ? due : ahead;
  // A real notice takes over from a drill.
  return chosen.every(isDrill) ? chosen : chosen.filter((notice) => !isDrill(notice));
}

function isServed({ drain }: Node, notice: NoticeRecord): boolean {
  const isPostponed = (notice.deadline ?? 0) > (drain?.deadline ?? Infinity) + postponedAfterMs;
  return drain !== undefined && drain.notices.includes(noticeKey(notice)) && !isPostponed;
}

/** A drain may show on a Node that has no record: 0.1.0 kept none, and annotations may be full. */
function showsDrain(node: Node): boolean {
  const { reason = 'NoticeWithdrawn' } = shownDrain(node) ?? {};
  const hasBegun = reason !== 'NoticeWithdrawn' && reason !== 'WaitingForTurn';
  return !node.drain && (hasBegun || hasOldTurn(node));
}

export function drainOf(node: Node, all: readonly NoticeRecord[], now: number): Drain | undefined {
  const notices = noticesToServe(node, all, now);
  if (notices.length === 0) return undefined;
  const isTermination = notices.some((notice) => notice.kind === 'termination');
  const kind = isTermination ? 'termination' : notices.every(isDrill) ? 'drill' : 'planned';
  const goesOn = notices.some((notice) => isUrgent(notice) || isServed(node, notice));
  const record = goesOn && node.drain?.kind === kind ? node.drain : undefined;
  const dueAt = earliest(notices.map((notice) => actionSpan(notice).from));
  return {
    node,
    notices,
    kind,
    record,
    needsTurn: !record && !notices.some(isUrgent) && !(showsDrain(node) && dueAt <= now),
    canWait: !notices.some(isGoing),
    dueAt,
    deadline: earliest(notices.map((notice) => deadlineOf(notice, record?.since ?? Infinity))),
    hurriesAt: hurriesAt(notices),
  };
}

/** The last time at which a pod can be evicted and still have its grace period. */
export const lastGracefulMoment = ({ deadline }: Drain, { graceSeconds }: Pod): number =>
  deadline - graceSeconds * 1000 - marginMs;

/** The backstop of every wait. */
export const lastSafeMoment = (drain: Drain, pod: Pod): number =>
  Math.min(lastGracefulMoment(drain, pod), drain.hurriesAt);

/** From when a drain that has no turn may do what costs nothing. It waits for half of its time at least. */
export function headStartAt({ notices }: Drain, lastSafeAt: number): number {
  const timeMs = lastSafeAt - earliest(notices.map(({ since }) => since));
  return lastSafeAt - Math.min(headStartMs, Math.max(0, timeMs / 2));
}

/** That of the pod that can wait least, or of the node itself if it has none. */
export const firstSafeMoment = (drain: Drain, pods: readonly Pod[]): number =>
  earliest([
    drain.deadline - marginMs,
    drain.hurriesAt,
    ...pods.map((pod) => lastSafeMoment(drain, pod)),
  ]);

/**
 * The deadline that the machine keeps to. A drill, a rebalance and a person's request have none, and
 * the date of maintenance is only its earliest start.
 */
function enforcedDeadline({ record }: Drain, notice: NoticeRecord, now: number): number {
  if (notice.kind === 'rebalance' || isFromPerson(notice)) return Infinity;
  const deadline = deadlineOf(notice, record?.since ?? Infinity);
  return notice.kind === 'termination' || now < deadline ? deadline : Infinity;
}

/** By when a pod that is evicted now must have stopped. */
export const stopBy = (drain: Drain, now: number): number =>
  earliest(drain.notices.map((notice) => enforcedDeadline(drain, notice, now)));

/** When pods that are left count as too late. Maintenance that was overdue at the start never had time. */
export function missedAt({ notices, record }: Drain): number {
  const beganAt = record?.since ?? Infinity;
  const counts = (notice: NoticeRecord) =>
    !isDrill(notice) && (notice.kind === 'termination' || deadlineOf(notice, beganAt) > beganAt);
  return earliest(notices.filter(counts).map((notice) => deadlineOf(notice, beganAt)));
}

/** Under `--delete-at-deadline`, whether a pod whose eviction is refused is deleted now. */
export function mayDelete(drain: Drain, pod: Pod, now: number): boolean {
  return drain.notices.some((notice) => {
    const deadline = enforcedDeadline(drain, notice, now);
    // A budget gets half of the notice, however long the pod needs to stop.
    const from = Math.max(
      lastGracefulMoment({ ...drain, deadline }, pod),
      (notice.since + deadline) / 2,
    );
    return notice.deleteAtDeadline === true && from <= now;
  });
}

/** When load balancers have had their time, which is never more than half of what is left. */
export function delayEndsAt({ notices, record, deadline }: Drain): number {
  const delayMs = Math.max(...notices.map(({ drainDelayMs = 0 }) => drainDelayMs));
  if (delayMs === 0) return -Infinity;
  const { excludedAt = Infinity } = record ?? {};
  return Math.min(excludedAt + delayMs, (excludedAt + deadline) / 2);
}
