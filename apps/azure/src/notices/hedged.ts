import { withTimeout, type Context } from '@bellwether/core/provider';

/**
 * Asks a service that may be slow to wake, and may also lose a request. One request is kept open for
 * `longestMs`. Each call in that time sends a short one beside it, and takes the first to answer.
 */
export function hedged<T>(
  ask: (signal: AbortSignal) => Promise<T>,
  { usualMs, longestMs }: { usualMs: number; longestMs: number },
  { clock, signal }: Pick<Context, 'clock' | 'signal'>,
): () => Promise<T> {
  let kept: Promise<T> | undefined;
  const askWithin = (timeoutMs: number) => withTimeout({ clock, timeoutMs, signal }, ask);
  const letGo = (request: Promise<T>) => {
    if (kept === request) kept = undefined;
  };

  return async () => {
    if (!kept) {
      const request: Promise<T> = askWithin(longestMs).finally(() => letGo(request));
      return (kept = request);
    }
    const earlier = kept;
    const answer = await Promise.race([earlier, askWithin(usualMs)]);
    // Should it still answer, that would be older news than this.
    letGo(earlier);
    return answer;
  };
}
