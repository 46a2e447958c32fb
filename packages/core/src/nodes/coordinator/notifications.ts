// What people have not yet been told of a Node: a pure function of the Node and what was announced.
import { createHash } from 'node:crypto';
import type { Notification, NotificationType } from '../../notify/notification.ts';
import type { NoticeKind } from '../../provider/notice.ts';
import { findCondition } from '../../status/conditions.ts';
import { shownDrain } from '../model/drain-conditions.ts';
import type { Verdict } from '../model/drain-record.ts';
import { marks, marksOf, noticeKinds } from '../model/marks.ts';
import type { Announced, Node } from '../model/node.ts';
import { blockKinds, kindOfBlock } from '../plan/describe.ts';

export type Change = Pick<Notification, 'type' | 'condition' | 'reason' | 'message'>;

export interface Announcement {
  topic: string;
  /** Stands for what there is to say on the topic. Undefined is nothing. */
  token: string | undefined;
  /** Undefined if the end of the topic is no news. */
  change: Change | undefined;
}

const noticeTypes: Record<NoticeKind, NotificationType> = {
  termination: 'node.terminating',
  maintenance: 'node.maintenance',
  rebalance: 'node.rebalance',
};

const verdicts = {
  Drained: ['drain.finished', 'PodsEvicted'],
  DrainCausedDowntime: ['drain.failed', 'Downtime'],
  DrainIncomplete: ['drain.failed', 'DeadlineMissed'],
} as const;

export function verdictChange({ reason: verdict, message }: Verdict): Change {
  const [type, reason] = verdicts[verdict];
  return { type, condition: 'Drained', reason, message };
}

function ofNotice(node: Node, kind: NoticeKind): Announcement[] {
  const topic = marks[kind].type;
  const mark = findCondition(marksOf(node), topic);
  if (!mark) return [];
  const { reason = '', message = '' } = mark;
  const change = { condition: topic, reason, message };
  if (mark.status !== 'True') {
    return [{ topic, token: undefined, change: { ...change, type: 'node.withdrawn' } }];
  }
  // Maintenance may get a new date. A termination is only worded anew, by a second source.
  const wording = kind === 'maintenance' ? `${reason} ${message}` : '';
  const token = createHash('sha256').update(wording).digest('hex').slice(0, 8);
  return [{ topic, token, change: { ...change, type: noticeTypes[kind] } }];
}

function ofDrain(node: Node, announced: Announced): Announcement[] {
  const { since, blocked, verdict } = node.drain ?? {};
  const shown = shownDrain(node);
  /** Said once for each drain, however often it comes and goes. */
  const once = (topic: string, change: Change | undefined): Announcement[] => {
    if (change) return [{ topic, token: String(since), change }];
    return announced[topic] === String(since) ? [] : [{ topic, token: undefined, change }];
  };
  const about = (type: NotificationType, reason: string, message: string) => ({
    type,
    condition: 'DrainInProgress',
    reason,
    message,
  });
  const isStopped = since !== undefined && !verdict && shown?.reason === 'Uncordoned';
  return [
    ...blockKinds.flatMap((kind) => {
      const isIt = blocked !== undefined && kindOfBlock(blocked) === kind;
      return once(
        `blocked/${kind}`,
        isIt ? about('drain.blocked', 'DrainBlocked', blocked) : undefined,
      );
    }),
    ...once(
      'stopped',
      isStopped
        ? { ...about('drain.stopped', shown.reason, shown.message), condition: 'Drained' }
        : undefined,
    ),
    {
      topic: 'verdict',
      token: verdict && String(verdict.at),
      change: verdict && verdictChange(verdict),
    },
  ];
}

export function announcementsOf(node: Node, announced: Announced): Announcement[] {
  return [
    ...noticeKinds.flatMap((kind) => ofNotice(node, kind)),
    ...ofDrain(node, announced),
  ].filter(({ topic, token }) => announced[topic] !== token);
}
