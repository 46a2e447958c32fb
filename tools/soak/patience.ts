import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, waitFor } from '@bellwether/testkit';

/** Waits and writes that outlast an API server that is away. A round's own limit comes first. */
export class Patience {
  readonly #stopping = new AbortController();

  constructor(private readonly violation: (what: string) => void) {}

  stop(): void {
    this.#stopping.abort();
  }

  until<T>(probe: () => T | undefined | false | Promise<T | undefined | false>): Promise<T> {
    const slowly = () => sleep(50).then(probe);
    return waitFor('its next step', slowly, { timeoutMs: 900_000, signal: this.#stopping.signal });
  }

  /** An earlier try may have held though it got no answer. */
  async write(send: () => Promise<unknown>): Promise<void> {
    const isDone = (error: unknown) =>
      error instanceof ApiError && [404, 409].includes(error.status);
    await this.until(() => send().then(() => true, isDone));
  }

  /** Plays out a story beside the faults. */
  follow(subject: string, story: () => Promise<void>): void {
    story().catch((error: unknown) => {
      if (!this.#stopping.signal.aborted) this.violation(`${subject}: ${String(error)}`);
    });
  }
}
