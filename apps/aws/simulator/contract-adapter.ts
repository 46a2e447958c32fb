// AWS as the contract suite sees it: an instance, read through a role. Assuming it is the sign-in.
import { fileURLToPath } from 'node:url';
import type { Adapter, ContractFault } from '@bellwether/testkit/contract';
import { ApiError, errorXml } from './protocol.ts';
import { resourceId, startAwsSimulator, type AwsSimulator, type Fault } from './index.ts';

const INSTANCE = resourceId('i', 1);

const states = {
  pending: { state: 'pending' },
  ready: { state: 'running' },
  changing: { state: 'running', systemStatus: 'insufficient-data' },
  degraded: { state: 'stopped' },
};

const readServices = ['ec2', 'autoscaling', 'elb', 'elbv2', 'eks'] as const;

/** AWS throttles with 400 or 503 and a code, never with 429. */
const inDialect = (fault: ContractFault): Fault =>
  fault.kind === 'status' && fault.status === 429
    ? { kind: 'throttle', retryAfter: fault.retryAfter }
    : fault;

export const awsAdapter: Adapter<AwsSimulator> = {
  main: fileURLToPath(new URL('../dist/main.js', import.meta.url)),
  apiVersion: 'aws.bellwether.dev/v1alpha1',
  kind: 'AWSCheck',
  condition: 'InstancesReady',
  reasons: {
    absent: 'InstanceNotFound',
    pending: 'InstanceStatePending',
    changing: 'InstanceStatusInsufficientData',
    degraded: 'InstanceStateStopped',
  },
  everySection: {
    vpc: { id: resourceId('vpc', 1) },
    subnets: { ids: [resourceId('subnet', 1)] },
    securityGroups: { ids: [resourceId('sg', 1)] },
    instances: { ids: [INSTANCE] },
    autoScalingGroup: { name: 'workers' },
    loadBalancer: { name: 'api' },
    natGateways: { tags: { cluster: 'prod' } },
    eksCluster: { name: 'prod' },
  },
  refusalBody: (text) => errorXml('ec2', new ApiError(403, 'UnauthorizedOperation', text)),
  start: () => startAwsSimulator(),

  addAccount(aws) {
    const account = aws.addAccount();
    const { accountId: scope, region, instances, secretData } = account;
    const role = account.addRole('reader');
    const signIns = { scope, service: 'sts' } as const;
    instances.set(INSTANCE, states.ready);
    return {
      scope: { region, roleArn: role.arn },
      section: { instances: { ids: [INSTANCE] } },
      put: (state) =>
        state === 'absent' ? instances.delete(INSTANCE) : instances.set(INSTANCE, states[state]),
      secretData,
      secretDataWith: (password) => ({ ...secretData, AWS_SECRET_ACCESS_KEY: password }),
      overreachingSecretData: (url) => ({
        ...secretData,
        AWS_ENDPOINT_URL: url,
        AWS_ENDPOINT_URL_EC2: url,
        AWS_ENDPOINT_URL_STS: url,
      }),
      ambientEnv: () => secretData,
      secrets: () => [secretData.AWS_SECRET_ACCESS_KEY, ...account.tokens()],
      setPermitted: (isPermitted) => role.denied[isPermitted ? 'delete' : 'add']('*'),
      revokeTokens: account.revokeTokens,
      rotatePassword: account.rotateKey,
      reads: () => aws.calls.count({ scope }) - aws.calls.count(signIns),
      signIns: () => aws.calls.count(signIns),
      failReads(fault) {
        const heals = readServices.map((service) =>
          aws.inject({ scope, service }, inDialect(fault)),
        );
        return () => heals.forEach((heal) => heal());
      },
      failSignIns: (fault) => aws.inject(signIns, inDialect(fault)),
    };
  },
};
