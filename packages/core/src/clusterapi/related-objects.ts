import type { Binding } from '../provider/binding.ts';
import type { CheckSpec } from '../provider/kind.ts';
import { clusterNameLabel, isPaused, type Infra, type Parent } from './objects.ts';

/** The objects of one namespace. */
export interface NamespaceObjects {
  clusters: readonly Parent[];
  machinePools: readonly Parent[];
  /** Those of the kind that the binding's `poolOf` names. */
  infraClusters: readonly Infra[];
}

/** The objects around an infrastructure object, as far as they exist yet. */
export interface RelatedObjects {
  clusterName: string | undefined;
  /** The `Cluster` or `MachinePool` that refers to the object, and copies its failures. */
  parent: Parent | undefined;
  infraCluster: Infra | undefined;
  isLeftAlone: boolean;
}

export function relatedObjectsOf(
  { kind, poolOf }: Pick<Binding<CheckSpec>, 'kind' | 'poolOf'>,
  object: Infra,
  { clusters, machinePools, infraClusters }: NamespaceObjects,
): RelatedObjects {
  const { metadata } = object;
  const parent = (poolOf ? machinePools : clusters).find(
    ({ infrastructureRef: ref }) => ref?.kind === kind && ref.name === metadata.name,
  );
  const clusterName =
    parent?.clusterName ?? declaredCluster(object) ?? (poolOf ? undefined : metadata.name);
  const cluster = clusters.find((candidate) => candidate.metadata.name === clusterName);
  const ref = cluster?.infrastructureRef;
  const isOfCluster = (candidate: Infra) =>
    ref
      ? ref.kind === poolOf && ref.name === candidate.metadata.name
      : (declaredCluster(candidate) ?? candidate.metadata.name) === clusterName;

  return {
    clusterName,
    parent,
    infraCluster: poolOf ? infraClusters.find(isOfCluster) : object,
    isLeftAlone:
      isPaused(metadata) ||
      [parent, cluster].some((relative) => relative?.isPaused) ||
      [object, parent, cluster].some((relative) => relative?.metadata.deletionTimestamp),
  };
}

function declaredCluster({ metadata }: Infra): string | undefined {
  const owner = metadata.ownerReferences.find(({ kind }) => kind === 'Cluster');
  return owner?.name ?? metadata.labels[clusterNameLabel];
}
