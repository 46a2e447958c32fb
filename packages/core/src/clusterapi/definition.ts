import * as z from 'zod';
import type { Resource } from '../kube/resource.ts';
import type { UpstreamKind } from '../provider/binding.ts';
import { shapeSchema, type Shape } from './shape.ts';

export const infrastructureGroup = 'infrastructure.cluster.x-k8s.io';

export const definitions: Resource = {
  group: 'apiextensions.k8s.io',
  version: 'v1',
  plural: 'customresourcedefinitions',
};

export const pluralOf = (kind: string): string => `${kind.toLowerCase().replace(/y$/, 'ie')}s`;

/** How one cluster serves a kind. */
export interface Served {
  resource: Resource;
  status: Shape | undefined;
}

const versionSchema = z.object({
  name: z.string(),
  served: z.boolean(),
  storage: z.boolean(),
  schema: z.object({
    openAPIV3Schema: z.object({
      properties: z.object({ status: shapeSchema.optional() }).default({}),
      'x-kubernetes-preserve-unknown-fields': z.boolean().optional(),
    }),
  }),
});

/** A CRD, cut down to the one version to use. The stored one is best: it needs no webhook. */
export function definitionSchema({ versions: known }: UpstreamKind) {
  const rank = ({ name, storage }: z.infer<typeof versionSchema>) =>
    2 * Number(known.includes(name)) + Number(storage);
  return z
    .object({
      metadata: z.object({ name: z.string(), resourceVersion: z.string() }),
      spec: z.object({
        group: z.string(),
        names: z.object({ plural: z.string() }),
        versions: z.array(versionSchema),
      }),
      status: z.object({
        conditions: z.array(z.object({ type: z.string(), status: z.string() })).nullish(),
      }),
    })
    .transform(({ metadata, spec: { group, names, versions }, status }) => {
      const isEstablished = status.conditions?.some(
        (condition) => condition.type === 'Established' && condition.status === 'True',
      );
      const [version] = versions.filter(({ served }) => served).sort((a, b) => rank(b) - rank(a));
      if (!isEstablished || !version) return { metadata, served: undefined };
      const { properties, ...rest } = version.schema.openAPIV3Schema;
      const resource = { group, version: version.name, plural: names.plural };
      const served: Served = { resource, status: properties.status ?? rest };
      return { metadata, served };
    });
}
