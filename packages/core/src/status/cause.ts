import { hasBeenReady, type CheckStatus, type Verdict } from './check-status.ts';
import { findCondition } from './conditions.ts';
import type { Cause } from './finding.ts';

/** Core's own reasons for credentials that may be on their way. */
const missingCredentials = ['CredentialsNotFound', 'IdentityNotFound'];

/**
 * The cause of a verdict that states none. A failure is taken for ours, since that is the mistake
 * that lowers no cluster. Stored statuses leave this cause out, so it has to stay as it is.
 */
export function defaultCause(verdict: Verdict, reason: string): Cause {
  const isAccess =
    verdict === 'terminal' || verdict === 'unreachable' || missingCredentials.includes(reason);
  return isAccess ? 'access' : 'resource';
}

/** The condition types whose resource is broken or gone, whatever the other sections say. */
export function brokenSections(status: CheckStatus | undefined): string[] {
  const findings = (hasBeenReady(status) && status?.findings) || [];
  return findings.flatMap(({ type, verdict, cause }) => {
    const reason = findCondition(status?.conditions, type)?.reason ?? '';
    // An update is no breakage, but a resource that is gone can read as pending too.
    const isFine = verdict === 'ready' || (verdict === 'pending' && !reason.endsWith('NotFound'));
    return isFine || (cause ?? defaultCause(verdict, reason)) === 'access' ? [] : type;
  });
}
