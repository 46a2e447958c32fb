// What the `drill` command reads from a Node, and writes to it.
import { shownDrain } from './drain/conditions.ts';
import type { Node } from './node.ts';
import { drillRequest, isDrill } from './notices/drill.ts';
import { isMarked } from './notices/marks.ts';
import type { NoticeRecord } from './notices/record.ts';

export const drillOf = ({ notices }: Node): NoticeRecord | undefined => notices?.find(isDrill);

/** From then on, what happens to the pods says nothing of the drill. */
export const isDrillOvertaken = ({ notices = [] }: Node): boolean =>
  notices.some((one) => !isDrill(one) && (one.kind !== 'rebalance' || one.action === 'drain'));

/** Completes "Node a …". A drill would confuse what is already going on there. */
export function drillObstacle(node: Node, now: number): string | undefined {
  if ((drillOf(node)?.expires ?? 0) > now) return 'is in a drill';
  const { conditions } = node.status;
  if (isMarked(conditions, 'termination') || isMarked(conditions, 'maintenance')) {
    return 'has a real notice';
  }
  const reason = shownDrain(node)?.reason ?? 'NoticeWithdrawn';
  return reason === 'NoticeWithdrawn' && node.cordon !== 'bellwether'
    ? undefined
    : 'is being drained';
}

/** It fails with 409 if the Node has changed meanwhile. */
export function drillPatch(node: Node, times: { since: number; deadline: number } | undefined) {
  const { uid, resourceVersion } = node.metadata;
  // A request needs only the same Node. Taking it back must not overtake an agent that takes it up.
  return {
    metadata: { ...(times ? { uid } : { resourceVersion }), annotations: drillRequest(times) },
  };
}
