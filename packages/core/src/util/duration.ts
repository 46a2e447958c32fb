import * as z from 'zod';

const unitMs = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const term = String.raw`([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h)`;

/** A duration as Go reads it. The API server uses this pattern too. */
export const durationPattern = new RegExp(`^(?:0|(?:${term})+)$`);
export const durationHint = 'must be a duration with a unit, such as 250ms, 30s or 1m30s';

/** Takes text that matches `durationPattern`. */
export function durationMs(text: string): number {
  return [...text.matchAll(new RegExp(term, 'g'))].reduce(
    (total, [, amount, unit]) => total + Number(amount) * unitMs[unit as keyof typeof unitMs],
    0,
  );
}

/** Text in, milliseconds out. */
export function duration(atLeast = '0') {
  return z
    .string()
    .regex(durationPattern, durationHint)
    .transform(durationMs)
    .refine((ms) => ms >= durationMs(atLeast), `must be at least ${atLeast}`);
}
