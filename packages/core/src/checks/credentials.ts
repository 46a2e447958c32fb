import type { CheckSpec, CredentialsRef } from '../provider/kind.ts';
import type { Provider, SecretData } from '../provider/provider.ts';
import {
  FindingError,
  invalidCredentials,
  misconfigured,
  pending,
  type Finding,
} from '../status/finding.ts';

/** Where one check's credentials may come from. */
export interface CredentialSource<Credentials> {
  /** A Secret of the check's own namespace. May reject with a FindingError. */
  secret(name: string): Promise<SecretData | undefined>;
  adviceIfMissing: string;
  allowsAmbient: boolean;
  /** Absent where there is no cluster to read Cluster API's identities from. */
  identity?: ((ref: CredentialsRef & { kind: string }) => Promise<Credentials>) | undefined;
}

export type Resolved<Credentials> =
  { credentials: Credentials; account: string; finding?: never } | { finding: Finding };

export async function resolveCredentials<Spec extends CheckSpec, Credentials, Session>(
  provider: Provider<Spec, Credentials, Session>,
  spec: Spec,
  source: CredentialSource<Credentials>,
): Promise<Resolved<Credentials>> {
  try {
    const credentials = await credentialsOf(provider, spec, source);
    return { credentials, account: provider.account(credentials, spec) };
  } catch (error) {
    if (error instanceof FindingError) return { finding: error.finding };
    throw error;
  }
}

async function credentialsOf<Spec extends CheckSpec, Credentials, Session>(
  provider: Provider<Spec, Credentials, Session>,
  spec: Spec,
  source: CredentialSource<Credentials>,
): Promise<Credentials> {
  const ref = spec.credentialsRef;
  if (!ref) {
    if (source.allowsAmbient) return provider.ambientCredentials(spec);
    ambientNotAllowed('the check has no credentialsRef');
  }
  const { kind = 'Secret' } = ref;
  if (kind === 'Secret') return fromSecret(provider, spec, ref.name, source);
  if (source.identity) return source.identity({ ...ref, kind });
  const advice = 'Name a Secret, or drop credentialsRef to use your own identity.';
  throw new FindingError(invalidCredentials(`${kind} can only be read in a cluster`, { advice }));
}

export function ambientNotAllowed(why: string): never {
  const message = `${why}, and this namespace may not use the controller's identity`;
  const advice = 'Name a Secret, or have the namespace added to --ambient-namespaces.';
  throw new FindingError(misconfigured('AmbientCredentialsNotAllowed', message, { advice }));
}

export function missingSecret(name: string, advice: string): never {
  throw new FindingError(pending('CredentialsNotFound', `Secret ${name} is not there`, { advice }));
}

async function fromSecret<Spec extends CheckSpec, Credentials, Session>(
  provider: Provider<Spec, Credentials, Session>,
  spec: Spec,
  name: string,
  source: CredentialSource<Credentials>,
): Promise<Credentials> {
  const secret = (await source.secret(name)) ?? missingSecret(name, source.adviceIfMissing);
  return readSecret(name, () => provider.readCredentials(secret, spec));
}

/** Gives what `read` makes of a Secret, or fails in words that name the Secret. */
export function readSecret<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    // An unforeseen error's text could quote the Secret.
    const cause = error instanceof FindingError ? error.finding : invalidCredentials('unreadable');
    throw new FindingError({
      ...cause,
      message: `Secret ${name} cannot be used: ${cause.message}`,
      advice: cause.advice ?? 'Correct the Secret.',
    });
  }
}
