// Reads the Nodes' conditions, so it tells of what any agent or coordinator has written.
import type { LeaderContext } from '../../kube/leader-election.ts';
import type { Notification, NotificationType } from '../../notify/notification.ts';
import type { Notifier } from '../../notify/notifier.ts';
import type { CoordinatorCloud } from '../../provider/coordinator.ts';
import type { NoticeKind } from '../../provider/notice.ts';
import { findCondition } from '../../status/conditions.ts';
import { shownDrain } from '../drain/conditions.ts';
import type { Node } from '../node.ts';
import { marks, marksOf, noticeKinds } from '../notices/marks.ts';
import type { AgentParts } from '../parts.ts';

type Change = Pick<Notification, 'type' | 'condition' | 'reason' | 'message'>;

const noticeTypes: Record<NoticeKind, NotificationType> = {
  termination: 'node.terminating',
  maintenance: 'node.maintenance',
  rebalance: 'node.rebalance',
};

/** Tells of the changes from now on. What the Nodes show already is no news. */
export function notifyOfNodes(
  { nodes, cloud }: { nodes: AgentParts['nodes']; cloud: CoordinatorCloud | undefined },
  notifier: Pick<Notifier, 'send'>,
  leader: LeaderContext,
): void {
  // Agents for two regions share a cluster, and each tells of its own nodes.
  const covers = ({ providerID = '' }: Node) =>
    !cloud?.isAgent || cloud.machineOf(providerID) !== undefined;
  nodes.onChange(leader.signal, (name, { before, after }) => {
    const node = after ?? before;
    if (!node || !covers(node) || !leader.mayWrite()) return;
    for (const change of changesOf(before, after)) notifier.send({ kind: 'Node', name, ...change });
  });
}

export function changesOf(before: Node | undefined, after: Node | undefined): Change[] {
  if (!after) return before ? unfinishedDrain(before) : [];
  if (before && before.metadata.uid !== after.metadata.uid) {
    return [...unfinishedDrain(before), ...changesOf(undefined, after)];
  }
  return [
    ...noticeKinds.flatMap((kind) => noticeChange(kind, before, after)),
    ...drainChange(before, after),
  ];
}

function noticeChange(kind: NoticeKind, before: Node | undefined, after: Node): Change[] {
  const condition = marks[kind].type;
  const [was, is] = [before, after].map((node) => node && findCondition(marksOf(node), condition));
  if (!is) return [];
  const { reason = '', message = '' } = is;
  const stood = was?.status === 'True';
  if (is.status !== 'True') {
    return stood ? [{ type: 'node.withdrawn', condition, reason, message }] : [];
  }
  // Maintenance may get a new date. A termination is only worded anew, by a second source.
  const isUpdated =
    kind === 'maintenance' && (was?.reason !== reason || was.message !== is.message);
  return !stood || isUpdated ? [{ type: noticeTypes[kind], condition, reason, message }] : [];
}

function drainChange(before: Node | undefined, after: Node): Change[] {
  const [was, is] = [before && shownDrain(before), shownDrain(after)];
  if (!is || is.reason === was?.reason) return [];
  const shown = { condition: 'Drained', reason: is.reason, message: is.message };
  if (is.reason === 'PodsEvicted') return [{ type: 'drain.finished', ...shown }];
  if (is.reason === 'DeadlineMissed') return [{ type: 'drain.failed', ...shown }];
  const isStopped = is.reason === 'Uncordoned' && was?.reason === 'EvictingPods';
  return isStopped ? [{ type: 'drain.stopped', ...shown }] : [];
}

/** An agent that dies with its machine cannot say that it missed the deadline. */
function unfinishedDrain(deleted: Node): Change[] {
  const drain = shownDrain(deleted);
  if (drain?.reason !== 'EvictingPods') return [];
  const message = `The Node was deleted during its drain. ${drain.message}`;
  return [{ type: 'drain.failed', condition: 'Drained', reason: 'NodeDeleted', message }];
}
