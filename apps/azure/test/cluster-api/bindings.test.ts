import { createPrivateKey } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { conditionOf, observed, owned, runProgram, waitFor } from '@bellwether/testkit';
import {
  createTenant,
  createTenantWithCredentials,
  describeBindings,
  launchController,
  placeCluster,
  placePool,
  reading,
  watchCheck,
} from '@bellwether/testkit/contract';
import { describe, it } from 'vitest';
import { emptyGroup } from '../../simulator/cloud.ts';
import { rsaCertificate } from '../rsa-certificate.ts';
import { checkPath } from '../../simulator/index.ts';
import { azureBindings, putIdentity } from './adapter.ts';

const fixture = describeBindings(azureBindings);
const made = { state: 'Succeeded' };
const messageOf = (check) => conditionOf(check, 'Ready').message;

describe.concurrent("Azure's own", () => {
  it('pool tuw2u follows its deployments through exactly three stages', async ({ expect }) => {
    const tenant = await createTenantWithCredentials(fixture);
    const { group } = tenant;
    await placeCluster(fixture, tenant, {});
    const annotations = { ...owned.annotations, 'bellwether.dev/naming': 'arm-deployments' };
    const pool = await placePool(fixture, tenant, { annotations }, 'tuw2u');
    await pool.until((object) => conditionOf(object, 'Ready'));

    // Between two probes, each of which asks about both deployments.
    await waitFor('a probe to end', () => {
      if (tenant.reads() % 2 === 1) return false;
      group.subnets.set('demo-vnet/tuw2u', made);
      group.deployments.set('subnet-tuw2u', made);
      group.deployments.set('nodepool-tuw2u', { state: 'Running' });
      return true;
    });
    await pool.until((object) => reading(object, 'SubnetReady') === 'True');

    group.scaleSets.set('nodepool-tuw2u', made);
    group.deployments.set('nodepool-tuw2u', made);
    await pool.until((object) => reading(object) === 'True');

    const lastTransitionTime = expect.any(String);
    const isTrue = (type) => ({ type, status: 'True', lastTransitionTime });
    const isFalse = (type, reason, deployment) => ({
      ...isTrue(type),
      status: 'False',
      severity: 'Warning',
      reason,
      message: expect.stringMatching(new RegExp(`deployment ${deployment}-tuw2u `, 'i')),
    });
    const running = 'DeploymentProvisioningStateRunning';
    expect(pool.history().flatMap(({ status }) => status ?? [])).toEqual([
      {
        ready: false,
        conditions: [
          isFalse('Ready', 'DeploymentNotFound @ /tuw2u', 'subnet'),
          isFalse('SubnetReady', 'DeploymentNotFound', 'subnet'),
          isFalse('VMSSReady', 'DeploymentNotFound', 'nodepool'),
        ],
      },
      {
        ready: false,
        conditions: [
          isFalse('Ready', `${running} @ /tuw2u`, 'nodepool'),
          isTrue('SubnetReady'),
          isFalse('VMSSReady', running, 'nodepool'),
        ],
      },
      { ready: true, replicas: 0, conditions: ['Ready', 'SubnetReady', 'VMSSReady'].map(isTrue) },
    ]);
  });

  it("a virtual network is sought in its own resource group, not the cluster's", async ({
    expect,
  }) => {
    const tenant = await createTenantWithCredentials(fixture);
    const networkSpec = { vnet: { name: 'demo-vnet', resourceGroup: 'hub' } };
    const { check } = await placeCluster(fixture, tenant, observed, { networkSpec });
    const absent = await check.until('False/Warning/SubnetNotFound');
    expect(messageOf(absent)).toContain('not in resource group hub');

    const hub = emptyGroup();
    hub.subnets.set('demo-vnet/demo-controlplane-subnet', made);
    tenant.subscription.groups.set('hub', hub);
    await check.until('True');
  });

  it('an identity and its Secret may each be in another namespace', async ({ expect }) => {
    const [tenant, admins, vault] = await Promise.all([1, 2, 3].map(() => createTenant(fixture)));
    const identityRef = {
      kind: 'AzureClusterIdentity',
      name: 'azure',
      namespace: admins.namespace,
    };
    const { check } = await placeCluster(fixture, tenant, observed, { identityRef });
    await check.until('False/Warning/IdentityNotFound');

    const clientSecret = { namespace: vault.namespace, name: 'principal' };
    const where = { tenant: { ...tenant, namespace: admins.namespace }, objects: fixture.objects };
    await putIdentity(where, { type: 'ManualServicePrincipal', clientSecret });
    await check.until('False/Warning/CredentialsNotFound');

    await vault.putSecret({ password: tenant.principal.secret }, 'principal');
    const unusable = await check.until('False/Error/InvalidCredentials');
    expect(messageOf(unusable)).toMatch(/Secret \S+\/principal.*clientSecret/);
    await vault.putSecret({ clientSecret: `${tenant.principal.secret}\n` }, 'principal');
    await check.until('True');
  });

  it('an identity never signs in with a file', async ({ expect, skip }) => {
    const tenant = await createTenant(fixture);
    const spec = { type: 'ServicePrincipalCertificate', certPath: '/etc/azure/principal.pem' };
    await putIdentity({ tenant, objects: fixture.objects }, spec).catch((error) => {
      skip(error.message.includes('certPath: field not declared'), 'this CRD has no certPath');
      throw error;
    });
    const { check } = await placeCluster(fixture, tenant, observed);
    const refused = await check.until('False/Error/InvalidCredentials');
    expect(messageOf(refused)).toContain('spec.certPath');
  });

  it('an identity signs in with the certificate in its Secret', async ({ expect }) => {
    const [tenant, { cert, key }] = await Promise.all([createTenant(fixture), rsaCertificate()]);
    tenant.principal.certificate = cert;
    const where = { tenant, objects: fixture.objects };
    const type = 'ServicePrincipalCertificate';
    const invalid = 'False/Error/InvalidCredentials';
    await tenant.putSecret({ clientSecret: key + cert }, 'principal');
    await putIdentity(where, { type, clientSecret: { name: 'principal' } });
    const { check } = await placeCluster(fixture, tenant, observed);
    await check.until('True');

    const cipher = { cipher: 'aes-256-cbc', passphrase: 'open sesame' };
    const certificate =
      cert + createPrivateKey(key).export({ format: 'pem', type: 'pkcs8', ...cipher });
    await tenant.putSecret({ clientSecret: '', certificate }, 'principal');
    expect(messageOf(await check.until(invalid))).toContain('Give its password in password.');
    await tenant.putSecret({ certificate, password: cipher.passphrase }, 'principal');
    await check.until('True');
  });

  it.for([
    ['UserAssignedMSI', 'type UserAssignedMSI is not supported'],
    ['ServicePrincipalCertificate', 'spec.clientSecret.name is required'],
    ['WorkloadIdentity', 'the controller has no AZURE_FEDERATED_TOKEN_FILE'],
    ['ServicePrincipal', 'spec.clientSecret.name is required'],
  ])('a bare identity of type %s is refused: %s', async ([type, cause], { expect }) => {
    const tenant = await createTenant(fixture);
    await putIdentity({ tenant, objects: fixture.objects }, { type });
    const { check } = await placeCluster(fixture, tenant, observed);
    expect(messageOf(await check.until('False/Error/InvalidCredentials'))).toContain(cause);
    expect(tenant.signIns()).toBe(0);
  });

  it('a check cannot name a Secret of another namespace', async ({ expect }) => {
    const tenant = await createTenant(fixture);
    for (const kind of [undefined, 'Secret']) {
      const credentialsRef = { kind, name: 'cloud', namespace: 'default' };
      await expect(tenant.addCheck('main', { ...tenant.section, credentialsRef })).rejects.toThrow(
        'a Secret is always local',
      );
    }
  });

  it('a controller with an identity of its own, and no --own-machine-pools', async ({
    expect,
    onTestFinished,
  }) => {
    const [trusted, untrusted, federated] = await Promise.all(
      [1, 2, 3].map(() => createTenant(fixture)),
    );
    const tokenFile = join(fixture.plane.dir, 'service-account-token');
    await writeFile(tokenFile, 'projected-token\n');
    const controller = launchController(
      fixture,
      ['--cluster-api', '--selector', 'shard=own', '--ambient-namespaces', trusted.namespace],
      { env: { ...trusted.ambientEnv(), AZURE_FEDERATED_TOKEN_FILE: tokenFile } },
    );
    onTestFinished(() => controller.stop());
    const labels = { ...observed.labels, shard: 'own' };

    federated.principal.federatedToken = 'projected-token';
    await putIdentity(
      { tenant: federated, objects: fixture.objects },
      { type: 'WorkloadIdentity' },
    );
    const bound = await (await placeCluster(fixture, federated, { labels })).check.until('True');
    const { apiVersion, kind, metadata, spec } = bound;
    const copy = { namespace: metadata.namespace, name: 'copy' };
    await fixture.plane.apply({ apiVersion, kind, metadata: { ...copy, labels }, spec });
    const copied = await watchCheck(fixture.plane, checkPath(copy.namespace, copy.name), copy);
    await copied.until('False/Error/AmbientCredentialsNotAllowed');

    const bare = (tenant) => placeCluster(fixture, tenant, { labels }, { identityRef: undefined });
    await (await bare(trusted)).check.until('True');
    await (await bare(untrusted)).check.until('False/Error/AmbientCredentialsNotAllowed');

    const pool = await placePool(fixture, trusted, { ...owned, labels: { shard: 'own' } });
    await pool.hurry();
    await trusted.moreReads(3);
    const [told] = await pool.eventsOf(pool.object, 'OnlyObserved');
    expect(told.message).toContain('--own-machine-pools');
    expect((await fixture.objects.get(pool.object)).status).toBeUndefined();
  });

  it.for(['--own-machine-pools', '--recover-clusters'])(
    '%s is refused without --cluster-api',
    async (flag, { expect }) => {
      const args = ['controller', '--kubeconfig', fixture.plane.kubeconfig, ...fixture.cloud.flags];
      const { code, stderr } = await runProgram(fixture.adapter.main, [...args, flag]);
      expect([code, stderr]).toEqual([2, expect.stringContaining('without --cluster-api')]);
    },
  );
});
