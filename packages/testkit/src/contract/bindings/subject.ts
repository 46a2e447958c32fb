import type { KubeObject } from '../../objects.ts';
import type { BoundKind } from './adapter.ts';
import {
  createTenantWithCredentials,
  placeCluster,
  placePool,
  type Marks,
  type Placed,
} from './placed.ts';
import type { BindingFixture } from './fixture.ts';

/** A bound kind, for the clauses that hold for clusters and pools alike. */
export interface Subject {
  fixture: BindingFixture;
  bound: BoundKind;
  /** A new object in a new namespace. */
  place: (marks: Marks) => Promise<Placed>;
}

export function subjectOf(fixture: BindingFixture, bound: BoundKind): Subject {
  return {
    fixture,
    bound,
    async place(marks) {
      const tenant = await createTenantWithCredentials(fixture);
      if (bound === fixture.bindings.cluster) return placeCluster(fixture, tenant, marks);
      // A pool is bound whatever its cluster's mode, but both must be of one shard.
      const shard = marks.labels?.shard;
      await placeCluster(fixture, tenant, shard ? { labels: { shard } } : {});
      return placePool(fixture, tenant, marks);
    },
  };
}

export const isReady = ({ status }: KubeObject): boolean => status?.ready === true;

/** The controller's writes to Cluster API's own objects. */
export async function upstreamWrites({ writes }: Placed): Promise<string[]> {
  return (await writes()).map(({ uri }) => uri).filter((uri) => uri.includes('cluster.x-k8s.io/'));
}

/** Waits for two more probes of a check with a short interval: a write that was due has been made by then. */
export function settle({ tenant }: Placed, { conditions }: BoundKind): Promise<unknown> {
  return tenant.moreReads(2 * conditions.length + 1);
}
