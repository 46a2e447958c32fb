import * as z from 'zod';
import { collection } from './collection.ts';
import { commonFields, provisioningState, stateWord } from './resource.ts';

const states = {
  provisioningState,
  powerState: z
    .object({ code: stateWord.nullish() })
    .nullish()
    .transform((power) => power?.code ?? undefined),
};

const pool = z.object({ name: z.string(), provisioningState });

const cluster = z
  .object({
    ...commonFields,
    properties: z.object({ ...states, agentPoolProfiles: z.array(pool).nullish() }).prefault({}),
  })
  .transform(({ name, tags, properties: { agentPoolProfiles, ...state } }) => ({
    name,
    tags,
    ...state,
    pools: agentPoolProfiles ?? [],
  }));

export type AksCluster = z.infer<typeof cluster>;

export const aksClusters = collection(['Microsoft.ContainerService', 'managedClusters'], cluster);
