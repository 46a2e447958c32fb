// A resource that an ARM deployment may make: the deployment is asked about first.
import {
  camelCase,
  codesInText,
  degraded,
  parseJson,
  pending,
  type Finding,
} from '@bellwether/core/provider';
import * as z from 'zod';
import type { AzureProbeContext } from '../sdk/arm.ts';
import {
  errorDetail,
  findDeployment,
  type Deployment,
  type ErrorDetail,
} from '../sdk/deployments.ts';

/** From this age on, an absent deployment may have been pruned rather than not yet started. */
const PRUNING_AGE_MS = 30 * 60_000;

export interface Deployed {
  /** Starts the reasons: `Subnet`, `VMSS`. */
  resource: string;
  subject: string;
  deployment: string | undefined;
  /** The resource's own verdict. Undefined if it is absent. */
  probe: () => Promise<Finding | undefined>;
}

export async function probeDeployed(
  context: AzureProbeContext,
  target: Deployed,
): Promise<Finding> {
  const { resource, subject, deployment: name } = target;
  const where = `resource group ${context.spec.resourceGroup}`;
  const verdictOr = async (ifAbsent: Finding) => (await target.probe()) ?? ifAbsent;
  const advice = 'Wait until it is made, or correct the check.';

  if (name === undefined) {
    return verdictOr(pending(`${resource}NotFound`, `${subject} is not in ${where}`, { advice }));
  }

  const deployment = await findDeployment(context, name);
  if (!deployment) {
    const message = `deployment ${name} of ${subject} is not in ${where}`;
    const notFound = pending('DeploymentNotFound', message, { advice });
    return mayBePruned(context) ? verdictOr(notFound) : notFound;
  }

  return (
    unfinishedFinding(`deployment ${name} of ${subject}`, deployment) ??
    verdictOr(
      degraded(
        `${resource}NotFound`,
        `${subject} is not in ${where}, though deployment ${name} succeeded`,
        { advice: 'Deploy it again, or correct the check.' },
      ),
    )
  );
}

export const mayBePruned = (context: Pick<AzureProbeContext, 'hasBeenReady' | 'ageMs'>): boolean =>
  context.hasBeenReady || context.ageMs > PRUNING_AGE_MS;

/** Undefined once the deployment has succeeded. */
export function unfinishedFinding(
  subject: string,
  deployment: Omit<Deployment, 'name'>,
): Finding | undefined {
  const state = camelCase(deployment.provisioningState);
  if (state === 'Succeeded') return undefined;

  const reason = `DeploymentProvisioningState${state}`;
  const message = `${subject} is in state ${state}`;
  if (state !== 'Failed' && state !== 'Canceled') {
    return pending(reason, message, { advice: 'Wait for it to finish.' });
  }
  const { code, message: text } = innermost(deployment.error ?? {});
  const said = [code, text].filter(Boolean).join(': ');
  const advice = 'Fix the cause, then deploy again.';
  return degraded(reason, message, { said, advice, codes: codesInText(said) });
}

const embeddedError = z.object({ error: errorDetail });

/** `DeploymentFailed` wraps the cause in `details`, whose last message may be an error as JSON. */
function innermost(error: ErrorDetail): ErrorDetail {
  const [inner] = error.details ?? [];
  const cause = inner ?? parseJson(error.message ?? '', embeddedError)?.error;
  return cause ? innermost(cause) : error;
}
