import {
  commonSpecFields,
  defineCheckKind,
  idList,
  minMatches,
  minReady,
  namedOrSelected,
  needing,
  tagMap,
} from '@bellwether/core/provider';
import * as z from 'zod';

export const guidPattern = /^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$/;

// The API server reads these patterns too, so they keep to what Go and JavaScript read alike.
// Azure allows letters of any script in many names: the pattern shuts out the ASCII that it never
// allows, and a last full stop, which rules out the path segments "." and ".." as well.
const notInNames = String.raw`\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f`;
const namePattern = new RegExp(`^[^${notInNames}]*[^${notInNames}.]$`);

const azureName = (maxLength: number) =>
  z
    .string()
    .max(maxLength, `must be at most ${maxLength} characters`)
    .regex(
      namePattern,
      'must be an Azure name, not an ID: letters, digits, "_", "-", "(", ")" and ".", with no "." last',
    );

export const subscriptionId = z
  .string()
  .regex(guidPattern, "must be a subscription's ID, which is a GUID");
export const resourceGroup = azureName(90);

const deployment = z
  .string()
  .max(64, 'must be at most 64 characters')
  .regex(/^[-\w.()]*[-\w()][-\w.()]*$/, 'must be letters, digits, "_", "-", "(", ")" and "."')
  .optional()
  .describe('The ARM deployment that makes it, which is asked about first.');

const tags = tagMap.optional();

const count = (max: number) =>
  z.int('must be a whole number').min(0, 'must be at least 0').max(max, `must be at most ${max}`);

/** One resource by its name, or all that have the tags. */
function oneOrSelected(maxNameLength: number) {
  const name = azureName(maxNameLength).optional();
  const section = namedOrSelected(z.strictObject({ name, tags, minReady, minMatches }), ['name']);
  return needing(needing(section, 'minReady', 'tags'), 'minMatches', 'tags');
}

const scaleSet = namedOrSelected(
  z.strictObject({
    name: azureName(64).optional(),
    tags,
    deployment,
    minReady: minReady.describe(
      'This many running instances are enough, in all the sets together. Without it, instances are not read.',
    ),
    minMatches,
  }),
  ['name'],
);

const spec = z.strictObject({
  ...commonSpecFields({ kinds: ['AzureClusterIdentity'], namespaced: true }),
  subscriptionId,
  resourceGroup: resourceGroup.describe('The resource group that holds all that is named here.'),
  subnet: z
    .strictObject({
      virtualNetwork: azureName(64),
      name: azureName(80),
      resourceGroup: resourceGroup
        .optional()
        .describe("The group of the virtual network and the deployment, if not the check's."),
      deployment,
      minFreeAddresses: count(2 ** 30)
        .optional()
        .describe('The fewest free addresses that it must have.'),
    })
    .optional()
    .describe('Gives the condition SubnetReady.'),
  scaleSet: needing(needing(scaleSet, 'deployment', 'name'), 'minMatches', 'tags')
    .optional()
    .describe('Gives the condition VMSSReady.'),
  virtualMachines: namedOrSelected(
    z.strictObject({ names: idList(azureName(64)).optional(), tags, minReady }),
    ['names'],
  )
    .optional()
    .describe('Gives the condition VirtualMachinesReady: all are provisioned and running.'),
  loadBalancer: oneOrSelected(80).optional().describe('Gives the condition LoadBalancerReady.'),
  aksCluster: oneOrSelected(63)
    .optional()
    .describe('Gives the condition AksClusterReady: it runs, and none of its pools has failed.'),
  quota: z
    .strictObject({
      location: z
        .string()
        .regex(/^[a-zA-Z0-9]{1,64}$/, "must be a location's short name, such as westeurope"),
      minFreeCores: count(1_000_000).describe(
        "The fewest vCPUs left in the location's total quota.",
      ),
    })
    .optional()
    .describe('Gives the condition QuotaReady.'),
});

export type AzureSpec = z.infer<typeof spec>;

export const azureCheck = defineCheckKind({
  cloud: 'Azure',
  spec,
  conditions: {
    subnet: 'SubnetReady',
    scaleSet: 'VMSSReady',
    virtualMachines: 'VirtualMachinesReady',
    loadBalancer: 'LoadBalancerReady',
    aksCluster: 'AksClusterReady',
    quota: 'QuotaReady',
  },
});
