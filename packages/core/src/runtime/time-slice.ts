import type { Clock } from '../util/clock.ts';

const sliceMs = 20;

/** Work that needs no I/O runs as one chain of promises, which starves timers, the Lease's among them. */
export class TimeSlice {
  #current: { startedAt: number; ended: Promise<void> } | undefined;

  constructor(private readonly clock: Clock) {}

  /** What to wait for, if the event loop has had no turn for a whole slice. */
  overrun(): Promise<void> | undefined {
    const now = this.clock.elapsed();
    this.#current ??= {
      startedAt: now,
      ended: new Promise((resolve) => {
        this.clock.after(0, () => {
          this.#current = undefined;
          resolve();
        });
      }),
    };
    return now - this.#current.startedAt > sliceMs ? this.#current.ended : undefined;
  }
}
