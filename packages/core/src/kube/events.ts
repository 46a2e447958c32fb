import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/logger.ts';
import type { ObjectRef } from '../util/object-key.ts';
import { messageOf, timestamp, truncate } from '../util/text.ts';
import { withTimeout } from '../util/timeout.ts';
import { hasStatus } from './api-error.ts';
import type { KubeClient } from './client.ts';
import { coreResource, pathOf } from './resource.ts';

const events = coreResource('events');
/** Past this, the API server is behind, and statuses matter more. */
const maxQueued = 20_000;
/** Events are never urgent, and in a burst more workers would take time from what is. */
const workers = 2;
/** A namespace that has forbidden an Event gets none for this long. */
const forbiddenForMs = 60_000;
const flushTimeoutMs = 5000;

export interface InvolvedObject extends ObjectRef {
  apiVersion: string;
  kind: string;
  uid: string;
}

export interface EventContent {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

type Queued = EventContent & { involvedObject: InvolvedObject; at: number };

/** Writes core/v1 Events, the only kind that a node may write, without holding up the caller. */
export class EventRecorder {
  readonly #queue: Queued[] = [];
  readonly #workers = new Set<Promise<void>>();
  readonly #forbiddenAt = new Map<string, number>();
  readonly #client: KubeClient;

  constructor(
    client: KubeClient,
    private readonly component: string,
    private readonly context: { clock: Clock; log: Logger },
  ) {
    this.#client = client.withOwnSockets();
  }

  record(involvedObject: InvolvedObject, content: EventContent): void {
    const event = { ...content, involvedObject, at: this.context.clock.now() };
    if (this.#queue.length >= maxQueued) return this.#warn(event, 'too many are waiting');
    this.#queue.push(event);
    if (this.#workers.size >= workers) return;
    const worker: Promise<void> = this.#work(() => this.#workers.delete(worker));
    this.#workers.add(worker);
  }

  /** Waits for the Events that are queued, but not so long that a shutdown would hang. */
  async flush(): Promise<void> {
    const { clock, log } = this.context;
    await withTimeout({ clock, timeoutMs: flushTimeoutMs }, () => Promise.all(this.#workers)).catch(
      () => log.warn(`${this.#queue.length + this.#workers.size} Events are lost at shutdown`),
    );
  }

  async #work(onIdle: () => void): Promise<void> {
    for (let event; (event = this.#queue.shift());) await this.#write(event);
    onIdle();
  }

  async #write(event: Queued): Promise<void> {
    const { involvedObject, type, reason, message } = event;
    const { namespace = 'default', name } = involvedObject;
    const { clock } = this.context;
    const isForbidden = () =>
      clock.elapsed() - (this.#forbiddenAt.get(namespace) ?? -Infinity) < forbiddenForMs;
    if (isForbidden()) return;
    this.#forbiddenAt.delete(namespace);
    try {
      await this.#client.create(pathOf(events, { namespace }), {
        metadata: { generateName: `${name.slice(0, 50).replace(/[.-]+$/, '')}-` },
        involvedObject,
        type,
        reason,
        message: truncate(message),
        source: { component: this.component },
        firstTimestamp: timestamp(event.at),
        lastTimestamp: timestamp(event.at),
        count: 1,
      });
    } catch (error) {
      if (isForbidden()) return;
      // The namespace of Nodes' Events is always tried: an API server that is starting forbids all.
      if (hasStatus(error, 403) && namespace !== 'default') {
        this.#forbiddenAt.set(namespace, clock.elapsed());
      }
      this.#warn(event, messageOf(error));
    }
  }

  #warn({ involvedObject: { namespace, name }, reason }: Queued, cause: string): void {
    this.context.log.warn({ namespace, name, reason }, `An Event is lost: ${cause}`);
  }
}
