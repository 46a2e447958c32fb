import { backoffDelay } from '../util/backoff.ts';
import { sleep, type Clock } from '../util/clock.ts';

/** A cloud that asks for a longer pause than this is asked again after it. */
const maxPauseMs = 3_600_000;
/** A call that has waited this long for its gap counts as throttled, so that its check says so. */
const maxGapWaitMs = 60_000;
const throttleBackoff = { baseMs: 1000, maxMs: 60_000 };

export class PausedError extends Error {
  constructor(readonly remainingMs: number) {
    super('the account is paused');
  }
}

interface Waiter {
  resolve(): void;
  reject(error: Error): void;
}

/** A token bucket for one cloud account, which holds a second's worth of calls. */
export class Limiter {
  readonly #urgent = new Set<Waiter>();
  readonly #routine = new Set<Waiter>();
  readonly #capacity: number;
  #tokens: number;
  #filledAt: number;
  #pausedUntil = -Infinity;
  /** The operation that the cloud last throttled, and how many pauses in a row that has caused. */
  #throttled: { operation: string; pauses: number } | undefined;
  /** The operations whose calls keep a distance, and when the next may leave. */
  readonly #spaced = new Map<string, { gapMs: number; nextAt: number }>();
  #cancelTimer: (() => void) | undefined;

  constructor(
    private readonly perSecond: number,
    private readonly clock: Clock,
  ) {
    this.#tokens = this.#capacity = Math.max(1, perSecond);
    this.#filledAt = clock.elapsed();
  }

  /** A limiter that is idle is as good as a new one. */
  get isIdle(): boolean {
    this.#refill();
    const quietFrom = Math.max(
      this.#pausedUntil + (this.#throttled ? 2 * throttleBackoff.maxMs : 0),
      ...[...this.#spaced.values()].map(({ nextAt }) => nextAt + maxGapWaitMs),
    );
    return this.#tokens === this.#capacity && quietFrom <= this.clock.elapsed();
  }

  /** During a pause it rejects rather than waits: the caller has a grace period to keep running. */
  async acquire(signal: AbortSignal, { urgent = false, operation = '' } = {}): Promise<void> {
    signal.throwIfAborted();
    if (this.#spaced.has(operation)) await this.#awaitGap(operation, signal);
    const remainingMs = this.#pausedUntil - this.clock.elapsed();
    if (remainingMs > 0) throw new PausedError(remainingMs);
    this.#refill();
    if (this.#tokens >= 1 && this.#urgent.size + this.#routine.size === 0) {
      this.#tokens--;
      return;
    }

    const line = urgent ? this.#urgent : this.#routine;
    let leave: () => void = () => undefined;
    await new Promise<void>((resolve, reject) => {
      const waiter = { resolve, reject };
      leave = () => line.delete(waiter) && reject(signal.reason as Error);
      signal.addEventListener('abort', leave);
      line.add(waiter);
      this.#serve();
    }).finally(() => signal.removeEventListener('abort', leave));
  }

  /** The cloud throttles and does not say for how long, so each pause in a row is longer. */
  onThrottled(operation: string): void {
    // The calls that were in flight together count as one.
    if (this.clock.elapsed() < this.#pausedUntil) return;
    const pauses = this.#throttled?.pauses ?? 0;
    this.#throttled = { operation, pauses: pauses + 1 };
    this.pause(backoffDelay(pauses, throttleBackoff));
    // One call finds out whether it is over.
    this.#tokens = 1;
    this.#filledAt = this.#pausedUntil;
  }

  onAnswered(operation: string): void {
    const isOver =
      this.#throttled?.operation === operation && this.clock.elapsed() >= this.#pausedUntil;
    if (isOver) this.#throttled = undefined;
  }

  /** A gap of 0 ends it. */
  spaceOut(operation: string, gapMs: number): void {
    if (gapMs > 0) this.#spaced.set(operation, { gapMs, nextAt: this.clock.elapsed() + gapMs });
    else this.#spaced.delete(operation);
  }

  pause(delayMs: number): void {
    const now = this.clock.elapsed();
    this.#pausedUntil = Math.max(this.#pausedUntil, now + Math.min(delayMs, maxPauseMs));
    for (const line of [this.#urgent, this.#routine]) {
      for (const waiter of line) waiter.reject(new PausedError(this.#pausedUntil - now));
      line.clear();
    }
  }

  async #awaitGap(operation: string, signal: AbortSignal): Promise<void> {
    const giveUpAt = this.clock.elapsed() + maxGapWaitMs;
    for (let spaced = this.#spaced.get(operation); spaced; spaced = this.#spaced.get(operation)) {
      const now = this.clock.elapsed();
      if (spaced.nextAt <= now) {
        spaced.nextAt = now + spaced.gapMs;
        return;
      }
      if (spaced.nextAt > giveUpAt) throw new PausedError(spaced.nextAt - now);
      await sleep(this.clock, spaced.nextAt - now, signal);
      signal.throwIfAborted();
    }
  }

  #refill(): void {
    const now = this.clock.elapsed();
    if (now < this.#filledAt) return;
    const earned = ((now - this.#filledAt) / 1000) * this.perSecond;
    this.#tokens = Math.min(this.#capacity, this.#tokens + earned);
    this.#filledAt = now;
  }

  #serve(): void {
    this.#cancelTimer?.();
    this.#refill();
    for (const line of [this.#urgent, this.#routine]) {
      for (const waiter of line) {
        if (this.#tokens < 1) {
          const waitMs = ((1 - this.#tokens) / this.perSecond) * 1000;
          this.#cancelTimer = this.clock.after(waitMs, () => this.#serve());
          return;
        }
        this.#tokens--;
        line.delete(waiter);
        waiter.resolve();
      }
    }
  }
}
