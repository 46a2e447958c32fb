import { runProgram } from '@bellwether/testkit';
import { describe, it } from 'vitest';
import { main, useCluster } from './harness.ts';

const fixture = useCluster();
const tagged = { state: 'Succeeded', tags: { Cluster: 'prod' } };

const run = (account, args, input) =>
  runProgram(main, [...args, ...fixture.cloud.flags], {
    env: { ...fixture.cloud.env, ...account?.secretData },
    input,
  });
const byTag = (account, tag = 'cluster=prod') =>
  run(account, [
    'discover',
    '--tag',
    tag,
    '--subscription',
    account.subscriptionId,
    '--resource-group',
    'prod',
  ]);

/** The checks as the API server would store them, by name. */
async function stored(input) {
  const args = ['create', '--dry-run=server', '-n', 'default', '-f', '-', '-o'];
  const lines = await fixture.plane.kubectl([...args, 'jsonpath={.metadata.name} {.spec}{"\\n"}'], {
    input,
  });
  return Object.fromEntries(
    lines
      .trim()
      .split('\n')
      .map((line) => {
        const spec = JSON.parse(line.slice(line.indexOf(' ')));
        // The API server's default, not ours.
        delete spec.interval;
        return [line.split(' ')[0], spec];
      }),
  );
}

describe.concurrent('from the cloud', () => {
  it('prints selectors that are green, stay so, and name a cause', async ({ expect }) => {
    const account = fixture.cloud.addAccount();
    const { group, subscriptionId } = account;
    group.virtualNetworks.set('vnet', tagged);
    for (const name of ['vnet/a', 'vnet/b', 'other/c']) group.subnets.set(name, tagged);
    // As a gateway's, its addresses are not counted.
    group.subnets.set('vnet/b', { ...tagged, usedAddresses: -1 });
    group.scaleSets.set('pool', tagged);
    group.virtualMachines.set('one', { ...tagged, power: 'running' });
    group.aksClusters.set('aks', tagged);
    group.loadBalancers.set('foreign', { state: 'Failed' });

    const { stdout } = await byTag(account);
    const scope = { subscriptionId, resourceGroup: 'prod' };
    const selector = { tags: { cluster: 'prod' } };
    expect(await stored(stdout)).toEqual({
      prod: { ...scope, scaleSet: selector, virtualMachines: selector, aksCluster: selector },
      'prod-vnet-a': {
        ...scope,
        subnet: { virtualNetwork: 'vnet', name: 'a', minFreeAddresses: 1 },
      },
      'prod-vnet-b': { ...scope, subnet: { virtualNetwork: 'vnet', name: 'b' } },
    });

    const check = () => run(account, ['check', '-f', '-'], stdout);
    expect((await check()).code).toBe(0);
    group.virtualMachines.delete('one');
    group.virtualMachines.set('two', { ...tagged, power: 'running' });
    group.virtualMachines.set('three', { ...tagged, state: 'Creating' });
    expect((await check()).code).toBe(0);
    group.scaleSets.set('pool', { ...tagged, state: 'Failed' });
    expect((await check()).stdout).toContain('VMSSProvisioningStateFailed');
  });

  it('notices one of two that is lost, and a subnet that is full', async ({ expect }) => {
    const account = fixture.cloud.addAccount();
    const { group } = account;
    const kinds = [group.scaleSets, group.loadBalancers, group.aksClusters];
    for (const kind of kinds) for (const name of ['a', 'b']) kind.set(name, tagged);
    group.virtualNetworks.set('vnet', tagged);
    group.subnets.set('vnet/a', tagged);
    const { stdout } = await byTag(account);
    const check = () => run(account, ['check', '-f', '-'], stdout);
    expect((await check()).code).toBe(0);

    for (const kind of kinds) kind.delete('b');
    group.subnets.set('vnet/a', { ...tagged, usedAddresses: 251 });
    expect((await check()).stdout.match(/(?<=[●✘] \w+Ready +)\w+/g)).toEqual([
      'AksClusterNotFound',
      'LoadBalancerNotFound',
      'SubnetAddressesLow',
      'VMSSNotFound',
    ]);
  });

  it('fails for what it may not list, and so does its check', async ({ expect }) => {
    const account = fixture.cloud.addAccount();
    account.group.scaleSets.set('pool', tagged);
    account.group.virtualMachines.set('pool_1', { ...tagged, scaleSet: 'pool' });
    account.principal.mayRead.delete('containerservice');
    const { code, stdout, stderr } = await byTag(account);
    expect([code, stdout.includes('virtualMachines')]).toEqual([3, false]);
    expect(stderr).toContain('Cannot look for aksCluster');
    expect((await run(account, ['check', '-f', '-'], stdout)).code).toBe(3);
    expect(await byTag(account, 'cluster=other')).toMatchObject({ code: 3, stdout: '' });
  });

  it('needs its scope', async ({ expect }) => {
    const { code, stderr } = await run(undefined, ['discover', '--tag', 'a=b']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('--subscription')]);
  });
});

describe.concurrent('from a state', () => {
  const subscriptionId = '00000000-0000-0000-0000-000000000001';
  const id = (group, path) =>
    `/subscriptions/${subscriptionId}/resourceGroups/${group}/providers/Microsoft.${path}`;
  const subnet = { id: id('net', 'Network/virtualNetworks/vnet/subnets/nodes') };
  // prettier-ignore
  const resources = [
    ['managed', 'azurerm_virtual_network', { id: id('net', 'Network/virtualNetworks/vnet'), subnet: [subnet] }],
    ['managed', 'azurerm_subnet', subnet],
    ['managed', 'azurerm_linux_virtual_machine', { id: id('prod', 'Compute/virtualMachines/bastion'), admin_password: 'hunter2' }],
    ['managed', 'azurerm_linux_virtual_machine_scale_set', { id: id('PROD', 'Compute/virtualMachineScaleSets/a') }],
    ['managed', 'azurerm_orchestrated_virtual_machine_scale_set', { id: id('prod', 'Compute/virtualMachineScaleSets/b') }],
    ['managed', 'azurerm_kubernetes_cluster', { id: id('prod', 'ContainerService/managedClusters/aks'), kube_config_raw: 'hunter2' }],
    ['managed', 'azurerm_kubernetes_cluster_node_pool', { id: id('prod', 'ContainerService/managedClusters/aks/agentPools/gpu') }],
    ['data', 'azurerm_lb', { id: id('prod', 'Network/loadBalancers/theirs') }],
  ];
  const shown = {
    format_version: '1.0',
    values: {
      root_module: {
        child_modules: [
          {
            resources: resources.map(([mode, type, values]) => ({
              address: `module.m.${type}.this`,
              mode,
              type,
              values,
            })),
          },
        ],
      },
    },
  };
  const raw = {
    version: 4,
    resources: resources.map(([mode, type, attributes]) => ({
      mode,
      type,
      name: 'this',
      instances: [{ attributes }],
    })),
  };
  const discover = (state, ...flags) =>
    run(undefined, ['discover', '--from-terraform', '-', ...flags], JSON.stringify(state));

  it.for([
    ['shown', shown],
    ['raw', raw],
  ])('groups a %s one by scope', async ([, state], { expect }) => {
    const { stdout, stderr } = await discover(state);
    const scope = { subscriptionId, resourceGroup: 'prod' };
    expect(await stored(stdout)).toEqual({
      net: {
        ...scope,
        resourceGroup: 'net',
        subnet: { virtualNetwork: 'vnet', name: 'nodes', minFreeAddresses: 1 },
      },
      prod: { ...scope, virtualMachines: { names: ['bastion'] }, aksCluster: { name: 'aks' } },
      'prod-a': { ...scope, scaleSet: { name: 'a', minReady: 0 } },
      'prod-b': { ...scope, scaleSet: { name: 'b', minReady: 0 } },
    });
    expect(stdout + stderr).not.toContain('hunter2');
  });

  it("asks for no free address in a gateway's subnet", async ({ expect }) => {
    const subnetId = (name) => id('net', `Network/virtualNetworks/vnet/subnets/${name}`);
    const ofType = (type, ...all) => ({
      mode: 'managed',
      type,
      name: 'this',
      instances: all.map((attributes) => ({ attributes })),
    });
    const { stdout } = await discover({
      version: 4,
      resources: [
        ofType(
          'azurerm_subnet',
          { id: subnetId('GatewaySubnet') },
          { id: subnetId('ingress') },
          subnet,
        ),
        ofType('azurerm_application_gateway', {
          gateway_ip_configuration: [{ subnet_id: subnetId('ingress') }],
        }),
      ],
    });
    const floors = Object.values(await stored(stdout)).map(({ subnet }) => subnet.minFreeAddresses);
    expect(floors).toEqual([undefined, undefined, 1]);
  });

  it('keeps to --resource-group', async ({ expect }) => {
    const { stdout, stderr } = await discover(raw, '--resource-group', 'NET');
    expect(Object.keys(await stored(stdout))).toEqual(['net']);
    expect(stderr).toContain('azurerm_linux_virtual_machine.this: outside --subscription or');
    expect(stderr).toContain('does not manage: data.azurerm_lb.this.');
  });

  it('reads azapi_resource, and says why it leaves one out', async ({ expect }) => {
    const azapi = (type, path, more) => ({
      attributes: { type: `Microsoft.${type}@2024-07-01`, id: id('net', path), ...more },
    });
    const network = (name, wrap) =>
      azapi('Network/virtualNetworks', `Network/virtualNetworks/${name}`, {
        body: wrap({ properties: { subnets: [{ name: 'inline' }] } }),
      });
    const secret = [[{ type: 'get_attr', value: 'body' }]];
    const instances = [
      azapi('Network/virtualNetworks/subnets', 'Network/virtualNetworks/vnet/subnets/nodes'),
      network('shown', (body) => body),
      network('raw', (value) => ({ value, type: ['object', {}] })),
      network('text', JSON.stringify),
      network('bare', () => ({ properties: {} })),
      {
        ...azapi('compute/virtualmachines', 'Compute/virtualMachines/vm', { body: 'hunter2' }),
        sensitive_attributes: secret,
      },
      azapi('Authorization/locks', 'Network/loadBalancers/a/providers/Microsoft.A/locks/b'),
      azapi('Network/loadBalancers', '', { id: '' }),
      azapi('Network/loadBalancers', '', { id: undefined }),
    ].map((instance, index_key) => ({ ...instance, index_key }));
    const { stdout, stderr } = await discover({
      version: 4,
      resources: [{ mode: 'managed', type: 'azapi_resource', name: 'this', instances }],
    });
    const checks = await stored(stdout);
    expect(Object.keys(checks).sort()).toEqual([
      'net',
      'net-raw-inline',
      'net-shown-inline',
      'net-text-inline',
      'net-vnet-nodes',
    ]);
    expect(checks.net.virtualMachines.names).toEqual(['vm']);
    expect(checks['net-vnet-nodes'].subnet).toMatchObject({
      virtualNetwork: 'vnet',
      name: 'nodes',
    });
    expect(stderr.trim().split('\n')).toEqual([
      'Passing over azapi_resource.this[8]: its id is required.',
      'Passing over types of azapi_resource that discover does not read: Microsoft.Authorization/locks.',
      'Passing over azapi_resource.this[7]: its id names no resource group.',
    ]);
  });
});
