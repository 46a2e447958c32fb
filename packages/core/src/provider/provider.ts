import type { Finding } from '../status/finding.ts';
import type { Clock } from '../util/clock.ts';
import type { CheckSpec, SectionOf } from './kind.ts';

/**
 * Makes one request to the cloud: waits for the account's limiter, sets a timeout, counts the result,
 * and pauses the account on a `Retry-After`. `operation` is a metric label, such as `subnets.get`.
 * Where a reply tells that a budget runs low, `spaceOut` keeps that operation's later calls apart.
 */
export type Call = <T>(
  operation: string,
  request: (signal: AbortSignal, spaceOut: (gapMs: number) => void) => Promise<T>,
) => Promise<T>;

/** The way to one account of the cloud. */
export interface AccountContext<Spec, Session> {
  spec: Spec;
  session: Session;
  call: Call;
}

/** A question about many resources, which checks with the same credentials and account can share. */
export interface Batch<Spec, Session, Value> {
  /** The most IDs that one `fetch` takes. */
  maxIds: number;
  /**
   * Leaves out what does not exist. It may give more than was asked for, as a list does. Core serves
   * other probes from the answer for a tenth of their interval. It answers for several checks, so it
   * reads from `spec` only what `account` covers, and throws only what holds for every ID.
   */
  fetch(
    ids: readonly string[],
    account: AccountContext<Spec, Session>,
  ): Promise<ReadonlyMap<string, Value>>;
}

/** What a probe works with. */
export interface ProbeContext<Spec, Session> extends AccountContext<Spec, Session> {
  /** Asks together with other checks. `batch` must be the same object each time. */
  together: <Value>(
    batch: Batch<Spec, Session, Value>,
    ids: readonly string[],
  ) => Promise<ReadonlyMap<string, Value>>;
  hasBeenReady: boolean;
  /** The time since the check was made. Infinite under the `check` command, which has no history. */
  ageMs: number;
}

export interface Probe<Section, Spec, Session> {
  /** What the section names, in the middle of a sentence: `scale set pool1`. */
  subject(section: Section): string;
  /** What it throws goes to the provider's `classify`, unless it is a FindingError. */
  run(section: Section, context: ProbeContext<Spec, Session>): Promise<Finding>;
}

export type Probes<Spec, Session> = {
  [K in SectionOf<Spec>]: Probe<NonNullable<Spec[K]>, Spec, Session>;
};

export interface SignedIn<Session> {
  /** The token, the services' addresses, and clients made on first use. */
  session: Session;
  /** When the token runs out, in epoch milliseconds. Core signs in again before that. */
  expiresAt?: number | undefined;
  /** Tokens, to be kept out of statuses and logs. */
  secrets?: readonly string[];
}

/** A Secret's keys and their text. */
export type SecretData = Readonly<Record<string, string>>;

/**
 * All that core needs from a cloud. A provider keeps no cache, makes no retry and writes no status.
 *
 * `Credentials` is plain JSON that holds everything `signIn` depends on: checks whose credentials
 * are equal share one session.
 */
export interface Provider<Spec extends CheckSpec, Credentials, Session> {
  /** Throws a FindingError, as a rule with `invalidCredentials`, if the Secret is of no use. */
  readCredentials(secret: SecretData, spec: Spec): Credentials;
  /**
   * Set it if a Secret can aim calls at any host. A refusal that such a Secret's check gets is then
   * quoted in the controller's log alone, and this sentence stands in the status in its place.
   */
  whyNotQuoted?: string | undefined;
  /** The process's own identity. Core asks for it only where it is allowed. */
  ambientCredentials(spec: Spec): Credentials | Promise<Credentials>;
  /** The values to keep out of statuses and logs. */
  secretsIn(credentials: Credentials): readonly string[];
  /**
   * The part of the credentials that the cloud accepts or rejects, secret included, if that is less
   * than the whole. A rejection then counts for all that have it.
   */
  loginOf?: (credentials: Credentials) => unknown;
  /** Names what the cloud throttles as one. Checks of one account share a limiter. Holds no secret. */
  account(credentials: Credentials, spec: Spec): string;
  /**
   * Names the part of the account, such as a group of resources, whose lists answer this check.
   * Checks that give the same name are resynced together, so that one list serves them all.
   */
  sharedListOf?: (spec: Spec) => string | undefined;
  /** Fetches a fresh token every time. Errors are treated as a probe's are. */
  signIn(
    credentials: Credentials,
    context: { signal: AbortSignal; clock: Clock },
  ): Promise<SignedIn<Session>>;
  probes: Probes<Spec, Session>;
  /**
   * The error table. The message follows "Could not read <subject>: ". An error that it does not
   * know, a timeout or a failed connection among them, counts as unreachable.
   */
  classify(error: unknown): Finding | undefined;
}
