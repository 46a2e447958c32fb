// Turns notifications into the bodies of requests. Every name and message stays plain text.
import { randomUUID } from 'node:crypto';
import { keyOf } from '../util/object-key.ts';
import { oneLine, truncate } from '../util/text.ts';
import { headings, topicOf, type TimedNotification } from './notification.ts';

/** These keep a card under the 28 KB that Teams takes. */
const maxLines = 20;
const lineLength = { ofMany: 400, ofFew: 1200 };
/** With its envelope, an event stays under the 64 KiB that every CloudEvents receiver must take. */
const maxEventDataBytes = 56 * 1024;

export type Format = 'slack' | 'teams' | 'cloudevents';

export interface Sender {
  /** Such as `bellwether-coordinator`. */
  component: string;
  clusterName: string | undefined;
}

export interface Message {
  /** The same in every attempt, so that a receiver can drop a repeat. */
  id: string;
  contentType: string;
  body: string;
  /** What it tells of. */
  items: readonly TimedNotification[];
}

/** Notifications of one type. */
type Group = [TimedNotification, ...TimedNotification[]];

/** As few messages as keep the changes of each condition in their order. */
export function formatMessages(
  format: Format,
  notifications: readonly TimedNotification[],
  sender: Sender,
): Message[] {
  return splitRepeats(notifications).flatMap((part) => {
    const groups = groupByType(part);
    if (format === 'cloudevents') {
      return groups.flatMap(splitBySize).map((group) => cloudEvent(group, sender));
    }
    const body = JSON.stringify({ slack, teams }[format](sectionsOf(groups, sender)));
    return { id: randomUUID(), contentType: 'application/json', body, items: part };
  });
}

/** Each topic's first notification, then each one's second, and so on. */
function splitRepeats(notifications: readonly TimedNotification[]): TimedNotification[][] {
  const parts: TimedNotification[][] = [];
  const counts = new Map<string, number>();
  for (const notification of notifications) {
    const earlier = counts.get(topicOf(notification)) ?? 0;
    counts.set(topicOf(notification), earlier + 1);
    (parts[earlier] ??= []).push(notification);
  }
  return parts;
}

function groupByType(notifications: readonly TimedNotification[]): Group[] {
  return Object.keys(headings)
    .map((wanted) => notifications.filter(({ type }) => type === wanted))
    .filter((group): group is Group => group.length > 0);
}

interface Section {
  heading: string;
  lines: string[];
}

function sectionsOf(groups: readonly Group[], { clusterName }: Sender): Section[] {
  const shown = Math.floor(maxLines / groups.length);
  const isFew = groups.flat().length * lineLength.ofFew <= maxLines * lineLength.ofMany;
  const maxLength = lineLength[isFew ? 'ofFew' : 'ofMany'];
  const prefix = clusterName === undefined ? '' : `[${oneLine(clusterName)}] `;
  return groups.map((group) => ({
    heading: prefix + headings[group[0].type] + (group.length > 1 ? ` (${group.length})` : ''),
    lines: [
      ...group.slice(0, shown).map((one) => truncate(lineOf(one), maxLength)),
      ...(group.length > shown ? [`… and ${group.length - shown} more`] : []),
    ],
  }));
}

function lineOf(notification: TimedNotification): string {
  const { kind, zone, condition, reason, message } = notification;
  // "NoticeWithdrawn" alone would not say which notice.
  const cause = reason === 'NoticeWithdrawn' ? condition : reason;
  return oneLine(
    `• ${kind} ${keyOf(notification)}${zone ? ` in ${zone}` : ''} (${cause}): ${message}`,
  );
}

function slack(sections: readonly Section[]) {
  const text = sections.map(({ heading, lines }) => [heading, ...lines].join('\n')).join('\n\n');
  return {
    // Slack reads `<!channel>` and `<url|label>` even with its markup off.
    text: text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  };
}

function teams(sections: readonly Section[]) {
  // Unlike a TextBlock, a TextRun is not read as Markdown.
  const block = (run: { text: string; weight?: string }, spacing: string) => ({
    type: 'RichTextBlock',
    spacing,
    inlines: [{ type: 'TextRun', ...run }],
  });
  const body = sections.flatMap(({ heading, lines }) => [
    block({ text: heading, weight: 'Bolder' }, 'Medium'),
    ...lines.map((text) => block({ text }, 'None')),
  ]);
  const content = { type: 'AdaptiveCard', version: '1.4', msteams: { width: 'Full' }, body };
  return {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }],
  };
}

function splitBySize(group: Group): Group[] {
  const parts: Group[] = [];
  let room = 0;
  for (const notification of group) {
    const bytes = Buffer.byteLength(JSON.stringify(notification)) + 1;
    if (bytes <= room) parts.at(-1)?.push(notification);
    else {
      parts.push([notification]);
      room = maxEventDataBytes;
    }
    room -= bytes;
  }
  return parts;
}

function cloudEvent(items: Group, { component, clusterName }: Sender): Message {
  const [first] = items;
  const path = clusterName === undefined ? [component] : [clusterName, component];
  const event = {
    specversion: '1.0',
    id: randomUUID(),
    source: `/${path.map(encodeURIComponent).join('/')}`,
    type: `dev.bellwether.${first.type}`,
    subject: items.length === 1 ? keyOf(first) : undefined,
    time: first.time,
    datacontenttype: 'application/json',
    data: { cluster: clusterName, items },
  };
  const contentType = 'application/cloudevents+json; charset=utf-8';
  return { id: event.id, contentType, body: JSON.stringify(event), items };
}
