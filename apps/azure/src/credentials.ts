import {
  FindingError,
  invalidCredentials,
  optionalSecretLine,
  secretLine,
  type SecretData,
} from '@bellwether/core/provider';
import { guidPattern } from './kind.ts';

export type Credentials =
  | { type: 'clientSecret'; tenantId: string; clientId: string; clientSecret: string }
  | {
      type: 'clientCertificate';
      tenantId: string;
      clientId: string;
      /** PEM, with the private key. */
      certificate: string;
      password: string | undefined;
      sendCertificateChain: boolean;
    }
  /** An app that trusts the controller's service account, whose token is in `tokenFilePath`. */
  | { type: 'workloadIdentity'; tenantId: string; clientId: string; tokenFilePath: string }
  /** The process's own identity: the SDK's default chain. */
  | { type: 'ambient' };

const domainPattern = /^[a-z0-9-]+(\.[a-z0-9-]+)+$/i;

export const isTenantId = (text: string): boolean =>
  guidPattern.test(text) || domainPattern.test(text);

export function readCredentials(secret: SecretData): Credentials {
  const tenantId = secretLine(secret, 'AZURE_TENANT_ID').toLowerCase();
  const clientId = secretLine(secret, 'AZURE_CLIENT_ID').toLowerCase();
  // The values are not shown: a mixed-up key may hold the secret.
  if (!isTenantId(tenantId)) {
    throw new FindingError(invalidCredentials('AZURE_TENANT_ID is neither a GUID nor a domain'));
  }
  if (!guidPattern.test(clientId)) {
    throw new FindingError(invalidCredentials('AZURE_CLIENT_ID is not a GUID'));
  }
  // As in Azure's SDKs, a client secret comes before a certificate.
  const certificate = secret.AZURE_CLIENT_CERTIFICATE?.trim();
  if (!certificate || optionalSecretLine(secret, 'AZURE_CLIENT_SECRET')) {
    const clientSecret = secretLine(secret, 'AZURE_CLIENT_SECRET');
    return { type: 'clientSecret', tenantId, clientId, clientSecret };
  }
  const sendChain = optionalSecretLine(secret, 'AZURE_CLIENT_SEND_CERTIFICATE_CHAIN') ?? '';
  return {
    type: 'clientCertificate',
    tenantId,
    clientId,
    certificate,
    password: optionalSecretLine(secret, 'AZURE_CLIENT_CERTIFICATE_PASSWORD'),
    sendCertificateChain: /^(true|1)$/i.test(sendChain),
  };
}

export function secretsIn(credentials: Credentials): string[] {
  if (credentials.type === 'clientSecret') return [credentials.clientSecret];
  if (credentials.type !== 'clientCertificate') return [];
  const { certificate, password } = credentials;
  return password ? [certificate, password] : [certificate];
}

export const principalOf = (credentials: Credentials): string =>
  'clientId' in credentials ? credentials.clientId : credentials.type;
