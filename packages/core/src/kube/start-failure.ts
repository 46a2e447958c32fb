import { UsageError } from '../util/usage-error.ts';
import { hasStatus } from './api-error.ts';
import { qualifiedName, type Resource } from './resource.ts';

/** An API server that has just started refuses for a moment, until it has loaded its roles and CRDs. */
const refusalsToBelieve = 4;

function problemOf(error: unknown, name: string, installHint: string): string | undefined {
  if (hasStatus(error, 404)) return `The CRD ${name} is not installed. ${installHint}`;
  if (hasStatus(error, 400)) return `Cannot list ${name}: ${error.message}. Correct --selector.`;
  if (hasStatus(error, 401)) {
    return "The API server rejects the kubeconfig's credentials. Renew them.";
  }
  return hasStatus(error, 403) ? `Cannot list ${name}: ${error.message}.` : undefined;
}

/** Ends a start that waiting can't fix, and names the cause. An API server that is away is waited for. */
export function refuseToStart(resource: Resource, installHint = ''): (error: unknown) => boolean {
  let refusals = 0;
  return (error) => {
    const problem = problemOf(error, qualifiedName(resource), installHint);
    refusals = problem ? refusals + 1 : 0;
    if (problem && refusals >= refusalsToBelieve) throw new UsageError(problem);
    return problem !== undefined;
  };
}
