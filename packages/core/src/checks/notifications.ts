import type { LeaderContext } from '../kube/leader-election.ts';
import type { NotificationType } from '../notify/notification.ts';
import type { Notifier } from '../notify/notifier.ts';
import type { CheckSpec } from '../provider/kind.ts';
import { brokenSections } from '../status/cause.ts';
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
    if (!after?.status?.conditions) return;

    const {
      metadata: { namespace, name, uid },
      status,
    } = after;
    const tell = (type: NotificationType, condition: string) => {
      const { reason, message } = findCondition(status.conditions, condition) ?? {};
      if (reason === undefined || message === undefined || !leader.mayWrite()) return;
      notifier.send({ type, kind: kind.name, namespace, name, condition, reason, message });
    };
    const earlier = isSame ? before?.status : undefined;
    const type = changeOf(earlier, status, inTrouble.has(uid));
    if (type === 'check.recovered') inTrouble.delete(uid);
    else if (type) inTrouble.add(uid);
    if (type) tell(type, 'Ready');
    for (const section of brokenBehindFailure(earlier, status)) tell('check.notready', section);
  });
}

/** While a check has failed, `Ready` tells only of that, and would hide a resource that breaks. */
function brokenBehindFailure(before: CheckStatus | undefined, after: CheckStatus): string[] {
  const known = brokenSections(before);
  const isHidden = (type: string) =>
    after.failureReason !== undefined &&
    findCondition(after.conditions, type)?.reason !== after.failureReason;
  return brokenSections(after).filter((type) => !known.includes(type) && isHidden(type));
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
