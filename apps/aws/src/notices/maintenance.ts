import {
  eventDate,
  noticesIn,
  parseJson,
  type Notice,
  type NoticeSource,
} from '@bellwether/core/provider';
import * as z from 'zod';
import type { Reader } from './imds.ts';

const item = 'events/maintenance/scheduled';

const list = z.array(z.unknown());
const finished = z.object({ State: z.string().regex(/^(completed|cancell?ed)$/i) });
const active = z.object({
  Code: z.string().min(1),
  EventId: z.string().catch(''),
  Description: z.string().catch(''),
  NotBefore: eventDate.optional().catch(undefined),
});

/** The instance does not come back from these by itself. */
const finalCodes = ['instance-retirement', 'instance-stop'];

/** A stop or retirement is maintenance too: it is weeks away, and `Terminating` would act today. */
export function scheduledEventNotice(event: z.infer<typeof active>): Notice {
  const { Code: type, EventId: id, Description: why, NotBefore: deadline } = event;
  const description = `EC2 has scheduled ${type}${id && ` (${id})`}${why ? `: ${why}` : '.'}`;
  const forGood = finalCodes.includes(type);
  return { kind: 'maintenance', id: id || type, type, description, deadline, forGood };
}

function readEvent(entry: unknown): Notice[] | undefined {
  if (finished.safeParse(entry).success) return [];
  const { data: event } = active.safeParse(entry);
  return event && [scheduledEventNotice(event)];
}

export function maintenanceSource(imds: Reader, intervalMs: number): NoticeSource {
  return {
    name: 'scheduled-maintenance',
    kinds: ['maintenance'],
    intervalMs,
    timeoutMs: 5000,
    async poll(signal) {
      const body = await imds.read(item, signal);
      if (body === undefined) return [];
      const events = parseJson(body, list);
      if (!events) throw new Error(`${item} holds no list of events`);
      return noticesIn(events, readEvent);
    },
  };
}
