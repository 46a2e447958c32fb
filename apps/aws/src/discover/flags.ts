import type { Flags } from '@bellwether/core/provider';
import { clusterName, region } from '../kind.ts';

export const discoverFlags = {
  eksCluster: {
    help: 'ask EKS for the parts of this cluster, instead of looking for a tag',
    value: 'name',
    schema: clusterName.optional(),
  },
  region: {
    help: 'the region to look in, AWS_REGION unless given; with --from-terraform, that of resources whose state names none',
    value: 'region',
    schema: region.optional(),
  },
} satisfies Flags;

export const regionInEnvironment = (env: NodeJS.ProcessEnv): string | undefined =>
  region.safeParse([env.AWS_REGION, env.AWS_DEFAULT_REGION].find(Boolean)).data;
