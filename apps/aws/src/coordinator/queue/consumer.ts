import {
  Controller,
  inChunks,
  type Cluster,
  type FleetContext,
  type Result,
} from '@bellwether/core/provider';
import { maxBatchSize, type Message, type Queue } from '../../queries/queue.ts';
import { longPollMs } from '../../sdk/access.ts';
import { eventsIn, type InstanceEvent } from './events.ts';

/** So that a dead-letter queue can take a message that can't be read. */
const keepUnreadMs = 5 * 60_000;
/** How soon a message that is not deleted comes again. A dry run keeps it from others only briefly. */
const hideMs = { usual: 20_000, dryRun: 2000 };
/** A message that has not come again by then has been taken by someone else. */
const forgetAfterMs = 120_000;
/** Deletions are gathered for this long. */
const gatherMs = 250;
/** A receive gives ten messages at most, and a warning may be behind thousands. */
const receivesInBacklog = 8;
const backoff = { baseMs: 1000, maxMs: 30_000 };

/** Acts on an event. The result tells when its message may go. */
export type Deliver = (event: InstanceEvent) => () => boolean;

interface Held extends Omit<Message, 'body'> {
  receivedAt: number;
  isSettled: () => boolean;
}

/** Receives messages, and deletes each once all that it says is on the Nodes. */
export class QueueConsumer {
  readonly #held = new Map<string, Held>();
  readonly #deletions: Controller;
  #hasAnswered = false;

  constructor(
    private readonly queue: Pick<Queue, 'receive' | 'delete'>,
    private readonly cluster: Cluster,
    private readonly options: { deliver: Deliver; dryRun: boolean },
    private readonly context: FleetContext,
  ) {
    this.#deletions = new Controller(
      {
        name: 'sqs',
        reconcile: (_, { signal }) => this.#deleteSettled(signal),
        workersPerLane: 1,
        timeoutMs: 120_000,
        backoff,
        metrics: context.metrics,
      },
      context,
    );
  }

  async run(): Promise<void> {
    const poll = (signal: AbortSignal) => this.#receive(signal);
    const polled = { name: 'sqs', intervalMs: 1000, timeoutMs: 120_000, backoff, poll };
    await Promise.all([this.cluster.poll(polled, () => undefined), this.#deletions.stopped()]);
  }

  /** Goes on while there is news, so that a burst does not wait for the interval. */
  async #receive(signal: AbortSignal): Promise<void> {
    const { clock } = this.context;
    const until = clock.elapsed() + longPollMs;
    // The process is not ready before the first answer, so that one is not waited for.
    let count = await this.#receiveOnce(this.#hasAnswered ? longPollMs : 1000, signal);
    const isFirst = !this.#hasAnswered;
    this.#hasAnswered = true;
    while (!isFirst && count > 0 && clock.elapsed() < until) {
      if (count === maxBatchSize) {
        const lanes = Array.from({ length: receivesInBacklog }, () => this.#receiveOnce(0, signal));
        if ((await Promise.all(lanes)).includes(maxBatchSize)) continue;
      }
      count = await this.#receiveOnce(longPollMs, signal);
    }
  }

  /** Copies that come again count too, as a warning may be behind them. In a dry run they never end. */
  async #receiveOnce(waitMs: number, signal: AbortSignal): Promise<number> {
    const { dryRun } = this.options;
    const times = { waitMs, hideMs: dryRun ? hideMs.dryRun : hideMs.usual };
    const messages = await this.queue.receive(times, signal);
    const counted = messages.filter(({ id }) => !dryRun || !this.#held.has(id));
    for (const message of messages) this.#hold(message);
    return counted.length;
  }

  #hold({ body, ...message }: Message): void {
    // Else a pass is already to come, perhaps after a back-off.
    if (this.#held.size === 0) this.#deletions.enqueue('deletions', { delayMs: gatherMs });
    const isSettled = this.#held.get(message.id)?.isSettled ?? this.#deliver({ body, ...message });
    this.#held.set(message.id, { ...message, isSettled, receivedAt: this.context.clock.elapsed() });
  }

  #deliver({ id, body, sentAt }: Message): () => boolean {
    const { clock, log } = this.context;
    const results = eventsIn(body, sentAt)?.map(this.options.deliver);
    if (results) return () => results.every((isSettled) => isSettled());
    const problem = 'A message in the queue is no event that AWS sends, and is passed over';
    log.warn({ messageId: id, body: body.slice(0, 300) }, problem);
    return () => clock.now() - sentAt >= keepUnreadMs;
  }

  async #deleteSettled(signal: AbortSignal): Promise<Result> {
    const now = this.context.clock.elapsed();
    for (const [id, { receivedAt }] of this.#held) {
      if (now - receivedAt > forgetAfterMs) this.#held.delete(id);
    }
    const settled = [...this.#held.values()].filter(({ isSettled }) => isSettled());
    for (const batch of inChunks(settled, maxBatchSize)) {
      if (!this.cluster.mayWrite()) break;
      const receipts = batch.map(({ receipt }) => receipt);
      await this.queue.delete(receipts, signal);
      for (const { id } of batch) this.#held.delete(id);
    }
    return this.#held.size > 0 ? { next: 'after', delayMs: gatherMs } : { next: 'done' };
  }
}
