import type { Verdict } from './check-status.ts';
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
