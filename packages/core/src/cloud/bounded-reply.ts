import { buffer } from 'node:stream/consumers';
import { capped, TooLargeError } from '../util/capped.ts';
import { NoAnswerError, ReplyTooLargeError } from './failures.ts';

interface Exchange {
  /** Who answers, at the start of a sentence. */
  sender: string;
  /** What follows "the connection to". */
  destination: string;
  maxMiB: number;
  signal: AbortSignal | undefined;
}

/**
 * Runs one HTTP exchange with an SDK's own transport. `send` hands the reply's stream to `read`.
 * A failed connection, or a reply over the limit, becomes a NoAnswerError.
 */
export async function withBoundedReply<Reply>(
  { sender, destination, maxMiB, signal }: Exchange,
  send: (read: (body: AsyncIterable<Uint8Array>) => Promise<Buffer>) => Promise<Reply>,
): Promise<Reply> {
  try {
    return await send((body) => buffer(capped(body, maxMiB)));
  } catch (cause) {
    signal?.throwIfAborted();
    if (cause instanceof TooLargeError) {
      throw new ReplyTooLargeError(`${sender} sent a reply of more than ${maxMiB} MiB`);
    }
    // Node's message names whichever address was tried; its code stays the same.
    const { code = 'no reply' } = cause as NodeJS.ErrnoException;
    throw new NoAnswerError(`the connection to ${destination} failed (${code})`, { cause });
  }
}
