// How a check and a Node look in the tree.
import {
  checkBranch,
  checkStatusSchema,
  isReady,
  marksOf,
  metadataSchema,
  shownDrain,
  type Branch,
  type Node,
  type Row,
} from '@bellwether/core/internal';
import * as z from 'zod';

export const checkSchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: metadataSchema,
  spec: z.looseObject({ suspend: z.boolean().optional() }).default({}),
  status: checkStatusSchema.optional().catch(undefined),
});

export type Check = z.infer<typeof checkSchema>;

const units = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

/** As kubectl shows it, in the largest unit of which there are at least two. */
export function age(since: string | null | undefined, now: number): string {
  const seconds = Math.max(0, (now - Date.parse(since ?? '')) / 1000);
  if (Number.isNaN(seconds)) return '';
  const [unit, size] = units.find(([, size]) => seconds >= 2 * size) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

/** What keeps the conditions from telling the whole story. */
function remarkOn({ metadata, spec, status }: Check): string | undefined {
  if (spec.suspend) return 'Suspended: this is how it was when the probes stopped.';
  if (!status?.conditions) return 'No controller has probed it yet.';
  if (status.observedGeneration !== metadata.generation) return 'Edited since the last probe.';
  if (status.failureReason) {
    return `Needs a person: ${[status.failureReason, ...(status.lastError?.codes ?? [])].join(', ')}`;
  }
  if (!status.findings?.some(({ heldSince }) => heldSince)) return undefined;
  return `Held by the grace period. ${status.lastError?.description ?? 'An update is under way.'}`;
}

/** A suspended check is as someone wants it, if it was ready. */
export const isProblem = (check: Check): boolean =>
  !isReady(check.status) || (!check.spec.suspend && remarkOn(check) !== undefined);

export function branchOfCheck(check: Check, now: number): Branch {
  const branch = checkBranch(check.kind, check, (condition) => [
    [condition?.status, condition?.severity].filter(Boolean).join(', '),
    age(condition?.lastTransitionTime ?? check.metadata.creationTimestamp, now),
  ]);
  return { ...branch, message: remarkOn(check) };
}

export const hasNotice = (node: Node): boolean =>
  node.cordon === 'bellwether' || marksOf(node).some(({ status }) => status === 'True');

export function branchOfNode(node: Node, now: number): Branch {
  const marks = marksOf(node).map(
    ({ type, status, reason = '', message, lastTransitionTime }) =>
      ({
        tone: status !== 'True' ? 'good' : type === 'Terminating' ? 'bad' : 'waiting',
        label: type,
        cells: [reason, status, age(lastTransitionTime, now)],
        message: status === 'True' ? message : undefined,
      }) as const,
  );
  const children = [...marks, ...drainRow(node, now)];
  const tones = children.map(({ tone }) => tone);
  const cordon = { nobody: 'Schedulable', bellwether: 'Cordoned', another: 'CordonedByAnother' };
  return {
    tone: (['bad', 'waiting'] as const).find((tone) => tones.includes(tone)) ?? 'good',
    label: `Node ${node.metadata.name}`,
    cells: [cordon[node.cordon]],
    message:
      node.turn &&
      `It has had its turn to drain for ${age(new Date(node.turn.grantedAt).toISOString(), now)}.`,
    children,
  };
}

/** Its message has the deadline, the pods that are left, and what holds them. */
function drainRow(node: Node, now: number): Row[] {
  const { reason = 'NoticeWithdrawn', message, since } = shownDrain(node) ?? {};
  if (reason === 'NoticeWithdrawn') return [];
  const tones: Partial<Record<typeof reason, Row['tone']>> = {
    PodsEvicted: 'good',
    DeadlineMissed: 'bad',
  };
  const began = since ? age(new Date(since).toISOString(), now) : '';
  return [
    { tone: tones[reason] ?? 'waiting', label: 'Drain', cells: [reason, '', began], message },
  ];
}
