// Where AWS is. Only the operator says so, through the variables that the SDK reads.
import { httpUrl, UsageError } from '@bellwether/core/provider';

/** The SDK would meet a mistyped URL only at its first call, where it would look like an outage. */
export function validateEndpoints(env: NodeJS.ProcessEnv): void {
  for (const [name, value] of Object.entries(env)) {
    if (/^AWS_ENDPOINT_URL(_|$)/.test(name) && value && !httpUrl.safeParse(value).success) {
      throw new UsageError(`${name} must be an http or https URL.`);
    }
  }
}
