import { expect, it } from 'vitest';
import { azureCheck } from '../../src/kind.ts';
import { SCALE_SET, useCluster } from './harness.ts';

const fixture = useCluster();
const scope = { subscriptionId: '00000000-0000-0000-0000-000000000000', resourceGroup: 'prod' };

const create = (spec) =>
  fixture.plane.create('/apis/azure.bellwether.dev/v1alpha1/namespaces/default/azurechecks', {
    apiVersion: 'azure.bellwether.dev/v1alpha1',
    kind: 'AzureCheck',
    metadata: { generateName: 'check-' },
    spec,
  });

it.each(['MC_prod_west-1', 'grün_(1).x', '生产', 'a'])('takes resource group %s', async (name) => {
  const spec = { ...scope, ...SCALE_SET, resourceGroup: name };
  expect(azureCheck.spec.safeParse(spec).success).toBe(true);
  expect((await create(spec)).spec.resourceGroup).toBe(name);
});

const tags = { cluster: 'prod', role: '*' };

it('takes selectors, and the sections for a scale-up', async () => {
  const spec = {
    ...scope,
    subnet: { virtualNetwork: 'vnet', name: 'a', minFreeAddresses: 10 },
    scaleSet: { tags, minReady: 0 },
    virtualMachines: { names: ['a', 'b'], minReady: 1 },
    loadBalancer: { tags, minReady: 1 },
    aksCluster: { name: 'prod' },
    quota: { location: 'westeurope', minFreeCores: 8 },
  };
  expect(azureCheck.spec.safeParse(spec).success).toBe(true);
  expect((await create(spec)).spec).toMatchObject(spec);
});

const named = (name) => ({ scaleSet: { name } });
const machines = (length) => ({
  virtualMachines: { names: Array.from({ length }, (_, index) => `vm-${index}`) },
});

it.each([
  ['no section', {}, 'at least one of'],
  ['a subscription by name', { ...SCALE_SET, subscriptionId: 'prod' }, 'subscriptionId'],
  ['a group of ".."', { ...SCALE_SET, resourceGroup: '..' }, 'resourceGroup'],
  ['a deployment of ".."', { scaleSet: { name: 'a', deployment: '..' } }, 'deployment'],
  ...['', '.', 'a/b', 'a\\b', 'a?b', 'a#b', '%2e', 'a b', 'a\n', '{a}'].map((name) => [
    `the name ${JSON.stringify(name)}`,
    named(name),
    'scaleSet.name',
  ]),
  ...['scaleSet', 'virtualMachines', 'loadBalancer', 'aksCluster'].flatMap((section) => [
    [`an empty ${section}`, { [section]: {} }, 'but not both'],
    [`an empty selector in ${section}`, { [section]: { tags: {} } }, 'tags'],
  ]),
  ['a name and tags', { scaleSet: { name: 'a', tags } }, 'but not both'],
  ['a deployment for tags', { scaleSet: { tags, deployment: 'a' } }, 'only with name'],
  ['minReady of one balancer', { loadBalancer: { name: 'a', minReady: 1 } }, 'only with tags'],
  ['a location with a slash', { quota: { location: 'a/b', minFreeCores: 1 } }, 'location'],
  ['no machines', machines(0), 'names'],
  ['1,001 machines', machines(1001), 'names'],
])('refuses %s, as the program does', async (_, fields, cause) => {
  const spec = { ...scope, ...fields };
  expect(azureCheck.spec.safeParse(spec).success).toBe(false);
  await expect(create(spec)).rejects.toThrow(cause);
});

it.each([{}, undefined])('refuses the spec %j', async (spec) => {
  await expect(create(spec)).rejects.toThrow('Required value');
});
