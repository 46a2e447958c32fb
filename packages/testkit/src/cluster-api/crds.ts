import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { ownCrd, type ClusterApiKind } from './own-crds.ts';

const withProperties = <T extends z.ZodType>(properties: T) =>
  z.looseObject({ properties: properties.optional() });

const statusSchema = withProperties(z.record(z.string(), z.unknown()));

const versionSchema = z.looseObject({
  name: z.string(),
  storage: z.boolean(),
  schema: z.looseObject({
    openAPIV3Schema: withProperties(z.looseObject({ status: statusSchema.optional() })),
  }),
});

export const crdSchema = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string() }),
  spec: z.looseObject({
    group: z.string(),
    scope: z.string(),
    names: z.looseObject({ plural: z.string() }),
    versions: z.array(versionSchema),
  }),
});

export type Crd = z.infer<typeof crdSchema>;

/** The file that controller-gen names `<group>_<plural>.yaml`, in a folder of upstream CRDs. */
export const upstreamCrdPath = (folder: string, group: string, plural: string): string =>
  join(folder, `${group}_${plural}.yaml`);

/** Our stand-in, or the upstream CRD where `UPSTREAM_CRDS` names a folder. */
export async function clusterApiCrd(kind: ClusterApiKind): Promise<Crd> {
  const own = crdSchema.parse(ownCrd(kind));
  const folder = process.env.UPSTREAM_CRDS;
  if (!folder) return own;
  const path = upstreamCrdPath(folder, own.spec.group, own.spec.names.plural);
  // The one kind that a folder need not have: the provider's older releases lack it.
  if (kind === 'OpenStackClusterIdentity' && !existsSync(path)) return own;
  return crdSchema.parse(parse(await readFile(path, 'utf8')));
}
