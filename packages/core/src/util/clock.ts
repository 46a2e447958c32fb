export interface Clock {
  /** Wall time in milliseconds, for what is stored or compared with a cloud's dates. */
  now(): number;
  /** Milliseconds that never jump, for deadlines within this process. */
  elapsed(): number;
  /** Runs `action` later, and returns a function that calls it off. */
  after(delayMs: number, action: () => void): () => void;
}

/** A longer delay overflows `setTimeout`, which then fires at once. */
const maxDelayMs = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(delayMs, action) {
    const timer = setTimeout(action, Math.max(0, Math.min(Math.ceil(delayMs), maxDelayMs)));
    return () => clearTimeout(timer);
  },
};

/** Waits, but no longer than until `signal` aborts. It never rejects. */
export function sleep(clock: Clock, delayMs: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      cancel();
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const cancel = clock.after(delayMs, wake);
    if (signal.aborted) wake();
    else signal.addEventListener('abort', wake);
  });
}

export function untilAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener('abort', () => resolve(), { once: true });
  });
}
