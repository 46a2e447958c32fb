import {
  messageOf,
  sleep,
  withTimeout,
  type Context,
  type MetadataService,
} from '@bellwether/core/provider';
import * as z from 'zod';

const lifetimeSeconds = 21_600;
const renewAfterMs = (lifetimeSeconds * 1000) / 2;
const retryAfterMs = 30_000;
const timeoutMs = 2000;
/** How long polls wait for a token before they try without one. */
const maxWaitMs = 250;

const tokenSchema = z
  .string()
  .trim()
  .regex(/^[!-~]{1,1024}$/);

export type Transport = Pick<MetadataService, 'request'>;

interface Fetch {
  done: Promise<void>;
  doneOrOverdue: Promise<void>;
}

/** The IMDSv2 session token. All sources share it, and one request for the next. */
export class ImdsTokens {
  readonly #transport: Transport;
  readonly #context: Context;
  #token: string | undefined;
  #fetch: Fetch | undefined;
  #nextFetchAt = -Infinity;
  #problem: string | undefined;

  constructor(transport: Transport, context: Context) {
    this.#transport = transport;
    this.#context = context;
  }

  /** Why the last request for a token came to nothing, if it did. */
  get problem(): string | undefined {
    return this.#problem;
  }

  /** The token to send, if there is one. Renewals and retries happen behind the caller's back. */
  async current(): Promise<string | undefined> {
    if (this.#context.clock.elapsed() >= this.#nextFetchAt) this.#startFetch();
    if (this.#token === undefined && this.#problem === undefined) await this.#fetch?.doneOrOverdue;
    return this.#token;
  }

  /** What to send after a 401 for `refused`, which is undefined if no token was sent. */
  async replace(refused: string | undefined): Promise<string | undefined> {
    if (this.#token === refused) this.#token = undefined;
    if (this.#token === undefined) {
      const { done, doneOrOverdue } = this.#startFetch();
      // Once a request without a token has been refused, there is nothing better to do than wait.
      await (refused === undefined ? done : doneOrOverdue);
    }
    return this.#token;
  }

  /** Drops a token that was refused when new. A bad token fails even where none is needed. */
  distrust(token: string): void {
    if (this.#token !== token) return;
    this.#token = undefined;
    this.#fail('a new token was refused');
  }

  #startFetch(): Fetch {
    if (!this.#fetch) {
      const { clock, signal } = this.#context;
      const done = this.#renew().finally(() => (this.#fetch = undefined));
      this.#fetch = { done, doneOrOverdue: Promise.race([done, sleep(clock, maxWaitMs, signal)]) };
    }
    return this.#fetch;
  }

  async #renew(): Promise<void> {
    const { clock, signal } = this.#context;
    try {
      this.#token = await withTimeout({ clock, timeoutMs, signal }, (abort) => this.#put(abort));
      this.#problem = undefined;
      this.#nextFetchAt = clock.elapsed() + renewAfterMs;
    } catch (error) {
      if (signal.aborted) return;
      if (this.#problem === undefined) {
        this.#context.log.warn({ cause: messageOf(error) }, 'Could not get an IMDSv2 token');
      }
      this.#fail(messageOf(error));
    }
  }

  async #put(signal: AbortSignal): Promise<string> {
    const { status, body } = await this.#transport.request({
      method: 'PUT',
      path: '/latest/api/token',
      headers: { 'X-aws-ec2-metadata-token-ttl-seconds': String(lifetimeSeconds) },
      signal,
    });
    if (status !== 200) throw new Error(`HTTP ${status}`);
    const token = tokenSchema.safeParse(body);
    if (!token.success) throw new Error('the reply is not a token');
    return token.data;
  }

  #fail(problem: string): void {
    this.#problem = problem;
    this.#nextFetchAt = this.#context.clock.elapsed() + retryAfterMs;
  }
}
