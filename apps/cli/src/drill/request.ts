import {
  isDrainRequest,
  isDrill,
  isMarked,
  shownDrain,
  type Node,
  type NoticeRecord,
} from '@bellwether/core/internal';
import { isStanding } from '../requests/progress.ts';

/** Completes "Node a …". A drill would confuse what is already going on there. */
export function drillObstacle(node: Node, now: number): string | undefined {
  const standing = node.notices?.filter((notice) => isStanding(notice, node, now)) ?? [];
  if (standing.some(isDrill)) return 'is in a drill';
  if (standing.some(isDrainRequest)) return 'has a request for a drain';
  if (isMarked(node, 'termination') || isMarked(node, 'maintenance')) return 'has a real notice';
  const reason = shownDrain(node)?.reason ?? 'NoticeWithdrawn';
  return reason === 'NoticeWithdrawn' && node.cordon !== 'bellwether'
    ? undefined
    : 'is being drained';
}

/** The real notices for which the agent that took the drill would not drain. */
export function undrainedNotices({ action, onMaintenance = action }: NoticeRecord): string[] {
  const settings = [
    ['--action', action, 'a real termination', 'agent.action'],
    ['--on-maintenance', onMaintenance, 'real maintenance', 'agent.onMaintenance'],
  ];
  return settings.flatMap(([flag, value, notice, chartValue]) =>
    value === 'drain'
      ? []
      : `The agent's ${flag} is ${value}, so ${notice} would move no pod. In the Helm chart: ${chartValue}.`,
  );
}
