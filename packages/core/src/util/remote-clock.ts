import type { Clock } from './clock.ts';

/** `Date` is to the second, so a smaller difference tells nothing. */
const toleranceMs = 2000;

/** The time on a service's clock, as its replies tell it; until then, on ours. */
export class RemoteClock implements Clock {
  #offsetMs = 0;

  constructor(private readonly local: Clock) {}

  now(): number {
    return this.local.now() + this.#offsetMs;
  }

  elapsed(): number {
    return this.local.elapsed();
  }

  after(delayMs: number, action: () => void): () => void {
    return this.local.after(delayMs, action);
  }

  /** Takes a reply's `Date` header. `sentAt` is when its request left, on `elapsed`. */
  onReply(date: string | undefined, sentAt: number): void {
    const offsetMs = Date.parse(date ?? '') + 500 - this.local.now();
    // A slow reply may have been dated at any time on its way.
    const doubtMs = toleranceMs + this.elapsed() - sentAt;
    if (Math.abs(offsetMs - this.#offsetMs) > doubtMs) this.#offsetMs = offsetMs;
  }
}
