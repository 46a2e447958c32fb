import type { SecretData } from '@bellwether/core/provider';
import { certificatesIn, cloudFrom, type Choice, type Cloud } from './clouds/cloud.ts';
import { readEntry, unusable } from './clouds/entry.ts';

/** Parsing the file and its certificates would be a third of the cost of each probe. */
const parsed = new WeakMap<SecretData, Map<string, Cloud>>();

export function readCredentials(secret: SecretData, choice: Choice): Cloud {
  const clouds = parsed.get(secret) ?? new Map<string, Cloud>();
  const key = JSON.stringify([choice.cloud, choice.region]);
  const cloud = clouds.get(key) ?? parse(secret, choice);
  parsed.set(secret, clouds.set(key, cloud));
  return cloud;
}

/** Whoever writes a Secret may not read our files, so no path in its clouds.yaml is followed. */
function parse(secret: SecretData, choice: Choice): Cloud {
  const text = secret['clouds.yaml'];
  if (text === undefined) throw unusable('it has no key clouds.yaml');
  const cloud = cloudFrom(readEntry([{ name: 'clouds.yaml', text }], choice));
  return secret.cacert?.trim() ? { ...cloud, ca: certificatesIn('cacert', secret.cacert) } : cloud;
}

export const secretsIn = ({ auth }: Cloud): string[] => [auth.secret];

/** Keystone is not told the region, and locks a user out of all of them. */
export const loginOf = ({ authUrl, auth, verify, ca }: Cloud) => [authUrl, auth, verify, ca];

/** The overrides are part of it, or one Secret's own server could pause another Secret's checks. */
export function accountOf({ authUrl, auth, region, services }: Cloud): string {
  const owner = auth.method === 'application_credential' ? auth.credential : auth.project;
  const overrides = Object.values(services).map(({ override }) => override);
  return JSON.stringify([authUrl, region, owner, overrides]);
}
