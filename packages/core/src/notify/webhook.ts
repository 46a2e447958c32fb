import { createHmac } from 'node:crypto';
import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { agentFor } from '../cloud/connection-pools.ts';
import { parseRetryAfter } from '../util/backoff.ts';
import type { Clock } from '../util/clock.ts';
import { TimeoutError, withTimeout } from '../util/timeout.ts';
import type { Message } from './formats.ts';

const timeoutMs = 15_000;
const bodyTimeoutMs = 1000;

/** `problem` is in our own words: an error's message or a reply's body may repeat the URL. */
export interface Failure {
  problem: string;
  /** Sending the same again would not help. */
  isFinal: boolean;
  retryAfterMs?: number | undefined;
}

/** One attempt at delivery. It never rejects. */
export type Post = (message: Message, signal: AbortSignal) => Promise<Failure | undefined>;

/** Follows no redirect, which would hand the message to a receiver that nobody chose. */
export function webhook(url: string, key: Buffer | undefined, clock: Clock): Post {
  const target = new URL(url);
  const request = target.protocol === 'https:' ? httpsRequest : httpRequest;

  const exchange = (message: Message, signal: AbortSignal) =>
    new Promise<Failure | undefined>((resolve, reject) => {
      const headers = headersOf(message, key, clock.now());
      const options = { method: 'POST', headers, signal, agent: agentFor(target.href) };
      const outgoing = request(target, options, (incoming) => {
        const retryAfterMs = parseRetryAfter(incoming.headers['retry-after'], clock.now());
        const answer = (said: Buffer | undefined) => {
          resolve(
            failureOf(incoming.statusCode ?? 0, retryAfterMs, causeIn(String(said ?? ''), url)),
          );
          cancel();
          incoming.destroy();
        };
        // The body may never come, or never end.
        const cancel = clock.after(bodyTimeoutMs, () => answer(undefined));
        incoming.once('data', answer).once('close', () => answer(undefined));
        if ((incoming.statusCode ?? 0) < 300) answer(undefined);
      });
      outgoing.on('error', reject).end(message.body);
    });

  return (message, signal) =>
    withTimeout({ clock, timeoutMs, signal }, (limited) => exchange(message, limited)).catch(
      (error: unknown) => {
        if (error instanceof TimeoutError) return { problem: error.message, isFinal: false };
        const { code = 'no reply' } = error as NodeJS.ErrnoException;
        return { problem: `the connection failed (${code})`, isFinal: false };
      },
    );
}

/** As Standard Webhooks has them. Each attempt is signed anew, since receivers refuse an old time. */
function headersOf({ id, contentType, body }: Message, key: Buffer | undefined, now: number) {
  const seconds = Math.floor(now / 1000);
  const signature =
    key && createHmac('sha256', key).update(`${id}.${seconds}.${body}`).digest('base64');
  return {
    'content-type': contentType,
    'user-agent': 'bellwether',
    'webhook-id': id,
    'webhook-timestamp': seconds,
    ...(signature && { 'webhook-signature': `v1,${signature}` }),
  };
}

/** Slack's whole reply is one word, such as `no_service`. Anything else might repeat the secret. */
const causeIn = (body: string, url: string) =>
  /^[a-z][a-z_]{2,59}$/.test(body.trim()) && !url.includes(body.trim()) ? ` (${body.trim()})` : '';

function failureOf(
  status: number,
  retryAfterMs: number | undefined,
  cause: string,
): Failure | undefined {
  if (status >= 200 && status < 300) return undefined;
  const mayPass = status >= 500 || status === 408 || status === 429;
  const advice = status === 400 ? '. Check that --notify-format is the one that it takes' : '';
  return {
    problem: `the receiver answered ${status}${cause}${advice}`,
    isFinal: !mayPass,
    retryAfterMs,
  };
}
