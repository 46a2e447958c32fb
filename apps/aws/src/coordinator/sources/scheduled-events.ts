import type { Notice } from '@bellwether/core/provider';
import { scheduledEventNotice } from '../../notices/maintenance.ts';
import type { AwsAccess } from '../sdk/access.ts';
import { instancesWithEvents, type ScheduledEvent } from '../sdk/ec2.ts';
import type { TrackerOptions } from './tracker.ts';

/** An event has no state here. One that is over stays listed for a week, with this in front. */
const finished = /^\s*\[(completed|cancell?ed)\]/i;

export const eventNotices = (events: readonly ScheduledEvent[]): Notice[] =>
  events
    .filter(({ Description }) => !finished.test(Description))
    .map((event) => scheduledEventNotice({ ...event, EventId: event.InstanceEventId }));

export const readScheduledEvents =
  (aws: AwsAccess): TrackerOptions['read'] =>
  async ({ ids, surveys }, signal) => {
    const answer = new Map<string, Notice[]>(ids.map((id) => [id, []]));
    if (!surveys && ids.length === 0) return answer;
    for (const { id, events } of await instancesWithEvents(aws, signal)) {
      answer.set(id, eventNotices(events));
    }
    return answer;
  };
