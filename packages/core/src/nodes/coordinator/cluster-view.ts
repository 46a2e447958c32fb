import type { KubeClient } from '../../kube/client.ts';
import type { KubeObject } from '../../kube/resource.ts';
import { WatchCache, type WatchOptions } from '../../kube/watch-cache.ts';
import type { Context } from '../../util/context.ts';
import { runAll } from '../../util/run-all.ts';
import { OptionalCache, pauseWatch, promptWatch, type DrainView } from '../drain/view.ts';
import type { Pause } from '../model/pause.ts';
import { pods, podSchema, type Pod } from '../model/pod.ts';
import { Index, workloadKinds, Workloads, type Change } from '../model/workloads.ts';

/**
 * A coordinator's view. It is kept all the time, on a standby too: a wave of notices then costs no
 * list at all, and a new leader carries on at once.
 */
export class ClusterView implements DrainView {
  readonly #workloads = new Workloads();
  readonly #byNode = new Index<Pod>(({ nodeName }) => nodeName);
  readonly #detached = new Index<Pod>(({ detachment }) => detachment && 'all');
  readonly #listeners = new Set<(pod?: Pod) => void>();
  readonly #pods: WatchCache<Pod>;
  readonly #pause;
  readonly #kinds;

  constructor(client: KubeClient, { log, signal }: Context) {
    const watch = <T extends KubeObject>(
      options: WatchOptions<T>,
      without: string,
      index?: { apply(change: Change<T>): void },
    ) => {
      const cache = new OptionalCache(client.withOwnSockets(), options, (problem) => {
        log.warn(`${without}, since ${problem}`);
        this.#tell();
      });
      cache.onChange(signal, (_, change) => {
        index?.apply(change);
        this.#tell();
      });
      return cache;
    };
    const { deployments, statefulSets, budgets, services, claims } = this.#workloads;
    const unprotected = 'Drains will not keep workloads available';
    this.#kinds = [
      watch(workloadKinds.deployments, unprotected, deployments),
      watch(workloadKinds.statefulSets, unprotected, statefulSets),
      watch(workloadKinds.budgets, unprotected, budgets),
      watch(workloadKinds.services, unprotected, services),
      watch(workloadKinds.claims, unprotected, claims),
    ];
    this.#pause = watch(pauseWatch, 'A pause of the whole cluster will have no effect');

    const { watchSeconds } = promptWatch;
    this.#pods = new WatchCache(client.withOwnSockets(), {
      resource: pods,
      schema: podSchema,
      watchSeconds,
    });
    this.#pods.onChange(signal, (_, change) => {
      for (const index of [this.#byNode, this.#detached, this.#workloads.pods]) index.apply(change);
      this.#tell(change.after ?? change.before);
    });
  }

  get workloads(): Workloads | undefined {
    return this.#kinds.every(({ isSynced }) => isSynced) ? this.#workloads : undefined;
  }

  get pause(): Pause | undefined {
    return [...this.#pause.entries()][0]?.[1].pause;
  }

  get isSynced(): boolean {
    return (
      this.#pods.isSynced && this.#pause.isSettled && this.#kinds.every((one) => one.isSettled)
    );
  }

  podsOn(nodeName: string): Pod[] | undefined {
    return this.isSynced ? this.#byNode.get(nodeName) : undefined;
  }

  detachedPods(): Pod[] {
    return this.isSynced ? this.#detached.get('all') : [];
  }

  onChange(signal: AbortSignal, listener: (pod?: Pod) => void): void {
    this.#listeners.add(listener);
    signal.addEventListener('abort', () => this.#listeners.delete(listener), { once: true });
  }

  run(context: Context): Promise<void> {
    const caches = [this.#pods, this.#pause, ...this.#kinds];
    for (const { synced } of caches) void synced.then(() => this.#tell());
    return runAll(
      context,
      caches.map((cache) => (running) => cache.run(running)),
    );
  }

  #tell(pod?: Pod): void {
    for (const listener of this.#listeners) listener(pod);
  }
}
