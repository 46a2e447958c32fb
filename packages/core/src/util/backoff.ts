export interface Backoff {
  baseMs: number;
  maxMs: number;
}

/** Doubles with each earlier attempt. Up to a fifth is taken off, so that retries drift apart. */
export function backoffDelay(
  earlierAttempts: number,
  { baseMs, maxMs }: Backoff,
  random: () => number = Math.random,
): number {
  return Math.min(maxMs, baseMs * 2 ** earlierAttempts) * (1 - random() / 5);
}

/** The wait that an error's `Retry-After` asks for, up to a minute; else 0. */
export function requestedDelay(error: unknown): number {
  const askedMs = error instanceof Error && 'retryAfterMs' in error && error.retryAfterMs;
  return typeof askedMs === 'number' ? Math.min(askedMs, 60_000) : 0;
}

/** Reads a `Retry-After` header, in seconds or as a date, as milliseconds from now. */
export function parseRetryAfter(
  header: string | null | undefined,
  now: number,
): number | undefined {
  if (!header) return undefined;
  const delayMs = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return delayMs > 0 ? delayMs : undefined;
}
