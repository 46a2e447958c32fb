import { createTenant, launchController, reading } from '@bellwether/testkit/contract';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { scenariosIn, useCluster } from './harness.ts';

const fixture = useCluster();
const { expectVerdicts } = scenariosIn(fixture);

const tags = { Cluster: 'prod', role: '*' };
const tagged = { state: 'Succeeded', tags: { cluster: 'prod', ROLE: 'node' } };
const running = { ...tagged, power: 'running' };
const put =
  (kind, ...all) =>
  ({ group }) =>
    all.forEach((resource, n) => group[kind].set(`r${n}`, resource));

it('selects machines', async () => {
  const spec = (minReady) => ({ virtualMachines: { tags, minReady } });
  const machines = (...all) => put('virtualMachines', ...all);
  const off = { ...running, power: 'deallocated' };
  const named = (minReady) => ({ virtualMachines: { names: ['r0', 'r1', 'r2'], minReady } });
  // prettier-ignore
  await expectVerdicts([
    ['other-value', spec(), machines(running, { ...off, tags: { cluster: 'PROD', role: 'a' } }), 'True'],
    ['one-tag', spec(), machines({ ...running, tags: { cluster: 'prod' } }), 'False/Warning/VirtualMachineNotFound', 'Cluster=prod, role=*'],
    ['off', spec(), machines(running, off), 'False/Error/VirtualMachinePowerStateDeallocated', '(r1)'],
    ['many', spec(), machines(...Array(60).fill(running), off), 'False/Error/VirtualMachinePowerStateDeallocated', '1 of 61'],
    ['enough', spec(1), machines(running, off), 'True'],
    ['too-few', spec(2), machines(running), 'False/Warning/VirtualMachineTooFewReady'],
    ['zero', spec(0), undefined, 'True'],
    ['no-group', { ...spec(0), resourceGroup: 'nope' }, undefined, 'False/Warning/VirtualMachineNotFound', 'nope'],
    ['named-coming', named(2), machines(running, { state: 'Creating' }), 'False/Warning/VirtualMachineStarting'],
    ['named', named(2), machines(running, running), 'True'],
    ['named-few', named(2), machines(running), 'False/Warning/VirtualMachineNotFound'],
  ]);
});

it("selects scale sets and load balancers, and counts a set's instances", async () => {
  const sets = (...all) => put('scaleSets', ...all);
  const set = (state, ...instances) => ({ ...tagged, state, instances });
  const [failed, creating] = [{ state: 'Failed' }, { state: 'Creating' }];
  const byTags = (minReady) => ({ scaleSet: { tags, minReady } });
  const byName = (minReady) => ({ scaleSet: { name: 'R0', minReady } });
  const flexible = (account) => {
    sets({ ...tagged, mode: 'Flexible' })(account);
    put('virtualMachines', { ...running, scaleSet: 'r0' }, running)(account);
  };
  // prettier-ignore
  await expectVerdicts([
    ['failed', byTags(), sets(tagged, set('Failed')), 'False/Error/VMSSProvisioningStateFailed', '(r1)'],
    ['none', byTags(1), undefined, 'False/Warning/VMSSNotFound'],
    ['none-needed', byTags(0), undefined, 'True'],
    ['no-group', { ...byTags(0), resourceGroup: 'nope' }, undefined, 'False/Warning/VMSSNotFound', 'nope'],
    ['summed', byTags(2), sets(set('Succeeded', running), set('Failed', running, failed)), 'True'],
    ['empty', byName(1), sets(tagged), 'False/Warning/VMSSInstanceNotFound'],
    ['zero', byName(0), sets(set('Updating')), 'True'],
    ['gone', byName(0), undefined, 'False/Warning/VMSSNotFound'],
    ['coming', byName(2), sets(set('Updating', running, creating)), 'False/Warning/VMSSInstanceStarting'],
    ['stuck', byName(2), sets(set('Failed', running)), 'False/Error/VMSSProvisioningStateFailed', '1 of the 2 needed'],
    ['flexible', byName(1), flexible, 'True'],
    ['flexible-few', byName(2), flexible, 'False/Warning/VMSSInstanceTooFewReady'],
    ['balancers', { loadBalancer: { tags } }, put('loadBalancers', tagged, set('Failed')), 'False/Error/LoadBalancerProvisioningStateFailed'],
  ]);
});

it('refuses a match of over 10,000', async () => {
  const crowd = put('loadBalancers', ...Array(10_001).fill(tagged));
  const row = ['crowd', { loadBalancer: { tags } }, crowd, 'False/Error/TooManyMatches'];
  await expectVerdicts([row], ['--cloud-qps', '1000']);
});

it('tells what would stop a scale-up', async () => {
  const subnet = { subnet: { virtualNetwork: 'vnet', name: 'A', minFreeAddresses: 51 } };
  const used = (usedAddresses) => (account) => {
    account.group.subnets.set('vnet/aa', tagged);
    account.group.subnets.set('vnet/a', { ...tagged, usedAddresses });
  };
  const quota = { quota: { location: 'westeurope', minFreeCores: 8 } };
  const cores = (used) => (a) => a.subscription.cores.set('westeurope', { used, limit: 100 });
  const aks = { aksCluster: { name: 'r0' } };
  const cluster = (more) => put('aksClusters', { ...tagged, ...more });
  const scaling = { a: 'Scaling', b: 'Creating', c: 'Deleting' };
  // prettier-ignore
  const { checks } = await expectVerdicts([
    ['room', subnet, used(200), 'True'],
    ['full', subnet, used(201), 'False/Error/SubnetAddressesLow', 'fewer than 51 of its 251'],
    ['gateway', subnet, used(-1), 'False/Error/SubnetUsageUnknown'],
    ['cores', quota, cores(92), 'True'],
    ['short', quota, cores(93), 'False/Error/QuotaExceeded', 'fewer than 8'],
    ['nowhere', quota, undefined, 'False/Error/LocationNotFound'],
    ['role', quota, (a) => (a.principal.isGroupScoped = true), 'False/Error/Unauthorized', 'on the subscription'],
    ['aks', aks, cluster({ state: 'Updating', pools: scaling }), 'True'],
    ['aks-absent', aks, undefined, 'False/Warning/AksClusterNotFound'],
    ['aks-new', aks, cluster({ state: 'Creating' }), 'False/Warning/AksClusterProvisioningStateCreating'],
    ['aks-failed', aks, cluster({ state: 'Failed' }), 'False/Error/AksClusterProvisioningStateFailed'],
    ['aks-off', aks, cluster({ power: 'Stopped' }), 'False/Error/AksClusterStopped'],
    ['aks-pool', { aksCluster: { tags } }, cluster({ pools: { a: 'Succeeded', gpu: 'Failed' } }), 'False/Error/AksPoolProvisioningStateFailed', '(gpu)'],
  ]);
  expect(checks.short.status.lastError.codes).toEqual(['ERR_INFRA_QUOTA_EXCEEDED']);
});

describe.concurrent('a controller with no grace to hide behind', () => {
  let controller;
  beforeAll(() => {
    controller = launchController(fixture, ['--grace', '0s']);
  });
  afterAll(() => controller?.stop());

  it('stays ready while machines and whole scale sets come and go', async ({ expect }) => {
    const tenant = await createTenant(fixture);
    const { virtualMachines, scaleSets } = tenant.group;
    virtualMachines.set('old', running);
    scaleSets.set('old', tagged);
    const check = await tenant.addCheck('pool', { virtualMachines: { tags }, scaleSet: { tags } });
    await check.until('True');

    for (const [name, state, power] of [
      ['new', 'Creating'],
      ['new', 'Updating', 'starting'],
      ['new', 'Updating', 'running'],
      ['old', 'Updating', 'deallocating'],
      ['old', 'Deleting', 'deallocated'],
    ]) {
      virtualMachines.set(name, { ...tagged, state, power });
      scaleSets.set(name, { ...tagged, state });
      await tenant.moreReads(7);
    }
    expect(new Set(check.history().map((version) => reading(version)))).toEqual(new Set(['True']));

    virtualMachines.delete('new');
    await check.until('False/Error/VirtualMachineNotFound');
  });
});
