import { conditionOf, runProgram, statusViolations } from '@bellwether/testkit';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { checkFor, resourceId, secretFor } from '../../simulator/index.ts';
import { blockOf, main, messageOf, reading } from '../readiness/harness.ts';
import {
  call,
  createCluster,
  createUser,
  createVpc,
  enforceIam,
  MOTO_URL,
  REGION,
  runInstances,
} from './moto.ts';

const ANY_KEYS = { AWS_ACCESS_KEY_ID: 'AKIAEXAMPLE', AWS_SECRET_ACCESS_KEY: 'not-a-secret' };
const CLASSIC = { loadBalancer: { name: 'prod-classic', classic: true } };

/** Runs rows of [spec, Ready's reading, part of its message, the Secret's keys] as one file. */
async function expectVerdicts(rows) {
  const objects = rows.flatMap(([spec, , , keys = ANY_KEYS], row) => [
    secretFor({}, `row${row}`, keys),
    checkFor({ region: REGION }, `row${row}`, `row${row}`, spec),
  ]);
  const { code, stdout, stderr } = await runProgram(main, ['check', '-f', '-', '-o', 'json'], {
    env: { AWS_ENDPOINT_URL: MOTO_URL, BELLWETHER_CLOUD_TIMEOUT: '1m' },
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }),
  });
  expect(stdout, stderr).not.toBe('');
  const { items } = JSON.parse(stdout);
  for (const [row, [, wanted, text = '']] of rows.entries()) {
    const check = items.find(({ metadata }) => metadata.name === `row${row}`);
    expect.soft(reading(check), `row ${row}: ${messageOf(check)}`).toBe(wanted);
    expect.soft(messageOf(check), `row ${row}`).toContain(text);
    expect.soft(statusViolations(check.status)).toEqual([]);
  }
  return { code, items };
}

let cluster;
beforeAll(async () => {
  cluster = await createCluster('prod');
});

test('the named sections are ready, with either kind of load balancer', async () => {
  const { code, items } = await expectVerdicts([
    [cluster, 'True'],
    [CLASSIC, 'True'],
  ]);
  expect(items[0].status.conditions).toHaveLength(7);
  expect(code).toBe(0);
});

test('what is absent is named', async () => {
  const [vpc, subnet, group] = ['vpc', 'subnet', 'sg'].map((prefix) => resourceId(prefix, 1));
  const beside = (section, id) => ({ [section]: { ids: [...cluster[section].ids, id] } });
  const { code } = await expectVerdicts([
    [{ vpc: { id: vpc } }, 'False/Warning/VpcNotFound', vpc],
    [{ vpc: cluster.vpc, region: 'us-west-2' }, 'False/Warning/VpcNotFound', 'us-west-2'],
    [beside('subnets', subnet), 'False/Warning/SubnetNotFound', subnet],
    [beside('securityGroups', group), 'False/Warning/SecurityGroupNotFound', group],
    [{ autoScalingGroup: { name: 'none' } }, 'False/Warning/AutoScalingGroupNotFound', 'none'],
    [{ loadBalancer: { name: 'prod-classic' } }, 'False/Warning/LoadBalancerNotFound', 'classic:'],
    [{ loadBalancer: { name: 'prod', classic: true } }, 'False/Warning/LoadBalancerNotFound'],
  ]);
  expect(code).toBe(1);
});

test('of 250 instances, the one that is missing is named', async () => {
  const missing = resourceId('i', 1);
  const ids = (await runInstances(cluster.subnets.ids[1], 249)).toSpliced(140, 0, missing);
  const { items } = await expectVerdicts([
    [{ instances: { ids } }, 'False/Warning/InstanceNotFound', '1 of 250'],
  ]);
  expect(conditionOf(items[0], 'InstancesReady').message.match(/\bi-\w+/g)).toEqual([missing]);
});

test('what is broken says how', async () => {
  const { subnets, instances, autoScalingGroup } = await createCluster('broken');
  const [stopped, terminated] = instances.ids;
  await call('ec2', 'StopInstances', { 'InstanceId.1': stopped });
  await call('ec2', 'TerminateInstances', { 'InstanceId.1': terminated });
  const group = await call('autoScaling', 'DescribeAutoScalingGroups', {
    'AutoScalingGroupNames.member.1': autoScalingGroup.name,
  });
  const [InstanceId] = group('InstanceId');
  await call('autoScaling', 'SetInstanceHealth', { InstanceId, HealthStatus: 'Unhealthy' });

  await expectVerdicts([
    [{ instances: { ids: [stopped] } }, 'False/Error/InstanceStateStopped', stopped],
    [{ instances: { ids: [terminated] } }, 'False/Error/InstanceStateTerminated', terminated],
    [{ subnets: { ...subnets, minFreeAddresses: 5000 } }, 'False/Error/SubnetAddressesLow'],
    [{ autoScalingGroup }, 'False/Warning/AutoScalingGroupBelowCapacity', 'has 1 of'],
  ]);
});

test("roleArn leads into the role's account", async () => {
  const account = '210987654321';
  const roleArn = `arn:aws:iam::${account}:role/reader`;
  const vpc = { id: await createVpc(account) };
  await expectVerdicts([
    [{ vpc, roleArn }, 'True'],
    [{ vpc }, 'False/Warning/VpcNotFound'],
    [{ vpc: cluster.vpc, roleArn }, 'False/Warning/VpcNotFound'],
  ]);
});

test("with IAM enforced, the manual's policy is enough, and other keys and policies fail", async () => {
  const reader = await createUser('reader', JSON.parse(blockOf('json')));
  const stranger = await createUser('stranger', {
    Version: '2012-10-17',
    Statement: [{ Effect: 'Allow', Action: 's3:ListBucket', Resource: '*' }],
  });
  await enforceIam(true);
  onTestFinished(() => enforceIam(false));

  const { vpc, autoScalingGroup } = cluster;
  const wrong = { ...reader, AWS_SECRET_ACCESS_KEY: 'mistyped-secret' };
  const { code } = await expectVerdicts([
    [cluster, 'True', '', reader],
    [CLASSIC, 'True', '', reader],
    [
      { vpc, roleArn: 'arn:aws:iam::123456789012:role/any' },
      'False/Error/Unauthorized',
      'sts:AssumeRole',
      reader,
    ],
    [{ vpc }, 'False/Error/Unauthorized', 'ec2:DescribeVpcs', stranger],
    [{ autoScalingGroup }, 'False/Error/Unauthorized', 'autoscaling:Describe', stranger],
    [{ vpc }, 'False/Error/Unauthenticated', '', wrong],
    [{ autoScalingGroup }, 'False/Error/Unauthenticated', '', wrong],
    [{ vpc }, 'False/Error/Unauthenticated', '', ANY_KEYS],
  ]);
  expect(code).toBe(3);
});
