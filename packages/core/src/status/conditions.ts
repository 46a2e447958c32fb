import * as z from 'zod';
import { compareText, timestamp, truncate } from '../util/text.ts';

export const conditionSchema = z.object({
  type: z.string(),
  status: z.enum(['True', 'False', 'Unknown']),
  severity: z.enum(['Error', 'Warning', 'Info']).optional().describe('Set when status is False.'),
  reason: z.string(),
  message: z.string(),
  observedGeneration: z.int().optional(),
  lastTransitionTime: z.string().meta({ format: 'date-time' }),
});

export type Condition = z.infer<typeof conditionSchema>;
export type ConditionState = Omit<Condition, 'observedGeneration' | 'lastTransitionTime'>;

export function findCondition<C extends { type: string }>(
  conditions: readonly C[] | undefined,
  type: string,
): C | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** `Ready` first, the rest by name. */
function byConditionOrder(a: { type: string }, b: { type: string }): number {
  return Number(b.type === 'Ready') - Number(a.type === 'Ready') || compareText(a.type, b.type);
}

/** The one setter: it stamps, trims and sorts. A condition that `states` lacks goes. */
export function setConditions(
  previous: readonly Condition[] | undefined,
  states: readonly ConditionState[],
  { generation, now }: { generation: number; now: number },
): Condition[] {
  return states
    .map(({ type, status, severity, reason, message }) => {
      const before = findCondition(previous, type);
      return {
        type,
        status,
        ...(status === 'False' && severity && { severity }),
        reason,
        message: truncate(message),
        observedGeneration: generation,
        lastTransitionTime: before?.status === status ? before.lastTransitionTime : timestamp(now),
      };
    })
    .sort(byConditionOrder);
}
