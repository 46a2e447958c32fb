import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/logger.ts';
import type { ObjectRef } from '../util/object-key.ts';
import { messageOf, timestamp, truncate } from '../util/text.ts';
import type { KubeClient } from './client.ts';
import { coreResource, pathOf } from './resource.ts';

const events = coreResource('events');
/** Past this, the API server is behind, and statuses matter more. */
const maxInFlight = 1000;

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

/** Writes core/v1 Events, the only kind that a node may write, without holding up the caller. */
export class EventRecorder {
  readonly #inFlight = new Set<Promise<unknown>>();
  readonly #client: KubeClient;

  constructor(
    client: KubeClient,
    private readonly component: string,
    private readonly context: { clock: Clock; log: Logger },
  ) {
    this.#client = client.withOwnSockets();
  }

  record(involvedObject: InvolvedObject, { type, reason, message }: EventContent): void {
    const { namespace, name } = involvedObject;
    const lost = (cause: string) =>
      this.context.log.warn({ namespace, name, reason }, `An Event is lost: ${cause}`);
    if (this.#inFlight.size >= maxInFlight) return lost('too many are waiting');

    const now = timestamp(this.context.clock.now());
    const writing = this.#client
      .create(pathOf(events, { namespace: namespace ?? 'default' }), {
        metadata: { generateName: `${name.slice(0, 50).replace(/[.-]+$/, '')}-` },
        involvedObject,
        type,
        reason,
        message: truncate(message),
        source: { component: this.component },
        firstTimestamp: now,
        lastTimestamp: now,
        count: 1,
      })
      .catch((error: unknown) => lost(messageOf(error)))
      .finally(() => this.#inFlight.delete(writing));
    this.#inFlight.add(writing);
  }

  async flush(): Promise<void> {
    await Promise.all(this.#inFlight);
  }
}
