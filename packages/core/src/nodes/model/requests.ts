// Notices that a person puts on a Node with the command line: a drill, or a request for a drain.
// One sets no mark until a program takes it up, so a Node that none serves is left as it was.
import { timestamp } from '../../util/text.ts';
import type { Node } from './node.ts';
import { annotationChanges, noticeKey, type NoticeRecord } from './notice-record.ts';

const untaken = 'command-line';

export const isDrill = ({ owner }: { owner: string }): boolean => owner === 'drill';
export const isDrainRequest = ({ owner }: { owner: string }): boolean => owner === 'request';
export const isFromPerson = (notice: { owner: string }): boolean =>
  isDrill(notice) || isDrainRequest(notice);
export const isUntaken = (notice: NoticeRecord): boolean =>
  isFromPerson(notice) && notice.source === untaken;

const common = { source: untaken, kind: 'maintenance', action: 'mark', actionAt: 0 } as const;

/** `forGood` lets it evict pods that have no controller. */
export function drillNotice(terms: { since: number; deadline: number; forGood: boolean }) {
  return {
    ...common,
    ...terms,
    owner: 'drill',
    id: `drill-${timestamp(terms.since)}`,
    type: 'Drill',
    description: 'This is a drill: nothing will happen to the machine.',
    ignoresWindows: true,
    // It may have to wait for its turn.
    expires: terms.deadline + 3_600_000,
  } satisfies NoticeRecord;
}

export function drainRequestNotice(terms: {
  since: number;
  reason: string | undefined;
  forGood: boolean;
  ignoresWindows: boolean;
}) {
  const { reason, ...rest } = terms;
  return {
    ...common,
    ...rest,
    owner: 'request',
    id: `request-${timestamp(terms.since)}`,
    type: 'DrainRequested',
    description: `Someone has asked for a drain${reason ? `: ${reason}` : ''}`,
    // Only an uncordon ends it.
    expires: Date.UTC(9999, 0),
  } satisfies NoticeRecord;
}

/** A merge patch, which needs only the same Node. */
export const requestPatch = ({ metadata: { uid } }: Node, notice: NoticeRecord) => ({
  metadata: { uid, annotations: annotationChanges([], [notice]) },
});

/**
 * One that a program has taken up is made to expire, so that the program also withdraws its mark.
 * The patch fails with 409 if the Node has changed, so it never overtakes the taking up.
 */
export function withdrawalPatch({ metadata }: Node, notices: readonly NoticeRecord[]) {
  const expired = notices.flatMap((notice) => (isUntaken(notice) ? [] : { ...notice, expires: 0 }));
  const { resourceVersion } = metadata;
  return { metadata: { resourceVersion, annotations: annotationChanges(notices, expired) } };
}

/** A drill that waits for its turn has its time from when that comes. */
export function drillEndsAt(notice: NoticeRecord, { drain }: Node): number {
  const hasBegun = drain?.notices.includes(noticeKey(notice));
  return (
    notice.deadline ?? (drain && hasBegun ? drain.since + (notice.drainTimeoutMs ?? 0) : Infinity)
  );
}
