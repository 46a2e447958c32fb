import type { Notice, NoticeKind } from '../../provider/notice.ts';
import { findCondition } from '../../status/conditions.ts';
import { oneLine, truncate } from '../../util/text.ts';
import { isNodeReady, type Node } from '../node.ts';
import type { ActionOptions } from '../options.ts';
import { isDrill, takenDrill } from './drill.ts';
import { isMarked, marks } from './marks.ts';
import type { NoticeRecord } from './record.ts';
import type { FoundNotice, SourceAnswers } from './store.ts';

const hourMs = 3_600_000;
const maxDescriptionLength = 900;

const flagOf = {
  termination: 'action',
  maintenance: 'onMaintenance',
  rebalance: 'onRebalance',
} as const satisfies Record<NoticeKind, keyof ActionOptions>;

export type Policy = Pick<
  ActionOptions,
  (typeof flagOf)[NoticeKind] | 'maintenanceLead' | 'waitForTurn'
>;

/** The notices that stand for one Node, whoever found them. */
export interface Standing {
  notices: readonly NoticeRecord[];
  /** Those that this program acts on. */
  own: readonly NoticeRecord[];
  /** The kinds for which having no notice means all clear, as opposed to our not knowing. */
  cleared: ReadonlySet<NoticeKind>;
  /** When a notice next has to be renewed or ended, in epoch milliseconds. */
  changesAt: number;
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
    return { ...asRecord(notice, policy), source: before?.source ?? notice.source, since, expires };
  };

  const confirmed = oncePerId(answers.found, stored).map(record);
  const isWithdrawn = ({ owner, kind }: NoticeRecord) => answers.answered.get(owner)?.has(kind);
  const isOurDrill = (notice: NoticeRecord) => answers.isAgent && isDrill(notice);
  const drills = stored
    .filter((notice) => isOurDrill(notice) && now < (notice.deadline ?? 0))
    .map((notice) => takenDrill(notice, policy.action));
  // Another's, or our own from before a restart, of which the source has not spoken since.
  const kept = stored
    .filter((notice) => !isOurDrill(notice))
    .filter((notice) => !confirmed.some((other) => isSame(other, notice)) && !isWithdrawn(notice))
    .filter(({ expires }) => !isRunning || now < expires);
  // The Node alone carries a drain on, unless the machine has outlived the notice.
  const resumed = kept.filter(
    ({ owner, kind, action, deadline = 0 }) =>
      answers.answered.has(owner) && action === policy[flagOf[kind]] && deadline > now,
  );

  const times = [...confirmed.map(renewalAt), ...kept.map(({ expires }) => expires)];
  return {
    notices: [...confirmed, ...drills, ...kept],
    own: [...confirmed, ...drills, ...resumed],
    cleared: new Set([...answers.adopted, ...stored.map(({ kind }) => kind)]),
    changesAt: Math.min(...(isRunning ? times : []), ...drills.map(({ deadline = 0 }) => deadline)),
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

/** The first release kept only the mark, so its time is when the notice came. */
function earlierMark({ notices, status: { conditions } }: Node, { kind }: Notice) {
  if (!isMarked(conditions, kind) || notices?.some((other) => other.kind === kind))
    return undefined;
  const markedAt = findCondition(conditions, marks[kind].type)?.lastTransitionTime;
  return Date.parse(markedAt ?? '') || undefined;
}

function asRecord(notice: FoundNotice, policy: Policy) {
  const { kind, deadline, underWay } = notice;
  const isAhead = kind === 'maintenance' && !underWay && deadline !== undefined;
  return {
    ...notice,
    description: truncate(oneLine(notice.description), maxDescriptionLength),
    action: policy[flagOf[kind]],
    waitsForTurn: policy.waitForTurn === true && kind !== 'termination',
    actionAt: isAhead ? deadline - policy.maintenanceLead : undefined,
  };
}
