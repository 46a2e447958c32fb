// Keystone, Neutron, Octavia and Nova over HTTPS on loopback, each under a path of one host.
import type { IncomingMessage } from 'node:http';
import {
  CallRecord,
  Faults,
  loopbackCertificate,
  serveHttps,
  type LoopbackServer,
} from '@bellwether/testkit';
import { addAccount, type Account } from './account.ts';
import type { Call } from './calls.ts';
import { Cloud } from './cloud.ts';
import { collections, type Collection } from './collections.ts';
import { misbehave, type Fault } from './faults.ts';
import { authenticate, describeToken } from './keystone.ts';
import { send, type Reply } from './reply.ts';
import { answerRead, ifAllowed } from './resources.ts';
import { summaries } from './summaries.ts';

export interface OpenStackSimulatorOptions {
  /** `counts` spares a benchmark the memory of a list of calls. */
  keep?: 'calls' | 'counts';
  /** The most items on one page of a list. */
  pageSize?: number;
  /** Holds a call's reply back. What it says is read before the wait, so it arrives stale. */
  delayMs?: (call: Call, url: URL) => number;
}

export interface OpenStackSimulator {
  url: string;
  /** None: a Secret from `secretFor` has the address and the CA. */
  flags: string[];
  /** Needed only where a Secret has no `cacert`. */
  env: { NODE_EXTRA_CA_CERTS: string };
  calls: CallRecord<Call>;
  addAccount: () => Account;
  inject: Faults<Call, Fault>['inject'];
  stop: () => Promise<void>;
}

/** Names the call that a request makes, and how a healthy service would answer it. */
type Router = (
  url: URL,
  request: IncomingMessage,
  body: string,
) => [Call, () => Reply, Collection?];

const unknownCall = (service: Call['service']): ReturnType<Router> => [
  { service, operation: 'unknown', scope: '' },
  () => ({ status: 404, body: { code: '404 Not Found', title: 'Not Found' } }),
];

export async function startOpenStackSimulator({
  keep = 'calls',
  pageSize = 1000,
  delayMs,
}: OpenStackSimulatorOptions = {}): Promise<OpenStackSimulator> {
  const { cert, key, ca, caFile } = await loopbackCertificate();
  const cloud = new Cloud();
  const calls = new CallRecord<Call>(keep);
  const faults = new Faults<Call, Fault>();

  const serve = (route: Router) =>
    serveHttps({ cert, key }, ({ url, request, body, response }) => {
      const [call, answer, collection] = route(url, request, body);
      const hadCredentials = 'x-auth-token' in request.headers || body.includes('"identity"');
      calls.add({ ...call, url: url.pathname + url.search, at: Date.now(), hadCredentials });

      const fault = faults.metBy(call);
      if (fault) {
        return misbehave(fault, { call, collection, url, response, elsewhere: elsewhere.url });
      }
      const reply = answer();
      const finish = () => {
        const aheadMs = cloud.tokens.get(String(request.headers['x-auth-token']))?.project
          .clockAheadMs;
        if (aheadMs) response.setHeader('date', new Date(Date.now() + aheadMs).toUTCString());
        send(response, reply);
      };
      const waitMs = delayMs?.(call, url);
      if (waitMs) setTimeout(finish, waitMs).unref();
      else finish();
    });

  const elsewhere: LoopbackServer = await serve(() => unknownCall('elsewhere'));

  const api = await serve((url, { method, headers }, body) => {
    const tokenId = String(headers['x-auth-token']);
    const token = cloud.tokens.get(tokenId);
    if (url.pathname === '/identity/v3/auth/tokens') {
      const [project, answer] =
        method === 'POST'
          ? authenticate(cloud, body)
          : [token?.project, () => describeToken(cloud, tokenId)];
      return [{ service: 'identity', operation: 'token', scope: project?.projectId ?? '' }, answer];
    }
    const scope = token?.project.projectId ?? '';
    const summary = summaries.find(({ path }) => path.test(url.pathname));
    if (summary && method === 'GET') {
      const { service, operation, path, answer } = summary;
      const id = path.exec(url.pathname)?.[1] ?? '';
      return [
        { service, operation, scope },
        () => ifAllowed(token, service, ({ project }) => answer(project, id)),
      ];
    }
    const collection = collections.find(({ path }) => path.test(url.pathname));
    if (!collection || method !== 'GET') return unknownCall('identity');
    const { service, resource, path } = collection;
    const id = path.exec(url.pathname)?.[1];
    const novaVersion = headers['x-openstack-nova-api-version']?.toString();
    const operation = id ? (`get${resource}` as const) : (`list${resource}s` as const);
    return [
      { service, operation, scope },
      () => answerRead({ collection, id, url, token, pageSize, novaVersion }),
      collection,
    ];
  });

  return {
    url: api.url,
    flags: [],
    env: { NODE_EXTRA_CA_CERTS: caFile },
    calls,
    addAccount: () => addAccount(cloud, api.url, ca),
    inject: faults.inject,
    async stop() {
      await Promise.all([api.close(), elsewhere.close()]);
    },
  };
}
