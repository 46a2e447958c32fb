export const epoch = Date.parse('2030-01-01T12:00:00Z');

/** A promise's continuation comes after all others that are due, and theirs. */
const settled = () => new Promise((resolve) => process.nextTick(resolve));
/** More timers than this in one millisecond are a loop that would spin in real time. */
const mostTimersAtOnce = 50_000;

/** Time that passes only in `runUntil`, from one timer to the next. */
export class VirtualTime {
  /** The next is last. */
  readonly #timers = [];

  constructor(public now) {}

  /** Since the epoch. */
  get seconds() {
    return (this.now - epoch) / 1000;
  }

  after(delayMs, action) {
    const timer = { at: this.now + Math.max(0, Math.ceil(delayMs)), action };
    const index = this.#timers.findLastIndex(({ at }) => at > timer.at);
    this.#timers.splice(index + 1, 0, timer);
    return () => {
      const place = this.#timers.lastIndexOf(timer);
      if (place >= 0) this.#timers.splice(place, 1);
    };
  }

  async runUntil(end) {
    await Promise.resolve();
    await settled();
    for (let atOnce = 0; this.#timers.at(-1)?.at <= end; await settled()) {
      const { at, action } = this.#timers.pop();
      atOnce = at === this.now ? atOnce + 1 : 0;
      if (atOnce > mostTimersAtOnce) throw new Error(`Time stands still at ${this.seconds} s`);
      this.now = at;
      action();
    }
    this.now = Math.max(this.now, end);
  }
}
