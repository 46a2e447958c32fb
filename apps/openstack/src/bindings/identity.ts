import type { IdentityKind, IdentityReader } from '@bellwether/core/provider';
import * as z from 'zod';
import type { Choice, Cloud } from '../clouds/cloud.ts';
import { readCredentials } from '../credentials.ts';

const identitySpec = z.object({
  secretRef: z.object({ namespace: z.string().min(1), name: z.string().min(1) }),
});

export const clusterIdentity: IdentityKind<z.infer<typeof identitySpec>> = {
  kind: 'OpenStackClusterIdentity',
  versions: ['v1alpha1'],
  scope: 'Cluster',
  hasNamespaceSelector: true,
  emptySelectorAllowsAll: true,
  spec: identitySpec,
};

/** Its Secret is read as a check's own would be: in memory, with no path followed. */
export async function credentialsOfIdentity(
  { name }: { name: string },
  choice: Choice,
  reader: IdentityReader,
): Promise<Cloud> {
  const { secretRef } = await reader.identity(clusterIdentity, { name });
  return reader.secret(secretRef, (secret) => readCredentials(secret, choice));
}
