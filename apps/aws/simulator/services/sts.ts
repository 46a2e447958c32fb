import { callerArn, type Cloud, type Role } from '../cloud.ts';
import { ApiError, type Actions, type Elements } from '../protocol.ts';

function startSession(cloud: Cloud, role: Role, params: URLSearchParams): Elements {
  const name = params.get('RoleSessionName') ?? '';
  if (!/^[\w+=,.@-]{2,64}$/.test(name)) {
    throw new ApiError(400, 'ValidationError', "'roleSessionName' failed to satisfy constraint");
  }
  const seconds = role.sessionSeconds ?? Number(params.get('DurationSeconds') ?? 3600);
  const issued = cloud.issueKey(role, { name, seconds });
  return {
    AssumedRoleUser: { Arn: callerArn(issued) },
    Credentials: {
      AccessKeyId: issued.id,
      SecretAccessKey: issued.secret,
      SessionToken: issued.session?.token,
      Expiration: new Date(cloud.now() + seconds * 1000).toISOString(),
    },
  };
}

export const sts: Actions = {
  AssumeRole({ params, cloud, key }) {
    const arn = params.get('RoleArn') ?? '';
    const role = cloud.roles.get(arn);
    const hasExternalId = !role?.externalId || role.externalId === params.get('ExternalId');
    // An unknown role, a lack of trust and a wrong external ID all read the same.
    if (!role?.trusts.has(key.principal.arn) || !hasExternalId) {
      const text = `User: ${callerArn(key)} is not authorized to perform: sts:AssumeRole on resource: ${arn}`;
      throw new ApiError(403, 'AccessDenied', text);
    }
    return startSession(cloud, role, params);
  },
};

export function assumeRoleWithWebIdentity(cloud: Cloud, params: URLSearchParams): Elements {
  const role = cloud.roles.get(params.get('RoleArn') ?? '');
  if (role?.webIdentityToken !== params.get('WebIdentityToken')) {
    throw new ApiError(
      403,
      'AccessDenied',
      'Not authorized to perform sts:AssumeRoleWithWebIdentity',
    );
  }
  return startSession(cloud, role, params);
}
