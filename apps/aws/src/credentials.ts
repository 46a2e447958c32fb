import {
  FindingError,
  invalidCredentials,
  optionalSecretLine,
  secretLine,
  type SecretData,
} from '@bellwether/core/provider';
import type { AwsSpec } from './kind.ts';

export interface Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string | undefined;
}

export interface Role {
  arn: string;
  externalId?: string | undefined;
  sessionName?: string | undefined;
  durationSeconds?: number | undefined;
  /** Session policies, which narrow what the role allows. */
  policy?: string | undefined;
  policyArns?: string[] | undefined;
}

export interface Credentials {
  /** `ambient` is the process's own identity: the SDK's default chain. */
  identity: ({ type: 'keys' } & Keys) | { type: 'ambient' };
  region: string;
  /** Assumed in order, each with the keys that the one before gave. */
  roles: Role[];
}

type Scope = Pick<AwsSpec, 'region' | 'roleArn' | 'externalId'>;

const scopeOf = ({ region, roleArn, externalId }: Scope) => ({
  region,
  roles: roleArn ? [{ arn: roleArn, externalId }] : [],
});

/** `names` are the Secret's keys. */
export function readKeys(secret: SecretData, names: Record<keyof Keys, string>): Keys {
  const accessKeyId = secretLine(secret, names.accessKeyId);
  const secretAccessKey = secretLine(secret, names.secretAccessKey);
  const sessionToken = optionalSecretLine(secret, names.sessionToken);
  // These two go into headers. Their values are not shown: a mixed-up key may hold the secret.
  if (!/^[\w-]{1,128}$/.test(accessKeyId)) {
    throw new FindingError(invalidCredentials(`${names.accessKeyId} is not an access key ID`));
  }
  if (sessionToken && !/^[!-~]+$/.test(sessionToken)) {
    throw new FindingError(invalidCredentials(`${names.sessionToken} is not a session token`));
  }
  return { accessKeyId, secretAccessKey, sessionToken };
}

export function readCredentials(secret: SecretData, spec: Scope): Credentials {
  const keys = readKeys(secret, {
    accessKeyId: 'AWS_ACCESS_KEY_ID',
    secretAccessKey: 'AWS_SECRET_ACCESS_KEY',
    sessionToken: 'AWS_SESSION_TOKEN',
  });
  return { identity: { type: 'keys', ...keys }, ...scopeOf(spec) };
}

export const ambientCredentials = (spec: Scope): Credentials => ({
  identity: { type: 'ambient' },
  ...scopeOf(spec),
});

export const secretsOfKeys = ({ secretAccessKey, sessionToken }: Keys): string[] =>
  sessionToken ? [secretAccessKey, sessionToken] : [secretAccessKey];

export const secretsIn = ({ identity, roles }: Credentials): string[] => [
  ...(identity.type === 'keys' ? secretsOfKeys(identity) : []),
  ...roles.flatMap(({ externalId }) => externalId ?? []),
];

/** AWS throttles by account and region. Only a role's ARN names the account; else the key stands in. */
export function accountOf({ identity, region, roles }: Credentials): string {
  const accountId = roles.at(-1)?.arn.split(':')[4];
  return `${accountId ?? (identity.type === 'keys' ? identity.accessKeyId : 'ambient')}/${region}`;
}
