import { describe, expect, it } from 'vitest';
import { checkFor, resourceId, secretFor } from '../../simulator/index.ts';
import { INSTANCE, NAT, reading, SELECTED, TAGS, useAws } from './harness.ts';

const fixture = useAws({ pageSize: 40 });
const tags = TAGS;
const asIs = () => {};
const OTHER = resourceId('i', 2);

it('finds each section by its tags, and nothing by others', async () => {
  const elsewhere = (spec) =>
    Object.fromEntries(
      Object.entries(spec).map(([key, section]) => [key, { ...section, tags: { cluster: 'dev' } }]),
    );
  const absent = 'Vpc Subnet SecurityGroup NatGateway Instance AutoScalingGroup LoadBalancer';
  const resources = [...absent.split(' '), 'LoadBalancer', 'EksCluster'];
  await fixture.expectVerdicts(
    Object.values(SELECTED).flatMap((spec, index) => [
      [spec, asIs, 'True'],
      [elsewhere(spec), asIs, `False/Warning/${resources[index]}NotFound`, 'cluster=dev'],
    ]),
  );
});

it('reads * as any value, and every other text literally', async () => {
  const tagged = (own) => (a) => a.instances.set(INSTANCE, { state: 'running', tags: own });
  const by = (selector) => ({ instances: { tags: selector } });
  const none = 'False/Warning/InstanceNotFound';
  await fixture.expectVerdicts([
    [by({ cluster: '*' }), asIs, 'True'],
    [by({ cluster: 'pr*' }), asIs, none],
    [by({ cluster: 'pro?' }), asIs, none],
    [by({ 'clus*': 'prod' }), asIs, none],
    [by({ cluster: '*', team: '*' }), asIs, none],
    [by({ cluster: '' }), asIs, none],
    ...['', 'a*b', 'a\\b', 'a&b=<c>'].map((text) => [
      by({ [`k${text}`]: text }),
      tagged({ [`k${text}`]: text }),
      'True',
    ]),
  ]);
});

it('takes instances that start or leave for no fault', async () => {
  const beside = (fields) => (a) => a.instances.set(OTHER, { state: 'running', tags, ...fields });
  const only = (fields) => (a) => Object.assign(a.instances.get(INSTANCE), fields);
  const all = { instances: { tags } };
  const atLeast = (minReady) => ({ instances: { tags, minReady } });
  const inGroup = { ...tags, 'aws:autoscaling:groupName': 'workers' };
  await fixture.expectVerdicts([
    ...['pending', 'shutting-down', 'terminated'].map((state) => [all, beside({ state }), 'True']),
    [all, beside({ instanceStatus: 'initializing' }), 'True'],
    [all, beside({ unknownToStatus: true }), 'True'],
    [all, beside({ state: 'stopped', tags: inGroup }), 'True'],
    [all, beside({ state: 'stopped' }), 'False/Error/InstanceStateStopped', OTHER],
    [all, beside({ systemStatus: 'impaired' }), 'False/Error/InstanceStatusImpaired', OTHER],
    [all, only({ state: 'pending' }), 'False/Warning/InstanceStarting'],
    [all, only({ state: 'terminated' }), 'False/Warning/InstanceNotFound'],
    [all, only({ isHidden: true }), 'True'],
    [{ instances: { ids: [INSTANCE] } }, only({ isHidden: true }), 'True'],
    [atLeast(0), only({ state: 'terminated' }), 'True'],
    [atLeast(1), beside({ state: 'stopped' }), 'True'],
    [atLeast(2), asIs, 'False/Warning/InstanceTooFewReady', '1 of the 2'],
    [{ instances: { ids: [INSTANCE, OTHER], minReady: 1 } }, asIs, 'True'],
    [
      { instances: { ids: [INSTANCE, OTHER], minReady: 2 } },
      asIs,
      'False/Warning/InstanceNotFound',
    ],
    [
      { instances: { ids: [INSTANCE, OTHER], minReady: 2 } },
      beside({ state: 'pending' }),
      'False/Warning/InstanceStarting',
    ],
  ]);
});

it('takes groups that scale, come or go for no fault, and tells of one that cannot scale', async () => {
  const beside = (fields) => (a) =>
    a.autoScalingGroups.set('more', { desired: 2, instances: [], tags, ...fields });
  const ended = (status, message, description) =>
    beside({ activities: [{ status, message, description }] });
  const all = { autoScalingGroup: { tags } };
  const atLeast = (minReady) => ({ autoScalingGroup: { tags, minReady } });
  const named = (minReady) => ({ autoScalingGroup: { name: 'more', minReady } });
  const failed = 'False/Error/AutoScalingGroupScalingFailed';
  const below = 'False/Warning/AutoScalingGroupBelowCapacity';
  const quota = 'You have requested more vCPU capacity than your current vCPU limit of 32 allows';
  const { checks } = await fixture.expectVerdicts([
    [all, ended('Failed', quota), failed, 'more'],
    [all, beside({}), 'True'],
    [all, beside({ status: 'Delete in progress' }), 'True'],
    [all, beside({ suspended: ['Launch'] }), below, 'Launch suspended'],
    [named(), ended('Cancelled', 'Client.InvalidKMSKey.InvalidState'), failed, 'KMSKey'],
    [named(), ended('Cancelled', 'protected', 'Could not scale to desired capacity'), below],
    [atLeast(1), ended('Failed', quota), 'True'],
    [atLeast(2), ended('Failed', quota), failed, 'vCPU limit'],
    [atLeast(2), beside({ instances: [{}] }), 'True'],
    [atLeast(2), beside({}), below, '1 of the 2'],
    [atLeast(0), (a) => a.autoScalingGroups.clear(), 'True'],
    [named(1), beside({ desired: 0 }), 'False/Warning/AutoScalingGroupTooFewReady'],
    [named(1), beside({ instances: [{}] }), 'True'],
    [named(0), asIs, 'False/Warning/AutoScalingGroupNotFound'],
    [named(0), beside({ status: 'Delete in progress' }), 'False/Error/AutoScalingGroupDeleting'],
  ]);
  expect(checks.row0.status.lastError.codes).toEqual(['ERR_INFRA_QUOTA_EXCEEDED']);
});

it('judges NAT gateways', async () => {
  const [named, selected] = [{ natGateways: { ids: [NAT] } }, { natGateways: { tags } }];
  const is = (state, failure) => (a) => a.natGateways.set(NAT, { state, failure, tags });
  const failure = { code: 'Gateway.NotAttached', message: 'Network has no Internet gateway' };
  const replaced = (a) => a.natGateways.set(resourceId('nat', 2), { state: 'deleted', tags });
  await fixture.expectVerdicts([
    [named, is('pending'), 'False/Warning/NatGatewayStatePending'],
    [named, is('deleted'), 'False/Error/NatGatewayStateDeleted'],
    [named, (a) => a.natGateways.clear(), 'False/Warning/NatGatewayNotFound', NAT],
    [selected, is('failed', failure), 'False/Error/NatGatewayStateFailed', failure.message],
    [selected, replaced, 'True'],
  ]);
});

it("counts a load balancer's healthy targets in each target group", async () => {
  const needs = (minHealthyTargets, section = { name: 'api' }) => ({
    loadBalancer: { ...section, minHealthyTargets },
  });
  const classic = needs(1, { name: 'old', classic: true });
  const has = (targetGroups) => (a) => Object.assign(a.loadBalancers.get('api'), { targetGroups });
  const holds = (instance) => (a) => a.classicLoadBalancers.set('old', { instances: [instance] });
  const [healthy, initial, draining] = ['healthy', 'initial', 'draining'].map((state) => ({
    state,
  }));
  const failing = { state: 'unhealthy', description: 'Health checks failed' };
  const registering = 'Instance registration is still in progress.';
  const low = 'False/Warning/LoadBalancerTargetsLow';
  const starting = 'False/Warning/LoadBalancerTargetsStarting';
  const vanishing = (a) =>
    a.loadBalancers.set('gone', { state: 'failed', tags, isVanishing: true });
  await fixture.expectVerdicts([
    [needs(2), has({ web: [healthy, failing, healthy] }), 'True'],
    [needs(2), has({ web: [healthy, failing] }), low, 'Health checks failed'],
    [needs(1), has({ web: [healthy], tls: [draining] }), low, '0 in tls'],
    [needs(1), has({ web: [initial] }), starting],
    [needs(1), has({}), low, 'without a target group'],
    [needs(0), has({}), 'True'],
    [needs(1, { tags }), has({ web: [] }), low, '(api)'],
    [needs(1, { tags }), vanishing, 'True'],
    [classic, holds({ state: 'InService' }), 'True'],
    [classic, holds({ state: 'OutOfService', description: 'Failed twice' }), low, 'Failed twice'],
    [classic, holds({ state: 'OutOfService', description: registering }), starting],
  ]);
});

it('judges an EKS cluster with its node groups and health issues', async () => {
  const spec = { eksCluster: { name: 'prod' } };
  const is = (fields) => (a) => a.eksClusters.set('prod', fields);
  const issues = [{ code: 'Ec2SubnetNotFound', message: 'A subnet is gone.' }];
  const many = Object.fromEntries(Array.from({ length: 41 }, (_, index) => [`g${index}`, {}]));
  const broken = 'False/Error/EksNodeGroupUnhealthy';
  await fixture.expectVerdicts(
    [
      [spec, (a) => a.eksClusters.clear(), 'False/Warning/EksClusterNotFound'],
      [spec, is({ status: 'CREATING' }), 'False/Warning/EksClusterStatusCreating'],
      [spec, is({ status: 'FAILED' }), 'False/Error/EksClusterStatusFailed'],
      [spec, is({ issues }), 'False/Error/EksClusterUnhealthy', 'A subnet is gone'],
      ...['CREATING', 'UPDATING', 'DELETING'].map((status) => [
        spec,
        is({ nodeGroups: { a: { status } } }),
        'True',
      ]),
      [
        spec,
        is({ status: 'UPDATING', nodeGroups: { a: { issues } } }),
        broken,
        'Ec2SubnetNotFound',
      ],
      [spec, is({ nodeGroups: { ...many, z: { status: 'CREATE_FAILED' } } }), broken, 'z CREATE_'],
      [
        spec,
        (a) => a.deny('eks:DescribeCluster'),
        'False/Error/Unauthorized',
        'eks:DescribeCluster',
      ],
      [
        spec,
        (_, { secret }) => (secret.AWS_SECRET_ACCESS_KEY = 'wrong'),
        'False/Error/Unauthenticated',
      ],
    ],
    { flags: ['--cloud-qps=1000'] },
  );
});

describe('with full pages', () => {
  const large = useAws();

  it('refuses a match of over 10,000', async () => {
    const crowd = (account) => {
      for (let index = 1; index <= 10_001; index++) {
        account.vpcs.set(resourceId('vpc', index), { state: 'available', tags });
      }
    };
    await large.expectVerdicts([[SELECTED.vpc, crowd, 'False/Error/TooManyMatches', '10000 VPCs']]);
  });
});

describe('calls', () => {
  async function run(account, specs) {
    const checks = specs.map((spec, index) => checkFor(account, 'a', `c${index}`, spec));
    const flags = ['--cloud-qps=1000'];
    const { list } = await fixture.runCheck([secretFor(account, 'a'), ...checks], { flags });
    return list.items.map(reading);
  }
  const callsOf = (account) => fixture.aws.calls.count({ scope: account.accountId });

  function addPairs(account, length) {
    return Array.from({ length }, (_, index) => {
      const name = `pool-${index}`;
      account.autoScalingGroups.set(name, { desired: 1, instances: [{}] });
      account.loadBalancers.set(name, { state: 'active' });
      return { autoScalingGroup: { name }, loadBalancer: { name } };
    });
  }

  it('equal selectors share theirs', async () => {
    const account = fixture.aws.addAccount();
    account.instances.set(INSTANCE, { state: 'running', tags: { a: '1', b: '2' } });
    const selectors = [
      { a: '1', b: '2' },
      { b: '2', a: '1' },
    ];
    expect(
      await run(
        account,
        selectors.map((tags) => ({ instances: { tags } })),
      ),
    ).toEqual(['True', 'True']);
    expect(callsOf(account)).toBe(2);
  });

  it('1,000 checks of a group and a load balancer take at most 150', async () => {
    const account = fixture.aws.addAccount();
    expect(new Set(await run(account, addPairs(account, 1000)))).toEqual(new Set(['True']));
    expect(callsOf(account)).toBeLessThanOrEqual(150);
  });

  it('a name that is missing or refused harms no other check', async () => {
    const account = fixture.aws.addAccount();
    const specs = [
      ...addPairs(account, 15),
      { loadBalancer: { name: 'none' } },
      { loadBalancer: { name: 'internal-api' } },
      { autoScalingGroup: { name: 'none' } },
    ];
    expect(await run(account, specs)).toEqual([
      ...Array(15).fill('True'),
      'False/Warning/LoadBalancerNotFound',
      'False/Error/InvalidParameter',
      'False/Warning/AutoScalingGroupNotFound',
    ]);
    expect(callsOf(account), 'the groups, the names, the list and the refused name').toBe(4);
  });

  it('nor does a list that is refused', async () => {
    const account = fixture.aws.addAccount();
    const specs = [...addPairs(account, 3), { loadBalancer: { name: 'none' } }];
    account.deny('elasticloadbalancing:DescribeLoadBalancers without names');
    expect(await run(account, specs)).toEqual([
      ...Array(3).fill('True'),
      'False/Warning/LoadBalancerNotFound',
    ]);
    expect(callsOf(account), 'the groups, the names, the list, and each name').toBe(7);
  });
});
