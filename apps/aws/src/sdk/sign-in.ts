import type { SignedIn } from '@bellwether/core/provider';
import { secretsOfKeys, type Credentials } from '../credentials.ts';
import type { ExpiringKeys } from './ambient.ts';
import { toLocalTime } from './exchange.ts';
import { Session } from './session.ts';

async function baseKeys({ identity, region }: Credentials, signal: AbortSignal) {
  if (identity.type === 'keys') return identity;
  const { ambientKeys } = await import('./ambient.ts');
  return ambientKeys(region, signal);
}

/** Keys without a role need no call: each request is signed with them. */
export async function signIn(
  credentials: Credentials,
  signal: AbortSignal,
): Promise<SignedIn<Session>> {
  const { region, roles } = credentials;
  let keys: ExpiringKeys = await baseKeys(credentials, signal);
  const secrets = secretsOfKeys(keys);
  for (const role of roles) {
    const { assumeRole } = await import('./sts.ts');
    keys = await assumeRole(new Session(region, keys), role, signal);
    secrets.push(...secretsOfKeys(keys));
  }
  const { expiration, ...signing } = keys;
  return {
    session: new Session(region, signing),
    expiresAt: expiration && toLocalTime(expiration),
    secrets,
  };
}
