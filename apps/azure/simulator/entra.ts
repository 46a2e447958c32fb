// Microsoft Entra ID: OpenID discovery and the client credentials grant.
import { constants, randomUUID, verify, X509Certificate } from 'node:crypto';
import type { Cloud, Principal } from './cloud.ts';
import { entraError, ok, type Reply } from './reply.ts';

const TOKEN_SECONDS = 3599;
const JWT_BEARER = 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer';

const unknownTenant = (error: string, tenantId: string): Reply =>
  entraError(
    400,
    error,
    90002,
    `Tenant '${tenantId}' not found. Check to make sure you have the correct tenant ID and are signing into the correct cloud.`,
  );

export function discover(cloud: Cloud, origin: string, tenantId: string): Reply {
  if (!cloud.tenants.has(tenantId)) return unknownTenant('invalid_tenant', tenantId);
  const base = `${origin}/${tenantId}`;
  return ok({
    issuer: `${base}/v2.0`,
    token_endpoint: `${base}/oauth2/v2.0/token`,
    authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
    end_session_endpoint: `${base}/oauth2/v2.0/logout`,
    jwks_uri: `${base}/discovery/v2.0/keys`,
  });
}

const refusals: Record<Principal['state'], (clientId: string) => Reply | undefined> = {
  enabled: () => undefined,
  disabled: (clientId) =>
    entraError(400, 'unauthorized_client', 7000112, `Application '${clientId}' is disabled.`),
  secretExpired: (clientId) =>
    entraError(
      401,
      'invalid_client',
      7000222,
      `The provided client secret keys for app '${clientId}' are expired.`,
    ),
};

/** The assertion's header names the certificate by its thumbprint, and its key signs it, as PS256. */
function isSignedWith(pem: string, assertion: string): boolean {
  const { publicKey: key, fingerprint256 } = new X509Certificate(pem);
  const [header = '', claims = '', signature = ''] = assertion.split('.');
  const thumbprint = Buffer.from(fingerprint256.replaceAll(':', ''), 'hex').toString('base64url');
  return (
    Buffer.from(header, 'base64url').toString().includes(`"x5t#S256":"${thumbprint}"`) &&
    verify(
      'sha256',
      Buffer.from(`${header}.${claims}`),
      { key, padding: constants.RSA_PKCS1_PSS_PADDING },
      Buffer.from(signature, 'base64url'),
    )
  );
}

export function issueToken(
  cloud: Cloud,
  audience: string,
  tenantId: string,
  form: URLSearchParams,
): Reply {
  if (!cloud.tenants.has(tenantId)) return unknownTenant('invalid_request', tenantId);
  if (form.get('grant_type') !== 'client_credentials') {
    return entraError(400, 'unsupported_grant_type', 70003, 'The grant type is not supported.');
  }

  const clientId = form.get('client_id') ?? '';
  const principal = cloud.principals.get(clientId.toLowerCase());
  if (principal?.tenantId !== tenantId) {
    const text = `Application with identifier '${clientId}' was not found in the directory '${tenantId}'.`;
    return entraError(400, 'unauthorized_client', 700016, text);
  }
  if (form.get('client_assertion_type') === JWT_BEARER) {
    const assertion = form.get('client_assertion') ?? '';
    if (principal.certificate) {
      if (!isSignedWith(principal.certificate, assertion)) {
        const text = `The certificate with identifier used to sign the client assertion is not registered on application '${clientId}'.`;
        return entraError(401, 'invalid_client', 700027, text);
      }
    } else if (assertion !== principal.federatedToken) {
      const text = 'No matching federated identity record found for presented assertion subject.';
      return entraError(401, 'invalid_client', 700213, text);
    }
  } else if (form.get('client_secret') !== principal.secret) {
    const text = `Invalid client secret provided. Ensure the secret being sent in the request is the client secret value, not the client secret ID, for a secret added to app '${clientId}'.`;
    return entraError(401, 'invalid_client', 7000215, text);
  }
  const refusal = refusals[principal.state](clientId);
  if (refusal) return refusal;

  const scope = form.get('scope') ?? '';
  if (!scope.split(' ').includes(`${audience}/.default`)) {
    const text = `The resource principal named ${scope} was not found in the tenant named ${tenantId}.`;
    return entraError(400, 'invalid_resource', 500011, text);
  }

  const token = randomUUID();
  cloud.tokens.set(token, {
    principal,
    mayRead: new Set(principal.mayRead),
    epoch: principal.tokenEpoch,
    expiresAt: Date.now() + TOKEN_SECONDS * 1000,
  });
  return ok({
    token_type: 'Bearer',
    expires_in: TOKEN_SECONDS,
    ext_expires_in: TOKEN_SECONDS,
    access_token: token,
  });
}
