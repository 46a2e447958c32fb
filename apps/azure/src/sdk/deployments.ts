import * as z from 'zod';
import { pageOf, readIfExists } from './arm.ts';
import { lookup } from './collection.ts';
import { provisioningState, type Resource } from './resource.ts';

export const errorDetail = z.object({
  code: z.string().nullish(),
  message: z.string().nullish(),
  get details() {
    return z.array(errorDetail).nullish();
  },
});

export type ErrorDetail = z.infer<typeof errorDetail>;

export interface Deployment extends Resource {
  error?: ErrorDetail | null | undefined;
}

const deployment = z
  .object({
    name: z.string().default(''),
    properties: z.object({ provisioningState, error: errorDetail.nullish() }).prefault({}),
  })
  .transform(({ name, properties }): Deployment => ({ name, ...properties }));

// With neither a name nor a state, any JSON object would pass for a deployment.
const oneDeployment = deployment.refine((reply) => reply.provisioningState ?? reply.name);

const path = ['Microsoft.Resources', 'deployments'] as const;

export const findDeployment = lookup(
  { operation: 'deployments.listByResourceGroup', path, reply: pageOf(z.array(deployment)) },
  (context, name) =>
    readIfExists(context, name, {
      operation: 'deployments.get',
      group: context.spec.resourceGroup,
      path: [...path, name],
      reply: oneDeployment,
    }),
);
