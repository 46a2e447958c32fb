// The one place that limits repeated writes, minds the Lease, and makes sense of a conflict.
import type * as z from 'zod';
import { backoffDelay, type Backoff } from '../util/backoff.ts';
import type { Clock } from '../util/clock.ts';
import { keyOf, type ObjectRef } from '../util/object-key.ts';
import { hasStatus, type ApiError } from './api-error.ts';
import type { KubeClient } from './client.ts';
import { pathOf, type KubeObject, type Resource } from './resource.ts';
import type { WatchCache } from './watch-cache.ts';

/** A write that has held for this long is not being undone. */
export const forgetAfterMs = 600_000;
const contestedAfterWrites = 3;
/** A busy object may well change twice or thrice between a read and a write. */
const conflictsRetriedAtOnce = 3;

export interface Pace extends Backoff {
  /** How many repeats go before the back-off begins; else none. */
  atOnce?: number;
}

/** The first repeat is at once: a person may have wiped what was written. */
export const usualPace: Pace = { atOnce: 1, baseMs: 1000, maxMs: 60_000 };

/** The objects of one kind. Each reply goes into the cache, so the next decision sees it. */
export interface Store<T extends KubeObject> {
  client: Pick<KubeClient, 'get'>;
  resource: Resource;
  schema: z.ZodType<T>;
  cache?: Pick<WatchCache<T>, 'refresh'> | undefined;
}

/** An object as it was when the write was decided on. One that is to be created has no version. */
export type Seen = ObjectRef & { uid?: string; resourceVersion?: string };

export interface Write {
  /** Names what is written: `status`. */
  what: string;
  /** Why. A write with the same `what` and `cause` as the object's last is a repeat, and backs off. */
  cause: string;
  pace?: Pace;
  send(): Promise<unknown>;
  /** Called once, before the repeat that shows that someone keeps undoing this write. */
  onContested?(): Promise<void> | void;
}

export type Outcome<T> =
  | { is: 'written'; object: T }
  /** The object has changed meanwhile. Decide again. */
  | { is: 'outdated'; latest: T }
  /** By RBAC, a policy or a webhook. */
  | { is: 'refused'; error: ApiError; isFirst: boolean }
  | { is: 'gone' }
  /** Not sent: it is a repeat, and too soon. */
  | { is: 'deferred'; waitMs: number };

/** What became of one write and its repeats. Times are on the clock's `elapsed`. */
interface History {
  cause: string;
  written: number;
  refused: number;
  /** In a row. */
  conflicts: number;
  isContested: boolean;
  at: number;
  dueAt: number;
}

/** A webhook that is down refuses with a 500, for as long as it stays down. */
const isRefusal = (error: unknown): error is ApiError =>
  hasStatus(error, 400, 403, 404, 409, 422) ||
  (hasStatus(error, 500) && error.message.includes('failed calling webhook'));

const mayHaveChanged = (error: ApiError) =>
  [404, 409].includes(error.status) ||
  (error.status === 422 && error.message.includes('metadata.uid'));

const keyOfWrite = (resource: Resource, ref: ObjectRef, what: string) =>
  `${resource.plural} ${keyOf(ref)} ${what}`;

function take<T extends KubeObject>({ schema, cache }: Store<T>, reply: unknown): T {
  const object = schema.parse(reply);
  cache?.refresh(object);
  return object;
}

/** Asks the API server, past the cache. */
export async function readLatest<T extends KubeObject>(
  store: Store<T>,
  ref: ObjectRef,
): Promise<T | undefined> {
  try {
    return take(store, await store.client.get(pathOf(store.resource, ref)));
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    return undefined;
  }
}

export class GuardedWriter {
  /** The least recent first. */
  readonly #histories = new Map<string, History>();

  constructor(private readonly leader: { clock: Clock; mayWrite(): boolean }) {}

  /** Whether this write has been accepted or refused before. */
  isRepeat(resource: Resource, seen: Seen, write: Pick<Write, 'what' | 'cause'>): boolean {
    const { written, refused } = this.#historyOf(resource, seen, write);
    return written + refused > 0;
  }

  /** Rejects if the API server gave no verdict. That is no repeat, and is left to the caller's back-off. */
  async write<T extends KubeObject>(
    store: Store<T>,
    seen: Seen,
    write: Write,
  ): Promise<Outcome<T>> {
    const history = this.#historyOf(store.resource, seen, write);
    const waitMs = history.dueAt - this.leader.clock.elapsed();
    // Timers are rounded to the millisecond.
    if (waitMs > 1) return { is: 'deferred', waitMs };
    if (history.written === contestedAfterWrites && !history.isContested) {
      history.isContested = true;
      await write.onContested?.();
    }
    if (!this.leader.mayWrite()) throw new Error('the Lease has run out');

    const outcome = await attempt(store, seen, write, history);
    if (outcome.is === 'written') history.written++;
    if (outcome.is === 'refused') history.refused++;
    history.conflicts = outcome.is === 'outdated' ? history.conflicts + 1 : 0;
    history.at = this.leader.clock.elapsed();
    history.dueAt = history.at + waitAfter(history, write.pace ?? usualPace);
    this.#remember(keyOfWrite(store.resource, seen, write.what), history);
    return outcome;
  }

  #historyOf(resource: Resource, seen: Seen, write: Pick<Write, 'what' | 'cause'>): History {
    const now = this.leader.clock.elapsed();
    const cause = `${seen.uid ?? ''} ${write.cause}`;
    const last = this.#histories.get(keyOfWrite(resource, seen, write.what));
    if (last?.cause === cause && now - last.at < forgetAfterMs) return last;
    return { cause, written: 0, refused: 0, conflicts: 0, isContested: false, at: now, dueAt: now };
  }

  #remember(key: string, history: History): void {
    this.#histories.delete(key);
    this.#histories.set(key, history);
    for (const [oldKey, { at }] of this.#histories) {
      if (history.at - at < forgetAfterMs) break;
      this.#histories.delete(oldKey);
    }
  }
}

async function attempt<T extends KubeObject>(
  store: Store<T>,
  seen: Seen,
  write: Write,
  { refused }: History,
): Promise<Outcome<T>> {
  try {
    return { is: 'written', object: take(store, await write.send()) };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    if (mayHaveChanged(error)) {
      const latest = await readLatest(store, seen);
      // If nothing has changed, this was a webhook's way to refuse.
      if (latest?.metadata.resourceVersion !== seen.resourceVersion) {
        return latest ? { is: 'outdated', latest } : { is: 'gone' };
      }
    }
    return { is: 'refused', error, isFirst: refused === 0 };
  }
}

function waitAfter({ written, refused, conflicts }: History, pace: Pace): number {
  // Only writers that race each other need jitter.
  if (conflicts > conflictsRetriedAtOnce) {
    return backoffDelay(conflicts - conflictsRetriedAtOnce - 1, pace);
  }
  const earlierWaits = written + refused - 1 - (pace.atOnce ?? 0);
  return conflicts > 0 || earlierWaits < 0 ? 0 : backoffDelay(earlierWaits, pace, () => 0);
}
