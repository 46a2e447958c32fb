// What notice sources share to read a metadata service's answers.
import * as z from 'zod';
import type { Notice } from './notice.ts';

/** Undefined is a body that is no JSON, or not of that shape. */
export function parseJson<T>(body: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

/** `Fri, 02 Jan 2026 15:04:05 GMT` or `2 Jan 2026 15:04:05 GMT`, as epoch milliseconds. */
const gmtDate = z
  .string()
  .transform((text) => text.trim().replace(/^([A-Za-z]{3}, )?0?/, ''))
  // `Date.parse` finds a date in nearly anything, so it has to read the same when written back.
  .refine((text) => new Date(text).toUTCString().replace(/^\w+, 0?/, '') === text)
  .transform(Date.parse)
  .pipe(z.number());

/** A scheduled event's date in that form or in ISO 8601, with its time zone, as epoch milliseconds. */
export const eventDate = gmtDate.or(z.iso.datetime({ offset: true }).transform(Date.parse));

/** An answer of which only a part could be read. Its notices count, but it withdraws none. */
export class PartialAnswer extends Error {
  constructor(
    message: string,
    readonly notices: readonly Notice[],
  ) {
    super(message);
  }
}

/** The notices in a list of events. `read` gives undefined for an event that it can't read. */
export function noticesIn(
  events: readonly unknown[],
  read: (event: unknown) => Notice[] | undefined,
): Notice[] {
  const readings = events.map(read);
  const notices = readings.flatMap((reading) => reading ?? []);
  const unread = readings.filter((reading) => reading === undefined).length;
  if (unread === 0) return notices;
  throw new PartialAnswer(`${unread} of ${events.length} listed events can't be read`, notices);
}
