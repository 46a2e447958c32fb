// Keeps count of what a drain costs, in its record, and gives its one verdict.
import { listSome } from '../../status/summary.ts';
import { keyOf } from '../../util/object-key.ts';
import { truncate } from '../../util/text.ts';
import type { DrainRecord, Moved, Verdict } from '../model/drain-record.ts';
import { isServing, type Pod } from '../model/pod.ts';
import type { Cost } from '../model/reporter.ts';
import type { Workloads } from '../model/workloads.ts';
import type { Drain } from './drain.ts';
import { stays } from './phase.ts';

/** How long after a drain's end its verdict waits for a workload that has no ready pod. */
const verdictWaitMs = 60_000;

/** A Job serves nobody, and a pod with no controller is not expected back. */
const canGoDark = ({ workload }: Moved) => !/^(Job|Pod) /.test(workload);

/** An agent can't count downtime, so it notes which workloads were serving. */
export function asUnwatched(moved: Moved, left: readonly Pod[]): Moved {
  const serves = left.some((pod) => pod.workload === moved.workload && isServing(pod));
  return serves && canGoDark(moved) ? { ...moved, isUnwatched: true } : moved;
}

/** Counts the time for which a workload that was serving has no ready pod. */
export function withDowntime(moved: Moved, workloads: Workloads, now: number): Moved {
  if (!canGoDark(moved)) return moved;
  const { workload, darkSince, darkMs = 0 } = moved;
  const pods = workloads.pods.get(workload);
  const ready = pods.filter(isServing).length;
  // A StatefulSet makes a pod again only once it is gone, so one that is stopping is still to come.
  const toCome =
    ready > 0 && workload.startsWith('StatefulSet ')
      ? pods.filter((pod) => pod.stopping).length
      : 0;
  const replicas = workloads.replicasOf(workload);
  // An unknown Deployment has been deleted. An unknown StatefulSet may be of another API group.
  const isWanted = replicas === undefined ? !workload.startsWith('Deployment ') : replicas > 0;
  const hasServed = moved.ready > 0 || moved.isUnwatched;
  if (ready === 0 && hasServed && isWanted) return { ...moved, darkSince: darkSince ?? now };
  const ended = darkSince !== undefined && {
    darkSince: undefined,
    darkMs: darkMs + Math.max(0, now - darkSince),
  };
  return { ...moved, ready: Math.max(ready + toCome, moved.ready), ...ended };
}

/** The record's workloads, with those of the pods that are left. */
export function movedBy(
  drain: Drain,
  record: DrainRecord,
  left: readonly Pod[],
  now: number,
): Moved[] {
  const newestAt = left.reduce((latest, { createdAt }) => Math.max(latest, createdAt), now);
  const byWorkload = new Map(record.moved.map((moved) => [moved.workload, moved]));
  for (const pod of left) {
    const { workload } = pod;
    if (!byWorkload.has(workload) && !stays(drain, pod))
      byWorkload.set(workload, { workload, ready: 0 });
  }
  return [...byWorkload.values()].map((moved) => ({
    ...moved,
    since: record.closedAt === undefined ? undefined : (moved.since ?? newestAt),
  }));
}

/** A drain has ended, and has had its time for the workloads that it left with no ready pod. */
export function isVerdictDue({ moved, progress }: DrainRecord, now: number): boolean {
  return (
    moved.every(({ darkSince }) => darkSince === undefined) || now >= progress.at + verdictWaitMs
  );
}

const darkMsOf = ({ darkSince, darkMs = 0 }: Moved, now: number) =>
  darkMs + Math.max(0, now - (darkSince ?? now));

const totalDarkMs = (moved: readonly Moved[], now: number) =>
  moved.reduce((sum, one) => sum + darkMsOf(one, now), 0);

export function describeDowntime(moved: readonly Moved[], now: number): string | undefined {
  const dark = moved.filter((one) => one.darkSince !== undefined || darkMsOf(one, now) > 0);
  const phrases = dark.map((one) => {
    const seconds = Math.max(1, Math.round(darkMsOf(one, now) / 1000));
    return `${one.workload} for ${seconds}s${one.darkSince === undefined ? '' : ' so far'}`;
  });
  return dark.length > 0 ? `No ready pod: ${listSome(phrases)}.` : undefined;
}

/** For a drain whose notice has ended first. That is news only if it has cost something. */
export function verdictOnEarlyEnd({ moved }: DrainRecord, now: number) {
  const downtime = describeDowntime(moved, now);
  if (!downtime) return undefined;
  const message = truncate(`The notice ended before the drain did. ${downtime}`);
  return {
    verdict: { reason: 'DrainCausedDowntime', message, at: now } satisfies Verdict,
    cost: { darkMs: totalDarkMs(moved, now), cutShort: 0, lost: 0 },
  };
}

/** `unfinished` are the pods that were still there, and `fate` what became of them. Those `staying` did not have to leave. */
export function verdictOf(
  record: DrainRecord,
  unfinished: { pods: readonly Pod[]; fate: 'late' | 'lost'; staying?: readonly Pod[] },
  now: number,
): { verdict: Verdict; cost: Cost } {
  const { moved } = record;
  const keys = unfinished.pods.map(({ metadata }) => keyOf(metadata));
  const names = listSome(keys);
  const cutShort = record.cutShort.filter((key) => !keys.includes(key));
  const ending = {
    late: `Still here at the deadline${record.kind === 'termination' ? ', and lost with the machine' : ''}`,
    lost: 'Died with the machine',
  };
  const isLost = record.kind === 'termination' || unfinished.fate === 'lost';
  const doomed = ((isLost && unfinished.staying) || []).map(({ metadata }) => keyOf(metadata));
  const downtime = describeDowntime(moved, now);
  const workloads = moved.map(({ workload }) => workload);
  const bare = workloads.flatMap((workload) => /^Pod (.*)/.exec(workload)?.[1] ?? []);
  const others = workloads.filter((workload) => !workload.startsWith('Pod '));
  const wasWatched = moved.some(({ ready }) => ready > 0) && !moved.some((one) => one.isUnwatched);
  const parts = [
    names ? `${ending[unfinished.fate]}: ${names}.` : 'Every pod that had to leave is gone.',
    downtime ?? (!names && wasWatched && 'No workload went without a ready pod.'),
    cutShort.length > 0 && `Cut short by the deadline: ${listSome(cutShort)}.`,
    doomed.length > 0 && `Left to go with the machine: ${listSome(doomed)}.`,
    bare.length > 0 && `No controller will replace: ${listSome(bare)}.`,
    others.length > 0 && `Workloads: ${listSome(others)}.`,
  ];
  const reason = names ? 'DrainIncomplete' : downtime ? 'DrainCausedDowntime' : 'Drained';
  return {
    verdict: { reason, message: truncate(parts.filter(Boolean).join(' ')), at: now },
    cost: {
      darkMs: totalDarkMs(moved, now),
      cutShort: cutShort.length,
      lost: isLost ? unfinished.pods.length : 0,
    },
  };
}
