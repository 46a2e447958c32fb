// What a drain keeps on its Node, so that any program can carry it on.
import * as z from 'zod';
import { parseJson } from '../../provider/notice-helpers.ts';

export const drainAnnotation = 'bellwether.dev/drain-state';

/** A turn as 0.1.0 stored it. It now only tells that the node need not wait for another. */
export const oldTurn = {
  label: 'node-restriction.kubernetes.io/bellwether-turn',
  annotation: 'bellwether.dev/turn',
};

/** In epoch milliseconds, on the API server's clock. A node can write anything here. */
export const storedTime = z.number().min(0).max(Date.UTC(9999, 0));

const movedSchema = z.object({
  /** As in `Deployment shop/web`. */
  workload: z.string(),
  /** Since when the node is closed to it. A pod of it that is made later has come back. */
  since: storedTime.optional(),
  /** The most ready pods that it has had during the drain. */
  ready: z.int(),
  /** It was serving while an agent drained, which can't see whether it goes on doing so. */
  isUnwatched: z.boolean().optional(),
  /** Since when it has had none, and for how long before that. */
  darkSince: storedTime.optional(),
  darkMs: storedTime.optional(),
});

const recordSchema = z.object({
  drainer: z.enum(['agent', 'coordinator']),
  /** A change of it begins a new drain. */
  kind: z.enum(['termination', 'planned', 'drill']),
  /** Those that it serves, as `owner/id`, and their latest deadline. */
  notices: z.array(z.string()),
  deadline: storedTime.optional(),
  since: storedTime,
  /** Since when no new pod is scheduled to the node. */
  closedAt: storedTime.optional(),
  /** It began without a turn, so only the pods whose time is short may leave. */
  isForced: z.boolean().optional(),
  /** When the coordinator last showed that it is there for the pods whose time is up. */
  renewedAt: storedTime.optional(),
  /** When the node began to leave its load balancers, and whether its label has shown that. */
  excludedAt: storedTime.optional(),
  isExcluded: z.boolean().optional(),
  /** When a pod last began to stop, or went. `steps` is how many such steps were then left. */
  progress: z.object({ at: storedTime, steps: z.int() }),
  moved: z.array(movedSchema),
  /** Work that was evicted unfinished, and pods whose shortened grace period ran out. */
  cutShort: z.array(z.string()),
  /** Why it is stuck, while it is. */
  blocked: z.string().optional(),
  /** What it cost, once that is known. */
  verdict: z
    .object({
      reason: z.enum(['Drained', 'DrainCausedDowntime', 'DrainIncomplete']),
      message: z.string(),
      at: storedTime,
    })
    .optional(),
});

export type DrainRecord = z.infer<typeof recordSchema>;
export type Moved = z.infer<typeof movedSchema>;
export type Verdict = NonNullable<DrainRecord['verdict']>;
export type Role = DrainRecord['drainer'];

export const readDrainRecord = (text: string): DrainRecord | undefined =>
  parseJson(text, recordSchema);

/** Equal records give equal text. */
export const drainRecordText = (record: DrainRecord): string =>
  JSON.stringify(recordSchema.parse(record));
