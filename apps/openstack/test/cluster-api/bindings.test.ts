import { conditionOf, copiedFailure, observed, owned } from '@bellwether/testkit';
import {
  createTenant,
  createTenantWithCredentials,
  describeBindings,
  placeCluster,
} from '@bellwether/testkit/contract';
import { describe, it } from 'vitest';
import { CLOUD_NAME } from '../../simulator/account.ts';
import { openStackAdapter } from '../../simulator/contract-adapter.ts';
import { idOf } from '../readiness/harness.ts';

const [NETWORK, SUBNET, ROUTER, BALANCER] = [1, 2, 3, 4].map(idOf);
const SECRET = 'cloud-config';
const providersName = ({ namespace }, name) => `k8s-clusterapi-cluster-${namespace}-${name}`;

function putLoadBalancer(tenant, name, state) {
  tenant.account.loadBalancers.set(BALANCER, {
    name: `${providersName(tenant, name)}-kubeapi`,
    status: state === 'ready' ? 'ACTIVE' : 'ERROR',
  });
}

const fixture = describeBindings({
  provider: {
    ...openStackAdapter,
    addAccount(cloud) {
      const account = cloud.addAccount();
      return { ...openStackAdapter.addAccount({ ...cloud, addAccount: () => account }), account };
    },
  },
  identityKinds: ['OpenStackClusterIdentity'],
  namesPlainSecret: true,
  putCredentials: ({ tenant }, { data }) => tenant.putSecret(data, SECRET),

  cluster: {
    kind: 'OpenStackCluster',
    conditions: ['LoadBalancerReady', 'NetworkReady'],
    arrange(tenant, name) {
      tenant.account.networks.set(NETWORK, { name: providersName(tenant, name) });
      putLoadBalancer(tenant, name, 'ready');
      return {
        identityRef: { name: SECRET, cloudName: CLOUD_NAME },
        managedSubnets: [{ cidr: '10.6.0.0/24' }],
        apiServerLoadBalancer: { enabled: true },
      };
    },
    put: putLoadBalancer,
    edit: { patch: { spec: { router: { id: ROUTER } } }, checkSpec: { router: { id: ROUTER } } },
    spoil: {
      patch: { spec: { managedSubnets: null, apiServerLoadBalancer: null } },
      says: 'names a network, subnet, router or API load balancer',
    },
  },
});

const isReady = ({ status }) => status?.ready;
const hasFailure = ({ status }) => Boolean(status?.failureReason ?? status?.failureMessage);

describe.concurrent("OpenStack's own", () => {
  it('a cloud without Octavia fails the cluster, until it is fixed', async ({ expect }) => {
    const tenant = await createTenantWithCredentials(fixture);
    tenant.account.removeService('load-balancer');
    const { object, parent, until } = await placeCluster(fixture, tenant, owned);
    const { status } = await until(hasFailure);
    expect(status).toMatchObject({
      ready: false,
      failureReason: 'InvalidConfiguration',
      failureMessage: expect.stringMatching(/load-balancer client could not be made/),
    });
    await fixture.objects.plantFailure(parent, copiedFailure(object, status.failureMessage));

    tenant.account.addService('load-balancer');
    expect(hasFailure(await until(isReady))).toBe(false);
    await expect.poll(() => fixture.objects.failureOf(parent)).toEqual({});
  });

  it('an identity serves the namespaces that it selects, from a Secret elsewhere', async ({
    expect,
  }) => {
    const [tenant, vault] = await Promise.all([createTenant(fixture), createTenant(fixture)]);
    const [kind, name] = ['OpenStackClusterIdentity', tenant.namespace];
    const secretRef = { namespace: vault.namespace, name: SECRET };
    const putIdentity = (namespaceSelector) =>
      fixture.objects.put(kind, { name }, { secretRef, namespaceSelector });
    const check = await tenant.addCheck('main', {
      ...tenant.section,
      credentialsRef: { kind, name },
    });
    await check.until('False/Warning/IdentityNotFound');
    await putIdentity(undefined);
    await check.until('False/Warning/CredentialsNotFound');
    await vault.putSecret({ password: 'x' }, SECRET);
    const unusable = await check.until('False/Error/InvalidCredentials');
    expect(conditionOf(unusable, 'Ready').message).toContain(`Secret ${vault.namespace}/${SECRET}`);

    await putIdentity({ matchLabels: { tier: 'gold' } });
    await check.until('False/Error/IdentityNotAllowed');
    await vault.putSecret(tenant.secretData, SECRET);
    expect([tenant.signIns(), tenant.reads()]).toEqual([0, 0]);
    await fixture.plane.patch(`/api/v1/namespaces/${tenant.namespace}`, {
      metadata: { labels: { tier: 'gold' } },
    });
    await check.until('True');
  });

  it('a cluster with its load balancer off needs no Octavia', async ({ expect }) => {
    const tenant = await createTenantWithCredentials(fixture);
    tenant.account.removeService('load-balancer');
    const placed = await placeCluster(fixture, tenant, owned, {
      apiServerLoadBalancer: { enabled: false },
      controlPlaneEndpoint: { host: 'api.demo.example', port: 6443 },
    });
    await placed.until(isReady);
    expect(placed.history().filter(hasFailure)).toEqual([]);
  });

  it.for(['failReads', 'failSignIns'])(
    'a passing outage (%s) is no failure',
    async (fail, { expect }) => {
      const tenant = await createTenantWithCredentials(fixture);
      const heal = tenant[fail]({ kind: 'status', status: 503 });
      const placed = await placeCluster(fixture, tenant, owned);
      await placed.check.until('Unknown/CloudUnreachable');
      await placed.until(({ status }) => status?.ready === false);
      heal();
      await placed.until(isReady);
      expect(placed.history().filter(hasFailure)).toEqual([]);
    },
  );

  it('a move keeps the check of a cluster that only its status binds', async ({ expect }) => {
    const tenant = await createTenantWithCredentials(fixture);
    const { object, parent, check, eventsOf } = await placeCluster(fixture, tenant, observed, {
      managedSubnets: undefined,
      apiServerLoadBalancer: undefined,
      network: { filter: { tags: ['shared'] } },
    });
    const status = { ready: true, network: { id: NETWORK, name: 'shared' } };
    await fixture.objects.patchStatus(object, status);
    await check.until('True');

    const pause = (paused) => fixture.objects.patch(parent, { spec: { paused } });
    await pause(true);
    await fixture.plane.patch(check.path, { spec: { interval: '1s' } });
    await check.until(({ status }) => status.observedGeneration === 2);
    await fixture.objects.move(object, check.path);
    await pause(false);
    const moved = await fixture.objects.get(object);
    await expect.poll(() => eventsOf(moved, 'CannotBind')).toHaveLength(1);

    await fixture.objects.patchStatus(moved, { ...status, router: { id: ROUTER, name: 'out' } });
    expect((await check.until(({ spec }) => spec.router)).spec.interval).toBe('1s');
  });

  it("an observed cluster's check moves to the IDs that the provider reports", async ({
    expect,
  }) => {
    const tenant = await createTenantWithCredentials(fixture);
    tenant.account.subnets.set(SUBNET, {});
    tenant.account.routers.set(ROUTER, {});
    const { object, check } = await placeCluster(fixture, tenant, observed);
    const name = providersName(tenant, 'demo');
    expect((await check.until('True')).spec.network).toEqual({ name });

    await fixture.objects.patchStatus(object, {
      ready: true,
      network: { id: NETWORK, name, subnets: [{ id: SUBNET, name, cidr: '10.6.0.0/24' }] },
      router: { id: ROUTER, name },
      apiServerLoadBalancer: { id: BALANCER, name, ip: '', internalIP: '10.6.0.5' },
    });
    await check.until(({ status }) => status.conditions.length === 5);
    expect((await check.until('True')).spec).toMatchObject({
      network: { id: NETWORK },
      subnets: { ids: [SUBNET] },
      router: { id: ROUTER },
      loadBalancer: { id: BALANCER },
    });
  });
});
