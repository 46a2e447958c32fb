import type { Clock, Source } from '@bellwether/core/provider';

const maxBackoffMs = 120_000;

export const backoffOf = ({ intervalMs }: Source) => ({
  baseMs: intervalMs,
  maxMs: Math.max(intervalMs, maxBackoffMs),
});

/** For a list that only makes up for lost messages, and so is read at the start and every so many polls. */
export class Schedule {
  #readAt = -Infinity;

  constructor(
    private readonly everyPolls: number,
    private readonly intervalMs: number,
    private readonly clock: Clock,
  ) {}

  /** A timer may fire a little early, which must not cost a whole interval. */
  get isDue(): boolean {
    return this.clock.elapsed() - this.#readAt >= (this.everyPolls - 0.5) * this.intervalMs;
  }

  /** A read that fails stays due. */
  async read<T>(list: () => Promise<T>): Promise<T> {
    const startedAt = this.clock.elapsed();
    const answer = await list();
    this.#readAt = startedAt;
    return answer;
  }
}
