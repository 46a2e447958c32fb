import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { runProgram } from '@bellwether/testkit';
import { reading, runCheck } from '@bellwether/testkit/contract';
import { describe, expect, it, onTestFinished } from 'vitest';
import { main, SCALE_SET, scenariosIn, useAzure } from './harness.ts';

const fixture = useAzure();
const { scenario, expectVerdicts } = scenariosIn(fixture);
const succeeded = { state: 'Succeeded' };
const running = { state: 'Succeeded', power: 'running' };

describe('exit codes', () => {
  it('0, with a List, when all four sections are ready, whatever the case of the names', async () => {
    const spec = {
      resourceGroup: 'PROD',
      subnet: { virtualNetwork: 'VNET', name: 'Pool1', deployment: 'Subnet-Pool1' },
      scaleSet: { name: 'Workers' },
      virtualMachines: { names: ['Bastion', 'bastion'] },
      loadBalancer: { name: 'API' },
    };
    const { objects } = scenario('all', spec, ({ group }) => {
      group.deployments.set('subnet-pool1', succeeded);
      group.subnets.set('vnet/pool1', succeeded);
      group.virtualMachines.set('bastion', running);
      group.loadBalancers.set('api', succeeded);
    });
    const { code, list, checks, stdout } = await runCheck(fixture, objects);
    expect(code).toBe(0);
    expect(list).toMatchObject({ kind: 'List', items: [{ kind: 'AzureCheck' }] });
    expect(checks.all.status.conditions.map(({ type, status }) => `${type}=${status}`)).toEqual([
      'Ready=True',
      'LoadBalancerReady=True',
      'SubnetReady=True',
      'VMSSReady=True',
      'VirtualMachinesReady=True',
    ]);
    expect(stdout).not.toContain('s3cr3t');
  });

  it('1 when it is stopped while its input has not ended', async () => {
    const child = spawn(process.execPath, [main, 'check', '-f', '-', ...fixture.cloud.flags]);
    onTestFinished(() => child.kill('SIGKILL'));
    // More than a pipe holds, so that it has begun to read.
    await new Promise((resolve) => child.stdin.write(' '.repeat(2 ** 22), resolve));
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([1, null]);
  });

  it('2, with no call, for a name that would change the URL', async () => {
    const { account, objects } = scenario('bad', { scaleSet: { name: '..' } });
    const { code, stderr } = await runProgram(main, ['check', '-f', '-', ...fixture.cloud.flags], {
      input: objects.map((object) => JSON.stringify(object)).join('\n---\n'),
    });
    expect(code).toBe(2);
    expect(stderr).toMatch(/^.*scaleSet\.name.*\n$/);
    expect(fixture.cloud.calls.count({ scope: account.principal.tenantId })).toBe(0);
  });

  it('3 for what needs a person', async () => {
    const rejected = 'False/Error/Unauthenticated';
    const foreign = fixture.cloud.addAccount().subscriptionId;
    const set = (key, value) => (account) => (account.secretData[key] = value);
    const state = (value) => (account) => (account.principal.state = value);
    // prettier-ignore
    const { code, stdout } = await expectVerdicts([
      ['secret', SCALE_SET, set('AZURE_CLIENT_SECRET', 'mistaken'), rejected, 'AADSTS7000215'],
      ['app', SCALE_SET, set('AZURE_CLIENT_ID', randomUUID()), rejected, 'AADSTS700016'],
      ['tenant', SCALE_SET, set('AZURE_TENANT_ID', randomUUID()), rejected, 'AADSTS90002'],
      ['expired', SCALE_SET, state('secretExpired'), rejected, 'AADSTS7000222'],
      ['disabled', SCALE_SET, state('disabled'), rejected, 'AADSTS7000112'],
      ['foreign', { ...SCALE_SET, subscriptionId: foreign }, undefined, rejected, 'own tenant'],
      ['role', SCALE_SET, (a) => a.principal.mayRead.clear(), 'False/Error/Unauthorized', 'Reader'],
      ['subscription', { ...SCALE_SET, subscriptionId: randomUUID() }, undefined, 'False/Error/SubscriptionNotFound'],
      ['provider', SCALE_SET, (a) => a.subscription.unregistered.add('compute'), 'False/Error/MissingSubscriptionRegistration', 'Microsoft.Compute'],
    ]);
    expect(code).toBe(3);
    expect(stdout).not.toMatch(/Trace ID|Correlation ID|Timestamp:/);
  });
});

it("uses the caller's identity for a check with no credentialsRef", async () => {
  const { account, objects } = scenario('own', { ...SCALE_SET, credentialsRef: undefined });
  const verdict = async (env) =>
    reading((await runCheck(fixture, [objects[1]], { env })).checks.own);
  const wrong = { ...account.secretData, AZURE_CLIENT_SECRET: 'mistaken' };
  expect(await Promise.all([account.secretData, wrong, {}].map(verdict))).toEqual([
    'True',
    'False/Error/Unauthenticated',
    'Unknown/CloudUnreachable',
  ]);
});

it('weighs deployments and resources', async () => {
  const spec = (name) => ({ scaleSet: { name, deployment: 'pool' } });
  const deploy = (deployment) => (account) => account.group.deployments.set('pool', deployment);
  const cause = { code: 'SkuNotAvailable', message: 'That size is sold out.' };
  const error = { code: 'DeploymentFailed', message: 'See the details.', details: [cause] };
  const odd = 'grün_(1).x';
  // prettier-ignore
  await expectVerdicts([
    ['pruned', spec('workers'), undefined, 'True'],
    ['not-started', spec('other'), undefined, 'False/Warning/DeploymentNotFound'],
    ['lost', spec('other'), deploy(succeeded), 'False/Error/VMSSNotFound'],
    ['stateless', spec('workers'), deploy({}), 'False/Warning/DeploymentProvisioningStateUnknown'],
    ['failed', spec('workers'), deploy({ state: 'Failed', error }), 'False/Error/DeploymentProvisioningStateFailed', 'SkuNotAvailable: That size is sold out.'],
    ['no-group', { ...SCALE_SET, resourceGroup: 'nope' }, undefined, 'False/Warning/VMSSNotFound', 'nope'],
    ['no-subnet', { subnet: { virtualNetwork: 'vnet', name: 'a' } }, undefined, 'False/Warning/SubnetNotFound'],
    ['unicode', { ...SCALE_SET, resourceGroup: odd }, (a) => a.subscription.groups.set(odd, a.group), 'True'],
  ]);
});

describe('many virtual machines', () => {
  const names = Array.from({ length: 1000 }, (_, index) => `vm-${index}`);
  const spec = { virtualMachines: { names } };
  const fleet = ({ group }) => names.forEach((name) => group.virtualMachines.set(name, running));
  const flags = ['--cloud-qps', '1000'];

  it('cost a call a page', async () => {
    const { account, objects } = scenario('fleet', spec, fleet);
    expect((await runCheck(fixture, objects, { flags })).code).toBe(0);
    expect(fixture.cloud.calls.count({ scope: account.subscriptionId })).toBe(1000 / 50);
  });

  it('cost no more when twenty checks share them', async () => {
    const { account, secret, check } = scenario('fleet', spec, fleet);
    const checks = Array.from({ length: 20 }, (_, n) => ({
      ...check,
      metadata: { ...check.metadata, name: `pool-${n}` },
      spec: { ...check.spec, virtualMachines: { names: names.slice(50 * n, 50 * n + 50) } },
    }));
    expect((await runCheck(fixture, [secret, ...checks], { flags })).code).toBe(0);
    expect(account.reads()).toBe(1000 / 50);
  });

  it('are ready only if each is there and running', async () => {
    const fleetWith = (change) => (account) => {
      fleet(account);
      change(account);
    };
    const deallocate = ({ group }) =>
      group.virtualMachines.set('vm-999', { ...running, power: 'deallocated' });
    const moveAway = ({ group, subscription }) => {
      const other = fixture.cloud.addAccount().group;
      other.virtualMachines.set('vm-7', running);
      subscription.groups.set('other', other);
      group.virtualMachines.delete('vm-7');
    };
    const few = { virtualMachines: { names: names.slice(0, 8) } };
    const listGives = (fault) =>
      fleetWith(({ subscriptionId: scope }) =>
        fixture.cloud.inject({ scope, operation: 'listVirtualMachines' }, fault),
      );
    // prettier-ignore
    await expectVerdicts([
      ['off', spec, fleetWith(deallocate), 'False/Error/VirtualMachinePowerStateDeallocated', '1 of 1000 virtual machines deallocated (vm-999)'],
      ['namesake', spec, fleetWith(moveAway), 'False/Warning/VirtualMachineNotFound', 'vm-7'],
      ['hidden', spec, fleetWith((a) => a.principal.mayRead.clear()), 'False/Error/Unauthorized'],
      ['lagging', few, listGives({ kind: 'garbage', body: '{"value":[]}' }), 'True'],
      ['group-role', few, listGives({ kind: 'status', status: 403 }), 'True'],
      ['gone-first', { virtualMachines: { names: [...'abcdef', ...names.slice(0, 4)] } }, listGives({ kind: 'status', status: 403 }), 'False/Warning/VirtualMachineNotFound', '6 of 10 '],
    ], flags);
  });
});
