import { isDeepStrictEqual } from 'node:util';
import { DependencyIndex } from '../checks/dependency-index.ts';
import type { KubeClient } from '../kube/client.ts';
import type { KubeObject } from '../kube/resource.ts';
import { refuseToStart } from '../kube/start-failure.ts';
import type { Binding } from '../provider/binding.ts';
import type { CheckSpec } from '../provider/kind.ts';
import type { Context } from '../util/context.ts';
import { keyOf } from '../util/object-key.ts';
import { runAll } from '../util/run-all.ts';
import { definitions, infrastructureGroup } from './definition.ts';
import { InstalledKind } from './installed-kind.ts';
import { infraSchema, parentSchema, type Infra, type Parent } from './objects.ts';
import {
  relatedObjectsOf,
  termsOfInfra,
  termsOfParent,
  type RelatedObjects,
} from './related-objects.ts';

type BoundKind = Pick<Binding<CheckSpec>, 'kind' | 'poolOf' | 'versions'>;
type Change<T = KubeObject> = { before?: T; after?: T };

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
  /** `searches` holds what each object has looked for, found or not: only that can concern it. */
  readonly #listeners = new Map<
    BoundKind,
    { tell(key: string): void; searches: DependencyIndex }
  >();

  constructor(
    client: KubeClient,
    bindings: readonly BoundKind[],
    { namespace, selector }: { namespace?: string | undefined; selector?: string | undefined },
  ) {
    const watch = <T extends KubeObject>(kind: string, termsOf: (object: T) => string[]) => ({
      namespace,
      termsOf,
      onStartFailure: refuseToStart(definitions),
      onChange: (key: string, change: Change<T>) => this.#announce(kind, key, change, termsOf),
    });
    const parents = (kind: string) =>
      new InstalledKind(client, {
        ...watch(kind, termsOfParent),
        group: 'cluster.x-k8s.io',
        upstream: { kind, versions: ['v1beta2', 'v1beta1'] },
        schema: parentSchema,
      });
    const infra = (upstream: BoundKind) =>
      new InstalledKind(client, {
        ...watch(upstream.kind, termsOfInfra),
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
    return this.#familyOf(binding).every(({ isSynced }) => isSynced);
  }

  /** Resolves once `isSyncedFor`, or rejects with what keeps it from that. */
  async readableFor(binding: BoundKind): Promise<void> {
    await Promise.all(this.#familyOf(binding).map((installed) => installed.readable()));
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

  /** From now on, a change to one of them is told as a change to the object. */
  relatedObjectsOf(binding: BoundKind, object: Infra): RelatedObjects {
    const key = keyOf(object.metadata);
    this.forget(binding, key);
    const search = <T extends KubeObject>(
      among: InstalledKind<T> | undefined,
      kind: string,
      term: string,
    ) => {
      this.#listeners.get(binding)?.searches.add(key, `${kind} ${term}`);
      return among?.find(term);
    };
    return relatedObjectsOf(binding, object, {
      parent: (kind, term) =>
        search(kind === 'Cluster' ? this.#clusters : this.#machinePools, kind, term),
      infra: (kind, term) => search(this.infra(kind), kind, term),
    });
  }

  /** For an object that is gone. */
  forget(binding: BoundKind, key: string): void {
    this.#listeners.get(binding)?.searches.forget(key);
  }

  /** Tells of each object of the binding's kind that has changed, or whose related may have. */
  onChange(binding: BoundKind, listener: (key: string) => void): void {
    this.#listeners.set(binding, { tell: listener, searches: new DependencyIndex() });
  }

  run(context: Context): Promise<void> {
    return runAll(
      context,
      this.#all().map((installed) => (running: Context) => installed.run(running)),
    );
  }

  #familyOf(binding: BoundKind) {
    const infra = [binding.kind, binding.poolOf ?? []].flat().map((kind) => this.infra(kind));
    return [...infra, this.#clusters, this.parentsOf(binding)[1]];
  }

  #all() {
    return [...this.#infra.values(), this.#clusters, this.#machinePools ?? []].flat();
  }

  #announce<T extends KubeObject>(
    kind: string,
    key: string,
    change: Change<T>,
    termsOf: (object: T) => string[],
  ): void {
    const versions = hasChanged(change) ? [change.before, change.after] : [];
    const terms = new Set(versions.flatMap((version) => (version ? termsOf(version) : [])));
    for (const [binding, listener] of this.#listeners) {
      if (kind === binding.kind) listener.tell(key);
      for (const term of terms) {
        for (const concerned of listener.searches.of(`${kind} ${term}`)) listener.tell(concerned);
      }
    }
  }
}
