import type { Metrics } from '../../runtime/metrics.ts';
import type { Clock } from '../../util/clock.ts';
import { registerNodeMetrics } from '../model/metrics.ts';
import { isDead, type Node } from '../model/node.ts';
import type { Decision } from '../plan/decide.ts';
import { unwatchedReasons, type Unwatched } from './coverage.ts';

/** What the leader knows of the whole cluster. A standby keeps quiet, or every series would stand twice. */
export function registerCoordinatorMetrics(
  metrics: Metrics,
  source: {
    nodes: () => Node[] | undefined;
    decisions: () => Decision[] | undefined;
    unwatched: () => Unwatched | undefined;
    clock: Clock;
  },
): void {
  registerNodeMetrics(metrics, source);
  metrics.sampled(
    'unwatched_nodes',
    'Nodes that would miss their notices, because their machine cannot be found.',
    ['reason'],
    () => {
      const unwatched = source.unwatched();
      if (!unwatched) return [];
      return unwatchedReasons.map((reason) => [{ reason }, unwatched[reason].length]);
    },
  );

  /** When each node began to wait, or got its turn. */
  const startsByState = (): [state: string, starts: number[]][] => {
    const decisions = source.decisions();
    if (!decisions) return [];
    const now = source.clock.now();
    // A dead Node is given no turn, and one that is paused or waits for its window wants none yet.
    const waiting = decisions.flatMap(({ turn, observed, isPaused }) =>
      turn?.is === 'waiting' && turn.dueAt <= now && !isPaused && !isDead(observed.node)
        ? turn.dueAt
        : [],
    );
    const granted = decisions.flatMap(
      ({ holdsTurn, drain }) => (holdsTurn && drain?.record?.since) || [],
    );
    return [
      ['waiting', waiting],
      ['granted', granted],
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
