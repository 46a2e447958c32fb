import type { Outcome } from '../kube/guarded-writer.ts';

/** Ends a reconcile, which is to run again after this long. */
export class WriteLater extends Error {
  constructor(readonly delayMs: number) {
    super('the write has to wait');
  }
}

/** False if the object is gone. Throws WriteLater, or the API server's refusal. */
export function wasWritten(outcome: Outcome<unknown>): boolean {
  if (outcome.is === 'refused') throw outcome.error;
  if (outcome.is === 'deferred') throw new WriteLater(outcome.waitMs);
  if (outcome.is === 'outdated') throw new WriteLater(0);
  return outcome.is === 'written';
}
