import { parseJson, type Notice } from '@bellwether/core/provider';
import * as z from 'zod';

/** The time is approximate and clocks differ, so one that has only just passed still counts. */
const overdueAfterMs = 5 * 60_000;

const time = z
  .string()
  .trim()
  .pipe(z.iso.datetime({ offset: true }))
  .transform(Date.parse);

const instanceAction = z.object({ action: z.enum(['terminate', 'stop', 'hibernate']), time });

export type SpotInterruption = z.infer<typeof instanceAction>;

/** Reads `spot/instance-action`. Undefined is a body that can't be understood. */
export function parseInstanceAction(body: string): SpotInterruption | undefined {
  return parseJson(body, instanceAction);
}

/** Reads `spot/termination-time`. Undefined is a body that is no time. */
export function parseTerminationTime(body: string): SpotInterruption | undefined {
  const parsed = time.safeParse(body);
  return parsed.success ? { action: 'terminate', time: parsed.data } : undefined;
}

/** After a termination that failed, EC2 leaves its time in `spot/termination-time`. */
export function isLongPast({ time }: SpotInterruption, now: number): boolean {
  return now - time > overdueAfterMs;
}

/** The same whichever item told of it, so that the second to answer causes no write. */
export function spotNotice({ action, time }: SpotInterruption): Notice {
  return {
    kind: 'termination',
    id: `spot-${action}`,
    type: `spot-${action}`,
    description: `EC2 will ${action} this Spot Instance.`,
    deadline: time,
  };
}
