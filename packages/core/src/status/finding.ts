import type { ErrorCode } from './error-codes.ts';

/** What a finding is about: our access to the cloud, or the resource that the check names. */
export type Cause = 'access' | 'resource';

export interface Details {
  /** The cloud's own words, untouched. Core strips secrets and request IDs, shortens and quotes them. */
  said?: string | undefined;
  /** What to do next, as a sentence. */
  advice?: string | undefined;
  codes?: readonly ErrorCode[] | undefined;
  /**
   * A fault of our access never lowers a cluster that has been ready. The default is `access` for
   * a terminal or unreachable finding, and `resource` for the others.
   */
  cause?: Cause | undefined;
  /**
   * Whether to sign in again and repeat the probe before this is believed. `ifSessionReused` is for
   * what the sign-in itself told, such as a service's address. The default is `always` for
   * `unauthenticated` and `unauthorized`, and `never` for the others.
   */
  confirmBySignIn?: 'always' | 'ifSessionReused' | 'never' | undefined;
}

interface Statement extends Details {
  /** A stable CamelCase word that alerts can match. */
  reason: string;
  /** What was found, naming the resource. It must not differ between two probes of the same state. */
  message: string;
}

/** What one probe found. */
export type Finding =
  | (Statement & { outcome: 'ready' | 'pending' | 'changing' | 'degraded' })
  | (Statement & { outcome: 'unreachable'; retryAfterMs?: number | undefined })
  | (Statement & { outcome: 'terminal'; codes: readonly [ErrorCode, ...ErrorCode[]] });

export type Outcome = Finding['outcome'];

/** Worst first. */
export const outcomeRank: Record<Outcome, number> = {
  terminal: 0,
  degraded: 1,
  pending: 2,
  unreachable: 3,
  changing: 4,
  ready: 5,
};

/** Ends a probe, a sign-in or the reading of credentials with a finding. */
export class FindingError extends Error {
  constructor(
    readonly finding: Finding,
    options?: ErrorOptions,
  ) {
    super(finding.message, options);
  }
}

const finder =
  (outcome: 'pending' | 'changing' | 'degraded') =>
  (reason: string, message: string, details?: Details): Finding => ({
    outcome,
    reason,
    message,
    ...details,
  });

export const ready = (message: string): Finding => ({ outcome: 'ready', reason: 'Ready', message });
/** Absent, or on its way. */
export const pending = finder('pending');
/** An ordinary update, through which a ready resource stays ready for the grace period. */
export const changing = finder('changing');
/** The cloud says that it is broken; it may heal. */
export const degraded = finder('degraded');

/** Nothing changes until a person acts. */
export function terminal(
  reason: string,
  code: ErrorCode,
  message: string,
  details?: Omit<Details, 'codes'>,
): Finding {
  return { outcome: 'terminal', reason, message, ...details, codes: [code] };
}

export const misconfigured = (reason: string, message: string, details?: Details): Finding =>
  terminal(reason, 'ERR_CONFIGURATION_PROBLEM', message, details);

export const invalidCredentials = (message: string, details?: Details): Finding =>
  misconfigured('InvalidCredentials', message, details);

export const unauthenticated = (message: string, details?: Details): Finding =>
  terminal('Unauthenticated', 'ERR_INFRA_UNAUTHENTICATED', message, details);

export const unauthorized = (message: string, details?: Details): Finding =>
  terminal('Unauthorized', 'ERR_INFRA_UNAUTHORIZED', message, details);

/** We could not ask. Name the status or the error's code, and leave out the body: it varies. */
export function unreachable(message: string, retryAfterMs?: number): Finding {
  const advice = 'Bellwether keeps trying; if this lasts, check the cloud and the way to it.';
  return { outcome: 'unreachable', reason: 'CloudUnreachable', message, advice, retryAfterMs };
}

export function throttled(retryAfterMs?: number): Finding {
  return {
    outcome: 'unreachable',
    reason: 'Throttled',
    message: 'the cloud is throttling this account',
    advice: 'Bellwether waits as told; if this lasts, lower --cloud-qps or lengthen the interval.',
    codes: ['ERR_INFRA_RATE_LIMITS_EXCEEDED'],
    retryAfterMs,
  };
}
