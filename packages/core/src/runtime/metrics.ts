import { setImmediate } from 'node:timers/promises';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

type Sample<Label extends string> = [labels: Record<Label, string>, value: number];

const durationBuckets = [0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

const chunkLength = 64 * 1024;

interface Streamed {
  name: string;
  help: string;
  read: () => Iterable<Sample<string>>;
}

/** JSON escapes a backslash, a quote and a line feed as Prometheus does. */
const escaped = (text: string) =>
  text.replace(/[\\"\n]/g, (char) => JSON.stringify(char).slice(1, -1));

async function* chunksOf(head: string, gauges: readonly Streamed[]): AsyncGenerator<string> {
  let chunk = head;
  for (const { name, help, read } of gauges) {
    chunk += `\n# HELP ${name} ${help}\n# TYPE ${name} gauge\n`;
    for (const [labels, value] of read()) {
      const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escaped(text)}"`);
      chunk += `${name}{${pairs.join(',')}} ${value}\n`;
      if (chunk.length < chunkLength) continue;
      yield chunk;
      chunk = '';
      await setImmediate();
    }
  }
  yield chunk;
}

/** One process's Prometheus metrics. Every name gets the prefix `bellwether_`. */
export class Metrics {
  readonly registry = new Registry();
  readonly #queues = new Map<string, { depth: number }>();
  readonly #streamed: Streamed[] = [];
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

  /**
   * Like `sampled`, for more series than the registry could hold and format without blocking. Other
   * work runs while `read` is iterated, and it must give no series twice. Only `exposition` has it.
   */
  streamed<Label extends string>(
    name: string,
    help: string,
    _labels: Label[],
    read: () => Iterable<Sample<NoInfer<Label>>>,
  ): void {
    this.#streamed.push({ name: `bellwether_${name}`, help, read });
  }

  /** Every metric in Prometheus' text format, a piece at a time. */
  async exposition(): Promise<AsyncIterable<string>> {
    return chunksOf(await this.registry.metrics(), this.#streamed);
  }

  #describe<Label extends string>(name: string, help: string, labelNames: Label[]) {
    return { name: `bellwether_${name}`, help, labelNames, registers: [this.registry] };
  }
}
