import type { AgentOptions } from 'node:https';
import { backoffDelay } from '../../util/backoff.ts';
import type { Clock } from '../../util/clock.ts';
import { messageOf } from '../../util/text.ts';
import { TimeoutError, withTimeout } from '../../util/timeout.ts';

export type Tls = Pick<AgentOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;
export type Headers = Record<string, string | string[] | undefined>;

export interface Credential {
  headers: Headers;
  tls: Tls;
  lifetimeMs: (now: number) => number;
}

/** Short at first, so that one hang leaves time for a drain. It doubles for an issuer that is slow. */
const timeout = { baseMs: 10_000, maxMs: 80_000 };
/** Runs in quick succession, failed or refused, are spaced out after the first few. */
const spacing = { freeRuns: 3, baseMs: 1000, maxMs: 30_000, forgetAfterMs: 60_000 };
/** A client that nobody uses any more stops renewing after `maxUnused` times. */
const renewal = { shareOfLifetime: 0.8, minMs: 5000, maxMs: 24 * 3_600_000, maxUnused: 10 };

/** Holds the last credential that an issuer gave, and renews it while requests go on using it. */
export class CredentialCache {
  #last: Credential | undefined;
  #renewAt = Infinity;
  #running: Promise<Credential> | undefined;
  #failure: Error | undefined;
  #timeoutMs = timeout.baseMs;
  #recent = { runs: 0, endedAt: -Infinity, notBefore: -Infinity };
  #renewalsUnused = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly name: string,
    private readonly issue: (signal: AbortSignal) => Promise<Credential>,
    private readonly clock: Clock,
  ) {}

  /** Waits only for the very first. Whether an old one still counts is for the API server to say. */
  async get(): Promise<Credential> {
    this.#renewalsUnused = 0;
    const last = this.#last;
    if (!last) return this.replace(undefined);
    if (this.clock.elapsed() >= this.#renewAt) this.#renewInBackground();
    return last;
  }

  /** Waits for the successor of a credential that was refused, through one failure of the issuer. */
  async replace(refused: Credential | undefined): Promise<Credential> {
    if (this.#last && this.#last !== refused) return this.#last;
    return this.#run().catch(() => this.#run());
  }

  #renewInBackground(): void {
    this.#run().catch(() => {
      // The request that needs a new credential reports the failure.
    });
  }

  async #run(): Promise<Credential> {
    if (!this.#running && this.clock.elapsed() < this.#recent.notBefore) {
      if (this.#failure) throw this.#failure;
      if (this.#last) return this.#last;
    }
    return (this.#running ??= this.#issue().finally(() => (this.#running = undefined)));
  }

  async #issue(): Promise<Credential> {
    const { clock } = this;
    const isRecent = clock.elapsed() - this.#recent.endedAt < spacing.forgetAfterMs;
    const runs = isRecent ? this.#recent.runs + 1 : 1;
    const pauseMs = runs < spacing.freeRuns ? 0 : backoffDelay(runs - spacing.freeRuns, spacing);
    try {
      const credential = await withTimeout({ clock, timeoutMs: this.#timeoutMs }, this.issue);
      this.#failure = undefined;
      this.#renewAfter(credential.lifetimeMs(clock.now()) * renewal.shareOfLifetime);
      return (this.#last = credential);
    } catch (error) {
      const isSlow = error instanceof TimeoutError;
      this.#timeoutMs = isSlow ? Math.min(this.#timeoutMs * 2, timeout.maxMs) : timeout.baseMs;
      this.#failure = new Error(`${this.name} failed: ${messageOf(error)}`, { cause: error });
      if (this.#last) this.#renewAfter(pauseMs);
      throw this.#failure;
    } finally {
      this.#recent = { runs, endedAt: clock.elapsed(), notBefore: clock.elapsed() + pauseMs };
    }
  }

  /** A quiet agent must have a good token when its notice comes, so a timer renews it too. */
  #renewAfter(wantedMs: number): void {
    const delayMs = Math.max(wantedMs, renewal.minMs);
    this.#renewAt = this.clock.elapsed() + delayMs;
    clearTimeout(this.#timer);
    if (delayMs > renewal.maxMs) return;
    // Not the clock's timer, which would keep the process alive.
    this.#timer = setTimeout(() => {
      if (++this.#renewalsUnused <= renewal.maxUnused) this.#renewInBackground();
    }, delayMs).unref();
  }
}
