// What a drainer knows beyond the Nodes. An agent sees its own pods, and a coordinator the cluster.
import type * as z from 'zod';
import { hasStatus } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { KubeObject } from '../../kube/resource.ts';
import { WatchCache, type WatchOptions } from '../../kube/watch-cache.ts';
import type { Context } from '../../util/context.ts';
import { messageOf } from '../../util/text.ts';
import { childController } from '../../util/timeout.ts';
import { configMaps, pauseConfigMap, pauseConfigMapSchema, type Pause } from '../model/pause.ts';
import { podSchema, podsOn, type Pod } from '../model/pod.ts';
import type { Workloads } from '../model/workloads.ts';

export interface DrainView {
  /** Undefined until all that a drain needs is known. */
  podsOn(nodeName: string): readonly Pod[] | undefined;
  detachedPods(): readonly Pod[];
  readonly workloads: Workloads | undefined;
  /** The whole cluster's. */
  readonly pause: Pause | undefined;
  /** `pod` is given if it is only that pod that has changed. */
  onChange(signal: AbortSignal, listener: (pod?: Pod) => void): void;
  /** Says what the notices call for now, to a view that watches nothing otherwise. */
  need?(needs: { pods: boolean; pause: boolean }): void;
}

/** The usual wait for a dead socket would use up a notice. */
export const promptWatch = { timeoutMs: 10_000, watchSeconds: 20 };

export const pauseWatch = {
  resource: configMaps,
  namespace: pauseConfigMap.namespace,
  fieldSelector: `metadata.name=${pauseConfigMap.name}`,
  schema: pauseConfigMapSchema,
  ...promptWatch,
};

/** A cache that a drain can do without. It is settled once it is in, or has been forbidden. */
export class OptionalCache<T extends KubeObject> extends WatchCache<T> {
  readonly #start: { isForbidden: boolean };

  constructor(
    client: KubeClient,
    options: WatchOptions<T>,
    onForbidden: (problem: string) => void,
  ) {
    const start = { isForbidden: false };
    const onStartFailure = (error: unknown) => {
      if (!hasStatus(error, 403)) return false;
      if (!start.isForbidden) queueMicrotask(() => onForbidden(messageOf(error)));
      return (start.isForbidden = true);
    };
    super(client, { ...options, onStartFailure });
    this.#start = start;
  }

  get isSettled(): boolean {
    return this.isSynced || this.#start.isForbidden;
  }
}

interface Running<Cache> {
  cache: Cache;
  stop(): void;
}

/** An agent's view. A quiet node's agent watches nothing but its Node. */
export class NodeView implements DrainView {
  readonly workloads = undefined;
  #pods: Running<WatchCache<Pod>> | undefined;
  #pause: Running<OptionalCache<z.infer<typeof pauseConfigMapSchema>>> | undefined;
  #isPauseForbidden = false;
  #listener: () => void = () => undefined;

  constructor(
    private readonly client: KubeClient,
    private readonly nodeName: string,
    private readonly context: Context,
  ) {}

  get pause(): Pause | undefined {
    return this.#pause && [...this.#pause.cache.entries()][0]?.[1].pause;
  }

  podsOn(): Pod[] | undefined {
    if (!this.#pods?.cache.isSynced || this.#pause?.cache.isSettled === false) return undefined;
    return Array.from(this.#pods.cache.entries(), ([, pod]) => pod);
  }

  /** A node's own identity may not patch pods. */
  detachedPods(): Pod[] {
    return [];
  }

  onChange(_: AbortSignal, listener: () => void): void {
    this.#listener = listener;
  }

  need({ pods, pause }: { pods: boolean; pause: boolean }): void {
    const client = () => this.client.withOwnSockets();
    const podWatch = { ...podsOn(this.nodeName), schema: podSchema, ...promptWatch };
    this.#pods = this.#keep(this.#pods, pods, () => new WatchCache(client(), podWatch));
    // A node's own identity may not read it, and asking again would change nothing.
    const onForbidden = () => {
      this.#isPauseForbidden = true;
      this.context.log.info(
        'This agent may not read a pause of the whole cluster, only one of its Node',
      );
      this.#listener();
    };
    const isWanted = pause && !this.#isPauseForbidden;
    this.#pause = this.#keep(
      this.#pause,
      isWanted,
      () => new OptionalCache(client(), pauseWatch, onForbidden),
    );
  }

  #keep<Cache extends Pick<WatchCache<KubeObject>, 'run' | 'synced' | 'onChange'>>(
    running: Running<Cache> | undefined,
    isWanted: boolean,
    create: () => Cache,
  ): Running<Cache> | undefined {
    if (!isWanted) {
      running?.stop();
      return undefined;
    }
    if (running) return running;
    const cache = create();
    const life = childController(this.context.signal);
    cache.onChange(life.signal, () => this.#listener());
    void cache.synced.then(() => this.#listener());
    void cache.run({ ...this.context, signal: life.signal }).finally(() => life.release());
    return { cache, stop: () => life.abort() };
  }
}
