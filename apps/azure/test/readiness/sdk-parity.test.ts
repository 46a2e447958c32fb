// Bellwether and its simulator could share a mistake about Azure. Microsoft's own SDKs are the judge:
// they must ask for the same URLs, and find in the simulator's replies what Bellwether finds. Compute's
// makes and reads Bellwether's requests too, but there its API version is replaced.
import { readFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { ComputeManagementClient } from '@azure/arm-compute';
import { NetworkManagementClient } from '@azure/arm-network';
import { ResourceManagementClient } from '@azure/arm-resources';
import { runCheck } from '@bellwether/testkit/contract';
import { expect, it } from 'vitest';
import { scenariosIn, useAzure } from './harness.ts';

const fixture = useAzure();
const { scenario } = scenariosIn(fixture);

const tags = { a: 'b' };
const succeeded = { state: 'Succeeded', tags };
const running = { ...succeeded, power: 'running' };

async function first(list) {
  return (await list.next()).value;
}

it('asks as the SDKs do, with API versions of its own', async () => {
  const spec = {
    subnet: { virtualNetwork: 'vnet', name: 'a', deployment: 'net', minFreeAddresses: 1 },
    scaleSet: { tags, minReady: 2 },
    virtualMachines: { tags },
    loadBalancer: { name: 'front' },
    quota: { location: 'westeurope', minFreeCores: 1 },
  };
  const { account, objects } = scenario('all', spec, ({ group, subscription }) => {
    group.deployments.set('net', succeeded);
    group.subnets.set('vnet/a', { ...succeeded, usedAddresses: 7 });
    group.scaleSets.set('uniform', { ...succeeded, instances: [running] });
    group.scaleSets.set('flexible', { ...succeeded, mode: 'Flexible' });
    group.virtualMachines.set('vm', { ...running, scaleSet: 'flexible' });
    subscription.cores.set('westeurope', { used: 3, limit: 10 });
  });
  expect((await runCheck(fixture, objects)).code).toBe(0);
  const { subscriptionId } = account;
  const urls = () =>
    fixture.cloud.calls
      .list({ scope: subscriptionId })
      .map(({ url }) => new URL(url, 'https://arm'));
  const ours = urls();

  const credential = {
    getToken: async () => ({ token: account.tokens()[0], expiresOnTimestamp: Infinity }),
  };
  const agent = new Agent({ ca: readFileSync(fixture.cloud.env.NODE_EXTRA_CA_CERTS) });
  const [compute, network, resources] = [
    ComputeManagementClient,
    NetworkManagementClient,
    ResourceManagementClient,
  ].map((Client) => {
    const client = new Client(credential, subscriptionId, { endpoint: fixture.cloud.armEndpoint });
    client.pipeline.removePolicy({ name: 'proxyPolicy' });
    client.pipeline.addPolicy({
      name: 'trust',
      sendRequest: (request, next) => next(Object.assign(request, { agent })),
    });
    return client;
  });
  const expand = 'instanceView';
  const setId = `/subscriptions/${subscriptionId}/resourceGroups/prod/providers/Microsoft.Compute/virtualMachineScaleSets/flexible`;
  const filter = `'virtualMachineScaleSet/id' eq '${setId}'`;
  const provisioned = { provisioningState: 'Succeeded' };
  const poweredOn = { instanceView: { statuses: [{}, { code: 'PowerState/running' }] } };
  // prettier-ignore
  const reads = [
    [resources.deployments.get('prod', 'net'), { properties: provisioned }],
    [network.subnets.get('prod', 'vnet', 'a'), provisioned],
    [first(network.virtualNetworks.listUsage('prod', 'vnet')), { currentValue: 7, limit: 251 }],
    [network.loadBalancers.get('prod', 'front'), provisioned],
    [first(compute.virtualMachineScaleSets.list('prod')), { ...provisioned, orchestrationMode: 'Uniform' }],
    [first(compute.virtualMachineScaleSetVMs.list('prod', 'uniform', { expand })), poweredOn],
    [first(compute.virtualMachines.list('prod', { expand, filter })), poweredOn],
    [first(compute.virtualMachines.list('prod')), { tags, virtualMachineScaleSet: {} }],
    [compute.virtualMachines.get('prod', 'vm', { expand }), poweredOn],
    [first(compute.usage.list('westeurope')), { name: { value: 'availabilitySets' }, limit: 2500 }],
  ];
  expect(await Promise.all(reads.map(([read]) => read))).toMatchObject(
    reads.map(([, wanted]) => wanted),
  );

  const withoutVersion = ({ pathname, searchParams }) =>
    [pathname, ...[...searchParams].filter(([name]) => name !== 'api-version').sort()]
      .join(' ')
      .toLowerCase();
  expect(new Set(ours.map(withoutVersion))).toEqual(
    new Set(urls().slice(ours.length).map(withoutVersion)),
  );
  const versionOf = ({ pathname, searchParams }) =>
    `${/Microsoft\.(\w+)/.exec(pathname)[1]} ${searchParams.getAll('api-version').join()}`;
  expect(new Set(ours.map(versionOf))).toEqual(
    new Set(['Compute 2024-07-01', 'Network 2023-09-01', 'Resources 2021-04-01']),
  );
  expect(await first(network.virtualNetworks.list('prod'))).toMatchObject({
    subnets: [{ name: 'a', ...provisioned }],
  });
});
