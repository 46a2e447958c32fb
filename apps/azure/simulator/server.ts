// Azure Resource Manager and Microsoft Entra ID over HTTPS on loopback, so that the real SDKs run.
import type { IncomingMessage } from 'node:http';
import {
  CallRecord,
  Faults,
  loopbackCertificate,
  serveHttps,
  type LoopbackServer,
} from '@bellwether/testkit';
import { addAccount, type Account } from './account.ts';
import { answerArm } from './arm.ts';
import type { Call } from './calls.ts';
import { Cloud } from './cloud.ts';
import { discover, issueToken } from './entra.ts';
import { misbehave, type Fault } from './faults.ts';
import { armError, send, type Reply } from './reply.ts';
import { route } from './routes.ts';

export interface AzureSimulatorOptions {
  /** `counts` spares a benchmark the memory of a list of calls. */
  keep?: 'calls' | 'counts';
  /** Resources on one page of a list. */
  pageSize?: number;
}

export interface AzureSimulator {
  armEndpoint: string;
  authorityHost: string;
  /** The flags and environment that point `bellwether-azure` here. */
  flags: string[];
  env: { NODE_EXTRA_CA_CERTS: string };
  calls: CallRecord<Call>;
  addAccount: (resourceGroup?: string) => Account;
  inject: Faults<Call, Fault>['inject'];
  stop: () => Promise<void>;
}

/** Names the call that a request makes, and how a healthy service would answer it. */
type Service = (url: URL, request: IncomingMessage, body: string) => [Call, () => Reply];

const unknownCall = (service: Call['service']): ReturnType<Service> => [
  { service, operation: 'unknown', scope: '' },
  () => armError(400, 'InvalidRequestUri', 'The request URI is not valid.'),
];

export async function startAzureSimulator({
  keep = 'calls',
  pageSize = 50,
}: AzureSimulatorOptions = {}): Promise<AzureSimulator> {
  const { cert, key, caFile } = await loopbackCertificate();
  const cloud = new Cloud();
  const calls = new CallRecord<Call>(keep);
  const faults = new Faults<Call, Fault>();

  const serve = (service: Service) =>
    serveHttps({ cert, key }, ({ url, request, body, response }) => {
      const [call, answer] = service(url, request, body);
      const hadCredentials = 'authorization' in request.headers || body.includes('client_secret');
      calls.add({ ...call, url: url.pathname + url.search, at: Date.now(), hadCredentials });

      const fault = faults.metBy(call);
      if (fault) misbehave(fault, { call, url, response, elsewhere: elsewhere.url });
      else send(response, answer());
    });

  const elsewhere: LoopbackServer = await serve(() => unknownCall('elsewhere'));

  const arm = await serve((url, { method, headers: { authorization } }) => {
    const found = route(url.pathname);
    if (!found || method !== 'GET') return unknownCall('resources');
    return [
      { service: found.service, operation: found.operation, scope: found.subscriptionId },
      () => answerArm(cloud, { route: found, url, authorization, pageSize }),
    ];
  });

  const entra = await serve((url, { method = '' }, body) => {
    const [, scope = '', ...rest] = url.pathname.split('/');
    switch (`${method} ${rest.join('/')}`) {
      case 'GET v2.0/.well-known/openid-configuration':
        return [
          { service: 'entra', operation: 'discover', scope },
          () => discover(cloud, url.origin, scope),
        ];
      case 'POST oauth2/v2.0/token':
        return [
          { service: 'entra', operation: 'token', scope },
          () => issueToken(cloud, arm.url, scope, new URLSearchParams(body)),
        ];
      default:
        return unknownCall('entra');
    }
  });

  return {
    armEndpoint: arm.url,
    authorityHost: entra.url,
    flags: ['--arm-endpoint', arm.url, '--authority-host', entra.url],
    env: { NODE_EXTRA_CA_CERTS: caFile },
    calls,
    addAccount: (resourceGroup = 'prod') => addAccount(cloud, resourceGroup),
    inject: faults.inject,
    async stop() {
      await Promise.all([arm.close(), entra.close(), elsewhere.close()]);
    },
  };
}
