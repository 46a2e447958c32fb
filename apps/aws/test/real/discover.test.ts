import { conditionOf, runProgram } from '@bellwether/testkit';
import { beforeAll, expect, test } from 'vitest';
import { main } from '../readiness/harness.ts';
import { call, createCluster, MOTO_URL, postToEks, REGION, tagParameters } from './moto.ts';

const NAME = 'tagged';
const tags = { 'kubernetes.io/cluster/tagged': 'owned' };
const env = {
  AWS_ENDPOINT_URL: MOTO_URL,
  AWS_ACCESS_KEY_ID: 'AKIAEXAMPLE',
  AWS_SECRET_ACCESS_KEY: 'not-a-secret',
  BELLWETHER_CLOUD_TIMEOUT: '1m',
};

let targets, discovered;

async function tagResources({ vpc, subnets, securityGroups }) {
  const [SubnetId] = subnets.ids;
  const [AllocationId] = (await call('ec2', 'AllocateAddress', { Domain: 'vpc' }))('allocationId');
  const gateway = await call('ec2', 'CreateNatGateway', { SubnetId, AllocationId });
  for (const id of [vpc.id, ...subnets.ids, ...securityGroups.ids, ...gateway('natGatewayId')]) {
    await call('ec2', 'CreateTags', { 'ResourceId.1': id, ...tagParameters('Tag', tags) });
  }
  const asMembers = tagParameters('Tags.member', tags);
  await call('autoScaling', 'CreateOrUpdateTags', {
    ...asMembers,
    'Tags.member.1.ResourceId': NAME,
    'Tags.member.1.ResourceType': 'auto-scaling-group',
    'Tags.member.1.PropagateAtLaunch': true,
  });
  const balancer = await call('elbv2', 'DescribeLoadBalancers', { 'Names.member.1': NAME });
  const [arn] = balancer('LoadBalancerArn');
  await call('elbv2', 'AddTags', { 'ResourceArns.member.1': arn, ...asMembers });
  await call('elb', 'AddTags', { 'LoadBalancerNames.member.1': `${NAME}-classic`, ...asMembers });
  return arn;
}

async function addTargets(LoadBalancerArn, { vpc, instances }) {
  const listener = { Protocol: 'HTTP', Port: 80 };
  const group = await call('elbv2', 'CreateTargetGroup', {
    Name: NAME,
    VpcId: vpc.id,
    ...listener,
  });
  const [TargetGroupArn] = group('TargetGroupArn');
  await call('elbv2', 'CreateListener', {
    LoadBalancerArn,
    ...listener,
    'DefaultActions.member.1.Type': 'forward',
    'DefaultActions.member.1.TargetGroupArn': TargetGroupArn,
  });
  const [id] = instances.ids;
  const v2 = { TargetGroupArn, 'Targets.member.1.Id': id };
  const classic = { LoadBalancerName: `${NAME}-classic`, 'Instances.member.1.InstanceId': id };
  await call('elbv2', 'RegisterTargets', v2);
  await call('elb', 'RegisterInstancesWithLoadBalancer', classic);
  return { v2, classic };
}

const scaleTo = (DesiredCapacity) =>
  call('autoScaling', 'SetDesiredCapacity', { AutoScalingGroupName: NAME, DesiredCapacity });

async function check() {
  const args = ['check', '-f', '-', '-o', 'json'];
  const { code, stdout, stderr } = await runProgram(main, args, { env, input: discovered });
  expect(stdout, stderr).not.toBe('');
  return { code, items: JSON.parse(stdout).items };
}

beforeAll(async () => {
  const cluster = await createCluster(NAME);
  targets = await addTargets(await tagResources(cluster), cluster);
  // Only instances that are launched from now on get the group's tag.
  await scaleTo(0);
  await scaleTo(2);
  const role = 'arn:aws:iam::123456789012:role/eks';
  const subnets = cluster.subnets.ids;
  const resourcesVpcConfig = { subnetIds: subnets };
  await postToEks('/clusters', { name: NAME, roleArn: role, resourcesVpcConfig, tags });
  await postToEks(`/clusters/${NAME}/node-groups`, { nodegroupName: 'a', nodeRole: role, subnets });

  const args = ['discover', '--region', REGION, '--tag', 'kubernetes.io/cluster/tagged'];
  const { code, stdout, stderr } = await runProgram(main, args, { env });
  if (code !== 0 || stderr) throw new Error(`discover gave ${code}: ${stderr}`);
  discovered = stdout;
});

test('what discover prints is ready, and stays so through a scale-out and a scale-in', async () => {
  expect(discovered).not.toMatch(/\b(i|vpc|subnet|sg|nat)-[0-9a-f]{8}/);
  for (const size of [2, 4, 1]) {
    await scaleTo(size);
    const { code, items } = await check();
    expect(code, conditionOf(items[0], 'Ready').message).toBe(0);
    expect(items.map(({ status }) => status.conditions.length)).toEqual([9, 2]);
    expect(conditionOf(items[0], 'InstancesReady').message).toContain(`${size} of ${size} `);
  }
});

test('it names the cause when the targets run out', async () => {
  await call('elbv2', 'DeregisterTargets', targets.v2);
  await call('elb', 'DeregisterInstancesFromLoadBalancer', targets.classic);
  const { code, items } = await check();
  const cause = { reason: 'LoadBalancerTargetsLow', message: expect.stringContaining(NAME) };
  expect(items.map((item) => conditionOf(item, 'Ready'))).toMatchObject([cause, cause]);
  expect(code).toBe(1);
});
