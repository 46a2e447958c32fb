import { readFile } from 'node:fs/promises';
import { conditionOf, runProgram } from '@bellwether/testkit';
import { createTenant, launchController, reading } from '@bellwether/testkit/contract';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { main, POOL, SCALE_SET, useCluster } from './harness.ts';

const fixture = useCluster();
let controller;
beforeAll(() => {
  controller = launchController(fixture);
});
afterAll(() => controller?.stop());

const poolReadings = (check) =>
  ['SubnetReady', 'VMSSReady', 'Ready'].map((type) => reading(check, type));

describe.concurrent('the controller', () => {
  it('follows a pool from no deployments to ready, and spares Compute until then', async ({
    expect,
  }) => {
    const tenant = await createTenant(fixture);
    const pool = await tenant.addCheck('pool1', POOL);

    const absent = 'False/Warning/DeploymentNotFound';
    const first = await pool.until(absent);
    expect(poolReadings(first)).toEqual([absent, absent, absent]);
    expect(first.status.phase).toBe('Provisioning');
    expect(tenant.calls({ service: 'network' })).toBe(0);

    tenant.group.subnets.set('vnet/pool1', { state: 'Succeeded' });
    tenant.group.deployments.set('subnet-pool1', { state: 'Succeeded' });
    tenant.group.scaleSets.set('nodepool-pool1', { state: 'Creating' });
    tenant.group.deployments.set('nodepool-pool1', { state: 'Running' });
    const running = 'False/Warning/DeploymentProvisioningStateRunning';
    expect(poolReadings(await pool.until(running))).toEqual(['True', running, running]);
    expect(tenant.calls({ service: 'compute' })).toBe(0);

    tenant.group.scaleSets.set('nodepool-pool1', { state: 'Succeeded' });
    tenant.group.deployments.set('nodepool-pool1', { state: 'Succeeded' });
    const ready = await pool.until('True');
    expect(poolReadings(ready)).toEqual(['True', 'True', 'True']);
    expect(ready.status).toMatchObject({
      phase: 'Provisioned',
      lastOperation: { type: 'Reconcile', state: 'Succeeded', progress: 100 },
    });

    // Resource Manager prunes its history.
    tenant.group.deployments.delete('subnet-pool1');
    tenant.group.deployments.delete('nodepool-pool1');
    const before = await pool.writes();
    await tenant.moreReads(9);
    expect(await pool.writes()).toBe(before);
  });

  it('keeps a scale set ready through Updating, but not through Failed', async ({ expect }) => {
    const tenant = await createTenant(fixture);
    const check = await tenant.addCheck('workers');
    await check.until('True');

    for (const state of ['Updating', 'Succeeded']) {
      tenant.group.scaleSets.set('workers', { state });
      await tenant.moreReads(2);
    }
    expect(new Set(check.history().map((version) => reading(version)))).toEqual(new Set(['True']));

    tenant.group.scaleSets.set('workers', { state: 'Failed' });
    const { status } = await check.until('False/Error/VMSSProvisioningStateFailed');
    expect(status.phase).toBe('Degraded');
    expect(status.failureReason).toBeUndefined();
    await expect
      .poll(
        async () =>
          (await fixture.plane.get(`/api/v1/namespaces/${tenant.namespace}/events`)).items,
      )
      .toMatchObject([{ type: 'Warning', reason: 'VMSSProvisioningStateFailed' }]);
  });

  it('names the action that a role lacks, and gives the other sections their verdicts', async ({
    expect,
  }) => {
    const tenant = await createTenant(fixture);
    tenant.principal.mayRead.delete('compute');
    const check = await tenant.addCheck('workers', {
      ...SCALE_SET,
      loadBalancer: { name: 'front' },
    });
    const failed = await check.until('False/Error/Unauthorized');
    expect(failed.status.failureMessage).toContain(
      'Microsoft.Compute/virtualMachineScaleSets/read',
    );
    expect(reading(failed, 'LoadBalancerReady')).toBe('True');
  });

  it('makes the example of its page ready', async ({ expect }) => {
    const { namespace, group, principal, subscription, subscriptionId } =
      await createTenant(fixture);
    const succeeded = { state: 'Succeeded', tags: { cluster: 'prod', role: 'node' } };
    group.subnets.set('prod-vnet/nodes', succeeded);
    group.scaleSets.set('pool1', succeeded);
    group.virtualMachines.set('bastion', { ...succeeded, power: 'running' });
    group.aksClusters.set('prod', succeeded);
    subscription.cores.set('westeurope', { used: 0, limit: 16 });
    group.loadBalancers.set('api', succeeded);

    const page = await readFile(
      new URL('../../../../docs/azure-checks.md', import.meta.url),
      'utf8',
    );
    const ids = [subscriptionId, principal.tenantId, principal.clientId];
    const input = /```yaml\n(.*?)```/s
      .exec(page)[1]
      .replace(/(\d)\1{7}-[\d-]{27}/g, (_, digit) => ids[digit])
      .replace('your-client-secret', () => principal.secret);
    const kubectl = (args, options) => fixture.plane.kubectl(['-n', namespace, ...args], options);
    await kubectl(['apply', '-f', '-'], { input });
    await kubectl(['wait', 'azurecheck/pool1', '--for=condition=Ready', '--timeout=30s']);

    // What kubectl prints of them is a file for `check`.
    const printed = await kubectl(['get', 'azurechecks,secrets', '-o', 'yaml']);
    const { flags, env } = fixture.cloud;
    const { code, stdout } = await runProgram(main, ['check', '-f', '-', ...flags], {
      env,
      input: printed,
    });
    expect(stdout.match(/✔ \w+Ready/g)).toHaveLength(6);
    expect(code).toBe(0);
  });

  it('drops the condition of a section that leaves the spec', async ({ expect }) => {
    const tenant = await createTenant(fixture);
    const check = await tenant.addCheck('workers', { ...SCALE_SET, loadBalancer: { name: 'api' } });
    await check.until('False/Warning/LoadBalancerNotFound');
    await fixture.plane.patch(check.path, { spec: { loadBalancer: null } });
    const ready = await check.until('True');
    expect(conditionOf(ready, 'LoadBalancerReady')).toBeUndefined();
    expect(ready.status.observedGeneration).toBe(2);
  });
});
