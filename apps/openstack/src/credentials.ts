import { basename } from 'node:path';
import type { SecretData } from '@bellwether/core/provider';
import { cloudFrom, type Choice, type Cloud } from './clouds/cloud.ts';
import { readEntry, unusable } from './clouds/entry.ts';
import type { CloudsFile } from './clouds/layers.ts';
import { caPathOf, certificatesIn, clientCertificate } from './clouds/tls.ts';

/** Parsing the file and its certificates would be a third of the cost of each probe. */
const parsed = new WeakMap<SecretData, Map<string, Cloud>>();

export function readCredentials(secret: SecretData, choice: Choice): Cloud {
  const clouds = parsed.get(secret) ?? new Map<string, Cloud>();
  const key = JSON.stringify([choice.cloud, choice.region]);
  const cloud = clouds.get(key) ?? parse(secret, choice);
  parsed.set(secret, clouds.set(key, cloud));
  return cloud;
}

/** Whoever writes a Secret may not read our files, so a path in it names one of its own keys. */
function parse(secret: SecretData, choice: Choice): Cloud {
  const fileAt = (name: string): CloudsFile | undefined => {
    const text = Object.hasOwn(secret, name) ? secret[name] : undefined;
    return text?.trim() ? { name, text } : undefined;
  };
  const text = secret['clouds.yaml'];
  if (text === undefined) throw unusable('it has no key clouds.yaml');
  const files = [{ name: 'clouds.yaml', text }, fileAt('secure.yaml') ?? []].flat();
  const entry = readEntry({ files, profiles: () => fileAt('clouds-public.yaml') }, choice);
  const cloud = cloudFrom(entry);

  const pemAt = (key: string, path = '') => fileAt(key) ?? fileAt(basename(path));
  const ca = pemAt('cacert', caPathOf(entry));
  const [certPath, keyPath] = [entry.filled('cert'), entry.filled('key')];
  const key = pemAt('key', keyPath);
  // As `cacert` does, the pair counts without a mention in clouds.yaml.
  const cert = certPath ? pemAt('cert', certPath) : key && fileAt('cert');
  const lacking = (name: string) =>
    entry.errorAt(
      name,
      `${name} is a path, which a Secret cannot follow; put that file in the Secret as "${name}"`,
    );
  if (cert && keyPath && !key) throw lacking('key');
  return {
    ...cloud,
    ca: ca && certificatesIn(ca),
    client: cert && clientCertificate(cert, key),
    whyNoClientCertificate: certPath && !cert ? lacking('cert').message : undefined,
  };
}

export const secretsIn = ({ auth, client }: Cloud): string[] =>
  client ? [auth.secret, client.key] : [auth.secret];

/** Keystone is not told the region, and locks a user out of all of them. */
export const loginOf = (cloud: Cloud) => [
  cloud.authUrl,
  cloud.auth,
  cloud.verify,
  cloud.ca,
  cloud.client,
  cloud.whyNoClientCertificate,
];

/** The overrides are part of it, or one Secret's own server could pause another Secret's checks. */
export function accountOf({ authUrl, auth, region, services }: Cloud): string {
  const owner = auth.method === 'application_credential' ? auth.credential : auth.project;
  const overrides = Object.values(services).map(({ override }) => override);
  return JSON.stringify([authUrl, region, owner, overrides]);
}
