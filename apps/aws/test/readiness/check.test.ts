import { expect, it } from 'vitest';
import { checkFor, resourceId, secretFor } from '../../simulator/index.ts';
import {
  addInstances,
  INSTANCE,
  messageOf,
  reading,
  SECTIONS,
  SUBNET,
  useAws,
  VPC,
} from './harness.ts';

const fixture = useAws({ pageSize: 40 });
const { vpc, subnets, groups, instances, pool, balancer, classic, eks } = SECTIONS;
const asIs = () => {};

it('finds each section ready, and prints no warning', async () => {
  const result = await fixture.expectVerdicts(
    Object.values(SECTIONS).map((spec) => [spec, asIs, 'True']),
  );
  expect(result).toMatchObject({ code: 0, stderr: '' });
});

it('finds nothing in another region, or through the other load balancer API', async () => {
  const away = (spec) => ({ ...spec, region: 'us-east-2' });
  await fixture.expectVerdicts([
    [away(vpc), asIs, 'False/Warning/VpcNotFound', `${VPC} not found in us-east-2`],
    [away(subnets), asIs, 'False/Warning/SubnetNotFound', SUBNET],
    [away(groups), asIs, 'False/Warning/SecurityGroupNotFound'],
    [away(instances), asIs, 'False/Warning/InstanceNotFound', INSTANCE],
    [away(pool), asIs, 'False/Warning/AutoScalingGroupNotFound'],
    [
      { loadBalancer: { name: 'old' } },
      asIs,
      'False/Warning/LoadBalancerNotFound',
      'classic: true',
    ],
    [{ loadBalancer: { name: 'api', classic: true } }, asIs, 'False/Warning/LoadBalancerNotFound'],
  ]);
});

it('reads states, status checks and causes off the wire', async () => {
  const instance = (fields) => (a) => a.instances.set(INSTANCE, { state: 'running', ...fields });
  const group = (fields) => (a) =>
    a.autoScalingGroups.set('workers', { desired: 4, instances: [{}], ...fields });
  const noCapacity = 'We currently do not have sufficient m7i.large capacity';
  const name = 'a&Action=b <c>';
  await fixture.expectVerdicts([
    [vpc, (a) => a.vpcs.set(VPC, { state: 'pending' }), 'False/Warning/VpcStatePending'],
    [{ subnets: { ids: [SUBNET], minFreeAddresses: 251 } }, asIs, 'True'],
    [{ subnets: { ids: [SUBNET], minFreeAddresses: 252 } }, asIs, 'False/Error/SubnetAddressesLow'],
    [
      instances,
      instance({ state: 'stopped', stateReason: 'Server.ScheduledStop: retired' }),
      'False/Error/InstanceStateStopped',
      'ScheduledStop',
    ],
    [
      instances,
      instance({ systemStatus: 'impaired' }),
      'False/Error/InstanceStatusImpaired',
      'system',
    ],
    [instances, instance({ ebsStatus: 'impaired' }), 'False/Error/InstanceStatusImpaired', 'EBS'],
    [
      instances,
      instance({ instanceStatus: 'initializing' }),
      'False/Warning/InstanceStatusInitializing',
    ],
    [pool, group({}), 'False/Warning/AutoScalingGroupBelowCapacity', 'has 1 of'],
    [pool, group({ instances: [{ weight: 4 }] }), 'True'],
    [pool, group({ desired: 0, instances: [] }), 'True'],
    [pool, group({ status: 'Delete in progress' }), 'False/Error/AutoScalingGroupDeleting'],
    [
      pool,
      group({ activities: [{ status: 'Failed', message: noCapacity }] }),
      'False/Error/AutoScalingGroupScalingFailed',
      noCapacity,
    ],
    [
      { autoScalingGroup: { name } },
      (a) => a.autoScalingGroups.set(name, { desired: 0, instances: [] }),
      'True',
    ],
    [
      balancer,
      (a) => a.loadBalancers.set('api', { state: 'failed', reason: 'No room' }),
      'False/Error/LoadBalancerStateFailed',
      'No room',
    ],
  ]);
});

it('names the one of 250 instances that is missing, across pages', async () => {
  const account = fixture.aws.addAccount();
  const ids = addInstances(account, 250);
  account.instances.delete(ids[137]);
  const { code, checks } = await fixture.runCheck([
    secretFor(account, 'a'),
    checkFor(account, 'a', 'fleet', { instances: { ids } }),
  ]);
  expect(code).toBe(1);
  expect(messageOf(checks.fleet)).toContain(`1 of 250 instances not found (${ids[137]}).`);
});

it("shares calls between checks, and keeps one's bad ID from the others", async () => {
  const account = fixture.aws.addAccount();
  const [good, fresh] = addInstances(account, 2);
  account.instances.get(fresh).unknownToStatus = true;
  const named = { good, fresh, gone: resourceId('i', 99) };
  const { checks } = await fixture.runCheck([
    secretFor(account, 'a'),
    ...Object.entries(named).map(([name, id]) =>
      checkFor(account, 'a', name, { instances: { ids: [id] } }),
    ),
  ]);
  expect(Object.values(checks).map(reading)).toEqual([
    'True',
    'False/Warning/InstanceStatusInitializing',
    'False/Warning/InstanceNotFound',
  ]);
  expect(
    fixture.aws.calls.count({ scope: account.accountId, operation: 'DescribeInstances' }),
  ).toBe(1);
});

const meeting = (fault, filter) => (account) =>
  fixture.aws.inject({ scope: account.accountId, ...filter }, fault);

it('never takes a strange reply for an absence or a refusal, and asks once', async () => {
  const replies = [
    { body: '<html><body>Sign in</body></html>' },
    { body: '' },
    { body: '{}' },
    { body: '<DescribeVpcsResponse><requestId>1</requestId></DescribeVpcsResponse>' },
    { body: '<DescribeVpcsResponse><vpcSet>' },
    { status: 404 },
    { status: 403 },
  ];
  const rows = [vpc, instances, pool, balancer, classic, eks].flatMap((spec) =>
    replies.map((reply) => [
      spec,
      meeting({ kind: 'garbage', ...reply }),
      'Unknown/CloudUnreachable',
    ]),
  );
  const before = fixture.aws.calls.count();
  await fixture.expectVerdicts(rows);
  expect(fixture.aws.calls.count() - before).toBe(rows.length);
});

it('reads replies that hold only what matters', async () => {
  const gives = (operation, xml) =>
    meeting(
      { kind: 'garbage', body: `<${operation}Response>${xml}</${operation}Response>` },
      { operation },
    );
  const listing = (operation, xml) =>
    gives(operation, `<${operation}Result>${xml}</${operation}Result>`);
  const none = 'False/Warning/LoadBalancerNotFound';
  const status = `<instanceId>${INSTANCE}</instanceId><instanceStatus><status>ok</status></instanceStatus>`;
  const group = `<AutoScalingGroupName>workers</AutoScalingGroupName><DesiredCapacity>1</DesiredCapacity>
    <Instances><member><LifecycleState>InService</LifecycleState></member></Instances>`;
  await fixture.expectVerdicts([
    [balancer, listing('DescribeLoadBalancers', '<LoadBalancers/>'), none],
    [classic, listing('DescribeLoadBalancers', '<LoadBalancerDescriptions/>'), none],
    [
      instances,
      gives(
        'DescribeInstanceStatus',
        `<instanceStatusSet><item>${status}</item></instanceStatusSet>`,
      ),
      'True',
    ],
    [
      pool,
      listing(
        'DescribeAutoScalingGroups',
        `<AutoScalingGroups><member>${group}</member></AutoScalingGroups>`,
      ),
      'True',
    ],
  ]);
});

it('a group that is deleted between two calls needs no person', async () => {
  const vanishing = (account) => {
    account.autoScalingGroups.set('workers', { desired: 2, instances: [{}] });
    const fault = { kind: 'status', status: 400, code: 'ValidationError' };
    meeting(fault, { operation: 'DescribeScalingActivities' })(account);
  };
  await fixture.expectVerdicts([[pool, vanishing, 'False/Warning/AutoScalingGroupBelowCapacity']]);
});

it('a selected group below its capacity is not ready if its history may not be read', async () => {
  const unreadable = (account) => {
    Object.assign(account.autoScalingGroups.get('workers'), { desired: 2 });
    account.deny('autoscaling:DescribeScalingActivities');
  };
  const selected = { autoScalingGroup: { tags: { cluster: 'prod' } } };
  await fixture.expectVerdicts([
    [selected, unreadable, 'False/Warning/AutoScalingGroupBelowCapacity', 'Allow autoscaling:'],
  ]);
});

it("keeps AWS's explanation of a code that it does not know", async () => {
  const refusal = meeting({ kind: 'status', status: 400, code: 'NewInThisYear' });
  const text = 'NewInThisYear: "The request could not be served."';
  await fixture.expectVerdicts(
    [vpc, pool, eks].map((spec) => [spec, refusal, 'Unknown/CloudUnreachable', text]),
  );
});

it("knows each service's throttling, and caps pages and replies", async () => {
  const throttle = meeting({ kind: 'throttle' });
  await fixture.expectVerdicts(
    [
      ...[vpc, pool, balancer, classic, eks].map((spec) => [spec, throttle, 'Unknown/Throttled']),
      [vpc, meeting({ kind: 'endlessPaging' }), 'Unknown/CloudUnreachable', 'within 100 pages'],
      [vpc, meeting({ kind: 'huge' }), 'Unknown/CloudUnreachable', 'more than 8 MiB'],
      [vpc, meeting({ kind: 'foreignRedirect' }), 'Unknown/CloudUnreachable', '307'],
    ],
    { flags: ['--cloud-qps=1000'] },
  );
  expect(fixture.aws.calls.count({ service: 'elsewhere' })).toBe(0);
});
