import { conditionOf, runProgram, startControlPlane, startProgram } from '@bellwether/testkit';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { checkFor, checkPath, resourceId, secretFor } from '../../simulator/index.ts';
import { awsCheck } from '../../src/kind.ts';
import {
  addInstances,
  blockOf,
  INSTANCE,
  main,
  populate,
  reading,
  SECTIONS,
  useAws,
} from './harness.ts';

const fixture = useAws();
let plane, controller;
beforeAll(async () => {
  plane = await startControlPlane();
  await plane.apply((await runProgram(main, ['crds'])).stdout);
  controller = startProgram(main, ['controller', '--kubeconfig', plane.kubeconfig], {
    env: fixture.aws.env,
  });
});
afterAll(async () => {
  await controller?.stop();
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
  const account = populate(fixture.aws.addAccount());
  account.vpcs.set('vpc-0a1b2c3d', { state: 'available' });
  account.subnets.set('subnet-0a1b2c3d', { state: 'available' });
  account.securityGroups.set('sg-0a1b2c3d', {});
  account.instances.set('i-0123456789abcdef0', { state: 'running' });
  await plane.apply(
    blockOf('yaml')
      .replace('YOUR_KEY_ID', account.secretData.AWS_ACCESS_KEY_ID)
      .replace('YOUR_SECRET_KEY', account.secretData.AWS_SECRET_ACCESS_KEY),
  );
  const get = () => plane.get(checkPath('default', 'prod'));
  await expect.poll(async () => reading(await get())).toBe('True');
  const example = await get();
  for (const type of Object.values(awsCheck.conditions)) {
    expect(conditionOf(example, type).status).toBe('True');
  }
});

describe.concurrent('the controller', () => {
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
    ['autoScalingGroup.name', { autoScalingGroup: { name: 'arn:aws:autoscaling' } }],
    ['loadBalancer.name', { loadBalancer: { name: 'api.elb.example' } }],
  ])('both refuse a bad %s (%#)', async (place, fields) => {
    const spec = { ...base, ...fields };
    expect(awsCheck.spec.safeParse(spec).error.issues[0].path.join('.')).toContain(place);
    await expect(create(spec)).rejects.toThrow(place);
  });
});
