import { UsageError } from '../util/usage-error.ts';
import { hasStatus } from './api-error.ts';
import { qualifiedName, type Resource } from './resource.ts';

/** An API server that has just started refuses for a moment, until it has loaded its roles and CRDs. */
const refusalsToBelieve = 4;

function complaintOf(error: unknown, name: string, installHint: string): string | undefined {
  if (hasStatus(error, 404)) return `The CRD ${name} is not installed. ${installHint}`;
  if (hasStatus(error, 400)) return `Cannot list ${name}: ${error.message}. Correct --selector.`;
  if (hasStatus(error, 401)) {
    return "The API server rejects the kubeconfig's credentials. Renew them.";
  }
  return hasStatus(error, 403) ? `Cannot list ${name}: ${error.message}.` : undefined;
}

/** Ends a start that waiting can't mend, and names the cause. An API server that is away is waited for. */
export function refuseToStart(resource: Resource, installHint = ''): (error: unknown) => boolean {
  let refusals = 0;
  return (error) => {
    const complaint = complaintOf(error, qualifiedName(resource), installHint);
    refusals = complaint ? refusals + 1 : 0;
    if (complaint && refusals >= refusalsToBelieve) throw new UsageError(complaint);
    return complaint !== undefined;
  };
}
