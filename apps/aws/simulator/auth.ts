// Signature Version 4, and what each service says to a request that fails it.
import { createHash, createHmac, randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { callerArn, type AccessKey, type Cloud } from './cloud.ts';
import { ApiError, services, type Service } from './protocol.ts';

const MAX_SKEW_MS = 15 * 60_000;

export interface Signed {
  keyId: string;
  /** Date, region, service and `aws4_request`. */
  scope: string[];
  headerNames: string;
  signature: string;
}

export function parseAuthorization(header = ''): Signed | undefined {
  const pattern = /^AWS4-HMAC-SHA256 Credential=(\S+?), ?SignedHeaders=(\S+?), ?Signature=(\w+)$/;
  const [, credential, headerNames = '', signature = ''] = pattern.exec(header) ?? [];
  if (!credential) return undefined;
  const [keyId = '', ...scope] = credential.split('/');
  return { keyId, scope, headerNames, signature };
}

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const hmac = (key: Buffer, text: string): Buffer => createHmac('sha256', key).update(text).digest();

function signatureOf(request: IncomingMessage, body: string, signed: Signed, secret: string) {
  const { method, url = '', headers } = request;
  const [path, query = ''] = url.split('?');
  const lines = signed.headerNames.split(';').map((name) => `${name}:${String(headers[name])}`);
  const canonical = [method, path, query, ...lines, '', signed.headerNames, sha256(body)].join(
    '\n',
  );
  const scope = signed.scope.join('/');
  const toSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical)].join('\n');
  return hmac(signed.scope.reduce(hmac, Buffer.from(`AWS4${secret}`)), toSign).toString('hex');
}

export function authenticate(
  cloud: Cloud,
  service: Service,
  { request, body, signed }: { request: IncomingMessage; body: string; signed?: Signed },
): AccessKey {
  if (!signed) {
    throw new ApiError(
      403,
      'MissingAuthenticationToken',
      'Request is missing Authentication Token',
    );
  }
  const refusal = (code: string, message: string) =>
    service === 'ec2'
      ? new ApiError(
          401,
          'AuthFailure',
          'AWS was not able to validate the provided access credentials',
        )
      : new ApiError(403, code, message);

  const key = cloud.keys.get(signed.keyId);
  if (key?.state !== 'active' || key.session?.token !== request.headers['x-amz-security-token']) {
    throw refusal('InvalidClientTokenId', 'The security token included in the request is invalid.');
  }
  const date = String(request.headers['x-amz-date']);
  const signedAt = Date.parse(date.replace(/^(....)(..)(..T..)(..)/, '$1-$2-$3:$4:'));
  if (Math.abs(signedAt - cloud.now()) > MAX_SKEW_MS) {
    throw refusal(
      'SignatureDoesNotMatch',
      `Signature expired: ${date} is not within 15 min. of now`,
    );
  }
  const isForService = signed.scope[2] === services[service].iam;
  if (!isForService || signatureOf(request, body, signed, key.secret) !== signed.signature) {
    throw refusal(
      'SignatureDoesNotMatch',
      'The request signature we calculated does not match the signature you provided. ' +
        `The String-to-Sign should have been 'AWS4-HMAC-SHA256\n${date}\n${sha256(date + body)}'`,
    );
  }
  if (key.session && key.session.expiresAt <= cloud.now()) {
    throw service === 'ec2'
      ? new ApiError(400, 'RequestExpired', 'Request has expired.')
      : new ApiError(403, 'ExpiredToken', 'The security token included in the request is expired');
  }
  return key;
}

export function authorize(key: AccessKey, service: Service, operation: string): void {
  const action = `${services[service].iam}:${operation}`;
  const { allowed, denied } = key.principal;
  if (allowed?.has(action) !== false && !denied.has(action) && !denied.has('*')) return;
  const text = `User: ${callerArn(key)} is not authorized to perform: ${action} because no identity-based policy allows the ${action} action`;
  if (service !== 'ec2') throw new ApiError(403, 'AccessDenied', text);
  throw new ApiError(
    403,
    'UnauthorizedOperation',
    `You are not authorized to perform this operation. ${text}. Encoded authorization failure message: ${randomBytes(60).toString('base64url')}`,
  );
}
