import type { Clock } from './clock.ts';

/** Keeps a trouble that lasts from filling the log. It remembers the last word on each topic. */
export class SayOnce {
  readonly #said = new Map<string, { text: string; at: number }>();

  /** With `repeat`, the same word counts as new again after that long. */
  constructor(private readonly repeat?: { clock: Pick<Clock, 'elapsed'>; afterMs: number }) {}

  /** Whether to say it. If so, it now counts as said. */
  isNew(topic: string, text = ''): boolean {
    const now = this.repeat?.clock.elapsed() ?? 0;
    const last = this.#said.get(topic);
    if (last?.text === text && now - last.at < (this.repeat?.afterMs ?? Infinity)) return false;
    this.#said.set(topic, { text, at: now });
    return true;
  }

  /** For a trouble that is over. True if it had been told of. */
  forget(topic: string): boolean {
    return this.#said.delete(topic);
  }
}
