// A Node does not say whose an attached volume is, so the claims of the pods that stay are followed.
import * as z from 'zod';
import { hasStatus } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import { coreResource, pathOf } from '../../kube/resource.ts';
import type { ReconcileContext } from '../../runtime/controller.ts';
import type { Pod } from '../model/pod.ts';
import { claims } from '../model/workloads.ts';

const volumes = coreResource('persistentvolumes');

const claimSchema = z.object({ spec: z.object({ volumeName: z.string().optional() }) }).optional();

const source = (field: string) =>
  z
    .record(z.string(), z.unknown())
    .transform((fields) => z.string().safeParse(fields[field]).data)
    .optional();

/** The ID that ends its name in a Node's `volumesAttached`. One that is never attached, such as NFS, has none. */
const volumeSchema = z
  .object({
    spec: z.object({
      csi: source('volumeHandle'),
      awsElasticBlockStore: source('volumeID'),
      azureDisk: source('diskURI'),
      cinder: source('volumeID'),
    }),
  })
  .transform(({ spec: { csi, awsElasticBlockStore, azureDisk, cinder } }) =>
    csi === undefined
      ? (awsElasticBlockStore?.split('/').at(-1) ?? azureDisk ?? cinder)
      : `^${csi}`,
  )
  .optional();

/** A volume that can't be traced is left out, and so is waited for. */
export async function volumesOf(
  pods: readonly Pod[],
  client: KubeClient,
  { log, signal }: ReconcileContext,
): Promise<string[]> {
  const get = (path: string) =>
    client.getIfPresent(path, { signal }).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      log.warn(`Cannot tell whose a volume is: ${error.message}`);
    });
  const ids: string[] = [];
  for (const { metadata, claims: shared, ownClaims } of pods) {
    for (const name of [...shared, ...ownClaims]) {
      const { volumeName } =
        claimSchema.parse(await get(pathOf(claims, { ...metadata, name })))?.spec ?? {};
      const id = volumeName && volumeSchema.parse(await get(pathOf(volumes, { name: volumeName })));
      if (id) ids.push(id);
    }
  }
  return ids;
}
