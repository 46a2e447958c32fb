import { observed, owned } from '@bellwether/testkit';
import {
  createTenantWithCredentials,
  describeBindings,
  placeCluster,
} from '@bellwether/testkit/contract';
import { describe, it } from 'vitest';
import { awsAdapter } from '../../simulator/contract-adapter.ts';
import { resourceId } from '../../simulator/index.ts';
import { identityKinds, roleKind, staticKind } from '../../src/bindings/identity-kinds.ts';

const [VPC, SUBNET, GROUP] = ['vpc', 'subnet', 'sg'].map((prefix) => resourceId(prefix, 1));
const spoil = { patch: { spec: { region: null } }, says: 'has no spec.region' };

function putLoadBalancer({ account, namespace }, name, state) {
  const made = { state: state === 'ready' ? 'active' : 'failed' };
  account.loadBalancers.set(`${namespace}-${name}-apiserver`, made);
}

function putGroup({ account }, name, state) {
  const status = state === 'ready' ? undefined : 'Delete in progress';
  account.autoScalingGroups.set(name, { desired: 1, instances: [{}], status });
}

const fixture = describeBindings({
  provider: {
    ...awsAdapter,
    addAccount(aws) {
      const account = aws.addAccount();
      return { ...awsAdapter.addAccount({ ...aws, addAccount: () => account }), account };
    },
  },
  identityKinds,

  /** A role, assumed with a static identity. Both are named after the namespace. */
  async putCredentials(
    { tenant: { namespace: name, scope }, objects },
    { data, allowedNamespaces },
  ) {
    const namespace = 'capa-system';
    const { AWS_ACCESS_KEY_ID: AccessKeyID, AWS_SECRET_ACCESS_KEY: SecretAccessKey } = data;
    const stringData = { AccessKeyID, SecretAccessKey };
    await fixture.plane.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
      { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name }, stringData },
    ]);
    await objects.put(staticKind, { name }, { secretRef: name, allowedNamespaces: {} });
    const role = { roleARN: scope.roleArn, sourceIdentityRef: { kind: staticKind, name } };
    await objects.put(roleKind, { name }, { ...role, allowedNamespaces });
  },

  cluster: {
    kind: 'AWSCluster',
    conditions: ['LoadBalancerReady', 'VpcReady'],
    arrange(tenant, name) {
      tenant.account.vpcs.set(VPC, { state: 'available' });
      putLoadBalancer(tenant, name, 'ready');
      return {
        region: tenant.account.region,
        identityRef: { kind: roleKind, name: tenant.namespace },
        network: { vpc: { id: VPC } },
        controlPlaneLoadBalancer: { loadBalancerType: 'nlb' },
      };
    },
    put: putLoadBalancer,
    edit: {
      patch: { spec: { controlPlaneLoadBalancer: { name: 'front' } } },
      checkSpec: { loadBalancer: { name: 'front' } },
    },
    spoil,
  },

  pool: {
    kind: 'AWSMachinePool',
    canBeOwned: false,
    conditions: ['AutoScalingGroupReady'],
    arrange(tenant, name) {
      putGroup(tenant, name, 'ready');
      return { minSize: 1, maxSize: 3, awsLaunchTemplate: {} };
    },
    put: putGroup,
    patchesCluster: true,
    edit: { patch: { spec: { region: 'eu-north-1' } }, checkSpec: { region: 'eu-north-1' } },
    spoil,
  },
});

describe.concurrent("AWS's own", () => {
  const noLoadBalancer = { controlPlaneLoadBalancer: undefined };

  it("an observed cluster's check grows as the provider works", async ({ expect }) => {
    const tenant = await createTenantWithCredentials(fixture);
    const subnet = { id: 'demo-subnet-private-eu-west-1a' };
    const spec = { ...noLoadBalancer, network: { subnets: [subnet] } };
    const { object, check } = await placeCluster(fixture, tenant, observed, spec);
    await check.until('False/Warning/LoadBalancerNotFound');

    tenant.account.subnets.set(SUBNET, { state: 'available' });
    tenant.account.securityGroups.set(GROUP, {});
    tenant.account.classicLoadBalancers.set('demo-apiserver', {});
    const network = { vpc: { id: VPC }, subnets: [{ ...subnet, resourceID: SUBNET }] };
    await fixture.objects.patch(object, { spec: { network } });
    const networkStatus = { securityGroups: { node: { id: GROUP, name: 'demo-node' } } };
    await fixture.objects.patchStatus(object, { ready: false, networkStatus });

    await check.until(({ status }) => status.conditions.length === 5);
    expect((await check.until('True')).spec).toMatchObject({
      vpc: { id: VPC },
      subnets: { ids: [SUBNET] },
      securityGroups: { ids: [GROUP] },
      loadBalancer: { name: 'demo-apiserver', classic: true },
    });
  });

  it('an owned cluster waits for no load balancer that it never asked for', async ({ expect }) => {
    const controlPlaneEndpoint = { host: 'api.demo.example', port: 6443 };
    const spec = { ...noLoadBalancer, controlPlaneEndpoint };
    const placed = await placeCluster(
      fixture,
      await createTenantWithCredentials(fixture),
      owned,
      spec,
    );
    const { status } = await placed.until((object) => object.status?.ready);
    expect(status.conditions.map(({ type }) => type)).toEqual(['Ready', 'VpcReady']);
  });
});
