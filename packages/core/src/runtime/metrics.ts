import { Counter, Gauge, Histogram, Registry } from 'prom-client';

type Sample<Label extends string> = [labels: Record<Label, string>, value: number];

/** One process's Prometheus metrics. Every name gets the prefix `bellwether_`. */
export class Metrics {
  readonly registry = new Registry();
  readonly #queues = new Map<string, { depth: number }>();
  readonly passes = this.counter('passes_total', 'Finished reconciles.', ['controller', 'result']);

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
