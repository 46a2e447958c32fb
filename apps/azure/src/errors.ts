// The error table: what each of Azure's refusals means for a check.
// Advice names no key, since the credentials may be a Secret's, an identity's or the process's.
import {
  classifyTransient,
  misconfigured,
  unauthenticated,
  unauthorized,
  unreachable,
  type Details,
  type Finding,
} from '@bellwether/core/provider';
import { RefusedError } from './failures.ts';

type Row = [make: (message: string, details: Details) => Finding, advice: string];

const misconfiguredAs =
  (reason: string): Row[0] =>
  (message, details) =>
    misconfigured(reason, message, details);

const noFederation: Row = [
  unauthenticated,
  "Give the app a federated credential for this cluster's issuer and service account.",
];
const noApp: Row = [unauthenticated, 'Correct the client ID or the tenant ID.'];
const noTenant: Row = [unauthenticated, 'Correct the tenant ID, or --cloud.'];
const wrongCloud: Row = [
  misconfiguredAs('WrongCloud'),
  'Set --cloud, or --arm-endpoint, to the cloud that this tenant is in.',
];
const noSubscription: Row = [
  misconfiguredAs('SubscriptionNotFound'),
  'Correct subscriptionId, or give the principal a role in that subscription.',
];
const subscriptionDisabled: Row = [
  misconfiguredAs('SubscriptionDisabled'),
  'Enable the subscription again.',
];
const apiVersionUnsupported: Row = [
  misconfiguredAs('ApiVersionUnsupported'),
  'Check --cloud or --arm-endpoint: this cloud lacks the API version that Bellwether uses.',
];

const byCode = new Map<string, Row>(
  Object.entries({
    AADSTS7000215: [unauthenticated, "Give the client secret's value, not its ID."],
    AADSTS7000222: [unauthenticated, 'Make a new client secret, and replace the expired one.'],
    AADSTS700027: [unauthenticated, 'Add the certificate to the app, or replace an expired one.'],
    AADSTS700016: noApp,
    AADSTS7000112: [unauthenticated, 'Enable the app in Entra ID, or use another.'],
    AADSTS7000229: [unauthenticated, 'Create a service principal for the app in this tenant.'],
    AADSTS53003: [unauthenticated, 'Let the app through the Conditional Access policy.'],
    invalid_client: [unauthenticated, 'Correct the client ID or its secret.'],
    unauthorized_client: noApp,
    AADSTS90002: noTenant,
    AADSTS900023: noTenant,
    AADSTS70021: noFederation,
    AADSTS700211: noFederation,
    AADSTS700212: noFederation,
    AADSTS700213: noFederation,
    AADSTS500011: wrongCloud,
    AADSTS90038: wrongCloud,
    AADSTS900382: wrongCloud,
    AADSTS900432: wrongCloud,
    InvalidAuthenticationTokenTenant: [
      unauthenticated,
      "Use a principal of the subscription's own tenant, or correct subscriptionId.",
    ],
    SubscriptionNotFound: noSubscription,
    InvalidSubscriptionId: noSubscription,
    DisabledSubscription: subscriptionDisabled,
    ReadOnlyDisabledSubscription: subscriptionDisabled,
    MissingSubscriptionRegistration: [
      misconfiguredAs('MissingSubscriptionRegistration'),
      'Register the resource provider with "az provider register".',
    ],
    InvalidApiVersionParameter: apiVersionUnsupported,
    NoRegisteredProviderFound: apiVersionUnsupported,
  } satisfies Record<string, Row>),
);

const byStatus: Partial<Record<number, Row>> = {
  401: [unauthenticated, 'Check the credentials, and that they belong to this cloud.'],
  403: [
    unauthorized,
    'Give the principal the Reader role on the resource group; it can take 10 minutes to apply.',
  ],
};

export function classify(error: unknown): Finding | undefined {
  if (!(error instanceof RefusedError)) return classifyTransient(error);

  const { status, code, detail, retryAfterMs } = error.refusal;
  // Compute throttles with the code that also means quota, so the status decides.
  if (status === 429) return classifyTransient(error);
  // A refusal without Azure's own error body comes from something on the way, such as a proxy.
  // An outage's words are left out, since they change from one answer to the next.
  if (!code || status >= 500) return classifyTransient(error);
  const row = byCode.get(code) ?? byStatus[status];
  if (!row) return { ...unreachable(error.message, retryAfterMs), said: detail };

  const [make, advice] = row;
  return make(error.message, { said: detail, advice });
}
