import { isDeepStrictEqual } from 'node:util';
import { DependencyIndex } from '../checks/dependency-index.ts';
import type { KubeClient } from '../kube/client.ts';
import type { KubeObject } from '../kube/resource.ts';
import { WatchCache, type Listener, type WatchOptions } from '../kube/watch-cache.ts';
import type { UpstreamKind } from '../provider/binding.ts';
import type { Context } from '../util/context.ts';
import { childController } from '../util/timeout.ts';
import { definitions, definitionSchema, pluralOf, type Served } from './definition.ts';

export interface InstalledKindOptions<T> extends Omit<WatchOptions<T>, 'resource'> {
  group: string;
  upstream: UpstreamKind;
  onChange: Listener<T>;
  /** The terms under which `find` gives an object. */
  termsOf?: (object: T) => readonly string[];
}

/** The objects of a kind whose CRD may be missing, come later, or be upgraded. */
export class InstalledKind<T extends KubeObject> {
  readonly #definition;
  #current:
    { served: Served; objects: WatchCache<T>; index: DependencyIndex; stop(): void } | undefined;

  constructor(
    private readonly client: KubeClient,
    private readonly options: InstalledKindOptions<T>,
  ) {
    const { upstream, group, onStartFailure } = options;
    this.#definition = new WatchCache(client, {
      resource: definitions,
      // By name, so that RBAC can grant just this one.
      fieldSelector: `metadata.name=${pluralOf(upstream.kind)}.${group}`,
      schema: definitionSchema(upstream),
      onStartFailure,
    });
  }

  /** Whether what is not in the cache is not in the cluster. */
  get isSynced(): boolean {
    return this.#definition.isSynced && (this.#current?.objects.isSynced ?? true);
  }

  get served(): Served | undefined {
    return this.#current?.served;
  }

  get objects(): WatchCache<T> | undefined {
    return this.#current?.objects;
  }

  /** Resolves once `isSynced`, or rejects with what keeps it from that. */
  async readable(): Promise<void> {
    await this.#definition.readable();
    await this.#current?.objects.readable();
  }

  /** Of several, the first by name, so that the answer does not depend on who was written last. */
  find(term: string): T | undefined {
    const [key] = this.#current?.index.of(term).sort() ?? [];
    return key === undefined ? undefined : this.objects?.get(key);
  }

  async run(context: Context): Promise<void> {
    let running = Promise.resolve();
    this.#definition.onChange(context.signal, (_, { after }) => {
      if (isDeepStrictEqual(after?.served, this.served)) return;
      const left = this.objects;
      this.#current?.stop();
      this.#current = undefined;
      if (after?.served) running = running.then(this.#follow(after.served, context));
      else
        for (const [key, before] of left?.entries() ?? []) this.options.onChange(key, { before });
    });
    await this.#definition.run(context);
    await running;
  }

  /** Makes the cache for this version current, and gives the task that fills it. */
  #follow(served: Served, context: Context): () => Promise<void> {
    const { resource } = served;
    const watch = childController(context.signal);
    // Only the definition's watch may end the process: a CRD can be installed at any time.
    const options = { ...this.options, resource, onStartFailure: undefined };
    const objects = new WatchCache(this.client, options);
    const index = new DependencyIndex();
    objects.onChange(watch.signal, (key, change) => {
      index.forget(key);
      for (const term of (change.after && options.termsOf?.(change.after)) ?? [])
        index.add(key, term);
      this.options.onChange(key, change);
    });
    this.#current = { served, objects, index, stop: () => watch.abort() };
    context.log.info({ version: resource.version }, `Watching ${this.options.upstream.kind}`);
    return () => objects.run({ ...context, signal: watch.signal }).finally(() => watch.release());
  }
}
