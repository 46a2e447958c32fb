// How notices are kept on a Node: one annotation for each owner, so that owners' writes never collide.
import * as z from 'zod';
import { parseJson } from '../../provider/notice-helpers.ts';
import { compareText, timestamp } from '../../util/text.ts';

export const noticeAnnotationPrefix = 'notices.bellwether.dev/';

const time = z.iso.datetime({ offset: true }).transform(Date.parse);
const action = z.enum(['mark', 'cordon', 'drain']);
const period = z.number().min(0).max(1e12);

const recordSchema = z.object({
  source: z.string(),
  id: z.string(),
  kind: z.enum(['termination', 'maintenance', 'rebalance']),
  type: z.string(),
  description: z.string(),
  deadline: time.optional(),
  underWay: z.boolean().optional(),
  harmless: z.boolean().optional(),
  acknowledgeable: z.boolean().optional(),
  forGood: z.boolean().optional(),
  isRequested: z.boolean().optional(),
  mayGetDeadline: z.boolean().optional(),
  /** This and the next few are what its finder's flags chose, so that any drainer acts the same. */
  action,
  /** A drill's: what its agent does for real maintenance. */
  onMaintenance: action.optional(),
  /** When the action starts, if not at once. */
  actionAt: time.optional(),
  /** Its finder expects a coordinator to drain. */
  waitsForTurn: z.boolean().optional(),
  ignoresWindows: z.boolean().optional(),
  drainDelayMs: period.optional(),
  drainTimeoutMs: period.optional(),
  deleteAtDeadline: z.boolean().optional(),
  /** When it was first seen. */
  since: time,
  /** From then on another program may end it. An owner that still runs renews it in time. */
  expires: time,
});

export type NoticeRecord = z.infer<typeof recordSchema> & { owner: string };

export const noticeKey = ({ owner, id }: { owner: string; id: string }) => `${owner}/${id}`;

const timeFields = ['deadline', 'actionAt', 'since', 'expires'];
const annotationSchema = z.array(recordSchema.optional().catch(undefined));

/** A node may write anything here, so what can't be read is no notice. */
export function readRecords(owner: string, annotation: string): NoticeRecord[] {
  const records = parseJson(annotation, annotationSchema) ?? [];
  return records.flatMap((record) => (record ? { ...record, owner } : []));
}

/** The owner's annotation, or null if it has no notice. Equal notices give equal text. */
function annotationOf(owner: string, notices: readonly NoticeRecord[]): string | null {
  const own = notices.filter((notice) => notice.owner === owner);
  if (own.length === 0) return null;
  const fields = Object.keys(recordSchema.shape) as (keyof typeof recordSchema.shape)[];
  const stored = (notice: NoticeRecord) =>
    fields.flatMap((field) => {
      const value = notice[field];
      if (value === undefined || value === false) return [];
      return [[field, timeFields.includes(field) ? timestamp(Number(value)) : value] as const];
    });
  const sorted = own.toSorted((a, b) => compareText(a.id, b.id));
  return JSON.stringify(sorted.map((notice) => Object.fromEntries(stored(notice))));
}

/** The annotations to patch, so that a Node holds just these notices. */
export function annotationChanges(
  stored: readonly NoticeRecord[],
  wanted: readonly NoticeRecord[],
): Record<string, string | null> {
  const owners = new Set([...stored, ...wanted].map(({ owner }) => owner));
  return Object.fromEntries(
    [...owners].flatMap((owner) => {
      const text = annotationOf(owner, wanted);
      return text === annotationOf(owner, stored) ? [] : [[noticeAnnotationPrefix + owner, text]];
    }),
  );
}
