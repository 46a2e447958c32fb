import type { Notice, NoticeKind } from '../../provider/notice.ts';
import { findCondition } from '../../status/conditions.ts';
import { oneLine, truncate } from '../../util/text.ts';
import { isUncordoned } from '../model/cordon.ts';
import { isMarked, marks } from '../model/marks.ts';
import { isNodeReady, type Node } from '../model/node.ts';
import type { NoticeRecord } from '../model/notice-record.ts';
import type { Action, ActionOptions } from '../model/options.ts';
import { drillEndsAt, isDrill, isFromPerson, isUntaken } from '../model/requests.ts';
import type { FoundNotice, SourceAnswers } from './store.ts';

const hourMs = 3_600_000;
const maxDescriptionLength = 900;
/** Each clock is read from `Date` headers, so a smaller difference between two tells nothing. */
const leastSkewMs = 3000;

const flagOf = {
  termination: 'action',
  maintenance: 'onMaintenance',
  rebalance: 'onRebalance',
} as const satisfies Record<NoticeKind, keyof ActionOptions>;

export type Policy = Omit<ActionOptions, 'ownPod' | 'dryRun'>;

/** The notices that stand for one Node, whoever found them. */
export interface Standing {
  notices: readonly NoticeRecord[];
  /**
   * Our own from before a restart, which the machine may have outlived. Until their source has
   * spoken they are neither acted on nor undone.
   */
  inDoubt: readonly NoticeRecord[];
  /** The owners of this program's sources. */
  owners: ReadonlySet<string>;
  /** The kinds for which having no notice means all clear, as opposed to our not knowing. */
  cleared: ReadonlySet<NoticeKind>;
  /** When a notice next has to be renewed or ended, in epoch milliseconds. */
  changesAt: number;
}

/** Puts the times of our own sources on the API server's clock, as all others are. It is `aheadMs` ahead. */
export function onServerClock(standing: Standing, aheadMs: number): Standing {
  const skewMs = Math.round(aheadMs / 100) * 100;
  if (Math.abs(skewMs) < leastSkewMs) return standing;
  const shift = (at: number | undefined) => at && at + skewMs;
  const shifted = (notice: NoticeRecord) => ({
    ...notice,
    deadline: shift(notice.deadline),
    actionAt: shift(notice.actionAt),
    since: notice.since + skewMs,
  });
  const isOurs = ({ owner }: NoticeRecord) => standing.owners.has(owner);
  return {
    ...standing,
    notices: standing.notices.map((one) => (isOurs(one) ? shifted(one) : one)),
  };
}

/** Merges this program's answers into the notices on the Node. It withdraws only its own. */
export function standingNotices(
  node: Node,
  answers: SourceAnswers,
  policy: Policy,
  now: number,
): Standing {
  const stored = node.notices ?? [];
  // Only a running machine disproves a notice. One that is off keeps its notices, with no write.
  const isRunning = isNodeReady(node);
  const record = (notice: FoundNotice) => {
    const before = stored.find((other) => isSame(other, notice));
    const since = before?.since ?? earlierMark(node, notice) ?? notice.since;
    const isFresh =
      before && (!isRunning || now < renewalAt({ ...notice, expires: before.expires }));
    const from = Math.max(notice.deadline ?? 0, isFresh ? 0 : now);
    const expires = Math.max(from + lifetimeMs(notice), isFresh ? before.expires : 0);
    return asRecord({ ...notice, source: before?.source ?? notice.source, since, expires }, policy);
  };

  const confirmed = oncePerId(answers.found, stored).map(record);
  const isOurs = ({ owner }: NoticeRecord) => answers.answered.has(owner);
  const isWithdrawn = ({ owner, kind }: NoticeRecord) => answers.answered.get(owner)?.has(kind);
  // Another's, or our own from before a restart, of which the source has not spoken since.
  const kept = stored
    .filter((notice) => !isFromPerson(notice) && (!isRunning || now < notice.expires))
    .filter((notice) => !confirmed.some((other) => isSame(other, notice)) && !isWithdrawn(notice))
    .map((notice) => (isOurs(notice) ? asRecord(notice, policy) : notice));
  const endsAt = (notice: NoticeRecord) =>
    Math.min(notice.expires, isDrill(notice) ? drillEndsAt(notice, node) : Infinity);
  const requested = stored
    .filter((notice) => isFromPerson(notice) && now < endsAt(notice) && !isUncordoned(node, notice))
    .map((notice) => takenUp(notice, answers.isAgent, policy));

  const times = [...confirmed.map(renewalAt), ...kept.map(({ expires }) => expires)];
  return {
    notices: [...confirmed, ...requested, ...kept],
    inDoubt: kept.filter((notice) => isOurs(notice) && (notice.deadline ?? 0) <= now),
    owners: new Set(answers.answered.keys()),
    cleared: new Set([...answers.adopted, ...stored.map(({ kind }) => kind)]),
    changesAt: Math.min(...(isRunning ? times : []), ...requested.map(endsAt)),
  };
}

const isSame = (a: FoundNotice, b: FoundNotice) => a.owner === b.owner && a.id === b.id;

/** How long a running machine keeps a notice that its owner no longer renews. */
const lifetimeMs = ({ kind, deadline }: Notice) =>
  kind === 'termination' && deadline !== undefined ? hourMs : 24 * hourMs;

const renewalAt = (notice: Notice & { expires: number }) => notice.expires - lifetimeMs(notice) / 2;

/** Of the sources that give one notice, the one on record counts, so that a second causes no write. */
function oncePerId(found: readonly FoundNotice[], stored: readonly NoticeRecord[]): FoundNotice[] {
  const isOnRecord = (notice: FoundNotice) =>
    stored.some((other) => isSame(other, notice) && other.source === notice.source);
  const ranked = found.toSorted((a, b) => Number(isOnRecord(b)) - Number(isOnRecord(a)));
  return ranked.filter((notice) => ranked.find((other) => isSame(other, notice)) === notice);
}

/** A mark may stand with no notice beside it, and its time is then when the notice came. */
function earlierMark(node: Node, { kind }: Notice) {
  if (!isMarked(node, kind) || node.notices?.some((other) => other.kind === kind)) return undefined;
  const markedAt = findCondition(node.status.conditions, marks[kind].type)?.lastTransitionTime;
  return Date.parse(markedAt ?? '') || undefined;
}

/** What this program's flags say of the action. */
function termsOf(action: Action, policy: Policy) {
  const drains = action === 'drain';
  return {
    action,
    waitsForTurn: drains && policy.waitForTurn === true,
    drainDelayMs: (drains && policy.drainDelay) || undefined,
    drainTimeoutMs: drains ? policy.drainTimeout : undefined,
    deleteAtDeadline: drains && policy.deleteAtDeadline,
  };
}

function asRecord(notice: FoundNotice & { expires: number }, policy: Policy): NoticeRecord {
  const { kind, deadline, underWay } = notice;
  const isAhead = kind === 'maintenance' && !underWay && deadline !== undefined;
  return {
    ...notice,
    ...termsOf(policy[flagOf[kind]], policy),
    description: truncate(oneLine(notice.description), maxDescriptionLength),
    actionAt: isAhead ? deadline - policy.maintenanceLead : undefined,
  };
}

/** A drill is for the cloud's agent, with its `--action`. A request is for any program that drains. */
function takenUp(stored: NoticeRecord, isAgent: boolean, policy: Policy): NoticeRecord {
  // Whatever the annotation says, it never costs a machine, and no cloud is told of it.
  const notice = { ...stored, kind: 'maintenance' as const, acknowledgeable: false };
  if (!isUntaken(notice)) return notice;
  const taken = (action: Action) => ({
    ...notice,
    ...termsOf(action, policy),
    source: isAgent ? 'agent' : 'coordinator',
    drainTimeoutMs: undefined,
  });
  if (!isDrill(notice)) {
    const drainsAlone =
      !policy.waitForTurn && Object.values(flagOf).some((flag) => policy[flag] === 'drain');
    return policy.coordinates || drainsAlone ? taken('drain') : notice;
  }
  if (!isAgent) return notice;
  const drill = { ...taken(policy.action), onMaintenance: policy.onMaintenance };
  const drainTimeoutMs = (notice.deadline ?? notice.since) - notice.since;
  return drill.waitsForTurn ? { ...drill, deadline: undefined, drainTimeoutMs } : drill;
}
