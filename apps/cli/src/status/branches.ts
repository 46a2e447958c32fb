// How a check and a Node look in the tree.
import {
  checkBranch,
  checkStatusSchema,
  describePause,
  isReady,
  keyOf,
  marksOf,
  metadataSchema,
  pauseInForce,
  shownDrain,
  type Branch,
  type Node,
  type Row,
} from '@bellwether/core/internal';
import * as z from 'zod';
import { unreadableOn } from './drains.ts';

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

/** Steady state writes nothing, so the status of a check that nobody probes still looks fresh. */
export const isStale = ({ kind, spec }: Check, withoutController: readonly string[]): boolean =>
  !spec.suspend && withoutController.includes(kind);

/** What keeps the conditions from telling the whole story. */
function remarkOn({ metadata, spec, status }: Check): string | undefined {
  if (spec.suspend) return 'Suspended: this is how it was when the cloud was last asked.';
  if (!status?.conditions) return 'No controller has looked at it yet.';
  if (status.observedGeneration !== metadata.generation)
    return 'Edited since the cloud was last asked.';
  if (status.failureReason) {
    return `Needs a person: ${[status.failureReason, ...(status.lastError?.codes ?? [])].join(', ')}`;
  }
  if (!status.findings?.some(({ heldSince }) => heldSince)) return undefined;
  return `Keeps its last status for now. ${status.lastError?.description ?? 'An update is under way.'}`;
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

export const branchOfStaleCheck = ({ kind, metadata, status }: Check): Branch => ({
  tone: 'unknown',
  label: `${kind} ${keyOf(metadata)}`,
  cells: ['Unknown'],
  message: `No controller is looking at it. Its last phase was ${status?.phase ?? 'NotChecked'}.`,
  children: [],
});

export const hasNotice = (node: Node): boolean =>
  node.cordon === 'bellwether' || marksOf(node).some(({ status }) => status === 'True');

/** Ages count up to `now`, and a pause shows if it is in force at `pausedAt`. */
export function branchOfNode(node: Node, now: number, pausedAt = now): Branch {
  const marks = marksOf(node).map(
    ({ type, status, reason = '', message, lastTransitionTime }) =>
      ({
        tone: status !== 'True' ? 'good' : type === 'Terminating' ? 'bad' : 'waiting',
        label: type,
        cells: [reason, status, age(lastTransitionTime, now)],
        message: status === 'True' ? message : undefined,
      }) as const,
  );
  const children = [...marks, ...drainRow(node, now), ...remarksOn(node, pausedAt)];
  const tones = children.map(({ tone }) => tone);
  const cordon = { nobody: 'Schedulable', bellwether: 'Cordoned', another: 'CordonedByAnother' };
  return {
    tone: (['bad', 'waiting', 'unknown'] as const).find((tone) => tones.includes(tone)) ?? 'good',
    label: `Node ${node.metadata.name}`,
    cells: [cordon[node.cordon]],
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

function remarksOn(node: Node, now: number): Row[] {
  const { blocked, verdict } = node.drain ?? {};
  const pause = pauseInForce([node.pause], now);
  const unreadable = unreadableOn(node).join(', ');
  const row = (
    tone: Row['tone'],
    label: string,
    message: string | undefined,
    ...cells: string[]
  ) => (message ? [{ tone, label, cells, message }] : []);
  const tone = verdict?.reason === 'Drained' ? 'good' : 'bad';
  return [
    ...row('bad', 'Blocked', blocked),
    ...row(tone, 'Outcome', verdict?.message, verdict?.reason ?? ''),
    ...row('waiting', 'Pause', pause && describePause(pause)),
    ...row(
      'unknown',
      'Unreadable',
      unreadable && `Node ${node.metadata.name} has odd data in ${unreadable}.`,
    ),
  ];
}
