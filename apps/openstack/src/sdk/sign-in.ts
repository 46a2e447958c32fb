import { NoAnswerError, type Clock, type SignedIn } from '@bellwether/core/provider';
import * as z from 'zod';
import type { Auth } from '../clouds/auth.ts';
import type { Cloud } from '../clouds/cloud.ts';
import { catalogSchema, rootOf } from './catalog.ts';
import type { Http } from './http.ts';
import type { Session } from './session.ts';

const issued = z.object({
  token: z.object({
    // Without it, the token is used until it is refused.
    expires_at: z.iso.datetime({ offset: true }).transform(Date.parse).optional().catch(undefined),
    project: z.object({ id: z.string() }).optional().catch(undefined),
    catalog: catalogSchema.nullish().transform((catalog) => catalog ?? []),
  }),
});

function requestFor(auth: Auth): { json?: object; headers?: Record<string, string> } {
  const { method, secret } = auth;
  const post = (proof: object, project?: object) => ({
    json: {
      auth: { identity: { methods: [method], [method]: proof }, scope: project && { project } },
    },
  });
  switch (method) {
    case 'password':
      return post({ user: { ...auth.user, password: secret } }, auth.project);
    case 'application_credential':
      // It is bound to its project, and Keystone refuses it with a scope.
      return post({ ...auth.credential, secret });
    case 'token':
      // Exchanged with no project it would lose its scope, so it is used as it is.
      return auth.project
        ? post({ id: secret }, auth.project)
        : { headers: { 'x-auth-token': secret, 'x-subject-token': secret } };
  }
}

/** Fetches a token and a catalog from Keystone v3. */
export async function signIn(
  cloud: Cloud,
  http: Http,
  { signal, clock }: { signal: AbortSignal; clock: Clock },
): Promise<SignedIn<Session>> {
  const request = requestFor(cloud.auth);
  const { body, header } = await http({
    service: 'identity',
    url: new URL(`${cloud.authUrl}/auth/tokens`),
    ...request,
    expect: issued,
    trust: cloud,
    signal,
    clock,
  });
  const token = header('x-subject-token') ?? request.headers?.['x-subject-token'];
  if (!token) throw new NoAnswerError("Keystone's answer holds no token");

  const { catalog, project, expires_at: expiresAt } = body.token;
  const session: Session = {
    rootOf: (service) => rootOf(service, { cloud, catalog, projectId: project?.id }),
    async get({ serviceClock, ...read }) {
      const headers = { ...read.headers, 'x-auth-token': token };
      const sentAt = clock.elapsed();
      const reply = await http({ ...read, headers, trust: cloud, clock });
      serviceClock?.onReply(reply.header('date'), sentAt);
      return reply.body;
    },
  };
  return { session, expiresAt, secrets: [token] };
}
