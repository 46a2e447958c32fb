// EC2, Auto Scaling, both load balancing APIs, EKS, SQS and STS on one loopback port, so that the real SDK runs.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { CallRecord, Faults, serveOnLoopback } from '@bellwether/testkit';
import { addAccount, type Account } from './account.ts';
import { authenticate, authorize, parseAuthorization } from './auth.ts';
import { autoscaling } from './services/auto-scaling.ts';
import { Cloud, noResources, type AccessKey } from './cloud.ts';
import { ec2 } from './services/ec2.ts';
import { answerEks, eksRequestOf, sendJson } from './services/eks.ts';
import { misbehave, send, sendError, type Fault } from './faults.ts';
import { lifecycle } from './services/lifecycle.ts';
import { elb, elbv2 } from './services/load-balancing.ts';
import { ApiError, resultXml, services, type Call, type Service } from './protocol.ts';
import { answerSqs, Queue, sqsActionOf } from './services/sqs.ts';
import { assumeRoleWithWebIdentity, sts } from './services/sts.ts';

const actions = { ec2, autoscaling: { ...autoscaling, ...lifecycle }, elb, elbv2, sts };

export interface AwsSimulatorOptions {
  /** `counts` spares a benchmark the memory of a list of calls. */
  keep?: 'calls' | 'counts';
  /** The most on one page of a list. */
  pageSize?: number;
}

export interface AwsSimulator {
  url: string;
  /** The flags and environment that point `bellwether-aws` here. */
  flags: string[];
  env: { AWS_ENDPOINT_URL: string; AWS_EC2_METADATA_DISABLED: 'true' };
  calls: CallRecord<Call>;
  addAccount: (region?: string) => Account;
  addQueue: (account: Account, name?: string) => Queue;
  inject: Faults<Call, Fault>['inject'];
  /** Sets AWS's clock this far ahead of the machine's, for all accounts. */
  skewClock: (ms: number) => void;
  stop: () => Promise<void>;
}

const serviceOf = (version: string | null) =>
  (Object.keys(services) as Service[]).find((name) => services[name].version === version);

export async function startAwsSimulator({
  keep = 'calls',
  pageSize = 1000,
}: AwsSimulatorOptions = {}): Promise<AwsSimulator> {
  const cloud = new Cloud();
  const calls = new CallRecord<Call>(keep);
  const faults = new Faults<Call, Fault>();

  async function handle(request: IncomingMessage, response: ServerResponse, isElsewhere: boolean) {
    const body = await text(request);
    const params = new URLSearchParams(body);
    const signed = parseAuthorization(request.headers.authorization);
    const ofSqs = /^AmazonSQS\.(\w+)$/.exec(String(request.headers['x-amz-target']))?.[1];
    const ofEks = eksRequestOf(request.url);
    const addressed = ofEks ? 'eks' : ofSqs ? 'sqs' : serviceOf(params.get('Version'));
    const service = isElsewhere ? undefined : addressed;
    const operation = ofEks?.operation ?? ofSqs ?? params.get('Action') ?? 'unknown';
    const scope = cloud.keys.get(signed?.keyId ?? '')?.principal.home.accountId ?? '';
    const call: Call = {
      service: service ?? (isElsewhere ? 'elsewhere' : 'unknown'),
      operation,
      scope,
    };
    calls.add({ ...call, url: `/?${body}`, at: Date.now(), hadCredentials: signed !== undefined });
    response.setHeader('date', new Date(cloud.now()).toUTCString());

    const fault = faults.metBy(call);
    if (fault) {
      misbehave(fault, call, response, elsewhere.url);
      return;
    }
    try {
      // The one action that takes no signature.
      if (service === 'sts' && operation === 'AssumeRoleWithWebIdentity') {
        const result = assumeRoleWithWebIdentity(cloud, params);
        send(response, 200, resultXml(service, operation, result));
        return;
      }
      if (service === 'sqs') {
        const key = authenticate(cloud, service, { request, body, signed });
        authorize(key, service, sqsActionOf(operation));
        await answerSqs({ operation, body, queues: key.principal.home.queues }, response);
        return;
      }
      const resourcesOf = ({ principal: { home } }: AccessKey) =>
        signed?.scope[1] === home.region ? home : noResources();
      if (ofEks && service === 'eks') {
        const key = authenticate(cloud, service, { request, body, signed });
        authorize(key, service, operation);
        sendJson(response, 200, answerEks(ofEks, resourcesOf(key).eksClusters, pageSize));
        return;
      }
      const action = service && service !== 'eks' && actions[service][operation];
      if (!action) throw new ApiError(400, 'InvalidAction', `${operation} is not valid here.`);
      const key = authenticate(cloud, service, { request, body, signed });
      authorize(key, service, operation);
      const result = action({ params, cloud, key, resources: resourcesOf(key), pageSize });
      send(response, 200, resultXml(service, operation, result));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      sendError(response, call.service, error);
    }
  }

  const serve = (isElsewhere: boolean) =>
    serveOnLoopback(
      createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
        handle(request, response, isElsewhere).catch(() => response.destroy());
      }),
    );
  const elsewhere = await serve(true);
  const api = await serve(false);

  return {
    url: api.url,
    flags: [],
    env: { AWS_ENDPOINT_URL: api.url, AWS_EC2_METADATA_DISABLED: 'true' },
    calls,
    addAccount: (region = 'eu-west-1') => addAccount(cloud, region),
    addQueue({ accountId, queues }, name = 'events') {
      const queue = new Queue(`${api.url}/${accountId}/${name}`);
      queues.set(queue.url, queue);
      return queue;
    },
    inject: faults.inject,
    skewClock(ms) {
      cloud.clockSkewMs = ms;
    },
    async stop() {
      await Promise.all([api.close(), elsewhere.close()]);
    },
  };
}
