import { commonSpecFields, defineCheckKind, idList } from '@bellwether/core/provider';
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

const deployment = z
  .string()
  .max(64, 'must be at most 64 characters')
  .regex(/^[-\w.()]*[-\w()][-\w.()]*$/, 'must be letters, digits, "_", "-", "(", ")" and "."')
  .optional()
  .describe('The ARM deployment that makes it, which is asked about first.');

const spec = z.strictObject({
  ...commonSpecFields({ kinds: ['AzureClusterIdentity'], namespaced: true }),
  subscriptionId: z.string().regex(guidPattern, "must be a subscription's ID, which is a GUID"),
  resourceGroup: azureName(90).describe('The resource group that holds all that is named here.'),
  subnet: z
    .strictObject({
      virtualNetwork: azureName(64),
      name: azureName(80),
      resourceGroup: azureName(90)
        .optional()
        .describe("The group of the virtual network and the deployment, if not the check's."),
      deployment,
    })
    .optional()
    .describe('Gives the condition SubnetReady.'),
  scaleSet: z
    .strictObject({ name: azureName(64), deployment })
    .optional()
    .describe('Gives the condition VMSSReady.'),
  virtualMachines: z
    .strictObject({ names: idList(azureName(64)) })
    .optional()
    .describe('Gives the condition VirtualMachinesReady: all are provisioned and running.'),
  loadBalancer: z
    .strictObject({ name: azureName(80) })
    .optional()
    .describe('Gives the condition LoadBalancerReady.'),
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
  },
});
