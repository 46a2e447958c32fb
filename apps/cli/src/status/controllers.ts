// Whether a kind has a controller, as far as its Leases tell.
import { metadataSchema } from '@bellwether/core/internal';
import * as z from 'zod';
import type { CheckResource } from './check-kinds.ts';

/** The API server's time is known only roughly, and a holder's may be off. */
const clockSlackMs = 5000;

export const leases = {
  resource: { group: 'coordination.k8s.io', version: 'v1', plural: 'leases' },
  fieldSelector: 'metadata.namespace!=kube-node-lease',
};

export const leaseSchema = z.object({
  metadata: metadataSchema,
  spec: z
    .object({
      holderIdentity: z.string().optional(),
      renewTime: z.string().optional(),
      leaseDurationSeconds: z.number().default(0),
    })
    .prefault({}),
});

export type Lease = z.infer<typeof leaseSchema>;

/** A kind with no Lease at all may have a controller without `--leader-elect`, so it is not named. */
export function kindsWithoutController(
  kinds: readonly CheckResource[],
  all: readonly Lease[],
  now: number,
): string[] {
  const isHeld = ({ spec }: Lease) =>
    Boolean(spec.holderIdentity) &&
    now < Date.parse(spec.renewTime ?? '') + spec.leaseDurationSeconds * 1000 + clockSlackMs;
  return kinds.flatMap(({ group, kind }) => {
    const base = `bellwether-${group.split('.')[0] ?? ''}-controller`;
    const own = all.filter(({ metadata }) => metadata.name.replace(/-[0-9a-f]{8}$/, '') === base);
    return own.length > 0 && !own.some(isHeld) ? kind : [];
  });
}
