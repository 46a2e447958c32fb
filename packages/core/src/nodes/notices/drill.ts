// A drill is a notice that the command line puts on a Node. The cloud's agent takes it up, with its
// own action, and removes it at the deadline.
import { timestamp } from '../../util/text.ts';
import type { Action } from '../options.ts';
import { annotationChanges, noticeAnnotationPrefix, type NoticeRecord } from './record.ts';

const owner = 'drill';
/** Another program ends the drill of an agent that has gone, but not before that agent would. */
const expiresAfterMs = 60_000;

export const isDrill = (notice: { owner: string }): boolean => notice.owner === owner;

/** Until then it sets no mark, so a Node that no agent serves is left as it was. */
export const isDrillTaken = ({ source }: NoticeRecord): boolean => source === 'agent';

export const takenDrill = (notice: NoticeRecord, action: Action): NoticeRecord => ({
  ...notice,
  source: 'agent',
  action,
  // Whatever the annotation says, a drill never costs a machine, and no cloud is told of it.
  kind: 'maintenance',
  acknowledgeable: false,
});

/** The annotation that asks for a drill or, with no times, takes the request back. */
export function drillRequest(times: { since: number; deadline: number } | undefined) {
  if (!times) return { [noticeAnnotationPrefix + owner]: null };
  const notice: NoticeRecord = {
    ...times,
    owner,
    source: 'command-line',
    id: `drill-${timestamp(times.since)}`,
    kind: 'maintenance',
    type: 'Drill',
    description: 'This is a drill: nothing will happen to the machine.',
    action: 'mark',
    actionAt: 0,
    expires: times.deadline + expiresAfterMs,
  };
  return annotationChanges([], [notice]);
}
