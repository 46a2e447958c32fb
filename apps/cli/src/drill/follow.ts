// Watches a drill's Node and pods.
import {
  coreResource,
  keyOf,
  listAll,
  mustLeave,
  nodes,
  nodeSchema,
  podSchema,
  podsOn,
  sleep,
  WatchCache,
  type Context,
  type KubeClient,
  type Node,
  type Pod,
} from '@bellwether/core/internal';
import * as z from 'zod';
import { printError, printWarning } from '../print-error.ts';
import type { PodHistory } from './report.ts';

const eventSchema = z.object({ message: z.string(), lastTimestamp: z.string().nullish() });

export class DrillFollower {
  readonly #node;
  readonly #pods;
  readonly #histories = new Map<string, PodHistory>();

  constructor(
    private readonly client: KubeClient,
    private readonly name: string,
    private readonly context: Context,
  ) {
    const fieldSelector = `metadata.name=${name}`;
    this.#node = new WatchCache(client, { resource: nodes, fieldSelector, schema: nodeSchema });
    this.#pods = new WatchCache(client, { ...podsOn(name), schema: podSchema });
    this.#pods.onChange(context.signal, (_, change) => this.#onPod(change));
  }

  /** Rejects if the Node or its pods can't be listed. */
  async start({ withPods }: { withPods: boolean }): Promise<void> {
    const caches = withPods ? [this.#node, this.#pods] : [this.#node];
    for (const cache of caches) void cache.run(this.context);
    await Promise.all(caches.map((cache) => cache.readable()));
  }

  /** Gives what `find` first sees in the Node, or undefined at that time. */
  async until<T>(at: number, find: (node: Node) => T | undefined): Promise<T | undefined> {
    const { clock, signal } = this.context;
    for (;;) {
      const node = this.#node.get(this.name);
      const found = node && find(node);
      if (found !== undefined || clock.now() >= at || signal.aborted) return found;
      await sleep(clock, 50, signal);
    }
  }

  /** Each pod that had to leave, with the cause that the agent gave in its Events for a refusal. */
  async pods(since: number): Promise<PodHistory[]> {
    const histories = [...this.#histories.values()].map((history) => ({ ...history }));
    const selection = {
      resource: coreResource('events'),
      namespace: 'default',
      fieldSelector: `involvedObject.name=${this.name},reason=EvictionRefused`,
    };
    const events = await listAll(
      this.client,
      selection,
      eventSchema,
      this.context.signal,
      printWarning,
    ).catch((error: unknown) => printError('Cannot tell what held the pods', error));
    const recent = events?.filter(
      ({ lastTimestamp }) => Date.parse(lastTimestamp ?? '') >= since - 2000,
    );
    return histories.map((history) => {
      const prefix = `Cannot evict pod ${history.key}, and will keep trying: `;
      const event = recent?.find(({ message }) => message.startsWith(prefix));
      const cause = event?.message.slice(prefix.length);
      return { ...history, refusal: /The disruption budget .*/.exec(cause ?? '')?.[0] ?? cause };
    });
  }

  #onPod({ before, after }: { before?: Pod; after?: Pod }): void {
    const now = this.context.clock.now();
    const hasLeft =
      before && (before.metadata.uid !== after?.metadata.uid || !mustLeave(after, ''));
    const known = before && this.#histories.get(before.metadata.uid);
    if (known && hasLeft) known.goneAt ??= now;
    if (!after || !mustLeave(after, '')) return;

    const { metadata, spec } = after;
    const history = this.#histories.get(metadata.uid) ?? {
      key: keyOf(metadata),
      graceSeconds: spec.terminationGracePeriodSeconds,
    };
    if (metadata.deletionTimestamp) history.evictedAt ??= now;
    this.#histories.set(metadata.uid, history);
  }
}
