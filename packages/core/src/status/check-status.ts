import * as z from 'zod';
import { conditionSchema, findCondition } from './conditions.ts';
import { lastErrorSchema, lastOperationSchema } from './operation.ts';

const verdictSchema = z.object({
  type: z.string(),
  verdict: z
    .enum(['ready', 'pending', 'degraded', 'unreachable', 'terminal'])
    .describe('The outcome that the condition shows.'),
  cause: z
    .enum(['access', 'resource'])
    .optional()
    .describe(
      "Whether the verdict is about Bellwether's access or the resource. Left out, it is access for terminal, unreachable and missing credentials, and otherwise resource.",
    ),
  heldSince: z
    .string()
    .meta({ format: 'date-time' })
    .optional()
    .describe('When the grace period began to hold this verdict.'),
});

const listByType = { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] };

export const checkStatusSchema = z.object({
  observedGeneration: z.int().optional(),
  phase: z.enum(['Provisioning', 'Provisioned', 'Degraded', 'Failed']).optional(),
  conditions: z.array(conditionSchema).meta(listByType).optional(),
  findings: z.array(verdictSchema).meta(listByType).optional(),
  failureReason: z.string().optional().describe('Set only while a person has to act.'),
  failureMessage: z.string().optional(),
  lastOperation: lastOperationSchema.optional(),
  lastError: lastErrorSchema.optional(),
});

export type CheckStatus = z.infer<typeof checkStatusSchema>;
export type VerdictRecord = z.infer<typeof verdictSchema>;
export type Verdict = VerdictRecord['verdict'];

export function isReady(status: CheckStatus | undefined): boolean {
  return findCondition(status?.conditions, 'Ready')?.status === 'True';
}

export function hasBeenReady(status: CheckStatus | undefined): boolean {
  return status?.lastOperation?.type === 'Reconcile';
}
