import type { Binding } from '../provider/binding.ts';
import type { CheckSpec } from '../provider/kind.ts';
import { clusterNameLabel, isPaused, type Infra, type Parent } from './objects.ts';

/** Finds an object of a kind, by one of the terms that `termsOfParent` or `termsOfInfra` gives it. */
export interface Finder {
  parent(kind: 'Cluster' | 'MachinePool', term: string): Parent | undefined;
  infra(kind: string, term: string): Infra | undefined;
}

const named = (namespace: string, name: string) => `${namespace} named ${name}`;
const ofCluster = (namespace: string, name: string) => `${namespace} of ${name}`;
const referringTo = (namespace: string, kind: string, name: string) =>
  `${namespace} refers to ${kind} ${name}`;

export function termsOfParent({ metadata, infrastructureRef: ref }: Parent): string[] {
  const { namespace, name } = metadata;
  const referrals = ref?.kind && ref.name ? [referringTo(namespace, ref.kind, ref.name)] : [];
  return [named(namespace, name), ...referrals];
}

export function termsOfInfra(object: Infra): string[] {
  const { namespace, name } = object.metadata;
  return [named(namespace, name), ofCluster(namespace, declaredCluster(object) ?? name)];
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
  find: Finder,
): RelatedObjects {
  const { metadata } = object;
  const { namespace, name } = metadata;
  const parent = find.parent(
    poolOf ? 'MachinePool' : 'Cluster',
    referringTo(namespace, kind, name),
  );
  const clusterName = parent?.clusterName ?? declaredCluster(object) ?? (poolOf ? undefined : name);
  const cluster = clusterName ? find.parent('Cluster', named(namespace, clusterName)) : undefined;
  const infraOfCluster = (infraKind: string) => {
    const ref = cluster?.infrastructureRef;
    const term = ref
      ? ref.kind === infraKind && ref.name && named(namespace, ref.name)
      : clusterName && ofCluster(namespace, clusterName);
    return term ? find.infra(infraKind, term) : undefined;
  };

  return {
    clusterName,
    parent,
    infraCluster: poolOf ? infraOfCluster(poolOf) : object,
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
