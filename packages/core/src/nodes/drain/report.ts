// The Events that tell of a drain as a whole, from how its decision has changed.
import { timestamp } from '../../util/text.ts';
import { causesOf } from '../model/cordon.ts';
import type { DrainRecord } from '../model/drain-record.ts';
import type { NodeReporter } from '../model/reporter.ts';
import type { Decision } from '../plan/decide.ts';

export function reportChanges(
  reporter: NodeReporter,
  before: { record: DrainRecord | undefined; holdsTurn: boolean },
  decision: Decision,
): void {
  const { observed, drain, record, left, turn, cost } = decision;
  const { node } = observed;
  if (turn?.is === 'granted' && drain?.notices.every(({ waitsForTurn }) => waitsForTurn)) {
    reporter.step(node, 'TurnGranted', 'It may drain now.');
  }
  if (before.holdsTurn && !decision.holdsTurn)
    reporter.step(node, 'TurnEnded', 'The next node may drain.');
  if (!drain || !record) return;

  const earlier =
    before.record?.since === record.since && before.record.kind === record.kind
      ? before.record
      : undefined;
  if (record.isForced && !earlier) {
    reporter.step(
      node,
      'DrainForced',
      'No turn came in time, so each pod is moved by its last safe moment.',
    );
  }
  if (earlier?.drainer !== record.drainer) {
    const by = drain.deadline === Infinity ? 'with no deadline' : `by ${timestamp(drain.deadline)}`;
    const causes = causesOf(drain.notices).join(', ');
    const from = earlier ? ` The ${record.drainer} has taken over.` : '';
    reporter.step(
      node,
      'DrainStarted',
      `Draining for ${causes}, ${by}. Pods to move: ${left.length}.${from}`,
    );
  }
  if (record.blocked && !earlier?.blocked) reporter.step(node, 'DrainBlocked', record.blocked);
  if (record.verdict && cost) reporter.verdict(node, record.verdict, cost);
}
