import * as z from 'zod';
import { conditionSchema, findCondition } from './conditions.ts';
import { lastErrorSchema, lastOperationSchema } from './operation.ts';

const verdictSchema = z.object({
  type: z.string(),
  verdict: z
    .enum(['ready', 'pending', 'degraded', 'unreachable', 'terminal'])
    .describe('The state that the condition shows. The state failed is spelt terminal.'),
  cause: z
    .enum(['access', 'resource'])
    .optional()
    .describe(
      "Whether the state is about Bellwether's access or the resource. Left out, it is access for terminal, unreachable and missing credentials, and otherwise resource.",
    ),
  heldSince: z
    .string()
    .meta({ format: 'date-time' })
    .optional()
    .describe('Since when this state has been kept through an outage or an update.'),
});

const listByType = { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] };

export const checkStatusSchema = z.object({
  observedGeneration: z.int().optional(),
  phase: z
    .enum(['Provisioning', 'Provisioned', 'Degraded', 'Failed'])
    .optional()
    .describe(
      'Provisioning until first ready, then Provisioned or Degraded. Failed while a person has to act.',
    ),
  conditions: z
    .array(conditionSchema)
    .meta(listByType)
    .optional()
    .describe('Ready, one for each section, and Stalled while a person has to act.'),
  findings: z
    .array(verdictSchema)
    .meta(listByType)
    .optional()
    .describe('The state of each section.'),
  failureReason: z.string().optional().describe('Set only while a person has to act.'),
  failureMessage: z.string().optional().describe('What has failed, and what to do.'),
  lastOperation: lastOperationSchema.optional().describe("The same status in Gardener's form."),
  lastError: lastErrorSchema
    .optional()
    .describe('The present trouble, even while the conditions keep their status.'),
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
