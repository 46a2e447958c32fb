import { expect, it } from 'vitest';
import { capacityFinding } from './auto-scaling-group.ts';
import { instanceFinding } from './instances.ts';
import { loadBalancerFinding } from './load-balancer.ts';
import { subnetFinding } from './network.ts';
import { failedScaling } from './scaling-activities.ts';

const brief = ({ outcome, reason }) => `${outcome} ${reason}`;
const running = (checks) => ({
  state: 'running',
  checks: { system: 'ok', instance: 'ok', ...checks },
});

it.each([
  [running({ ebs: 'not-applicable' }), 'ready Ready'],
  [running({ ebs: undefined }), 'ready Ready'],
  [running({ system: 'insufficient-data' }), 'changing InstanceStatusInsufficientData'],
  [running({ system: 'initializing', instance: 'impaired' }), 'degraded InstanceStatusImpaired'],
  [{ state: 'running' }, 'changing InstanceStatusInitializing'],
  [{ state: 'pending' }, 'pending InstanceStatePending'],
  [{ state: 'shutting-down' }, 'degraded InstanceStateShuttingDown'],
  [{ state: 'terminated' }, 'degraded InstanceStateTerminated'],
  [{ state: 'dreaming' }, 'pending InstanceStateDreaming'],
])('instance %j is %s', (instance, wanted) => {
  expect(brief(instanceFinding(instance))).toBe(wanted);
});

it.each([
  ['available', 'ready Ready'],
  ['pending', 'pending SubnetStatePending'],
  ['unavailable', 'degraded SubnetStateUnavailable'],
  ['failed-insufficient-capacity', 'degraded SubnetStateFailedInsufficientCapacity'],
])('a subnet that is %s is %s', (State, wanted) => {
  expect(brief(subnetFinding({ State }, 0))).toBe(wanted);
});

it('a subnet with only IPv6 is not short of addresses', () => {
  const subnet = { State: 'available', AvailableIpAddressCount: 0, Ipv6Native: true };
  expect(brief(subnetFinding(subnet, 1))).toBe('ready Ready');
});

it("a subnet's finding does not move with its free addresses", () => {
  const withFree = (count) =>
    subnetFinding({ State: 'available', AvailableIpAddressCount: count }, 10);
  expect(withFree(3)).toEqual(withFree(9));
  expect(withFree(10)).toEqual(withFree(200));
});

it.each([
  ['active', 'ready Ready'],
  ['provisioning', 'pending LoadBalancerStateProvisioning'],
  ['active_impaired', 'degraded LoadBalancerStateActiveImpaired'],
])('a load balancer that is %s is %s', (Code, wanted) => {
  expect(brief(loadBalancerFinding({ Code }))).toBe(wanted);
});

it.each([
  ['InService', 'Healthy', 'ready'],
  ['InService', 'HEALTHY', 'ready'],
  ['InService', 'Unhealthy', 'changing'],
  ['Pending:Wait', 'Healthy', 'changing'],
  ['Standby', 'Healthy', 'changing'],
])('a group whose instance is %s and %s is %s', (LifecycleState, HealthStatus, wanted) => {
  const Instances = [{ LifecycleState, HealthStatus, WeightedCapacity: 1 }];
  expect(capacityFinding('pool', { DesiredCapacity: 1, Instances }).outcome).toBe(wanted);
});

it.each([
  [[], undefined],
  [['InProgress', 'Failed'], 'degraded'],
  [['InProgress', 'Cancelled', 'Successful'], 'degraded'],
  [['InProgress', 'Successful', 'Failed'], undefined],
])('the activities %j give %s', (codes, wanted) => {
  expect(
    failedScaling(
      'pool',
      codes.map((StatusCode) => ({ StatusCode })),
    )?.outcome,
  ).toBe(wanted);
});

it('sees an abandoned launch behind the termination that follows it', () => {
  const activities = [
    { StatusCode: 'InProgress', Description: 'Launching a new EC2 instance: i-b' },
    { StatusCode: 'Successful', Description: 'Terminating EC2 instance: i-a' },
    { StatusCode: 'Cancelled', Description: 'Launching a new EC2 instance: i-a' },
  ];
  expect(failedScaling('pool', activities)?.reason).toBe('AutoScalingGroupScalingFailed');
});

it.each([
  ['2026-03-01T10:30Z', 'degraded'],
  ['2026-03-08T10:00Z', undefined],
])('a launch at %s, after one that failed on 1 March at 10:00, gives %s', (time, wanted) => {
  const activities = [
    { StatusCode: 'InProgress', StartTime: new Date(time) },
    { StatusCode: 'Failed', StartTime: new Date('2026-03-01T10:00Z') },
  ];
  expect(failedScaling('pool', activities)?.outcome).toBe(wanted);
});
