import { apiVersionOf, type KubeClient, type Resource } from '@bellwether/core/internal';
import * as z from 'zod';

const groupsSchema = z.object({
  groups: z.array(
    z.object({ name: z.string(), preferredVersion: z.object({ version: z.string() }) }),
  ),
});

const resourcesSchema = z.object({
  resources: z.array(
    z.object({ name: z.string(), kind: z.string(), categories: z.array(z.string()).default([]) }),
  ),
});

export type CheckResource = Resource & { kind: string };

/** The kinds of check that this cluster has. Any user may ask, and a new cloud needs no change here. */
export async function checkResources(
  client: KubeClient,
  signal: AbortSignal,
): Promise<CheckResource[]> {
  const { groups } = groupsSchema.parse(await client.get('/apis', { signal }));
  const ours = groups.filter(({ name }) => name.endsWith('.bellwether.dev'));
  const lists = await Promise.all(
    ours.map(async ({ name: group, preferredVersion: { version } }) => {
      const path = `/apis/${apiVersionOf({ group, version, plural: '' })}`;
      const { resources } = resourcesSchema.parse(await client.get(path, { signal }));
      return resources
        .filter(({ categories }) => categories.includes('bellwether'))
        .map(({ name: plural, kind }) => ({ group, version, plural, kind }));
    }),
  );
  return lists.flat();
}
