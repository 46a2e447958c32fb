import type { Cluster, Notice, Question } from '@bellwether/core/provider';
import { scheduledEventNotice } from '../../notices/maintenance.ts';
import type { Ec2, ScheduledEvent } from '../../queries/fleet.ts';
import type { Schedule } from './polling.ts';

/** An event has no state here. One that is over stays listed for a week, with this in front. */
const finished = /^\s*\[(completed|cancell?ed)\]/i;

export const eventNotices = (events: readonly ScheduledEvent[]): Notice[] =>
  events
    .filter(({ Description }) => !finished.test(Description))
    .map((event) => scheduledEventNotice({ ...event, EventId: event.InstanceEventId }));

/** One list serves the instances that we know of, and finds the others. */
export const readScheduledEvents =
  (ec2: Pick<Ec2, 'withEvents'>, cluster: Cluster, schedule: Schedule) =>
  async ({ ids }: Question, signal: AbortSignal) => {
    const answer = new Map<string, Notice[]>(ids.map((id) => [id, []]));
    if (ids.length === 0 && !schedule.isDue) return answer;
    for (const { id, events } of await schedule.read(() => ec2.withEvents(signal))) {
      if (cluster.machine(id)) answer.set(id, eventNotices(events));
    }
    return answer;
  };
