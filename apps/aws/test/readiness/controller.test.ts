import { runProgram, startControlPlane, startProgram } from '@bellwether/testkit';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { checkFor, checkPath, resourceId, secretFor } from '../../simulator/index.ts';
import { awsCheck } from '../../src/kind.ts';
import {
  addEksCluster,
  addInstances,
  blockOf,
  INSTANCE,
  main,
  populate,
  reading,
  SECTIONS,
  SELECTED,
  specsIn,
  TAGS,
  useAws,
} from './harness.ts';
import { startInstanceRole } from './instance-role.ts';

const fixture = useAws();
let plane, controller, ownAccount, ownRole;
beforeAll(async () => {
  plane = await startControlPlane();
  await plane.apply((await runProgram(main, ['crds'])).stdout);
  ownAccount = populate(fixture.aws.addAccount());
  ownRole = await startInstanceRole(ownAccount);
  const flags = ['--kubeconfig', plane.kubeconfig, '--ambient-namespaces=default'];
  controller = startProgram(main, ['controller', ...flags], {
    env: { ...fixture.aws.env, ...ownRole.env },
  });
});
afterAll(async () => {
  await controller?.stop();
  await ownRole?.stop();
  await plane?.stop();
});

async function createTenant(expect) {
  const namespace = await plane.createNamespace();
  const account = populate(fixture.aws.addAccount());
  await plane.apply(secretFor(account, namespace));
  const get = (name) => plane.get(checkPath(namespace, name));
  return {
    account,
    get,
    add: (name, spec) =>
      plane.apply(checkFor(account, namespace, name, { interval: '1s', ...spec })),
    reads: (name, wanted) => expect.poll(async () => reading(await get(name))).toBe(wanted),
    writes: async () => (await plane.writes({ namespace, subresource: 'status' })).length,
    calls: (operation) => fixture.aws.calls.list({ scope: account.accountId, operation }),
  };
}

it("the manual's example becomes ready", async () => {
  const account = addEksCluster(fixture.aws.addAccount());
  await plane.apply(
    blockOf('yaml')
      .replace('YOUR_KEY_ID', account.secretData.AWS_ACCESS_KEY_ID)
      .replace('YOUR_SECRET_KEY', account.secretData.AWS_SECRET_ACCESS_KEY),
  );
  const get = () => plane.get(checkPath('default', 'prod'));
  await expect.poll(async () => reading(await get())).toBe('True');
});

describe.concurrent('the controller', () => {
  it('sets no failure while the metadata service is away', async ({ expect }) => {
    const get = () => plane.get(checkPath('default', 'own'));
    const spec = { ...SECTIONS.vpc, interval: '1s', credentialsRef: undefined };
    ownRole.failures = Infinity;
    await plane.apply(checkFor(ownAccount, 'default', 'own', spec));
    await expect.poll(async () => reading(await get())).toBe('Unknown/CloudUnreachable');
    expect((await get()).status.failureReason).toBeUndefined();
    ownRole.failures = 0;
    await expect.poll(async () => reading(await get())).toBe('True');
  });

  it('keeps what discover printed ready while machines come and go', async ({ expect }) => {
    const { account, add, get, reads, calls } = await createTenant(expect);
    const { stdout } = await runProgram(main, ['discover', '--tag', 'cluster=prod'], {
      env: { ...fixture.aws.env, ...account.secretData, AWS_REGION: account.region },
    });
    await plane.kubectl(['create', '--dry-run=server', '--namespace=kube-public', '-f', '-'], {
      input: stdout,
    });
    await add('all', specsIn(stdout).prod);
    await reads('all', 'True');

    const group = account.autoScalingGroups.get('workers');
    const added = { state: 'pending', tags: TAGS };
    account.instances.set(resourceId('i', 2), added);
    for (const [desired, state] of [
      [2, 'pending'],
      [1, 'shutting-down'],
    ]) {
      Object.assign(group, { desired });
      Object.assign(added, { state });
      const target = calls('DescribeInstances').length + 3;
      await expect.poll(() => calls('DescribeInstances').length).toBeGreaterThanOrEqual(target);
      const { findings } = (await get('all')).status;
      expect(findings.filter((one) => one.verdict !== 'ready' || one.heldSince)).toEqual([]);
    }
    account.loadBalancers.get('api').targetGroups = { web: [] };
    await reads('all', 'False/Error/LoadBalancerTargetsLow');
  });

  it('follows an instance through trouble to its end', async ({ expect }) => {
    const { account, add, reads } = await createTenant(expect);
    await add('node', SECTIONS.instances);
    await reads('node', 'True');
    account.instances.set(INSTANCE, { state: 'running', systemStatus: 'impaired' });
    await reads('node', 'False/Error/InstanceStatusImpaired');
    account.instances.delete(INSTANCE);
    await reads('node', 'False/Error/InstanceNotFound');
  });

  it('rides out a scale-out, and shows a failed launch at once', async ({ expect }) => {
    const { account, add, get, reads } = await createTenant(expect);
    await add('pool', SECTIONS.pool);
    await reads('pool', 'True');
    const group = Object.assign(account.autoScalingGroups.get('workers'), { desired: 2 });
    await expect.poll(async () => (await get('pool')).status.findings[0].heldSince).toBeDefined();
    await reads('pool', 'True');

    group.activities = [{ status: 'Failed', message: 'There is no Spot capacity available.' }];
    await reads('pool', 'False/Error/AutoScalingGroupScalingFailed');
    expect((await get('pool')).status.lastError.codes).toEqual(['ERR_INFRA_RESOURCES_DEPLETED']);
  });

  it("signs in once more and writes nothing when a role's session ends early", async ({
    expect,
  }) => {
    const { account, add, reads, writes, calls } = await createTenant(expect);
    await add('net', { ...SECTIONS.vpc, roleArn: account.addRole('reader').arn });
    await reads('net', 'True');
    await expect.poll(writes).toBe(1);
    account.revokeTokens();
    const target = calls('DescribeVpcs').length + 4;
    await expect.poll(() => calls('DescribeVpcs').length).toBeGreaterThanOrEqual(target);
    expect(calls('AssumeRole')).toHaveLength(2);
    expect(await writes()).toBe(1);
  });
});

it('asks about the instances of twenty checks in one call', async ({ expect }) => {
  const { account, add, calls } = await createTenant(expect);
  const ids = addInstances(account, 100);
  for (let start = 0; start < 100; start += 5) {
    await add(`check-${start}`, { instances: { ids: ids.slice(start, start + 5) } });
  }
  const idsInLast = (operation) => calls(operation).at(-1)?.url.match(/=i-/g).length;
  await expect.poll(() => idsInLast('DescribeInstances')).toBe(100);
  await expect.poll(() => idsInLast('DescribeInstanceStatus')).toBe(100);
});

describe('the CRD and the program', () => {
  const create = (spec) =>
    plane.create('/apis/aws.bellwether.dev/v1alpha1/namespaces/default/awschecks', {
      apiVersion: 'aws.bellwether.dev/v1alpha1',
      kind: 'AWSCheck',
      metadata: { generateName: 'check-' },
      spec,
    });
  const base = { region: 'eu-west-1', suspend: true, ...SECTIONS.vpc };
  const many = (length) => ({
    instances: { ids: Array.from({ length }, (_, index) => resourceId('i', index)) },
  });

  it.each([
    ...['us-gov-west-1', 'cn-northwest-1', 'us-isob-east-1', 'eusc-de-east-1'].map((region) => ({
      region,
    })),
    { roleArn: 'arn:aws-us-gov:iam::123456789012:role/a/b/c@d' },
    { autoScalingGroup: { name: 'my group/1' } },
    many(1000),
    ...Object.values(SELECTED).map((spec) => JSON.parse(JSON.stringify(spec))),
    { roleArn: 'arn:aws:iam::123456789012:role/a', externalId: 'a/b:c=1' },
    { autoScalingGroup: { name: 'a', minReady: 0 }, vpc: { tags: { a: '*' }, minReady: 1 } },
  ])('both take spec %#', async (fields) => {
    const spec = { ...base, ...fields };
    expect(awsCheck.spec.safeParse(spec).success).toBe(true);
    expect((await create(spec)).spec).toMatchObject(fields);
  });

  it.each([
    ...[
      '',
      'eu-west-1a',
      'eu-west-1.example',
      'eu-west-1/',
      'a@eu-west-1',
      'eu-west-1\n',
      's3-us-west-2',
    ].map((region) => ['region', { region }]),
    ['roleArn', { roleArn: 'arn:aws:iam::123456789012:user/reader' }],
    ['vpc.id', { vpc: { id: 'vpc-*' } }],
    ['subnets.ids', { subnets: { ids: ['vpc-0a1b2c3d'] } }],
    ['minFreeAddresses', { subnets: { ids: ['subnet-0a1b2c3d'], minFreeAddresses: -1 } }],
    ['instances.ids', { instances: { ids: ['i-0123456789'] } }],
    ['instances.ids', many(1001)],
    ['instances.tags', { instances: { tags: {} } }],
    ['instances', { instances: { minReady: 1 } }],
    ['instances', { instances: { ids: [INSTANCE], tags: TAGS } }],
    ['loadBalancer', { loadBalancer: { name: 'api', tags: TAGS } }],
    ['loadBalancer', { loadBalancer: { name: 'api', minReady: 1 } }],
    ['natGateways.ids', { natGateways: { ids: ['nat-*'] } }],
    ['eksCluster.name', { eksCluster: { name: '../other' } }],
    ['externalId', { roleArn: 'arn:aws:iam::123456789012:role/a', externalId: 'a b' }],
    ['autoScalingGroup.name', { autoScalingGroup: { name: 'arn:aws:autoscaling' } }],
    ['loadBalancer.name', { loadBalancer: { name: 'api.elb.example' } }],
  ])('both refuse a bad %s (%#)', async (place, fields) => {
    const spec = { ...base, ...fields };
    expect(awsCheck.spec.safeParse(spec).error.issues[0].path.join('.')).toContain(place);
    await expect(create(spec)).rejects.toThrow(place);
  });

  it.each([
    ['needs roleArn', { ...base, externalId: 'shared' }],
    ['needs at least one', { region: 'eu-west-1' }],
  ])('both refuse a spec that %s', async (message, spec) => {
    expect(awsCheck.spec.safeParse(spec).error.issues[0].message).toContain(message);
    await expect(create(spec)).rejects.toThrow(message);
  });
});
