import type { Metrics } from '../runtime/metrics.ts';
import { findCondition } from '../status/conditions.ts';
import type { Clock } from '../util/clock.ts';
import { shownDrain } from './drain/conditions.ts';
import type { Node } from './node.ts';
import { isDrill } from './notices/drill.ts';
import { isMarked, marks } from './notices/marks.ts';
import { isDead } from './turns/plan.ts';

/** A machine that stays off keeps its notice and its last word for good, and an alert must end. */
const deadNodeMissedMs = 300_000;

/**
 * What the Nodes show: its own to an agent, and all to a leading coordinator. Summed over a job's
 * processes, either gives the cluster. A quiet Node has no series of its own.
 */
export function registerNodeMetrics(
  metrics: Metrics,
  source: { nodes: () => Node[] | undefined; clock: Clock },
): void {
  metrics.sampled('nodes', 'The Nodes that this process sees.', [], () => {
    const nodes = source.nodes();
    return nodes ? [[{}, nodes.length]] : [];
  });
  metrics.sampled(
    'node_terminating_timestamp_seconds',
    'When a Node was marked as Terminating.',
    ['node'],
    function* () {
      for (const { metadata, status } of source.nodes() ?? []) {
        if (!isMarked(status.conditions, 'termination')) continue;
        const mark = findCondition(status.conditions, marks.termination.type);
        yield [{ node: metadata.name }, (Date.parse(mark?.lastTransitionTime ?? '') || 0) / 1000];
      }
    },
  );
  metrics.sampled(
    'drain_deadline_missed',
    "For each Node with a notice, 1 if pods are left after its drain's deadline.",
    ['node'],
    function* () {
      const now = source.clock.now();
      for (const node of source.nodes() ?? []) {
        if (node.notices)
          yield [{ node: node.metadata.name }, Number(hasMissedDeadline(node, now))];
      }
    },
  );
}

function hasMissedDeadline(node: Node, now: number): boolean {
  const notices = (node.notices ?? []).filter((one) => one.action === 'drain' && !isDrill(one));
  const shown = shownDrain(node);
  const isRecent = (at = Infinity) => at <= now && now < at + deadNodeMissedMs;
  if (shown?.reason === 'DeadlineMissed') {
    return notices.length > 0 && (!isDead(node) || isRecent(shown.since));
  }
  // An agent that goes with its machine never says so itself.
  const isPast = notices.some(({ deadline }) => isRecent(deadline));
  return shown?.reason === 'EvictingPods' && isPast && isDead(node);
}
