import { readYaml } from '@bellwether/core/provider';
import { runProgram } from '@bellwether/testkit';
import { expect, it } from 'vitest';
import { resourceId } from '../../simulator/index.ts';
import {
  addEksCluster,
  blockOf,
  main,
  populate,
  SELECTED,
  specsIn,
  SUBNET,
  TAGS,
  useAws,
} from './harness.ts';

const fixture = useAws();
const region = 'eu-west-1';

const runAs = (account, args, input) =>
  runProgram(main, args, {
    env: { ...fixture.aws.env, ...account.secretData, AWS_REGION: region },
    input,
  });
const discoverIn = (account) => runAs(account, ['discover', '--tag', 'cluster=prod']);

it('writes a selector for each section that has a match, which check takes', async () => {
  const account = populate(fixture.aws.addAccount());
  const { stdout, stderr } = await discoverIn(account);
  const { classic, ...others } = SELECTED;
  const loadBalancer = { tags: TAGS, minHealthyTargets: 1 };
  expect(specsIn(stdout), stderr).toEqual({
    prod: Object.assign({ region }, ...Object.values(others), {
      loadBalancer,
      subnets: { tags: TAGS, minFreeAddresses: 1 },
    }),
    'prod-classic': { region, loadBalancer: { ...classic.loadBalancer, minHealthyTargets: 1 } },
  });
  expect(await runAs(account, ['check', '-f', '-'], stdout)).toMatchObject({ code: 0 });
});

const reasonsIn = (tree) => tree.match(/(?<=[●✘] \w+Ready +)\w+/g);

it('notices one of two that is lost, and a subnet that is full', async () => {
  const account = populate(fixture.aws.addAccount());
  const { natGateways, autoScalingGroups, loadBalancers, eksClusters, subnets } = account;
  const twins = [
    [autoScalingGroups, 'twin'],
    [eksClusters, 'twin'],
    [loadBalancers, 'twin'],
    [natGateways, resourceId('nat', 2)],
  ];
  for (const [kind, id] of twins) kind.set(id, structuredClone([...kind.values()][0]));
  natGateways.set(resourceId('nat', 3), { state: 'deleted', tags: TAGS });
  const { stdout } = await discoverIn(account);
  const check = () => runAs(account, ['check', '-f', '-'], stdout);
  expect(await check()).toMatchObject({ code: 0 });

  for (const [kind, id] of twins) kind.delete(id);
  subnets.get(SUBNET).freeAddresses = 0;
  expect(reasonsIn((await check()).stdout)).toEqual([
    'AutoScalingGroupNotFound',
    'EksClusterNotFound',
    'LoadBalancerNotFound',
    'NatGatewayNotFound',
    'SubnetAddressesLow',
  ]);
});

it('judges a load balancer that is added beside those that it has counted', async () => {
  const account = populate(fixture.aws.addAccount());
  const { loadBalancers } = account;
  const withTarget = (target) => ({ state: 'active', tags: TAGS, targetGroups: { web: [target] } });
  loadBalancers.set(
    'lambda',
    withTarget({ state: 'unavailable', reason: 'Target.HealthCheckDisabled' }),
  );
  const { stdout } = await discoverIn(account);
  const check = () => runAs(account, ['check', '-f', '-'], stdout);
  loadBalancers.set('added', withTarget({ state: 'healthy' }));
  expect(await check()).toMatchObject({ code: 0 });
  loadBalancers.set('api', withTarget({ state: 'unavailable', reason: 'Elb.InternalError' }));
  expect(reasonsIn((await check()).stdout)).toEqual(['LoadBalancerTargetsLow']);
});

it('leaves out what has no match, and targets that are yet to come', async () => {
  const account = fixture.aws.addAccount();
  account.loadBalancers.set('api', { state: 'active', targetGroups: { web: [] }, tags: TAGS });
  const { code, stdout, stderr } = await discoverIn(account);
  expect([code, specsIn(stdout)]).toEqual([0, { prod: { region, loadBalancer: { tags: TAGS } } }]);
  expect(stderr).toContain('Leaving out minHealthyTargets');
});

it.for([
  ['no healthy target', undefined, 0, 'LoadBalancerTargetsLow'],
  ['targets that it may not read', 'elasticloadbalancing:DescribeTargetHealth', 3, 'Unauthorized'],
  ['a section that it may not read', 'elasticloadbalancing:DescribeTags', 3, 'Unauthorized'],
])('writes no ready check with %s', async ([, action, code, reason]) => {
  const account = populate(fixture.aws.addAccount());
  account.loadBalancers.get('api').targetGroups = { web: [{ state: 'unhealthy' }], idle: [] };
  if (action) account.deny(action);
  const found = await discoverIn(account);
  expect(found).toMatchObject({ code, stderr: action ? expect.stringContaining(action) : '' });
  const { stdout } = await runAs(account, ['check', '-f', '-'], found.stdout);
  expect(reasonsIn(stdout)[0]).toBe(reason);
});

it('prints no check when nothing matches, or it may not or cannot look', async () => {
  const [empty, denied, away] = [1, 2, 3].map(() => fixture.aws.addAccount());
  denied.deny('*');
  fixture.aws.inject({ scope: away.accountId, service: 'eks' }, { kind: 'throttle' });
  const results = await Promise.all([
    ...[empty, denied, populate(away), { secretData: {} }].map(discoverIn),
    runProgram(main, ['discover', '--tag', 'a=b'], { env: fixture.aws.env }),
  ]);
  const failure = (code, text) => ({ code, stdout: '', stderr: expect.stringContaining(text) });
  expect(results).toMatchObject([
    failure(1, 'Nothing'),
    failure(3, 'Allow ec2:DescribeVpcs'),
    failure(1, 'throttling'),
    failure(3, 'gave no credentials'),
    failure(2, 'Give --region'),
  ]);
});

it("asks EKS for a cluster's parts, and writes the manual's example", async () => {
  const account = addEksCluster(fixture.aws.addAccount());
  const { stdout, stderr } = await runAs(account, ['discover', '--eks-cluster', 'prod']);
  const example = readYaml('example', blockOf('yaml')).at(-1).value.spec;
  expect(specsIn(stdout), stderr).toEqual({ prod: { ...example, credentialsRef: undefined } });
  expect(await runAs(account, ['check', '-f', '-'], stdout)).toMatchObject({ code: 0 });
});

it("takes in the node groups' own subnets, and says why it finds no cluster", async () => {
  const [account, denied] = [1, 2].map(() => addEksCluster(fixture.aws.addAccount()));
  const [own, leaving, group] = ['subnet-00000001', 'subnet-00000002', 'sg-00000001'];
  const { nodeGroups, subnets, vpc } = account.eksClusters.get('prod');
  nodeGroups.own = { subnets: [own] };
  nodeGroups.old = { subnets: [leaving], status: 'DELETING' };
  vpc.securityGroupIds = [group];
  denied.deny('eks:DescribeCluster');
  const named = (who, ...args) => runAs(who, ['discover', '--eks-cluster', ...args]);
  const [found, ...failures] = await Promise.all([
    named(account, 'prod'),
    named(account, 'other'),
    named(denied, 'prod'),
    named(account, 'prod', '--tag', 'a=b'),
  ]);
  expect(specsIn(found.stdout).prod).toMatchObject({
    subnets: { ids: [own, ...subnets] },
    securityGroups: { ids: [group, vpc.clusterSecurityGroupId] },
  });
  expect(failures).toMatchObject([
    { code: 1, stderr: expect.stringContaining('EKS cluster other not found in eu-west-1') },
    { code: 3, stderr: expect.stringContaining('Allow eks:DescribeCluster') },
    { code: 2, stderr: expect.stringContaining('or --eks-cluster NAME or') },
  ]);
});

const arnIn = (place, account = '123456789012') => `arn:aws:ec2:${place}:${account}:any`;
const resource = (type, attributes, mode = 'managed') => ({
  mode,
  type,
  name: 'this',
  instances: [{ attributes: { user_data: 'hunter2', ...attributes } }],
});
const fromState = (resources, ...flags) =>
  runProgram(main, ['discover', '--from-terraform', '-', ...flags], {
    input: JSON.stringify({ version: 4, resources }),
  });

it('groups a state by region, with no credentials and none of its secrets', async () => {
  const [vpc, subnet, nat, instance] = ['vpc', 'subnet', 'nat', 'i'].map((p) => resourceId(p, 1));
  const [arn, far] = [arnIn(region), arnIn('us-east-2')];
  const { code, stdout, stderr } = await fromState([
    resource('aws_vpc', { id: vpc, region }),
    resource('aws_vpc', { id: resourceId('vpc', 2), arn }, 'data'),
    resource('aws_subnet', { id: subnet, arn: far }),
    resource('aws_nat_gateway', { id: nat, subnet_id: subnet }),
    resource('aws_instance', { id: instance, arn, instance_state: 'running' }),
    resource('aws_instance', { id: resourceId('i', 2), arn, instance_state: 'stopped' }),
    resource('aws_autoscaling_group', { name: 'a', arn, min_size: 2 }),
    resource('aws_autoscaling_group', { name: 'b', arn, min_size: 0 }),
    resource('aws_lb', { name: 'api', id: arn, arn }),
    resource('aws_elb', { name: 'old', arn: far }),
    resource('aws_eks_cluster', { name: 'prod', arn }),
    resource('aws_db_instance', { password: 'hunter2', arn }),
  ]);
  expect(specsIn(stdout), stderr).toEqual({
    'eu-west-1': {
      region,
      vpc: { id: vpc },
      instances: { ids: [instance] },
      loadBalancer: { name: 'api' },
      eksCluster: { name: 'prod' },
    },
    'eu-west-1-a': { region, autoScalingGroup: { name: 'a', minReady: 2 } },
    'eu-west-1-b': { region, autoScalingGroup: { name: 'b', minReady: 0 } },
    'us-east-2': {
      region: 'us-east-2',
      subnets: { ids: [subnet], minFreeAddresses: 1 },
      natGateways: { ids: [nat] },
      loadBalancer: { name: 'old', classic: true },
    },
  });
  expect(stdout + stderr).not.toContain('hunter2');
  expect(code).toBe(0);
});

it('asks for a healthy target where the state gives every target group one', async () => {
  const forward = (group) => [{ target_group_arn: group }];
  const balancer = (name, group) => [
    resource('aws_lb', { name, region, arn: name }),
    resource('aws_lb_listener', {
      arn: `of-${name}`,
      load_balancer_arn: name,
      default_action: forward(group),
    }),
  ];
  const { stdout, stderr } = await fromState([
    ...balancer('attached', 'a'),
    ...balancer('scaled', 'b'),
    ...balancer('partly', 'a'),
    resource('aws_lb_listener_rule', { listener_arn: 'of-partly', action: forward('empty') }),
    resource('aws_lb_target_group_attachment', { target_group_arn: 'a' }),
    resource('aws_autoscaling_group', { name: 'b', region, min_size: 1, target_group_arns: ['b'] }),
    resource('aws_elb', { name: 'old', region, instances: [resourceId('i', 1)] }),
  ]);
  expect(
    Object.values(specsIn(stdout)).flatMap((spec) => spec.loadBalancer ?? []),
    stderr,
  ).toEqual([
    { name: 'attached', minHealthyTargets: 1 },
    { name: 'scaled', minHealthyTargets: 1 },
    { name: 'partly' },
    { name: 'old', classic: true, minHealthyTargets: 1 },
  ]);
});

it('keeps accounts apart, and asks for a region that the state lacks', async () => {
  const accounts = ['111111111111', '222222222222'];
  const subnets = accounts.map((account, index) =>
    resource('aws_subnet', { id: resourceId('subnet', index), arn: arnIn(region, account) }),
  );
  const nat = [resource('aws_nat_gateway', { id: resourceId('nat', 1) })];
  const [spanning, lost, placed] = await Promise.all([
    fromState(subnets),
    fromState(nat),
    fromState(nat, '--region', region),
  ]);
  expect(Object.keys(specsIn(spanning.stdout))).toEqual(accounts.map((id) => `${id}-${region}`));
  expect(lost).toMatchObject({ code: 1, stderr: expect.stringContaining('Give --region') });
  expect(Object.keys(specsIn(placed.stdout))).toEqual([region]);
});

it('asks a weighted group for no more instances than its least size takes', async () => {
  const group = (name, more) => resource('aws_autoscaling_group', { name, region, ...more });
  const weighing = (...weights) => [
    { launch_template: [{ override: weights.map((weight) => ({ weighted_capacity: weight })) }] },
  ];
  const { stdout, stderr } = await fromState([
    group('weighted', { min_size: 9, mixed_instances_policy: weighing('2', '4') }),
    group('mixed', { min_size: 9, mixed_instances_policy: weighing('', null) }),
    group('memory', { min_size: 65_536, desired_capacity_type: 'memory-mib' }),
    group('idle', { min_size: 0, desired_capacity_type: 'vcpu' }),
    group('plain', { min_size: 2, desired_capacity_type: '', mixed_instances_policy: [] }),
  ]);
  const groups = Object.values(specsIn(stdout)).map((spec) => spec.autoScalingGroup);
  expect(groups, stderr).toEqual([
    { name: 'weighted', minReady: 3 },
    { name: 'mixed', minReady: 9 },
    { name: 'memory', minReady: 1 },
    { name: 'idle', minReady: 0 },
    { name: 'plain', minReady: 2 },
  ]);
});

it('quotes the tags that check or kubectl would read as numbers', async () => {
  const tags = { '0o17': '0o17', a: '0X1F', b: '+_1', c: '1e3' };
  const account = fixture.aws.addAccount();
  account.vpcs.set(resourceId('vpc', 1), { state: 'available', tags });
  const flags = Object.entries(tags).flatMap((pair) => ['--tag', pair.join('=')]);
  const { stdout } = await runAs(account, ['discover', ...flags]);
  for (const value of Object.values(tags)) expect(stdout).toContain(`: "${value}"`);
  expect(await runAs(account, ['check', '-f', '-'], stdout)).toMatchObject({ code: 0 });
});
