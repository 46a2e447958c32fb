import { afterWrite, isNowContested, type Writes } from '../checks/write-backoff.ts';
import type { InvolvedObject } from '../kube/events.ts';
import type { Clock } from '../util/clock.ts';
import { keyOf } from '../util/object-key.ts';

const slowestMs = 60_000;

/** The write was not sent, and may be after this long. */
export class WriteTooSoon extends Error {
  constructor(readonly delayMs: number) {
    super('the same write was made just now');
  }
}

/** Slows down a write that another writer keeps undoing. It keeps one record for each object. */
export class WritePacer {
  readonly #last = new Map<string, Writes & { content: string }>();

  constructor(
    private readonly clock: Clock,
    private readonly onContested: (object: InvolvedObject) => void,
  ) {}

  /** A write with the same `inputs` as the last is a repeat. Throws WriteTooSoon. */
  async write<T>(object: InvolvedObject, inputs: unknown, send: () => Promise<T>): Promise<T> {
    const content = JSON.stringify([object.uid, inputs]);
    const known = this.#last.get(keyOf(object));
    const last = known?.content === content ? known : undefined;
    const now = this.clock.elapsed();
    // Timers are rounded to the millisecond.
    if (last && now < last.nextAt - 1) throw new WriteTooSoon(last.nextAt - now);

    const result = await send();
    const next = afterWrite(last, now, slowestMs);
    this.#last.set(keyOf(object), { ...next, content });
    if (isNowContested(last, next)) this.onContested(object);
    return result;
  }

  forget(key: string): void {
    this.#last.delete(key);
  }
}
