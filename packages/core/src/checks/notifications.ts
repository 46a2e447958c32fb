import type { LeaderContext } from '../kube/leader-election.ts';
import type { NotificationType } from '../notify/notification.ts';
import type { Notifier } from '../notify/notifier.ts';
import type { CheckSpec } from '../provider/kind.ts';
import { isReady, type CheckStatus } from '../status/check-status.ts';
import { findCondition } from '../status/conditions.ts';
import type { CheckStore } from './status-writer.ts';

/** Tells of the changes from now on. How the checks stand already is no news. */
export function notifyOfChecks<Spec extends CheckSpec>(
  { kind, checks }: Pick<CheckStore<Spec>, 'kind' | 'checks'>,
  notifier: Pick<Notifier, 'send'>,
  leader: LeaderContext,
): void {
  // A new check that failed is `Provisioning` again on its way to ready, and its status forgets.
  const inTrouble = new Set<string>();
  for (const [, { metadata, status }] of checks.entries()) {
    if (status?.phase === 'Failed' || status?.phase === 'Degraded') inTrouble.add(metadata.uid);
  }
  checks.onChange(leader.signal, (_, { before, after }) => {
    const isSame = before?.metadata.uid === after?.metadata.uid;
    if (before && !isSame) inTrouble.delete(before.metadata.uid);
    const ready = findCondition(after?.status?.conditions, 'Ready');
    if (!after?.status || !ready) return;

    const { namespace, name, uid } = after.metadata;
    const type = changeOf(isSame ? before?.status : undefined, after.status, inTrouble.has(uid));
    if (!type) return;
    if (type === 'check.recovered') inTrouble.delete(uid);
    else inTrouble.add(uid);
    if (!leader.mayWrite()) return;
    const { reason, message } = ready;
    notifier.send({ type, kind: kind.name, namespace, name, condition: 'Ready', reason, message });
  });
}

function changeOf(
  before: CheckStatus | undefined,
  after: CheckStatus,
  wasInTrouble: boolean,
): NotificationType | undefined {
  if (isReady(after)) return wasInTrouble ? 'check.recovered' : undefined;
  if (after.failureReason === undefined) return isReady(before) ? 'check.notready' : undefined;
  return after.failureReason === before?.failureReason ? undefined : 'check.failed';
}
