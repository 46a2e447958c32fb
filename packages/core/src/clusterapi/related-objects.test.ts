import { expect, it } from 'vitest';
import { infraSchema, parentSchema } from './objects.ts';
import { relatedObjectsOf as lookUp, termsOfInfra, termsOfParent } from './related-objects.ts';

const relatedObjectsOf = (binding, object, { clusters, machinePools, infraClusters }) =>
  lookUp(binding, object, {
    parent: (kind, term) =>
      (kind === 'Cluster' ? clusters : machinePools).find((one) =>
        termsOfParent(one).includes(term),
      ),
    infra: (_, term) => infraClusters.find((one) => termsOfInfra(one).includes(term)),
  });

const identity = { namespace: 'team', uid: 'u', resourceVersion: '1' };
const infra = (name, metadata) =>
  infraSchema.parse({ metadata: { ...identity, name, ...metadata } });
const parent = (name, spec, metadata) =>
  parentSchema.parse({ metadata: { ...identity, name, ...metadata }, spec });

const ofCluster = { kind: 'ToyCluster' };
const ofPool = { kind: 'ToyPool', poolOf: 'ToyCluster' };
const nobody = { clusters: [], machinePools: [], infraClusters: [] };
const labelled = { labels: { 'cluster.x-k8s.io/cluster-name': 'prod' } };

function poolFamily({ object, machinePool, cluster, clusterSpec, kind = 'ToyCluster' } = {}) {
  const template = { spec: { infrastructureRef: { kind: 'ToyPool', name: 'pool' } } };
  const infrastructureRef = { kind, name: 'prod-x7k2' };
  return relatedObjectsOf(ofPool, infra('pool', object), {
    clusters: [parent('prod', { infrastructureRef, ...clusterSpec }, cluster)],
    machinePools: [parent('workers', { clusterName: 'prod', template }, machinePool)],
    infraClusters: [infra('prod'), infra('prod-x7k2')],
  });
}

it('follows references, not equal names', () => {
  expect(poolFamily()).toMatchObject({
    clusterName: 'prod',
    parent: { metadata: { name: 'workers' } },
    infraCluster: { metadata: { name: 'prod-x7k2' } },
    isLeftAlone: false,
  });
  expect(poolFamily({ kind: 'ManagedCluster' }).infraCluster).toBeUndefined();

  const clusters = [parent('prod', { infrastructureRef: { kind: 'OtherCluster', name: 'prod' } })];
  expect(
    relatedObjectsOf(ofCluster, infra('prod'), { ...nobody, clusters }).parent,
  ).toBeUndefined();
});

it.each([
  [{ ownerReferences: [{ kind: 'Cluster', name: 'owner', uid: 'o' }], ...labelled }, 'owner'],
  [labelled, 'prod'],
  [{}, 'own-name'],
])('with no Cluster, %j is of cluster %s', (metadata, name) => {
  expect(relatedObjectsOf(ofCluster, infra('own-name', metadata), nobody).clusterName).toBe(name);
});

it('finds the cluster of a pool with no MachinePool only by its label', () => {
  const neighbours = { ...nobody, infraClusters: [infra('pool'), infra('prod')] };
  expect(relatedObjectsOf(ofPool, infra('pool'), neighbours).infraCluster).toBeUndefined();
  expect(relatedObjectsOf(ofPool, infra('pool', labelled), neighbours).infraCluster).toEqual(
    infra('prod'),
  );
});

const holds = [
  { annotations: { 'cluster.x-k8s.io/paused': '' } },
  { deletionTimestamp: '2026-01-01T00:00:00Z' },
];

it.each([
  ...['object', 'machinePool', 'cluster'].flatMap((who) => holds.map((hold) => ({ [who]: hold }))),
  { clusterSpec: { paused: true } },
])('leaves a pool alone with %j', (changes) => {
  expect(poolFamily(changes).isLeftAlone).toBe(true);
});

it('takes no namesake of another namespace for a relative', () => {
  const spec = { paused: true, infrastructureRef: { kind: 'ToyCluster', name: 'prod' } };
  const clusters = [parent('prod', spec, { namespace: 'other' })];
  expect(relatedObjectsOf(ofCluster, infra('prod'), { ...nobody, clusters })).toMatchObject({
    parent: undefined,
    isLeftAlone: false,
  });
});
