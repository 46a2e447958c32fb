import * as z from 'zod';
import { backoffDelay, requestedDelay } from '../util/backoff.ts';
import { sleep } from '../util/clock.ts';
import type { Context } from '../util/context.ts';
import { keyOf } from '../util/object-key.ts';
import { SayOnce } from '../util/say-once.ts';
import { messageOf } from '../util/text.ts';
import { childController } from '../util/timeout.ts';
import { ApiError, failureSchema, hasStatus } from './api-error.ts';
import type { KubeClient } from './client.ts';
import { describeUnreadable, keyOfItem, listEach, metadataAs, type Selection } from './list.ts';
import { pathOf, qualifiedName, type KubeObject } from './resource.ts';

const backoff = { baseMs: 200, maxMs: 5000 };
/** A watch that ends sooner than this counts as a failure, so that it can't spin. */
const healthyWatchMs = 1000;
const repeatWarningAfterMs = 60_000;

export interface WatchOptions<T> extends Selection {
  /** Only what the schema keeps stays in memory. */
  schema: z.ZodType<T>;
  /** The server is asked to end each watch after this long; one that outlasts it has gone silent. */
  watchSeconds?: number;
  /** Sees each failure before the first list is in. What it throws ends the cache; true spares the log. */
  onStartFailure?: (error: unknown) => boolean;
}

/** `before` is absent for a new object, and `after` for one that is gone. */
export type Listener<T> = (key: string, change: { before?: T; after?: T }) => void;

type State = { step: 'list' } | { step: 'watch'; resourceVersion: string };

const versioned = z.object({ metadata: z.object({ resourceVersion: z.string() }) });
const eventSchema = z.object({
  type: z.enum(['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK', 'ERROR']),
  object: z.unknown(),
});

/** A local copy of some objects, kept by list and watch. */
export class WatchCache<T extends KubeObject> {
  #objects = new Map<string, T>();
  /** Replies that came while a list was due, which may be older than they are. */
  readonly #early = new Map<string, T>();
  #state: State = { step: 'list' };
  #isSynced = false;
  #endWatch: () => void = () => undefined;
  /** Who waits for a list that has not begun yet. */
  readonly #awaitingList = new Set<() => void>();
  #onSynced: () => void = () => undefined;
  #startFailure: unknown;
  #onStartFailure: () => void = () => undefined;
  readonly #failedToStart = new Promise<void>((resolve) => (this.#onStartFailure = resolve));
  readonly #listeners = new Set<Listener<T>>();
  /** Resolves once the first list is in. */
  readonly synced = new Promise<void>((resolve) => (this.#onSynced = resolve));

  constructor(
    private readonly client: KubeClient,
    private readonly options: WatchOptions<T>,
  ) {}

  get isSynced(): boolean {
    return this.#isSynced;
  }

  /** Waits for the first list, but rejects while the attempts at it fail. */
  async readable(): Promise<void> {
    if (!this.#isSynced) await Promise.race([this.synced, this.#failedToStart]);
    if (!this.#isSynced) throw this.#startFailure;
  }

  /** Resolves once the cache holds all that was stored before the call. A watch can't tell that. */
  relist(): Promise<void> {
    this.#endWatch();
    return new Promise((resolve) => this.#awaitingList.add(resolve));
  }

  get(key: string): T | undefined {
    return this.#objects.get(key);
  }

  entries(): IterableIterator<[string, T]> {
    return this.#objects.entries();
  }

  /** Tells of changes until `signal` aborts. */
  onChange(signal: AbortSignal, listener: Listener<T>): void {
    if (signal.aborted) return;
    this.#listeners.add(listener);
    signal.addEventListener('abort', () => this.#listeners.delete(listener), { once: true });
  }

  /** Takes an object from a reply, so that the next reconcile sees our own write before the watch does. */
  refresh(object: T): void {
    if (this.#state.step === 'list') this.#early.set(keyOf(object.metadata), object);
    // If the watch has seen it go meanwhile, it must not come back.
    if (this.#objects.has(keyOf(object.metadata))) this.#store(object);
  }

  async run({ clock, log, signal }: Context): Promise<void> {
    const resource = qualifiedName(this.options.resource);
    const skip = (problem: string) => log.warn({ resource }, problem);
    const warnings = new SayOnce({ clock, afterMs: repeatWarningAfterMs });
    const recover = (step: State['step'], error: unknown) => {
      if (signal.aborted) return;
      if (!this.#isSynced) {
        this.#startFailure = error;
        this.#onStartFailure();
        if (this.options.onStartFailure?.(error)) return;
      }
      const problem = `Cannot ${step} ${resource}: ${messageOf(error)}`;
      if (isOutOfHistory(error)) this.#state = { step: 'list' };
      else if (warnings.isNew(resource, problem)) log.warn({ resource }, problem);
    };

    for (let failures = 0; !signal.aborted;) {
      if (this.#awaitingList.size > 0) this.#state = { step: 'list' };
      const state = this.#state;
      const watch = childController(signal);
      this.#endWatch = () => watch.abort();
      const startedAt = clock.elapsed();
      const step =
        state.step === 'list' ? this.#list(signal, skip) : this.#watch(state, watch.signal, skip);
      let askedMs = 0;
      await step.catch((error: unknown) => {
        askedMs = requestedDelay(error);
        if (state.step === 'list' || !watch.signal.aborted) recover(state.step, error);
      });
      watch.release();
      if (state.step === 'watch' && watch.signal.aborted) continue;

      if (state.step === 'list' && this.#state.step === 'watch') continue;
      if (state.step === 'watch' && clock.elapsed() - startedAt >= healthyWatchMs) failures = 0;
      else await sleep(clock, Math.max(askedMs, backoffDelay(failures++, backoff)), signal);
    }
  }

  async #list(signal: AbortSignal, skip: (problem: string) => void): Promise<void> {
    const listed = new Map<string, T>();
    const awaiting = [...this.#awaitingList];
    const resourceVersion = await listEach(this.client, this.options, signal, (item) => {
      const object = this.#parse(item, skip);
      if (object) listed.set(keyOf(object.metadata), object);
    });
    for (const [key, early] of this.#early) {
      const object = listed.get(key);
      if (object && isNewer(early, object)) listed.set(key, early);
    }
    this.#early.clear();
    const old = this.#objects;
    this.#objects = listed;
    for (const [key, before] of old) if (!listed.has(key)) this.#tell(key, { before });
    for (const [key, after] of listed) {
      const before = old.get(key);
      const isSame = before?.metadata.resourceVersion === after.metadata.resourceVersion;
      if (!isSame) this.#tell(key, { before, after });
    }
    this.#state = { step: 'watch', resourceVersion };
    this.#isSynced = true;
    this.#onSynced();
    for (const resolve of awaiting) {
      this.#awaitingList.delete(resolve);
      resolve();
    }
  }

  #watch(
    { resourceVersion }: { resourceVersion: string },
    signal: AbortSignal,
    skip: (problem: string) => void,
  ): Promise<void> {
    const { resource, namespace, labelSelector, fieldSelector, watchSeconds = 55 } = this.options;
    const options = {
      query: {
        watch: 'true',
        allowWatchBookmarks: 'true',
        timeoutSeconds: String(watchSeconds),
        resourceVersion,
        labelSelector,
        fieldSelector,
      },
      accept: this.options.metadataOnly ? metadataAs('PartialObjectMetadata') : undefined,
      timeoutMs: watchSeconds * 1100 + 1000,
      signal,
    };
    return this.client.stream(pathOf(resource, { namespace }), options, (item) => {
      const event = eventSchema.parse(item);
      if (event.type === 'ERROR') {
        const { code, message } = failureSchema.parse(event.object);
        throw new ApiError(code, message);
      }
      this.#state = { step: 'watch', ...versioned.parse(event.object).metadata };
      if (event.type === 'BOOKMARK') return;
      const object = event.type === 'DELETED' ? undefined : this.#parse(event.object, skip);
      // One that no longer fits the schema goes too, as it would from a list.
      if (object) this.#store(object);
      else this.#remove(keyOfItem(event.object) ?? '');
    });
  }

  #parse(item: unknown, skip: (problem: string) => void): T | undefined {
    const { data, error } = this.options.schema.safeParse(item);
    if (error) skip(describeUnreadable(this.options.resource, item, error));
    return data;
  }

  #store(after: T): void {
    const key = keyOf(after.metadata);
    const before = this.#objects.get(key);
    if (before && !isNewer(after, before)) return;
    this.#objects.set(key, after);
    this.#tell(key, { before, after });
  }

  #remove(key: string): void {
    const before = this.#objects.get(key);
    if (this.#objects.delete(key)) this.#tell(key, { before });
  }

  #tell(key: string, change: { before?: T; after?: T }): void {
    for (const listener of this.#listeners) listener(key, change);
  }
}

/** Versions of one resource are rising integers. A list is taken whole, so a restored etcd is too. */
function isNewer(a: KubeObject, b: KubeObject): boolean {
  const [x, y] = [a.metadata.resourceVersion, b.metadata.resourceVersion];
  return x.length === y.length ? x > y : x.length > y.length;
}

/** The version is compacted away (410), or lies ahead of a restored etcd (504). */
function isOutOfHistory(error: unknown): boolean {
  if (hasStatus(error, 410)) return true;
  return hasStatus(error, 504) && error.message.includes('Too large resource version');
}
