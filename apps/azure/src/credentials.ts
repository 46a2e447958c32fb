import {
  FindingError,
  invalidCredentials,
  secretLine,
  type SecretData,
} from '@bellwether/core/provider';
import { guidPattern } from './kind.ts';

export type Credentials =
  | { type: 'clientSecret'; tenantId: string; clientId: string; clientSecret: string }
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
  const clientSecret = secretLine(secret, 'AZURE_CLIENT_SECRET');
  // The values are not shown: a mixed-up key may hold the secret.
  if (!isTenantId(tenantId)) {
    throw new FindingError(invalidCredentials('AZURE_TENANT_ID is neither a GUID nor a domain'));
  }
  if (!guidPattern.test(clientId)) {
    throw new FindingError(invalidCredentials('AZURE_CLIENT_ID is not a GUID'));
  }
  return { type: 'clientSecret', tenantId, clientId, clientSecret };
}

export const secretsIn = (credentials: Credentials): string[] =>
  'clientSecret' in credentials ? [credentials.clientSecret] : [];

export const principalOf = (credentials: Credentials): string =>
  'clientId' in credentials ? credentials.clientId : credentials.type;
