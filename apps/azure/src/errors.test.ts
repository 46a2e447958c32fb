import { NoAnswerError } from '@bellwether/core/provider';
import { expect, it } from 'vitest';
import { classify } from './errors.ts';
import { isAbsence, RefusedError } from './failures.ts';

const refusal = (status, code, more = {}) =>
  new RefusedError({ service: 'Resource Manager', status, code, detail: 'their words', ...more });

it.each([
  [401, 'AADSTS7000215', 'Unauthenticated', 'ERR_INFRA_UNAUTHENTICATED'],
  [401, 'AADSTS7000222', 'Unauthenticated', 'ERR_INFRA_UNAUTHENTICATED'],
  [400, 'AADSTS700016', 'Unauthenticated', 'ERR_INFRA_UNAUTHENTICATED'],
  [400, 'AADSTS7000112', 'Unauthenticated', 'ERR_INFRA_UNAUTHENTICATED'],
  [400, 'AADSTS90002', 'Unauthenticated', 'ERR_INFRA_UNAUTHENTICATED'],
  [400, 'AADSTS500011', 'WrongCloud', 'ERR_CONFIGURATION_PROBLEM'],
  [400, 'AADSTS900382', 'WrongCloud', 'ERR_CONFIGURATION_PROBLEM'],
  [400, 'AADSTS900432', 'WrongCloud', 'ERR_CONFIGURATION_PROBLEM'],
  [401, 'ExpiredAuthenticationToken', 'Unauthenticated', 'ERR_INFRA_UNAUTHENTICATED'],
  [401, 'InvalidAuthenticationTokenTenant', 'Unauthenticated', 'ERR_INFRA_UNAUTHENTICATED'],
  [403, 'AuthorizationFailed', 'Unauthorized', 'ERR_INFRA_UNAUTHORIZED'],
  [404, 'SubscriptionNotFound', 'SubscriptionNotFound', 'ERR_CONFIGURATION_PROBLEM'],
  [
    409,
    'MissingSubscriptionRegistration',
    'MissingSubscriptionRegistration',
    'ERR_CONFIGURATION_PROBLEM',
  ],
])('%i %s needs a person', (status, code, reason, errorCode) => {
  expect(classify(refusal(status, code))).toMatchObject({
    outcome: 'terminal',
    reason,
    codes: [errorCode],
    message: expect.stringContaining(code),
    said: 'their words',
    // A Cluster API identity has no such keys.
    advice: expect.stringMatching(/^(?!.*AZURE_).+/),
  });
});

it.each([
  [500, 'InternalServerError'],
  [503, 'AADSTS90033'],
  [503, 'SubscriptionNotFound'],
  [401, undefined],
  [403, undefined],
  [404, undefined],
  [307, undefined],
])('%i %s is unreachable, and its body is left out', (status, code) => {
  const finding = classify(refusal(status, code));
  expect(finding).toMatchObject({ outcome: 'unreachable', reason: 'CloudUnreachable' });
  expect(JSON.stringify(finding)).not.toContain('their words');
});

it.each([
  [400, 'SomethingNew'],
  [400, 'AADSTS90061'],
  [400, 'constructor'],
  [409, 'OperationNotAllowed'],
])("%i %s is unknown, so it is unreachable and keeps Azure's explanation", (status, code) => {
  expect(classify(refusal(status, code))).toMatchObject({
    reason: 'CloudUnreachable',
    message: expect.stringContaining(code),
    said: 'their words',
  });
});

it('goes by the status for throttling, and passes Retry-After on', () => {
  const wait = { retryAfterMs: 120_000 };
  expect(classify(refusal(429, 'OperationNotAllowed', wait))).toMatchObject({
    outcome: 'unreachable',
    reason: 'Throttled',
    ...wait,
  });
  expect(classify(refusal(503, 'ServiceUnavailable', wait))).toMatchObject(wait);
});

it('takes no answer for unreachable, and leaves what it does not know to core', () => {
  expect(classify(new NoAnswerError('silence'))).toMatchObject({ outcome: 'unreachable' });
  expect(classify(new TypeError('AADSTS7000215'))).toBeUndefined();
});

it.each([
  [404, 'ResourceNotFound', true],
  [404, 'NotFound', true],
  [404, 'ParentResourceNotFound', true],
  [404, 'ResourceGroupNotFound', true],
  [404, 'DeploymentNotFound', true],
  [404, 'SubscriptionNotFound', false],
  [404, undefined, false],
  [500, 'NotFound', false],
])('%i %s means absent: %s', (status, code, absent) => {
  expect(isAbsence(refusal(status, code))).toBe(absent);
});
