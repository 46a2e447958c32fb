// The error table: what each of OpenStack's refusals means for a check.
import {
  classifyTransient,
  FindingError,
  invalidCredentials,
  misconfigured,
  throttled,
  unauthenticated,
  unauthorized,
  unreachable,
  type Finding,
} from '@bellwether/core/provider';
import { NoEndpointError, NoServerTagsError, NotAllowedError, RefusedError } from './failures.ts';
import { services, type Service } from './services.ts';

type Row = [make: typeof unauthenticated, advice: string];

const rejected: Row = [
  unauthenticated,
  'Check the credentials, their domain and their project in clouds.yaml, and that they have not expired.',
];
const needsReader: Row = [unauthorized, 'Give the user the reader role on the project.'];

const table: Record<Service | 'identity', Partial<Record<number, Row>>> = {
  identity: {
    400: [invalidCredentials, 'Correct "auth" in clouds.yaml.'],
    401: rejected,
    403: [unauthorized, 'Use credentials that may be scoped to this project.'],
    // A deleted application credential, or a token that has run out.
    404: rejected,
  },
  network: { 401: rejected, 403: needsReader },
  compute: { 401: rejected, 403: needsReader },
  'load-balancer': {
    401: rejected,
    403: [unauthorized, 'Give the user the load-balancer_observer role on the project.'],
  },
};

export function classify(error: unknown): Finding | undefined {
  if (error instanceof NotAllowedError) {
    return misconfigured('EndpointNotAllowed', error.message, { advice: error.advice });
  }
  if (error instanceof NoEndpointError) {
    const message = `the ${error.service} client could not be made, as ${error.message}`;
    return misconfigured(`${services[error.service].word}ClientInitFailed`, message, {
      advice:
        'Have the service added to the catalog, correct the region or interface, or remove this section.',
      cause: error.cloudLacksService ? 'resource' : 'access',
      // The session's catalog may predate the service.
      confirmBySignIn: 'ifSessionReused',
    });
  }
  if (error instanceof NoServerTagsError) {
    return misconfigured('ServerTagsUnsupported', error.message, {
      said: error.said,
      advice: "Select by metadata or ids, or use Nova's /v2.1 endpoint if this one is /v2.",
    });
  }
  if (!(error instanceof RefusedError)) return classifyTransient(error);

  const { service, status, said, retryAfterMs } = error.refusal;
  // Older clouds throttle with 413.
  if (status === 413) return throttled(retryAfterMs);
  // A refusal without the service's own error body comes from something on the way, such as a proxy.
  const row = said === undefined ? undefined : table[service][status];
  if (!row) {
    const transient = classifyTransient(error);
    return transient?.reason === 'CloudUnreachable' ? { ...transient, said } : transient;
  }

  const [make, advice] = row;
  return make(error.message, { said, advice });
}

/** What a failed sign-in means when the client certificate that clouds.yaml names was not sent. */
export function blameMissingCertificate(error: unknown, why: string): unknown {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  if (/CERTIFICATE_REQUIRED|BAD_CERTIFICATE/.test(code)) {
    return new FindingError(
      invalidCredentials(`Keystone asks for a client certificate, and ${why}`),
    );
  }
  // Other servers hang up, or answer with a page of their own. So may one that is in trouble.
  const refusal = error instanceof RefusedError ? error.refusal : undefined;
  const mayBeWhy = refusal
    ? refusal.said === undefined && [400, 403].includes(refusal.status)
    : /HANDSHAKE_FAILURE|ECONNRESET|EPIPE|UND_ERR_SOCKET/.test(code);
  if (!mayBeWhy) return error;
  return new FindingError(unreachable(`Keystone may want a client certificate, and ${why}`));
}
