// What a drill has shown, in words: a pure function of what was seen of each pod.
import { drawTree, type Row, type TreeStyle } from '@bellwether/core/internal';

/** Times are in epoch milliseconds. */
export interface PodHistory {
  key: string;
  graceSeconds: number;
  evictedAt?: number;
  goneAt?: number;
  /** Why its eviction was refused, if it ever was. */
  refusal?: string | undefined;
}

export interface DrillResult {
  node: string;
  startedAt: number;
  deadline: number;
  /** Undefined if pods were left at the deadline. */
  drainedAt: number | undefined;
  /** The workloads that had no ready pod, as a sentence. */
  downtime: string | undefined;
  pods: readonly PodHistory[];
}

function rowOf(pod: PodHistory, { startedAt, deadline }: DrillResult): Row {
  const { key, graceSeconds, evictedAt, goneAt, refusal } = pod;
  const seconds = (at: number) => `${Math.max(0, (at - startedAt) / 1000).toFixed(1)}s`;
  const leftSeconds = Math.max(1, Math.floor((deadline - (evictedAt ?? deadline)) / 1000));
  const remarks = [
    refusal && `Held: ${refusal.replace(/\.?$/, '.')}`,
    evictedAt !== undefined &&
      graceSeconds > leftSeconds &&
      `A real notice would have cut its grace period from ${graceSeconds}s to ${leftSeconds}s.`,
    evictedAt === undefined &&
      goneAt === undefined &&
      'Under a real notice it would have gone down with the machine, or been deleted by --delete-at-deadline (in the Helm chart: agent.deleteAtDeadline).',
  ];
  return {
    tone: goneAt === undefined ? 'bad' : 'good',
    label: key,
    cells: [
      evictedAt === undefined ? 'not evicted' : `evicted at ${seconds(evictedAt)}`,
      goneAt === undefined ? 'still there' : `gone at ${seconds(goneAt)}`,
    ],
    message: remarks.filter(Boolean).join(' '),
  };
}

export function describeDrill(result: DrillResult, style: TreeStyle): string {
  const { node, startedAt, deadline, drainedAt, downtime, pods } = result;
  const slowestLast = pods.toSorted((a, b) => (a.goneAt ?? deadline) - (b.goneAt ?? deadline));
  const allowed = `${Math.round((deadline - startedAt) / 1000)}s`;
  const left = pods.filter(({ goneAt }) => goneAt === undefined).length;
  const took = `drained in ${(((drainedAt ?? deadline) - startedAt) / 1000).toFixed(1)}s of ${allowed}.`;
  const verdict =
    drainedAt === undefined
      ? `It did not fit: ${left} of ${pods.length} pods were left after ${allowed}.`
      : `${downtime ? 'It caused downtime, though it' : 'It fits:'} ${took}`;
  const branch = {
    tone: drainedAt === undefined || downtime ? 'bad' : 'good',
    label: `Node ${node}`,
    cells: [],
    message: downtime,
    children: slowestLast.map((pod) => rowOf(pod, result)),
  } as const;
  return `${drawTree([branch], style)}\n${verdict}\n`;
}
