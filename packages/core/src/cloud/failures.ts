// The ways in which a request to any cloud fails. No message here holds a reply's body or a secret.
import { throttled, unreachable, type Finding } from '../status/finding.ts';

export interface Refusal {
  status: number;
  retryAfterMs?: number | undefined;
}

/** The cloud, or something on the way to it, answered with an error status. */
export class RefusedError<Details extends Refusal = Refusal> extends Error {
  constructor(
    message: string,
    readonly refusal: Details,
  ) {
    super(message);
  }
}

/** Nothing usable came back. The message is our own, so it is steady and safe to show. */
export class NoAnswerError extends Error {}

export class ReplyTooLargeError extends NoAnswerError {}

/** For what a provider's error table has no row for: it may pass, so it is never terminal. */
export function classifyTransient(error: unknown): Finding | undefined {
  if (error instanceof NoAnswerError) return unreachable(error.message);
  if (!(error instanceof RefusedError)) return undefined;
  const { status, retryAfterMs } = error.refusal as Refusal;
  return status === 429 ? throttled(retryAfterMs) : unreachable(error.message, retryAfterMs);
}
