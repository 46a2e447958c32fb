import {
  backoffDelay,
  messageOf,
  sleep,
  type Cluster,
  type Context,
} from '@bellwether/core/provider';
import { inChunks } from '../../queries/pages.ts';
import { longPollMs } from '../sdk/access.ts';
import { maxBatchSize, type Message, type Queue } from '../sdk/sqs.ts';
import { eventsIn, type InstanceEvent } from './events.ts';

/** After this, a message whose Node has not come is another cluster's. */
const waitForNodeMs = 5 * 60_000;
/** How soon a message that is not deleted comes again. A dry run keeps it from others only briefly. */
const hideMs = { usual: 20_000, dryRun: 2000 };
/** A message that has not come again by then has been taken by someone else. */
const forgetAfterMs = 120_000;
const tickMs = 250;
const backoff = { baseMs: 1000, maxMs: 30_000 };

/** Acts on an event whose instance has a Node. The result tells when its message may go. */
export type Deliver = (event: InstanceEvent) => () => boolean;

interface Held extends Omit<Message, 'body'> {
  receivedAt: number;
  /** Undefined if it can't be read. */
  events: { event: InstanceEvent; isSettled?: (() => boolean) | undefined }[] | undefined;
}

/** Receives messages, and deletes each once all that it says is on the Nodes. */
export class QueueConsumer {
  readonly #held = new Map<string, Held>();
  #hasAnswered = false;

  constructor(
    private readonly queue: Pick<Queue, 'receive' | 'delete'>,
    private readonly cluster: Cluster,
    private readonly options: { deliver: Deliver; dryRun: boolean },
    private readonly context: Context,
  ) {}

  async run(): Promise<void> {
    const poll = (signal: AbortSignal) => this.#receive(signal);
    const polled = { name: 'sqs', intervalMs: 1000, timeoutMs: 120_000, backoff, poll };
    await Promise.all([this.cluster.poll(polled, () => undefined), this.#deleteSettled()]);
  }

  /** Goes on while there is news, so that a burst does not wait for the interval. */
  async #receive(signal: AbortSignal): Promise<void> {
    const { clock } = this.context;
    const until = clock.elapsed() + longPollMs;
    let hasMore = true;
    while (hasMore && clock.elapsed() < until) {
      // The process is not ready before the first answer, so that one is not waited for.
      const waitMs = this.#hasAnswered ? longPollMs : 1000;
      const times = { waitMs, hideMs: this.options.dryRun ? hideMs.dryRun : hideMs.usual };
      const messages = await this.queue.receive(times, signal);
      const isNews = messages.some(({ id }) => !this.#held.has(id));
      // Copies that come again must not slow the way to a warning behind them.
      hasMore = isNews || (messages.length > 0 && !this.options.dryRun);
      for (const message of messages) this.#hold(message);
      if (!this.#hasAnswered) hasMore = false;
      this.#hasAnswered = true;
    }
  }

  #hold({ body, ...message }: Message): void {
    const { clock, log } = this.context;
    const known = this.#held.get(message.id);
    const events = known
      ? known.events
      : eventsIn(body, message.sentAt)?.map((event) => ({ event }));
    if (!known && !events) {
      const problem = 'A message in the queue is no event that AWS sends, and is passed over';
      log.warn({ messageId: message.id, body: body.slice(0, 300) }, problem);
    }
    const held = { ...message, events, receivedAt: clock.elapsed() };
    this.#held.set(message.id, held);
    this.#advance(held);
  }

  /** Delivers the events whose Nodes are there, and tells whether the message may go. */
  #advance({ events, sentAt }: Held): boolean {
    const hasWaited = this.context.clock.now() - sentAt >= waitForNodeMs;
    // One that can't be read stays as long, so that a dead-letter queue can take it.
    if (!events) return hasWaited;
    const settled = events.map((entry) => {
      if (!this.cluster.machine(entry.event.id)) {
        entry.isSettled = undefined;
        return hasWaited;
      }
      entry.isSettled ??= this.options.deliver(entry.event);
      return entry.isSettled();
    });
    return settled.every(Boolean);
  }

  async #deleteSettled(): Promise<void> {
    const { clock, log, signal } = this.context;
    let failures = 0;
    let retryAt = -Infinity;
    while (!signal.aborted) {
      const now = clock.elapsed();
      for (const [id, { receivedAt }] of this.#held) {
        if (now - receivedAt > forgetAfterMs) this.#held.delete(id);
      }
      const settled = [...this.#held.values()].filter((held) => this.#advance(held));
      try {
        for (const batch of now >= retryAt ? inChunks(settled, maxBatchSize) : []) {
          if (!this.cluster.mayWrite()) break;
          await this.queue.delete(
            batch.map(({ receipt }) => receipt),
            signal,
          );
          for (const { id } of batch) this.#held.delete(id);
          failures = 0;
        }
      } catch (error) {
        if (error === signal.reason) return;
        if (failures === 0) log.warn(`Cannot delete messages: ${messageOf(error)}`);
        retryAt = clock.elapsed() + backoffDelay(failures++, backoff);
      }
      await sleep(clock, tickMs, signal);
    }
  }
}
