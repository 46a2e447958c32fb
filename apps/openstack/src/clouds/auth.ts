// How a cloud's entry signs in, in the shapes that Keystone v3 takes.
import type { Entry } from './entry.ts';

type Reference = { id: string } | { name: string };
type InDomain = { id: string } | { name: string; domain: Reference };

export type Auth = { secret: string } & (
  | { method: 'password'; user: InDomain; project: InDomain | undefined }
  | { method: 'token'; project: InDomain | undefined }
  | {
      method: 'application_credential';
      credential: { id: string } | { name: string; user: InDomain };
    }
);

const methods = new Map<string, Auth['method']>([
  ['password', 'password'],
  ['token', 'token'],
  ['applicationcredential', 'application_credential'],
]);

const credentialKeys = ['id', 'name', 'secret'].map((part) => `application_credential_${part}`);
const tokenKeys = ['token', 'auth_token'];

function methodOf({ text, verbatim, isInAuth, errorAt }: Entry): Auth['method'] {
  const type = text('auth_type');
  if (type === undefined) {
    // openstacksdk takes the password, and passes over what else stands beside `auth`.
    if (credentialKeys.some(isInAuth)) return 'application_credential';
    if (verbatim('password')) return 'password';
    if (text(...credentialKeys)) return 'application_credential';
    return text(...tokenKeys) ? 'token' : 'password';
  }
  const method = methods.get(type.toLowerCase().replace(/^v3|_/g, ''));
  if (method) return method;
  throw errorAt(
    'auth_type',
    `auth_type ${type} is not supported; use password, v3applicationcredential or token`,
  );
}

/** Signing in without these would be signing in as someone else, or with a factor too few. */
function refuseUnsupported({ text, isInAuth, errorAt }: Entry): void {
  const key =
    ['trust_id', 'passcode'].find((each) => text(each)) ??
    ['auth_methods', 'identity_provider', 'access_token'].find(isInAuth);
  if (key) throw errorAt(key, `${key} is not supported; use an application credential`);
}

/** An ID beats a name, wherever each comes from. */
function domainOf({ text }: Entry, owner: 'user' | 'project'): Reference {
  const referenceIn = (...prefixes: string[]): Reference | undefined => {
    const id = text(...prefixes.map((prefix) => `${prefix}_id`));
    const name = text(...prefixes.map((prefix) => `${prefix}_name`));
    if (id) return { id };
    return name ? { name } : undefined;
  };
  const defaults = /^v3/i.test(text('auth_type') ?? '') ? [] : ['default_domain'];
  const bareDefault = text('default_domain');
  return (
    referenceIn(`${owner}_domain`, 'domain', ...defaults) ??
    // From here on openstacksdk has no domain, and cannot sign in.
    (bareDefault ? { id: bareDefault } : undefined) ??
    referenceIn('default_domain') ??
    referenceIn('user_domain', 'project_domain') ?? { id: 'default' }
  );
}

function userOf(entry: Entry): InDomain {
  const [id, name] = [entry.text('user_id'), entry.text('username', 'user_name')];
  if (id) return { id };
  if (!name) throw entry.errorAt('username', 'auth needs username or user_id');
  return { name, domain: domainOf(entry, 'user') };
}

function projectOf(entry: Entry): InDomain | undefined {
  const id = entry.text('project_id', 'tenant_id');
  const name = entry.text('project_name', 'tenant_name');
  if (id) return { id };
  if (name) return { name, domain: domainOf(entry, 'project') };
  const otherScope = ['system_scope', 'domain_id', 'domain_name'].find((key) => entry.text(key));
  if (!otherScope) return undefined;
  throw entry.errorAt(otherScope, `${otherScope} is not supported as the scope; name a project`);
}

/** `own` is for the caller's own file, whose password may come from the environment. */
export function authOf(entry: Entry, own?: { password: string | undefined }): Auth {
  const required = (key: string) => {
    const value = entry.text(key);
    if (!value) throw entry.errorAt(key, `auth.${key} is missing`);
    return value;
  };
  const method = methodOf(entry);
  refuseUnsupported(entry);
  switch (method) {
    case 'token':
      return {
        method,
        secret: entry.text(...tokenKeys) ?? required('token'),
        project: projectOf(entry),
      };
    case 'application_credential': {
      const name = entry.text('application_credential_name');
      const credential =
        name && !entry.text('application_credential_id')
          ? { name, user: userOf(entry) }
          : { id: required('application_credential_id') };
      return { method, secret: required('application_credential_secret'), credential };
    }
    case 'password': {
      const user = userOf(entry);
      const secret = entry.verbatim('password') ?? own?.password;
      if (secret) return { method, secret, user, project: projectOf(entry) };
      const where = own ? 'add it here or in secure.yaml, or set OS_PASSWORD' : 'add it';
      throw entry.errorAt(
        'password',
        `auth.password is missing, as in Horizon's download; ${where}`,
      );
    }
  }
}
