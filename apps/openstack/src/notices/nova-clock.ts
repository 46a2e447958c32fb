import type { Clock } from '@bellwether/core/provider';

/** The time by the `Date` of Nova's last reply, to about a second; until then, this machine's. */
export class NovaClock {
  #offsetMs: number | undefined;

  constructor(private readonly local: Pick<Clock, 'now' | 'elapsed'>) {}

  readonly noteDate = (date: string | undefined): void => {
    const time = Date.parse(date ?? '');
    if (!Number.isNaN(time)) this.#offsetMs = time - this.elapsed();
  };

  elapsed(): number {
    return this.local.elapsed();
  }

  now(): number {
    return this.#offsetMs === undefined ? this.local.now() : this.elapsed() + this.#offsetMs;
  }
}
