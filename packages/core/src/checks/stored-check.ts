import * as z from 'zod';
import { metadataSchema, ownerSchema } from '../kube/resource.ts';
import type { CheckKind, CheckSpec } from '../provider/kind.ts';
import { checkStatusSchema } from '../status/check-status.ts';
import { describeIssue } from '../util/schema-issues.ts';

const checkMetadataSchema = metadataSchema.required({ namespace: true, generation: true }).extend({
  labels: z.record(z.string(), z.string()).optional(),
  ownerReferences: z.array(ownerSchema).optional(),
});

/** A check as the API server holds it. A spec that our schema refuses is kept, with the reason. */
export function storedCheckSchema<Spec extends CheckSpec>(kind: CheckKind<Spec>) {
  return z
    .object({
      metadata: checkMetadataSchema,
      spec: z.unknown().optional(),
      status: checkStatusSchema.optional().catch(undefined),
    })
    .transform(({ metadata, spec, status }): StoredCheck<Spec> => {
      const parsed = kind.spec.safeParse(spec);
      if (parsed.success) return { metadata, status, spec: parsed.data };
      const [problem = ''] = parsed.error.issues.map(
        (issue) => describeIssue(issue, ['spec']).text,
      );
      return { metadata, status, spec: undefined, refused: { spec, problem } };
    });
}

export type StoredCheck<Spec> = {
  metadata: z.infer<typeof checkMetadataSchema>;
  status: z.infer<typeof checkStatusSchema> | undefined;
} & ({ spec: Spec } | { spec: undefined; refused: { spec: unknown; problem: string } });

/** On the check of an owned object that has been ready: `clusterctl move` carries labels, and no status. */
export const provisionedLabel = 'bellwether.dev/provisioned';

export const isLabelledProvisioned = ({ metadata }: StoredCheck<CheckSpec>): boolean =>
  metadata.labels?.[provisionedLabel] === 'true';
