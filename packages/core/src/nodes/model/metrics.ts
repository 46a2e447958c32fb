import type { Metrics } from '../../runtime/metrics.ts';
import { findCondition } from '../../status/conditions.ts';
import type { Clock } from '../../util/clock.ts';
import { shownDrain } from './drain-conditions.ts';
import { isMarked, marks } from './marks.ts';
import { isDead, type Node } from './node.ts';
import { isDrill } from './requests.ts';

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
  const gaugeByNode = (name: string, help: string, valueOf: (node: Node) => number | undefined) =>
    metrics.sampled(name, help, ['node'], function* () {
      for (const node of source.nodes() ?? []) {
        const value = valueOf(node);
        if (value !== undefined) yield [{ node: node.metadata.name }, value];
      }
    });
  metrics.sampled('nodes', 'The Nodes that this process sees.', [], () => {
    const nodes = source.nodes();
    return nodes ? [[{}, nodes.length]] : [];
  });
  gaugeByNode('node_terminating_timestamp_seconds', 'When a Node became Terminating.', (node) => {
    if (!isMarked(node, 'termination')) return undefined;
    const mark = findCondition(node.status.conditions, marks.termination.type);
    return (Date.parse(mark?.lastTransitionTime ?? '') || 0) / 1000;
  });
  gaugeByNode(
    'drain_deadline_missed',
    "For each Node with a notice, 1 if pods are left after its drain's deadline.",
    (node) => node.notices && Number(hasMissedDeadline(node, source.clock.now())),
  );
  gaugeByNode(
    'drain_blocked',
    'For each Node that drains, 1 while the drain makes no progress or will not fit.',
    ({ drain }) => drain && Number(drain.blocked !== undefined),
  );
}

function hasMissedDeadline(node: Node, now: number): boolean {
  if (!node.notices?.some((one) => one.action === 'drain' && !isDrill(one))) return false;
  const shown = shownDrain(node);
  const { reason, at = shown?.since ?? 0 } = node.drain?.verdict ?? {};
  const isMissed = shown?.reason === 'DeadlineMissed';
  if (!isDead(node)) return isMissed;
  return (isMissed || reason === 'DrainIncomplete') && at <= now && now < at + deadNodeMissedMs;
}
