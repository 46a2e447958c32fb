// What Azure's provisioning state means for any resource.
import {
  camelCase,
  changing,
  degraded,
  pending,
  ready,
  type Finding,
} from '@bellwether/core/provider';

/** `resource` starts the reason, as in `VMSSProvisioningStateFailed`. */
export function provisioningFinding(
  resource: string,
  provisioningState: string | undefined,
  describe: (state: string) => string,
): Finding {
  const state = camelCase(provisioningState);
  const reason = `${resource}ProvisioningState${state}`;
  const message = describe(`in provisioning state ${state}`);
  switch (state) {
    case 'Succeeded':
      return ready(describe('provisioned'));
    case 'Updating':
      return changing(reason, message, { advice: 'Wait for the update to finish.' });
    case 'Failed':
      return degraded(reason, message, {
        advice: "Find the cause in the resource's activity log, then apply it again.",
      });
    default:
      return pending(reason, message, { advice: 'Wait for Azure to finish.' });
  }
}
