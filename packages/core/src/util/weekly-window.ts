// A time of the week in a time zone, such as `Mon-Fri 01:00-05:00 Europe/Berlin`.
import * as z from 'zod';

const minuteMs = 60_000;
const dayMs = 24 * 60 * minuteMs;
const dayNames = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];

export interface WeeklyWindow {
  /** The days on which it opens. Sunday is 0. */
  days: ReadonlySet<number>;
  /** Since midnight on the wall clock. One that crosses midnight closes after more than a day. */
  opensMs: number;
  closesMs: number;
  zone: Intl.DateTimeFormat;
}

/** One opening, in epoch milliseconds. */
export interface Opening {
  from: number;
  until: number;
}

function daysIn(text: string): Set<number> | undefined {
  const days = new Set<number>();
  for (const range of text.toLowerCase().split(',')) {
    const [first = -1, last = first, ...more] = range.split('-').map((d) => dayNames.indexOf(d));
    if (first < 0 || last < 0 || more.length > 0) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) days.add((first + step) % 7);
  }
  return days;
}

function hoursIn(text: string): { opensMs: number; closesMs: number } | undefined {
  if (!/^([01]?\d|2[0-3]):[0-5]\d-(([01]?\d|2[0-3]):[0-5]\d|24:00)$/.test(text)) return undefined;
  const [opensMs = 0, closesMs = 0] = text.split('-').map((time) => {
    const [hours = 0, minutes = 0] = time.split(':').map(Number);
    return (hours * 60 + minutes) * minuteMs;
  });
  if (opensMs === closesMs) return undefined;
  return { opensMs, closesMs: closesMs > opensMs ? closesMs : closesMs + dayMs };
}

function zoneNamed(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return undefined;
  }
}

export const weeklyWindow = z.string().transform((text, context): WeeklyWindow => {
  const refuse = (message: string) => {
    context.addIssue(message);
    return z.NEVER;
  };
  const parts = text.trim().replaceAll(/,\s+/g, ',').split(/\s+/);
  const [dayText = '', hourText = '', zoneText = ''] = parts;
  if (parts.length !== 3) {
    return refuse('must be days, hours and a time zone, as in "Mon-Fri 01:00-05:00 Europe/Berlin"');
  }
  const [days, hours, zone] = [daysIn(dayText), hoursIn(hourText), zoneNamed(zoneText)];
  if (!days) return refuse(`must have days such as Mon-Fri or Sat,Sun in place of "${dayText}"`);
  if (!hours) return refuse(`must have hours such as 22:00-02:00 in place of "${hourText}"`);
  if (!zone) return refuse(`must have a time zone such as UTC in place of "${zoneText}"`);
  return { days, ...hours, zone };
});

function offsetAt(zone: Intl.DateTimeFormat, at: number): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(zone.format(at)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * minuteMs;
}

/** A time that the clock shows twice is the first, and one that it skips moves on by the gap. */
function whenClockShows(zone: Intl.DateTimeFormat, wall: number): number {
  const [before, after] = [offsetAt(zone, wall - dayMs), offsetAt(zone, wall + dayMs)];
  const holds = (offset: number) => offsetAt(zone, wall - offset) === offset;
  return wall - (before === after || holds(before) || !holds(after) ? before : after);
}

/** The openings that have not closed by `from` and have opened by `until`, earliest first. */
export function openingsBetween(
  windows: readonly WeeklyWindow[],
  from: number,
  until: number,
): Opening[] {
  const openings: Opening[] = [];
  for (let day = (Math.floor(from / dayMs) - 2) * dayMs; day <= until + dayMs; day += dayMs) {
    for (const { days, opensMs, closesMs, zone } of windows) {
      if (!days.has(new Date(day).getUTCDay())) continue;
      const at = (sinceMidnightMs: number) => whenClockShows(zone, day + sinceMidnightMs);
      // The clock may skip the whole of it, and it then opens late for its usual length.
      const opening = { from: at(opensMs), until: at(closesMs) };
      if (opening.until <= opening.from) opening.until = opening.from + closesMs - opensMs;
      if (opening.until > from && opening.from <= until) openings.push(opening);
    }
  }
  return openings.sort((a, b) => a.from - b.from);
}
