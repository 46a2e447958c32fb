import { ResourceManagementClient } from '@azure/arm-resources';
import * as z from 'zod';
import { readIfExists, stateWord, type AzureProbeContext } from './arm.ts';

export const errorDetail = z.object({
  code: z.string().nullish(),
  message: z.string().nullish(),
  get details() {
    return z.array(errorDetail).nullish();
  },
});

const properties = z.object({
  provisioningState: stateWord.nullish(),
  error: errorDetail.nullish(),
});

const deployment = z
  .object({ name: z.string().optional(), properties: properties.default({}) })
  // With neither a name nor a state, any JSON object would pass for a deployment.
  .refine((reply) => reply.name ?? reply.properties.provisioningState)
  .transform((reply) => reply.properties);

export type ErrorDetail = z.infer<typeof errorDetail>;
export type Deployment = z.infer<typeof properties>;

export const getDeployment = (
  context: AzureProbeContext,
  name: string,
): Promise<Deployment | undefined> =>
  readIfExists(context, {
    operation: 'deployments.get',
    Client: ResourceManagementClient,
    send: (client) => client.deployments.get(context.spec.resourceGroup, name),
    about: name,
    reply: deployment,
  });
