/** By type, the heading in a chat, in the order that a message lists them. */
export const headings = {
  'check.failed': 'Check failed',
  'check.notready': 'Check no longer ready',
  'check.recovered': 'Check recovered',
  'node.terminating': 'Node terminating',
  'node.maintenance': 'Maintenance scheduled',
  'node.rebalance': 'Rebalance recommended',
  'drain.blocked': 'Drain blocked',
  'drain.failed': 'Drain failed',
  'drain.stopped': 'Drain stopped',
  'drain.finished': 'Node drained',
  'node.withdrawn': 'Notice withdrawn or over',
} as const;

export type NotificationType = keyof typeof headings;

/** One change of one condition. */
export interface Notification {
  type: NotificationType;
  kind: string;
  namespace?: string;
  name: string;
  /** A Node's, if it has one. */
  zone?: string | undefined;
  condition: string;
  reason: string;
  message: string;
}

export interface TimedNotification extends Notification {
  /** When the change was seen. */
  time: string;
}

/** Notifications with the same topic tell of the same condition, so their order matters. */
export const topicOf = ({ kind, namespace, name, condition }: Notification): string =>
  JSON.stringify([kind, namespace, name, condition]);
