import type { Metrics } from '../runtime/metrics.ts';
import { backoffDelay } from '../util/backoff.ts';
import { sleep } from '../util/clock.ts';
import type { Context } from '../util/context.ts';
import { SayOnce } from '../util/say-once.ts';
import { timestamp, truncate } from '../util/text.ts';
import { childController } from '../util/timeout.ts';
import { UsageError } from '../util/usage-error.ts';
import { formatMessages, type Format, type Message } from './formats.ts';
import { topicOf, type Notification, type TimedNotification } from './notification.ts';
import { webhook, type Post } from './webhook.ts';

const maxQueued = 5000;
/** How long notifications are gathered. It doubles while they keep coming, so a burst is a few messages. */
const gather = { baseMs: 2000, maxMs: 30_000 };
/** Slack takes one message a second. */
const spacingMs = 1000;
const retry = { baseMs: 2000, maxMs: 120_000 };
const maxAttempts = 10;
const maxRetryAfterMs = 15 * 60_000;
const flushTimeoutMs = 5000;
/** Between attempts within that time. */
const flushRetryMs = 1000;

const results = ['delivered', 'retried', 'failed', 'dropped'] as const;
type Count = (result: (typeof results)[number], notifications: number) => void;

/** `isSettled`: it was delivered, or refused in a way that sending it again would not mend. */
type OnDone = (isSettled: boolean) => void;

interface NotifierOptions {
  post: Post;
  format: (notifications: readonly TimedNotification[]) => Message[];
  count: Count;
}

/** Sends in the background, from memory, so that no receiver can delay its caller. */
export class Notifier {
  readonly #queue = new Map<string, TimedNotification>();
  readonly #onDone = new WeakMap<TimedNotification, OnDone | undefined>();
  /** Not the process's signal: what is queued at a shutdown still gets a few seconds. */
  readonly #abandon = childController(undefined);
  #worker: Promise<void> | undefined;
  #gatherMs = gather.baseMs;
  #idleSince = -Infinity;
  readonly #said = new SayOnce();

  constructor(
    private readonly options: NotifierOptions,
    private readonly context: Context,
  ) {}

  send(notification: Notification, onDone?: OnDone): void {
    // A condition that flaps holds one place for each type, and its latest change comes last.
    const key = notification.type + topicOf(notification);
    this.#queue.delete(key);
    const timed = {
      ...notification,
      reason: truncate(notification.reason),
      message: truncate(notification.message),
      time: timestamp(this.context.clock.now()),
    };
    this.#queue.set(key, timed);
    this.#onDone.set(timed, onDone);
    if (this.#queue.size > maxQueued) this.#dropOldest();
    this.#worker ??= this.#work();
  }

  /** For a shutdown, after the context's signal has aborted. */
  async flush(): Promise<void> {
    const cancel = this.context.clock.after(flushTimeoutMs, () => this.#abandon.abort());
    await this.#worker;
    cancel();
  }

  #dropOldest(): void {
    const [oldest = ''] = this.#queue.keys();
    this.#queue.delete(oldest);
    this.options.count('dropped', 1);
    if (this.#said.isNew('dropping'))
      this.context.log.warn('Too many notifications wait; dropping the oldest');
  }

  async #work(): Promise<void> {
    const { clock, signal } = this.context;
    if (clock.elapsed() - this.#idleSince >= gather.maxMs) this.#gatherMs = gather.baseMs;
    while (this.#queue.size > 0) {
      await sleep(clock, this.#gatherMs, signal);
      this.#gatherMs = Math.min(gather.maxMs, this.#gatherMs * 2);
      const messages = this.options.format([...this.#queue.values()]);
      this.#queue.clear();
      this.#said.forget('dropping');
      for (const [index, message] of messages.entries()) {
        if (index > 0) await sleep(clock, spacingMs, signal);
        const isSettled = await this.#deliver(message);
        for (const item of message.items) this.#onDone.get(item)?.(isSettled);
      }
    }
    this.#idleSince = clock.elapsed();
    this.#worker = undefined;
  }

  async #deliver(message: Message): Promise<boolean> {
    const { post, count } = this.options;
    const { clock, log, signal } = this.context;
    const fields = { webhookId: message.id, notifications: message.items.length };
    for (let attempt = 1; ; attempt++) {
      const failure = await post(message, this.#abandon.signal);
      if (!failure) {
        count('delivered', message.items.length);
        log.info(fields, 'Sent a notification');
        return true;
      }
      const askedMs = Math.min(failure.retryAfterMs ?? 0, maxRetryAfterMs);
      if (failure.isFinal || attempt === maxAttempts || this.#abandon.signal.aborted) {
        count('failed', message.items.length);
        log.error(fields, `Gave up a notification: ${failure.problem}`);
        // The receiver's request holds for the next message too.
        if (askedMs > 0) await sleep(clock, askedMs, signal);
        return failure.isFinal;
      }
      count('retried', message.items.length);
      log.warn(fields, `Cannot send a notification, and will try again: ${failure.problem}`);
      await sleep(clock, Math.max(askedMs, backoffDelay(attempt - 1, retry)), signal);
      if (signal.aborted) await sleep(clock, flushRetryMs, this.#abandon.signal);
    }
  }
}

/** Gives undefined if there is nobody to tell, or in a dry run. */
export function createNotifier(
  flags: {
    notifyUrl: string | undefined;
    notifyFormat: Format;
    notifySecret: Buffer | undefined;
    clusterName: string | undefined;
    dryRun?: boolean;
  },
  { component, metrics }: { component: string; metrics: Metrics },
  context: Context,
): Notifier | undefined {
  const { notifyUrl, notifyFormat, notifySecret, clusterName } = flags;
  if (notifySecret && !notifyUrl) {
    throw new UsageError('--notify-secret does nothing without --notify-url. Give both.');
  }
  const help = 'Notifications, by what became of them.';
  const counter = metrics.counter('notifications_total', help, ['result']);
  const count: Count = (result, notifications) => counter.inc({ result }, notifications);
  for (const result of results) count(result, 0);
  if (!notifyUrl || flags.dryRun) return undefined;
  return new Notifier(
    {
      post: webhook(notifyUrl, notifySecret, context.clock),
      format: (batch) => formatMessages(notifyFormat, batch, { component, clusterName }),
      count,
    },
    context,
  );
}
