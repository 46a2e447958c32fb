import { setMaxListeners } from 'node:events';
import type { Clock } from './clock.ts';

export class TimeoutError extends Error {
  constructor(timeoutMs: number) {
    super(`no answer within ${timeoutMs / 1000}s`);
  }
}

/** An AbortController that aborts with its parent too, until it is released. */
export function childController(
  parent: AbortSignal | undefined,
): AbortController & { release(): void } {
  // Not `AbortSignal.any`: on Node 20 it leaks an entry into a long-lived parent with every call.
  const child = new AbortController();
  const abort = () => child.abort(parent?.reason);
  setMaxListeners(0, child.signal);
  if (parent?.aborted) abort();
  else parent?.addEventListener('abort', abort);
  return Object.assign(child, { release: () => parent?.removeEventListener('abort', abort) });
}

/** Settles as `work` does, or rejects as soon as `signal` aborts, even if `work` ignores it. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Rejects with a TimeoutError after `timeoutMs`, and aborts the signal that `work` was given. */
export async function withTimeout<T>(
  { clock, timeoutMs, signal }: { clock: Clock; timeoutMs: number; signal?: AbortSignal },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const child = childController(signal);
  const cancel = clock.after(timeoutMs, () => child.abort(new TimeoutError(timeoutMs)));
  try {
    return await abortable(work(child.signal), child.signal);
  } finally {
    cancel();
    child.release();
  }
}
