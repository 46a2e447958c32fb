import { backoffDelay, requestedDelay, type Backoff } from '../util/backoff.ts';
import { untilAborted } from '../util/clock.ts';
import type { Context } from '../util/context.ts';
import type { Logger } from '../util/logger.ts';
import { refOf } from '../util/object-key.ts';
import { messageOf } from '../util/text.ts';
import { childController, TimeoutError } from '../util/timeout.ts';
import type { Metrics } from './metrics.ts';
import { TimeSlice } from './time-slice.ts';
import { WorkQueue, type Request } from './work-queue.ts';

/** How a reconcile ends. One that throws is retried with the controller's back-off. */
export type Result =
  | { next: 'done' }
  /** At once, and as urgently as this reconcile. */
  | { next: 'again' }
  | { next: 'after'; delayMs: number };

export interface ReconcileContext {
  /** Carries the key's namespace and name. */
  log: Logger;
  /** Aborts on shutdown, on timeout and when the key is interrupted. */
  signal: AbortSignal;
  urgent: boolean;
}

export interface ControllerOptions {
  /** A metric label. */
  name: string;
  reconcile(key: string, context: ReconcileContext): Promise<Result>;
  timeoutMs: number;
  backoff: Backoff;
  workersPerLane: number;
  /** How many lanes may be in their first seconds of work at once; else any number. */
  maxStartingLanes?: number;
  laneOf?(key: string): string;
  metrics: Metrics;
}

/** The one place that turns a reconcile's result into done, delay or retry. */
export class Controller {
  readonly #queue: WorkQueue;
  readonly #failures = new Map<string, number>();
  readonly #running = new Map<string, AbortController>();

  constructor(
    private readonly options: ControllerOptions,
    private readonly context: Context,
  ) {
    const slice = new TimeSlice(context.clock);
    this.#queue = new WorkQueue({
      clock: context.clock,
      workersPerLane: options.workersPerLane,
      maxStartingLanes: options.maxStartingLanes,
      laneOf: (key) => options.laneOf?.(key) ?? '',
      work: (key, { urgent, waitedMs }) => {
        options.metrics.queueDuration.observe({ controller: options.name }, waitedMs / 1000);
        const reconcile = () => this.#reconcile(key, urgent);
        // A key that has not waited is no part of a backlog.
        const overrun = waitedMs > 1 ? slice.overrun() : undefined;
        return overrun ? overrun.then(reconcile) : reconcile();
      },
    });
    options.metrics.watchQueue(options.name, this.#queue);
  }

  enqueue(key: string, request?: Request): void {
    this.#queue.add(key, request);
  }

  /** For a change that makes a running reconcile worthless: ends it, and starts afresh, as a rule ahead of others. */
  interrupt(key: string, { urgent = true } = {}): void {
    this.#running.get(key)?.abort();
    this.#failures.delete(key);
    this.#queue.add(key, { urgent });
  }

  /** Resolves once the context's signal has aborted and the reconciles under way have ended. */
  async stopped(): Promise<void> {
    await untilAborted(this.context.signal);
    await this.#queue.stop();
  }

  async #reconcile(key: string, urgent: boolean): Promise<void> {
    const { name, timeoutMs, backoff, metrics } = this.options;
    const { clock } = this.context;
    const log = this.context.log.child(refOf(key));
    const running = childController(this.context.signal);
    // The reconcile is told, not abandoned: it may finish a write, and the key keeps a single worker.
    const cancelTimeout = clock.after(timeoutMs, () => running.abort(new TimeoutError(timeoutMs)));
    this.#running.set(key, running);
    const startedAt = clock.elapsed();
    try {
      const result = await this.options.reconcile(key, { log, signal: running.signal, urgent });
      this.#failures.delete(key);
      metrics.passes.inc({ controller: name, result: 'success' });
      if (result.next === 'again') this.#queue.add(key, { urgent });
      if (result.next === 'after') this.#queue.add(key, { delayMs: result.delayMs });
    } catch (error) {
      const wasCalledOff =
        running.signal.aborted && !(running.signal.reason instanceof TimeoutError);
      if (wasCalledOff) return;
      const failures = this.#failures.get(key) ?? 0;
      this.#failures.set(key, failures + 1);
      metrics.passes.inc({ controller: name, result: 'error' });
      log.error(
        { controller: name },
        `A reconcile failed, and will be retried: ${messageOf(error)}`,
      );
      const delayMs = Math.max(backoffDelay(failures, backoff), requestedDelay(error));
      this.#queue.add(key, { delayMs });
    } finally {
      this.#running.delete(key);
      metrics.reconcileTime.observe({ controller: name }, (clock.elapsed() - startedAt) / 1000);
      cancelTimeout();
      running.release();
    }
  }
}
