// Who goes next, and why each of the others waits: one pure function, for the drains that can wait.
import { labelIn } from '../../kube/label-selector.ts';
import { compareText, timestamp } from '../../util/text.ts';
import { openingsBetween, type Opening, type WeeklyWindow } from '../../util/weekly-window.ts';
import { isDead, type Node } from '../model/node.ts';
import { describePause, pauseInForce, type Pause } from '../model/pause.ts';
import type { Pod } from '../model/pod.ts';
import { earliest, firstSafeMoment, headStartAt, headStartMs, type Drain } from './drain.ts';

/** What a turn is taken to last, beyond the longest grace period on its node. */
const turnMs = 180_000;
/** Nodes that share a date are told of it at about the same time, and are ranked before any moves. */
const gatherMs = 2000;
/** No cloud announces maintenance further ahead, and a node can write any date. */
const horizonMs = 120 * 86_400_000;
const weekMs = 7 * 86_400_000;

/** Ends the message of the first node that only a limit holds back. */
export const nextInLine = 'It is next.';

export type MaxDraining = { count: number } | { percent: number };

export interface TurnSettings {
  maxDraining: MaxDraining;
  maxDrainingPer: readonly { label: string; count: number }[];
  window: readonly WeeklyWindow[];
}

export interface Queue {
  /** The drains that have no turn, with the pods that they would move. */
  waiting: readonly { drain: Drain; left: readonly Pod[] }[];
  /** The nodes that have one. */
  holders: readonly Node[];
  /** Why no turn may begin at all, as a sentence. */
  obstacle: string | undefined;
  /** The whole cluster's. */
  pause: Pause | undefined;
  nodeCount: number;
}

export type Turn =
  | { is: 'granted' }
  /** Its time has not come, and there is nothing to tell. */
  | { is: 'ahead' }
  /** `isForced`: a pod's time is running out, so the drain begins without a turn. */
  | { is: 'waiting'; why: string; dueAt: number; isForced: boolean; isAtLimit?: boolean };

interface Entry {
  drain: Drain;
  forcedAt: number;
  headStartAt: number;
  lastsMs: number;
  noticedAt: number;
  /** The latest start that leaves time for itself and those behind it; then the same within windows. */
  needBy: number;
  needByInWindows: number;
}

interface Limit {
  count: number;
  /** The node's place under this limit, if it has one. */
  groupOf(node: Node): string | undefined;
  why(group: string): string;
}

function limitsOf({ maxDraining: max, maxDrainingPer }: TurnSettings, nodeCount: number): Limit[] {
  const count = Math.max(
    1,
    'count' in max ? max.count : Math.floor((nodeCount * max.percent) / 100),
  );
  return [
    { count, groupOf: () => '', why: () => `the limit of nodes that drain at once is ${count}` },
    ...maxDrainingPer.map(({ label, count: most }) => ({
      count: most,
      groupOf: ({ labels }: Node) => labelIn(labels, label),
      why: (value: string) => `the limit for nodes with ${label}=${value} is ${most}`,
    })),
  ];
}

function entryOf({ drain, left }: Queue['waiting'][number]): Entry {
  const forcedAt = firstSafeMoment(drain, left);
  const needBy = forcedAt - Math.min(headStartMs, drain.deadline - drain.dueAt);
  return {
    drain,
    forcedAt,
    headStartAt: left.length > 0 ? headStartAt(drain, forcedAt) : forcedAt,
    lastsMs: turnMs + left.reduce((most, pod) => Math.max(most, pod.graceSeconds * 1000), 0),
    noticedAt: earliest(drain.notices.map(({ since }) => since)),
    needBy,
    needByInWindows: needBy,
  };
}

const lastOpeningBy = (openings: readonly Opening[], at: number) =>
  openings.findLast(({ from }) => from <= at);

/** Works back from the last node: each must be done before the one that takes its place starts. */
function scheduleBackwards(queue: readonly Entry[], limits: Limit[], openings: Opening[]): void {
  const behind = limits.map(() => new Map<string, Entry[]>());
  for (const entry of queue.filter(({ needBy }) => needBy < Infinity).reverse()) {
    for (const [at, limit] of limits.entries()) {
      const name = limit.groupOf(entry.drain.node);
      if (name === undefined) continue;
      const group = behind[at]?.get(name) ?? [];
      const { needBy = Infinity, needByInWindows = Infinity } = group.at(-limit.count) ?? {};
      entry.needBy = Math.min(entry.needBy, needBy - entry.lastsMs);
      entry.needByInWindows = Math.min(entry.needByInWindows, needByInWindows - entry.lastsMs);
      group.push(entry);
      behind[at]?.set(name, group);
    }
    const closesAt = lastOpeningBy(openings, entry.needByInWindows)?.until ?? Infinity;
    entry.needByInWindows = Math.min(entry.needByInWindows, closesAt - 1);
  }
}

/** The window in which its turn may start, or undefined if it goes by the lead. */
function openingFor(entry: Entry, openings: readonly Opening[]): Opening | undefined {
  const { notices, deadline } = entry.drain;
  if (notices.some(({ kind, ignoresWindows }) => kind === 'rebalance' || ignoresWindows))
    return undefined;
  const [next] = openings;
  if (deadline === Infinity) return next;
  return (
    lastOpeningBy(openings, entry.needByInWindows) ??
    (next && next.from <= entry.needBy ? next : undefined)
  );
}

/** By the Node's name. Without `settings`, for an agent alone, every drain starts when it is due. */
export function planTurns(queue: Queue, settings: TurnSettings | undefined, now: number) {
  const entries = queue.waiting
    .map(entryOf)
    .sort(
      (a, b) =>
        a.forcedAt - b.forcedAt ||
        a.noticedAt - b.noticedAt ||
        compareText(a.drain.node.metadata.name, b.drain.node.metadata.name),
    );
  const limits = settings ? limitsOf(settings, queue.nodeCount) : [];
  const dates = entries.flatMap(({ needBy }) => (needBy < now + horizonMs ? needBy : []));
  const lastDate =
    dates.length < entries.length ? now + horizonMs : Math.max(now + weekMs, ...dates);
  const openings = entries.length > 0 ? openingsBetween(settings?.window ?? [], now, lastDate) : [];
  scheduleBackwards(entries, limits, openings);

  const taken = limits.map(() => new Map<string | undefined, number>());
  const take = (node: Node) =>
    limits.forEach((limit, at) => {
      const group = limit.groupOf(node);
      taken[at]?.set(group, (taken[at].get(group) ?? 0) + 1);
    });
  const limitInTheWay = (node: Node) => {
    for (const [at, limit] of limits.entries()) {
      const group = limit.groupOf(node);
      if (group !== undefined && (taken[at]?.get(group) ?? 0) >= limit.count)
        return limit.why(group);
    }
    return undefined;
  };
  queue.holders.forEach(take);

  let hasNext = false;
  const turnOf = (entry: Entry): Turn => {
    const { node, dueAt: byLead } = entry.drain;
    const opening = openingFor(entry, openings);
    const dueAt = Math.max(entry.noticedAt, opening?.from ?? Math.min(byLead, entry.needBy));
    const wait = (why: string) => ({
      is: 'waiting' as const,
      why,
      dueAt,
      isForced: now >= entry.forcedAt,
    });
    const pause = pauseInForce([queue.pause, node.pause], now);
    if (opening && now < opening.from) {
      return wait(`Waiting for the maintenance window that opens at ${timestamp(opening.from)}.`);
    }
    if (!opening && now < Math.min(byLead, entry.needBy)) return { is: 'ahead' };
    if (pause) return wait(describePause(pause));
    if (!settings) return { is: 'granted' };
    if (isDead(node)) return wait('Waiting for the Node to be Ready.');
    if (queue.obstacle) return wait(queue.obstacle);
    const limit = limitInTheWay(node);
    if (limit) {
      const place = hasNext ? '' : ` ${nextInLine}`;
      hasNext = true;
      // A limit is there to keep services up, so it gives way while replacements can still start.
      const isForced = now >= entry.headStartAt;
      return { ...wait(`Waiting for a turn: ${limit}.${place}`), isAtLimit: true, isForced };
    }
    take(node);
    const isGathering = now < Math.min(entry.noticedAt + gatherMs, entry.forcedAt);
    return isGathering ? wait('Waiting for a turn.') : { is: 'granted' };
  };
  return new Map(entries.map((entry) => [entry.drain.node.metadata.name, turnOf(entry)]));
}
