import { expect, it } from 'vitest';
import { classify } from './errors.ts';
import { ClockSkewError, RefusedError } from './failures.ts';

const refused = (status, code, rest) =>
  classify(new RefusedError({ action: 'ec2:DescribeVpcs', status, code, ...rest }));

it.each([
  [401, 'AuthFailure', 'terminal Unauthenticated'],
  [403, 'ExpiredToken', 'terminal Unauthenticated'],
  [400, 'AccessDeniedException', 'terminal Unauthorized'],
  [401, 'OptInRequired', 'terminal RegionNotEnabled'],
  [400, 'Blocked', 'terminal AccountBlocked'],
  [400, 'ValidationError', 'terminal InvalidParameter'],
  [503, 'RequestLimitExceeded', 'unreachable Throttled'],
  [400, 'ThrottlingException', 'unreachable Throttled'],
  [429, undefined, 'unreachable Throttled'],
  [500, 'AuthFailure', 'unreachable CloudUnreachable'],
  [400, 'IDPCommunicationError', 'unreachable CloudUnreachable'],
  [400, 'constructor', 'unreachable CloudUnreachable'],
  [403, undefined, 'unreachable CloudUnreachable'],
])('%i %s is %s', (status, code, wanted) => {
  const { outcome, reason } = refused(status, code);
  expect(`${outcome} ${reason}`).toBe(wanted);
});

it('passes Retry-After on', () => {
  expect(refused(400, 'Throttling', { retryAfterMs: 7000 }).retryAfterMs).toBe(7000);
});

it('a clock that stays wrong is no terminal failure', () => {
  expect(classify(new ClockSkewError()).outcome).toBe('unreachable');
});

it.each(['aws-sdk-js-session-', 'aws-sdk-js-', 'botocore-session-'])(
  'a refusal reads the same for each session named %s and the time',
  (prefix) => {
    const user = 'User: arn:aws:sts::123456789012:assumed-role/reader';
    const detail = `${user}/${prefix}${Date.now()} is not authorized`;
    expect(refused(403, 'UnauthorizedOperation', { detail }).said).toBe(
      `${user}/<session> is not authorized`,
    );
  },
);

it('an OIDC provider that STS cannot reach is no terminal failure', () => {
  const detail = "Couldn't retrieve verification key from your identity provider";
  expect(refused(400, 'InvalidIdentityToken', { detail }).outcome).toBe('unreachable');
});
