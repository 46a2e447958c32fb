// The error table: what each of AWS's refusals means for a check.
import {
  classifyTransient,
  misconfigured,
  terminal,
  throttled,
  unauthenticated,
  unauthorized,
  unreachable,
  type Finding,
} from '@bellwether/core/provider';
import { RefusedError, type Refusal } from './failures.ts';

type Row = (message: string, refusal: Refusal) => Finding;

const rejected =
  (advice: string): Row =>
  (message, { detail }) =>
    unauthenticated(message, { said: detail, advice });

const wrongKeys = rejected(
  'Correct the keys and any session token, and check that the region is enabled for the account.',
);
const expired = rejected('Renew the token, or use lasting keys with roleArn.');
const wrongWebIdentity = rejected("Check the cluster's OIDC provider in IAM, and the token.");

const invalidIdentityToken: Row = (message, refusal) =>
  /retrieve verification key/i.test(refusal.detail ?? '')
    ? unreachable(`${message}, as it could not reach the cluster's OIDC provider`)
    : wrongWebIdentity(message, refusal);

// AWS's text for this quotes the signed request, which differs each time and holds the token.
const wrongSignature: Row = (message) =>
  unauthenticated(message, { advice: 'Correct AWS_SECRET_ACCESS_KEY.' });

/** The default chain names each session after the time, so every fresh token would be a write. */
const withoutSession = (detail: string | undefined) =>
  detail?.replace(/(:assumed-role\/\S+\/)\S*\d{10}\S*/g, '$1<session>');

const denied: Row = (message, { action, detail }) =>
  unauthorized(message, {
    said: withoutSession(detail),
    advice: action.startsWith('sts:')
      ? "Check that the role exists, that its trust policy admits the caller, and the caller's own policy."
      : `Allow ${action} in the IAM policy.`,
  });

const notEnabled: Row = (message, { detail }) =>
  misconfigured('RegionNotEnabled', message, {
    said: detail,
    advice: 'Enable the region and the service for the account, or correct region.',
  });

const blocked: Row = (message, { detail }) =>
  terminal('AccountBlocked', 'ERR_INFRA_DEPENDENCIES', message, {
    said: detail,
    advice: 'Ask AWS Support about the account.',
  });

const invalid: Row = (message, { detail }) =>
  misconfigured('InvalidParameter', message, { said: detail, advice: 'Correct the check.' });

const slowDown: Row = (_, { retryAfterMs }) => throttled(retryAfterMs);

const byCode = new Map<string, Row>(
  Object.entries({
    AuthFailure: wrongKeys,
    InvalidClientTokenId: wrongKeys,
    UnrecognizedClientException: wrongKeys,
    SignatureDoesNotMatch: wrongSignature,
    InvalidSignatureException: wrongSignature,
    IncompleteSignature: wrongSignature,
    ExpiredToken: expired,
    ExpiredTokenException: expired,
    // EC2's word for an expired token. A wrong clock is told apart before this table is read.
    RequestExpired: expired,
    InvalidIdentityToken: invalidIdentityToken,
    UnauthorizedOperation: denied,
    AccessDenied: denied,
    AccessDeniedException: denied,
    OptInRequired: notEnabled,
    RegionDisabledException: notEnabled,
    Blocked: blocked,
    ValidationError: invalid,
    InvalidParameterException: invalid,
    RequestLimitExceeded: slowDown,
    RequestThrottled: slowDown,
    Throttling: slowDown,
    ThrottlingException: slowDown,
  }),
);

/** Their texts say no more than the code does. */
const outage = /^(Internal(Error|Failure)|Server(Exception)?|(Service)?Unavailable(Exception)?)$/;

export function classify(error: unknown): Finding | undefined {
  if (!(error instanceof RefusedError)) return classifyTransient(error);

  const { message, refusal } = error;
  // Throttling comes as 400 or 503, so the code decides. A 403 without one may be a proxy's.
  const row = refusal.status === 429 ? slowDown : byCode.get(refusal.code ?? '');
  const counts = row && (row === slowDown || refusal.status < 500);
  if (counts) return row(message, refusal);
  const finding = classifyTransient(error);
  const isUnknown = !row && refusal.code !== undefined && !outage.test(refusal.code);
  return finding && isUnknown ? { ...finding, said: withoutSession(refusal.detail) } : finding;
}
