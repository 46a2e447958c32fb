import {
  degraded,
  FindingError,
  invalidCredentials,
  pending,
  type Finding,
} from '../status/finding.ts';
import type { SecretData } from './provider.ts';

/** What is missing may be on its way, unless the check has been ready: then it was lost. */
export function absent(
  resource: string,
  message: string,
  context: { hasBeenReady: boolean },
): Finding {
  const reason = `${resource}NotFound`;
  return context.hasBeenReady
    ? degraded(reason, message, { advice: 'Restore it, or correct the check.' })
    : pending(reason, message, { advice: 'Wait until it is made, or correct the check.' });
}

/** A value of one line, without the line end that `echo` leaves on it. */
export function optionalSecretLine(secret: SecretData, key: string): string | undefined {
  const value = secret[key]?.trim();
  if (value?.includes('\0')) {
    throw new FindingError(invalidCredentials(`${key} is not UTF-8 text; save it as UTF-8`));
  }
  if (value && /\p{Cc}/u.test(value)) {
    throw new FindingError(invalidCredentials(`${key} holds more than one line of text`));
  }
  return value === '' ? undefined : value;
}

export function secretLine(secret: SecretData, key: string): string {
  const value = optionalSecretLine(secret, key);
  if (value === undefined) throw new FindingError(invalidCredentials(`${key} is missing or empty`));
  return value;
}
