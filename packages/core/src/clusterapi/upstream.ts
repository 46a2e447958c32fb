import { isDeepStrictEqual } from 'node:util';
import type { KubeClient } from '../kube/client.ts';
import type { KubeObject } from '../kube/resource.ts';
import { refuseToStart } from '../kube/start-failure.ts';
import type { Binding } from '../provider/binding.ts';
import type { CheckSpec } from '../provider/kind.ts';
import type { Context } from '../util/context.ts';
import { keyOf, refOf } from '../util/object-key.ts';
import { runAll } from '../util/run-all.ts';
import { definitions, infrastructureGroup } from './definition.ts';
import { InstalledKind } from './installed-kind.ts';
import { infraSchema, parentSchema, type Infra, type Parent } from './objects.ts';
import { relatedObjectsOf, type RelatedObjects } from './related-objects.ts';

type BoundKind = Pick<Binding<CheckSpec>, 'kind' | 'poolOf' | 'versions'>;
type Change = { before?: KubeObject; after?: KubeObject };

/** Most writes to a Cluster change nothing that is read of it. */
function hasChanged({ before, after }: Change): boolean {
  if (!before || !after) return true;
  const { resourceVersion } = after.metadata;
  return !isDeepStrictEqual(
    { ...before, metadata: { ...before.metadata, resourceVersion } },
    after,
  );
}

/** Cluster API's objects: the kinds that are bound, and the `Cluster`s and `MachinePool`s above them. */
export class Upstream {
  readonly #infra: Map<string, InstalledKind<Infra>>;
  readonly #clusters: InstalledKind<Parent>;
  readonly #machinePools: InstalledKind<Parent> | undefined;
  readonly #listeners = new Map<BoundKind, (key: string) => void>();

  constructor(
    client: KubeClient,
    bindings: readonly BoundKind[],
    { namespace, selector }: { namespace?: string | undefined; selector?: string | undefined },
  ) {
    const watch = (kind: string) => ({
      namespace,
      onStartFailure: refuseToStart(definitions),
      onChange: (key: string, change: Change) => this.#announce(kind, key, change),
    });
    const parents = (kind: string) =>
      new InstalledKind(client, {
        ...watch(kind),
        group: 'cluster.x-k8s.io',
        upstream: { kind, versions: ['v1beta2', 'v1beta1'] },
        schema: parentSchema,
      });
    const infra = (upstream: BoundKind) =>
      new InstalledKind(client, {
        ...watch(upstream.kind),
        group: infrastructureGroup,
        upstream,
        labelSelector: selector,
        schema: infraSchema,
      });
    this.#infra = new Map(bindings.map((binding) => [binding.kind, infra(binding)]));
    this.#clusters = parents('Cluster');
    this.#machinePools = bindings.some(({ poolOf }) => poolOf) ? parents('MachinePool') : undefined;
  }

  /** Whether every kind of the binding's families is listed. Pools that can't be hold up no cluster. */
  isSyncedFor(binding: BoundKind): boolean {
    const infra = [binding.kind, binding.poolOf ?? []].flat().map((kind) => this.infra(kind));
    return [...infra, this.#clusters, this.parentsOf(binding)[1]].every(({ isSynced }) => isSynced);
  }

  infra(kind: string): InstalledKind<Infra> {
    const installed = this.#infra.get(kind);
    if (!installed) throw new Error(`${kind} has no binding`);
    return installed;
  }

  parentsOf({ poolOf }: BoundKind): [kind: string, InstalledKind<Parent>] {
    const pools = poolOf && this.#machinePools;
    return pools ? ['MachinePool', pools] : ['Cluster', this.#clusters];
  }

  relatedObjectsOf(binding: BoundKind, object: Infra): RelatedObjects {
    const { namespace } = object.metadata;
    return relatedObjectsOf(binding, object, {
      clusters: this.#clusters.inNamespace(namespace),
      machinePools: this.#machinePools?.inNamespace(namespace) ?? [],
      infraClusters: binding.poolOf ? this.infra(binding.poolOf).inNamespace(namespace) : [],
    });
  }

  /** Tells of each object of the binding's kind that has changed, or whose related may have. */
  onChange(binding: BoundKind, listener: (key: string) => void): void {
    this.#listeners.set(binding, listener);
  }

  run(context: Context): Promise<void> {
    return runAll(
      context,
      this.#all().map((installed) => (running: Context) => installed.run(running)),
    );
  }

  #all() {
    return [...this.#infra.values(), this.#clusters, this.#machinePools ?? []].flat();
  }

  #announce(kind: string, key: string, change: Change): void {
    for (const [binding, listener] of this.#listeners) {
      if (kind === binding.kind) listener(key);
      else if (
        ['Cluster', this.parentsOf(binding)[0], binding.poolOf].includes(kind) &&
        hasChanged(change)
      ) {
        // A reconcile that finds nothing to do makes no call, so a namespace's worth is cheap.
        const neighbours = this.infra(binding.kind).inNamespace(refOf(key).namespace);
        for (const { metadata } of neighbours) listener(keyOf(metadata));
      }
    }
  }
}
