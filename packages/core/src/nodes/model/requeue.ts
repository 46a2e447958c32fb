import type { Result } from '../../runtime/controller.ts';
import type { WriteOutcome } from './node-writer.ts';

/** Timers stand still while a machine is frozen or hibernates, so a long wait is taken in steps. */
const longestWaitMs = 60_000;

/** Always on a timer, so that no loop of reconciles can keep the polls from running. */
export const waitUntil = (at: number, now: number): number =>
  Math.max(1, Math.min(at - now, longestWaitMs));

/** `at` is in epoch milliseconds, or Infinity for never. */
export function requeueAt(at: number, now: number): Result {
  if (at === Infinity) return { next: 'done' };
  return { next: 'after', delayMs: waitUntil(at, now) };
}

/** A write that was accepted may not have held, so the Node is always compared again, after this long. */
export function waitAfter(outcome: WriteOutcome): number {
  if (outcome.is === 'gone') return Infinity;
  return outcome.is === 'deferred' ? outcome.waitMs : 0;
}
