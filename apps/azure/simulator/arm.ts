// Azure Resource Manager: who may ask, and where the answer comes from.
import type { Cloud, Subscription } from './cloud.ts';
import { inGroup, inSubscription, type ArmRequest } from './operations.ts';
import { armError, ok, type Reply } from './reply.ts';

export function answerArm(cloud: Cloud, request: ArmRequest): Reply {
  const { route, url, authorization } = request;
  if (!url.searchParams.has('api-version')) {
    const text = 'The api-version query parameter (?api-version=) is required for all requests.';
    return armError(400, 'MissingApiVersionParameter', text);
  }
  if (!authorization) {
    const text = "Authentication failed. The 'Authorization' header is missing.";
    return armError(401, 'AuthenticationFailed', text);
  }
  const token = cloud.tokens.get(authorization.replace(/^Bearer /, ''));
  if (!token || token.epoch !== token.principal.tokenEpoch) {
    return armError(401, 'InvalidAuthenticationToken', 'The access token is invalid.');
  }
  if (token.expiresAt < Date.now()) {
    const text = `The access token expiry UTC time '${new Date(token.expiresAt).toISOString()}' is earlier than current UTC time '${new Date().toISOString()}'.`;
    return armError(401, 'ExpiredAuthenticationToken', text);
  }

  const subscription = cloud.subscriptions.get(route.subscriptionId);
  if (!subscription) {
    const text = `The subscription '${route.subscriptionId}' could not be found.`;
    return armError(404, 'SubscriptionNotFound', text);
  }
  if (subscription.tenantId !== token.principal.tenantId) {
    const text = `The access token is from the wrong issuer 'https://sts.windows.net/${token.principal.tenantId}/'. It must match the tenant 'https://sts.windows.net/${subscription.tenantId}/' associated with this subscription.`;
    return armError(401, 'InvalidAuthenticationTokenTenant', text);
  }
  const isOutOfScope = route.group === undefined && token.principal.isGroupScoped;
  if (
    isOutOfScope ||
    !token.mayRead.has(route.service) ||
    !token.principal.mayRead.has(route.service)
  ) {
    // A list of the whole subscription is cut down to what the caller may read, and not refused.
    if (route.group === undefined && !isOutOfScope && route.name === '') return ok({ value: [] });
    const { clientId } = token.principal;
    const text = `The client '${clientId}' with object id '${clientId}' does not have authorization to perform action '${route.type}/read' over scope '${url.pathname}' or the scope is invalid. If access was recently granted, please refresh your credentials.`;
    return armError(403, 'AuthorizationFailed', text);
  }
  if (subscription.unregistered.has(route.service)) {
    const text = `The subscription is not registered to use namespace '${route.type.replace(/\/.*/, '')}'.`;
    return armError(409, 'MissingSubscriptionRegistration', text);
  }

  if (subscription.lacksResourceGraph) url.searchParams.delete('useResourceGraph');
  const reply = operate(subscription, request);
  const isCharged =
    route.operation === 'listVirtualMachines' && !url.searchParams.has('useResourceGraph');
  return isCharged ? charged(subscription, reply) : reply;
}

function operate(subscription: Subscription, request: ArmRequest): Reply {
  const { route } = request;
  if (route.group === undefined) return inSubscription(subscription, request);
  const group = subscription.groups.get(route.group);
  return group
    ? inGroup[route.operation](group, request)
    : armError(404, 'ResourceGroupNotFound', `Resource group '${route.group}' could not be found.`);
}

/** Each page of a list of machines takes one from the bucket, and tells what is left. */
function charged(subscription: Subscription, reply: Reply): Reply {
  const before = subscription.machineListsLeft;
  const left = Math.max(0, (before ?? 900) - 1);
  if (before !== undefined) subscription.machineListsLeft = left;
  const headers = { 'x-ms-ratelimit-remaining-resource': `Microsoft.Compute/HighCostGet;${left}` };
  if (before !== 0) return { ...reply, headers };
  const text = 'The server rejected the request because too many requests have been received.';
  return {
    ...armError(429, 'OperationNotAllowed', text),
    headers: { ...headers, 'retry-after': '60' },
  };
}
