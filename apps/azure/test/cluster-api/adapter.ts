// Azure's bindings as the Cluster API suite sees them: every name is the Azure provider's default.
import { azureAdapter } from '../../simulator/contract-adapter.ts';

const states = { ready: 'Succeeded', degraded: 'Failed' };
const made = { state: states.ready };

export const putIdentity = ({ tenant, objects }, spec) =>
  objects.put(
    'AzureClusterIdentity',
    { namespace: tenant.namespace, name: 'azure' },
    {
      tenantID: tenant.principal.tenantId,
      clientID: tenant.principal.clientId,
      allowedNamespaces: {},
      ...spec,
    },
  );

export const azureBindings = {
  provider: azureAdapter,
  flags: ['--own-machine-pools'],
  identityKinds: ['AzureClusterIdentity'],

  async putCredentials(where, { data, allowedNamespaces }) {
    const clientSecret = { namespace: where.tenant.namespace, name: 'principal' };
    await where.tenant.putSecret({ clientSecret: data.AZURE_CLIENT_SECRET }, clientSecret.name);
    await putIdentity(where, { type: 'ServicePrincipal', clientSecret, allowedNamespaces });
  },

  cluster: {
    kind: 'AzureCluster',
    conditions: ['LoadBalancerReady', 'SubnetReady'],
    arrange({ group, subscriptionId, resourceGroup }, name) {
      group.subnets.set(`${name}-vnet/${name}-controlplane-subnet`, made);
      group.subnets.set(`${name}-vnet/${name}-node-subnet`, made);
      group.loadBalancers.set(`${name}-public-lb`, made);
      const identityRef = { kind: 'AzureClusterIdentity', name: 'azure' };
      return { location: 'westeurope', subscriptionID: subscriptionId, resourceGroup, identityRef };
    },
    put: ({ group }, name, state) =>
      group.loadBalancers.set(`${name}-public-lb`, { state: states[state] }),
    edit: {
      patch: { spec: { networkSpec: { apiServerLB: { name: 'front' } } } },
      checkSpec: { loadBalancer: { name: 'front' } },
    },
    spoil: { patch: { spec: { subscriptionID: null } }, says: 'spec.subscriptionID is required' },
  },

  pool: {
    kind: 'AzureMachinePool',
    canBeOwned: true,
    conditions: ['SubnetReady', 'VMSSReady'],
    arrange({ group }, name) {
      group.scaleSets.set(name, made);
      const template = { vmSize: 'Standard_D2s_v3', osDisk: { osType: 'Linux' } };
      return { location: 'westeurope', template };
    },
    put: ({ group }, name, state) => group.scaleSets.set(name, { state: states[state] }),
    edit: {
      patch: { spec: { template: { networkInterfaces: [{ subnetName: 'gpu' }] } } },
      checkSpec: { subnet: { name: 'gpu' } },
    },
    spoil: {
      patch: { metadata: { annotations: { 'bellwether.dev/naming': 'arm' } } },
      says: 'can only be arm-deployments',
    },
  },
};
