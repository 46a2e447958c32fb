// The keys of a cloud in clouds.yaml, and which of them are slips of the finger.
import { closest, distance } from 'fastest-levenshtein';

const words = (text: string) => text.trim().split(/\s+/);

const authKeys = words(`
  auth_url username user_name user_id password token auth_token
  application_credential_id application_credential_name application_credential_secret
  project_id project_name tenant_id tenant_name domain_id domain_name default_domain
  default_domain_id default_domain_name user_domain_id user_domain_name
  project_domain_id project_domain_name
`);

/** Keys of "auth" that other programs, or other ways to sign in, read. */
const otherAuthKeys = words(`
  allow_reauth reauthenticate endpoint version system_scope trust_id passcode auth_methods
  identity_provider identity_provider_url protocol client_id client_secret access_token
  access_token_endpoint access_token_type discovery_endpoint openid_scope redirect_uri code
  auth_type cacert cert key verify insecure timeout interface region_name identity_api_version
`);

const forEachService = (keys: string) =>
  ['network', 'compute', 'load_balancer'].flatMap((service) =>
    words(keys).map((key) => `${service}_${key}`),
  );

const cloudKeys = [
  ...words('auth auth_type region_name regions interface endpoint_type verify insecure cacert'),
  ...forEachService('interface endpoint_type endpoint_override'),
];

/** Keys that are read too. They look like a slip, or other programs' keys look like them. */
const otherCloudKeys = [
  ...words('profile cloud cert key ca_cert'),
  ...forEachService('endpoint region_name service_type service_name'),
];

/** Real keys that look like a slip. */
const lookAlikes = [...otherCloudKeys, 'cacertfile'];

export const isTextKey = (key: string): boolean =>
  !['auth', 'regions'].includes(key) && [authKeys, cloudKeys, otherCloudKeys].flat().includes(key);

/** `compute_endpoint_type` is an older name of `compute_interface`. */
export const canonicalKey = (key: string): string => key.replace(/_endpoint_type$/, '_interface');

/** Of a key both in `auth` and beside it, the outer wins only for the project, domains and token. */
export const prefersAuth = (key: string): boolean =>
  authKeys.includes(key) && !/^(project_|tenant_|domain_|user_domain_|(auth_)?token$)/.test(key);

/**
 * What is wrong with a key, if anything. Beside "auth" there is no end to the keys that other
 * programs read, so only a near miss of one of ours is refused.
 */
export function problemWith(key: string, { inAuth }: { inAuth: boolean }): string | undefined {
  const ours = inAuth ? authKeys : [...cloudKeys, ...authKeys];
  if ([...ours, ...(inAuth ? otherAuthKeys : lookAlikes)].includes(key)) return undefined;
  const start = key.slice(0, 64).toLowerCase();
  const nearest = start === 'region' ? 'region_name' : closest(start, ours);
  if (start === 'region' || distance(start, nearest) <= (nearest.length > 5 ? 2 : 1)) {
    return `${key} is not a known field; did you mean ${nearest}?`;
  }
  // In `{password:hunter2}` the secret is part of the key.
  const shown = /^\w{1,40}$/.test(key) ? key : 'a key';
  return inAuth ? `${shown} is not a known field of auth` : undefined;
}
