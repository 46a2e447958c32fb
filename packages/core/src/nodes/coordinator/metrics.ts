import type { HookWait } from '../../provider/coordinator.ts';
import type { Metrics } from '../../runtime/metrics.ts';
import type { Clock } from '../../util/clock.ts';
import { registerNodeMetrics } from '../node-metrics.ts';
import type { Node } from '../node.ts';
import type { NoticeRecord } from '../notices/record.ts';
import { isDead, isWaiting } from '../turns/plan.ts';
import { takesTurns } from '../turns/waiting.ts';
import { unwatchedReasons, type Unwatched } from './fleet.ts';

/** What the leader knows of the whole cluster. A standby keeps quiet, or every series would stand twice. */
export function registerCoordinatorMetrics(
  metrics: Metrics,
  source: {
    nodes: () => Node[] | undefined;
    unwatched: () => Unwatched | undefined;
    hookWaits: () => HookWait[] | undefined;
    clock: Clock;
  },
): void {
  registerNodeMetrics(metrics, source);
  metrics.sampled(
    'unwatched_nodes',
    'Nodes that would get no mark, because their machine cannot be found.',
    ['reason'],
    () => {
      const unwatched = source.unwatched();
      if (!unwatched) return [];
      return unwatchedReasons.map((reason) => [{ reason }, unwatched[reason].length]);
    },
  );

  metrics.sampled(
    'oldest_hook_seconds',
    'The longest that a lifecycle hook has now been due for completion, or has waited for a new Node.',
    ['state'],
    () => {
      const waits = source.hookWaits();
      if (!waits) return [];
      return ['completing', 'launching'].map((state) => {
        const times = waits.filter((wait) => wait.state === state).map(({ waitedMs }) => waitedMs);
        return [{ state }, Math.max(0, ...times) / 1000];
      });
    },
  );

  /** When each node began to wait, or got its turn. */
  const startsByState = (): [state: string, starts: number[]][] => {
    const nodes = source.nodes();
    if (!nodes) return [];
    // A dead Node is given no turn, so it waits for none.
    const waiting = nodes.filter((node) => !node.turn && isWaiting(node) && !isDead(node));
    return [
      ['waiting', waiting.map(waitingSince)],
      ['granted', nodes.flatMap(({ turn }) => turn?.grantedAt ?? [])],
    ];
  };
  metrics.sampled('turns', 'Nodes that wait for a turn to drain, or have one.', ['state'], () =>
    startsByState().map(([state, starts]) => [{ state }, starts.length]),
  );
  metrics.sampled(
    'oldest_turn_seconds',
    'The longest that a node has now been waiting for its turn, or has had it.',
    ['state'],
    () => {
      const now = source.clock.now();
      return startsByState().map(([state, at]) => [{ state }, (now - Math.min(now, ...at)) / 1000]);
    },
  );
}

function waitingSince({ notices = [] }: Node): number {
  const dueAt = ({ since, actionAt = since }: NoticeRecord) => Math.max(since, actionAt);
  return Math.min(...notices.filter(takesTurns).map(dueAt));
}
