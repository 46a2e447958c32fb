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
