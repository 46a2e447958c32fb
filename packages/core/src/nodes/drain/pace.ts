// How many evictions one namespace takes at once. A node may not read disruption budgets, but pods
// that share one share a namespace, and two evictions under one budget collide: the API server
// then makes one of them wait half a second. So it starts with one, and tries more only if that is slow.

/** An answer that takes this much longer than usual has waited out a collision. */
const collisionMs = 400;
/** A backlog that is done within this is not worth the risk of one. */
const tolerableBacklogMs = 2000;
const widenEveryMs = 1000;

export const maxConcurrency = 16;

export interface Pace {
  concurrency: number;
  /** A moving average. */
  latencyMs: number;
  changedAt: number;
  hasCollided: boolean;
}

export interface Measurement {
  latencyMs: number;
  /** The age of the oldest request that was in flight, this one included. */
  slowestMs: number;
  /** The pods of the namespace that have had no request yet. */
  backlog: number;
  now: number;
}

export function nextPace(pace: Pace | undefined, measured: Measurement): Pace {
  const { slowestMs, backlog, now } = measured;
  if (!pace) {
    return { concurrency: 1, latencyMs: measured.latencyMs, changedAt: now, hasCollided: false };
  }
  if (pace.concurrency > 1 && slowestMs > 2 * pace.latencyMs + collisionMs) {
    return { ...pace, concurrency: 1, hasCollided: true };
  }
  const latencyMs = 0.8 * pace.latencyMs + 0.2 * measured.latencyMs;
  const isSlow = (backlog * latencyMs) / pace.concurrency > tolerableBacklogMs;
  if (!isSlow || pace.hasCollided || now - pace.changedAt < widenEveryMs) {
    return { ...pace, latencyMs };
  }
  const concurrency = Math.min(maxConcurrency, 2 * pace.concurrency);
  return { ...pace, latencyMs, concurrency, changedAt: now };
}

/** A request that is older than this hangs, and no longer holds up the next. */
export const hangsAfterMs = (pace: Pace | undefined): number => 1000 + 2 * (pace?.latencyMs ?? 0);
