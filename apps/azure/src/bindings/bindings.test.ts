import { CannotBind } from '@bellwether/core/provider';
import { describe, expect, it } from 'vitest';
import { clusterBinding } from './cluster.ts';
import { machinePoolBinding } from './machine-pool.ts';

const subscriptionID = '00000000-0000-0000-0000-000000000000';
const objectOf = (name, spec, annotations = {}) => ({ metadata: { name, annotations }, spec });
const azureCluster = (spec) => objectOf('prod', { subscriptionID, ...spec });
const withSubnets = (...subnets) => ({ networkSpec: { subnets } });

describe('AzureCluster', () => {
  const bind = (spec, binding = clusterBinding('public')) =>
    binding.bind({ object: azureCluster(spec), clusterName: 'not-used' });

  it("takes the provider's defaults from the object's own name", () => {
    expect(bind({ resourceGroup: '' })).toEqual({
      subscriptionId: subscriptionID,
      resourceGroup: 'prod',
      subnet: { virtualNetwork: 'prod-vnet', name: 'prod-controlplane-subnet' },
      loadBalancer: { name: 'prod-public-lb' },
    });
  });

  it.each([
    [
      { networkSpec: { apiServerLB: { type: 'Internal' } } },
      { loadBalancer: { name: 'prod-internal-lb' } },
    ],
    [withSubnets({ role: 'cluster' }), { subnet: { name: 'prod-subnet' } }],
    [
      withSubnets({ role: 'cluster' }, { role: 'control-plane', name: 'cp' }),
      { subnet: { name: 'cp' } },
    ],
    [
      { controlPlaneEnabled: false },
      { subnet: { name: 'prod-node-subnet' }, loadBalancer: undefined },
    ],
    [{ subscriptionID: `${subscriptionID}\n` }, { subscriptionId: subscriptionID }],
  ])('binds %j', (spec, bound) => expect(bind(spec)).toMatchObject(bound));

  it("refuses another cloud than the controller's, unless that is a private one", () => {
    const china = { azureEnvironment: 'AzureChinaCloud' };
    expect(() => bind(china)).toThrow('is in AzureChinaCloud');
    expect(bind(china, clusterBinding('china'))).toEqual(bind({}));
    expect(bind(china, clusterBinding(undefined))).toEqual(bind({}));
  });
});

describe('AzureMachinePool', () => {
  const bind = ({ name = 'pool', template = {}, annotations, cluster }) =>
    machinePoolBinding('public', true).bind({
      object: objectOf(name, { template }, annotations),
      infraCluster: azureCluster(cluster),
    });
  const twoSubnets = withSubnets({ role: 'node', name: 'a' }, { role: 'cluster', name: 'b' });

  it.each([
    ['Linux', 'workers-0123', 'workers-0123'],
    ['Windows', 'workers-0', 'workers-0'],
    ['Windows', 'workers-01', 'win-rs-01'],
  ])('a %s pool %s has the scale set %s', (osType, name, scaleSet) => {
    expect(bind({ name, template: { osDisk: { osType } } }).scaleSet).toEqual({ name: scaleSet });
  });

  it.each([
    ['prod-node-subnet', {}],
    ['prod-node-subnet-1', { cluster: withSubnets({ role: 'node', name: '' }) }],
    ['a', { cluster: twoSubnets, template: { subnetName: 'a' } }],
    ['b', { cluster: twoSubnets, template: { networkInterfaces: [{ subnetName: 'b' }, {}] } }],
  ])('finds subnet %s', (name, pool) => expect(bind(pool).subnet.name).toBe(name));

  it('does not guess between two subnets', () => {
    expect(() => bind({ cluster: twoSubnets })).toThrow(CannotBind);
  });

  it("names deployments, in its cluster's network", () => {
    const cluster = { networkSpec: { vnet: { name: 'shared', resourceGroup: 'hub' } } };
    const annotations = { 'bellwether.dev/naming': 'arm-deployments' };
    expect(bind({ cluster, annotations })).toMatchObject({
      resourceGroup: 'prod',
      subnet: {
        virtualNetwork: 'shared',
        resourceGroup: 'hub',
        name: 'pool',
        deployment: 'subnet-pool',
      },
      scaleSet: { name: 'nodepool-pool', deployment: 'nodepool-pool' },
    });
  });

  it('says whose field is missing', () => {
    expect(() => bind({ cluster: { subscriptionID: '' } })).toThrow(
      'in AzureCluster prod, spec.subscriptionID is required',
    );
  });
});
