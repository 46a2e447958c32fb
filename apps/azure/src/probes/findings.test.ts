import { describe, expect, it } from 'vitest';
import { clusterFinding } from './aks-cluster.ts';
import { mayBePruned, unfinishedFinding } from './deployment.ts';
import { machineFinding } from './machine-state.ts';
import { provisioningFinding } from './provisioning.ts';

const brief = ({ outcome, reason }) => `${outcome} ${reason}`;

it.each([
  ['Succeeded', 'ready Ready'],
  ['succeeded', 'ready Ready'],
  ['Updating', 'changing VMSSProvisioningStateUpdating'],
  ['Failed', 'degraded VMSSProvisioningStateFailed'],
  ['Creating', 'pending VMSSProvisioningStateCreating'],
  ['Deleting', 'pending VMSSProvisioningStateDeleting'],
  ['some new-state', 'pending VMSSProvisioningStateSomeNewState'],
])('a resource that is %s is %s', (state, wanted) => {
  expect(brief(provisioningFinding('VMSS', state, String))).toBe(wanted);
});

describe('an AKS cluster', () => {
  it.each([
    ['Upgrading', 'ready'],
    ['ReconcilingClusterCertificates', 'changing'],
    ['RotatingClusterStaticTokens', 'changing'],
    ['Canceling', 'changing'],
    ['SomethingNew', 'changing'],
    ['Creating', 'pending'],
    ['Starting', 'pending'],
    ['Deleting', 'pending'],
    ['Stopping', 'degraded'],
    ['Canceled', 'degraded'],
  ])('that is %s is %s', (provisioningState, outcome) => {
    expect(clusterFinding({ provisioningState, pools: [] }).outcome).toBe(outcome);
  });

  it('hides no failed pool behind an unknown state', () => {
    const pools = [{ name: 'gpu', provisioningState: 'Failed' }];
    expect(brief(clusterFinding({ provisioningState: 'Canceling', pools }))).toBe(
      'degraded AksPoolProvisioningStateFailed',
    );
  });
});

describe('a deployment', () => {
  it.each([
    ['Accepted', 'pending DeploymentProvisioningStateAccepted'],
    ['Running', 'pending DeploymentProvisioningStateRunning'],
    ['Updating', 'pending DeploymentProvisioningStateUpdating'],
    ['NotSpecified', 'pending DeploymentProvisioningStateNotSpecified'],
    [undefined, 'pending DeploymentProvisioningStateUnknown'],
    ['Failed', 'degraded DeploymentProvisioningStateFailed'],
    ['Canceled', 'degraded DeploymentProvisioningStateCanceled'],
  ])('that is %s is %s', (provisioningState, wanted) => {
    expect(brief(unfinishedFinding('it', { provisioningState }))).toBe(wanted);
  });

  it('that has succeeded leaves the finding to the resource', () => {
    expect(unfinishedFinding('it', { provisioningState: 'Succeeded' })).toBeUndefined();
  });

  const cause = { code: 'QuotaExceeded', message: 'No cores left.' };
  const wrap = (inner) => ({ code: 'DeploymentFailed', message: 'See details.', details: [inner] });
  it.each([
    ['alone', cause],
    ['nested', wrap(wrap(cause))],
    ['as JSON', wrap({ code: 'Conflict', message: JSON.stringify({ error: wrap(cause) }) })],
  ])('tells its innermost error, %s', (_, error) => {
    expect(unfinishedFinding('it', { provisioningState: 'Failed', error })).toMatchObject({
      said: 'QuotaExceeded: No cores left.',
      codes: ['ERR_INFRA_QUOTA_EXCEEDED'],
    });
  });

  it.each([
    [false, 29, false],
    [false, 31, true],
    [true, 0, true],
  ])('with hasBeenReady %s after %i minutes may be pruned: %s', (hasBeenReady, minutes, wanted) => {
    expect(mayBePruned({ hasBeenReady, ageMs: minutes * 60_000 })).toBe(wanted);
  });
});

describe('a virtual machine', () => {
  it.each([
    ['Succeeded', 'running', 'ready Ready'],
    ['Succeeded', 'stopped', 'degraded VirtualMachinePowerStateStopped'],
    ['Succeeded', 'deallocated', 'degraded VirtualMachinePowerStateDeallocated'],
    ['Succeeded', undefined, 'changing VirtualMachinePowerStateUnknown'],
    ['Updating', 'running', 'changing VirtualMachineProvisioningStateUpdating'],
    ['Updating', 'starting', 'changing VirtualMachinePowerStateStarting'],
    ['Updating', 'deallocating', 'degraded VirtualMachinePowerStateDeallocating'],
    ['Creating', 'stopped', 'pending VirtualMachineProvisioningStateCreating'],
    ['Failed', 'running', 'degraded VirtualMachineProvisioningStateFailed'],
  ])('that is %s and %s is %s', (provisioningState, powerState, wanted) => {
    const finding = machineFinding({ provisioningState, powerState }, { hasBeenReady: false });
    expect(brief(finding)).toBe(wanted);
  });

  it('that is absent is pending, or degraded once the check has been ready', () => {
    expect(
      [false, true].map((hasBeenReady) => brief(machineFinding(undefined, { hasBeenReady }))),
    ).toEqual(['pending VirtualMachineNotFound', 'degraded VirtualMachineNotFound']);
  });
});
