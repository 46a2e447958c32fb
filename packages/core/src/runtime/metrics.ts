import { Counter, Gauge, Histogram, Registry } from 'prom-client';

type Sample<Label extends string> = [labels: Record<Label, string>, value: number];

const durationBuckets = [0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

/** One process's Prometheus metrics. Every name gets the prefix `bellwether_`. */
export class Metrics {
  readonly registry = new Registry();
  readonly #queues = new Map<string, { depth: number }>();
  readonly passes = this.counter('passes_total', 'Finished reconciles.', ['controller', 'result']);
  readonly reconcileTime = this.histogram(
    'reconcile_time_seconds',
    'How long each reconcile takes.',
    ['controller'],
    durationBuckets,
  );
  readonly queueDuration = this.histogram(
    'workqueue_queue_duration_seconds',
    'How long a key that is due waits for a worker.',
    ['controller'],
    durationBuckets,
  );

  constructor() {
    this.sampled('queue_depth', 'Keys that are due and wait for a worker.', ['controller'], () =>
      [...this.#queues].map(([controller, { depth }]) => [{ controller }, depth]),
    );
  }

  watchQueue(controller: string, queue: { depth: number }): void {
    this.#queues.set(controller, queue);
  }

  counter<Label extends string>(name: string, help: string, labels: Label[]): Counter<Label> {
    return new Counter(this.#describe(name, help, labels));
  }

  gauge<Label extends string>(name: string, help: string, labels: Label[]): Gauge<Label> {
    return new Gauge(this.#describe(name, help, labels));
  }

  histogram<Label extends string>(
    name: string,
    help: string,
    labels: Label[],
    buckets: number[],
  ): Histogram<Label> {
    return new Histogram({ ...this.#describe(name, help, labels), buckets });
  }

  /** A gauge that is read at each scrape, so that a series goes with the object it tells of. */
  sampled<Label extends string>(
    name: string,
    help: string,
    labels: Label[],
    read: () => Iterable<Sample<Label>>,
  ): void {
    new Gauge({
      ...this.#describe(name, help, labels),
      collect() {
        this.reset();
        for (const [sampleLabels, value] of read()) this.set(sampleLabels, value);
      },
    });
  }

  #describe<Label extends string>(name: string, help: string, labelNames: Label[]) {
    return { name: `bellwether_${name}`, help, labelNames, registers: [this.registry] };
  }
}
