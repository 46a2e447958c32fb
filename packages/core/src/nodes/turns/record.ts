// How a turn is kept on its Node, so that it survives a change of leader.
import * as z from 'zod';
import { parseJson } from '../../provider/notice-helpers.ts';

/** The grant, with its time in epoch seconds. A node's own credentials can't write this prefix. */
export const turnLabel = 'node-restriction.kubernetes.io/bellwether-turn';
/** What the end of the turn waits for. A node could rewrite this, but only within the turn's bounds. */
export const turnAnnotation = 'bellwether.dev/turn';

const workloadSchema = z.object({
  namespace: z.string().regex(/^[-a-z0-9]+$/),
  /** That of the pods' controller. */
  uid: z.string(),
  /** How many of its pods were on the node. */
  pods: z.int(),
  /** Narrows the list of its pods. */
  selector: z.string().optional(),
});

const termsSchema = z.object({
  workloads: z.array(workloadSchema).default([]),
  /** The event is acknowledged after the drain, so the machine then goes down. */
  untilOver: z.boolean().default(false),
});

export type Workload = z.infer<typeof workloadSchema>;
export type Turn = z.infer<typeof termsSchema> & { grantedAt: number };

export function readTurn(label: string, annotation = ''): Turn {
  const terms = parseJson(annotation, termsSchema) ?? termsSchema.parse({});
  return { ...terms, grantedAt: Number(label) * 1000 || 0 };
}

/** The part of a Node's metadata that grants a turn or, with none, ends it. */
export function turnMetadata(turn: Turn | undefined) {
  const terms = turn && JSON.stringify({ workloads: turn.workloads, untilOver: turn.untilOver });
  return {
    labels: { [turnLabel]: turn ? String(Math.floor(turn.grantedAt / 1000)) : null },
    annotations: { [turnAnnotation]: terms ?? null },
  };
}
