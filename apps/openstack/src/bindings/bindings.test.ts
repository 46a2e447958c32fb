import { CannotBind } from '@bellwether/core/provider';
import { describe, expect, it } from 'vitest';
import { openStackCheck } from '../kind.ts';
import { openStackCluster } from './cluster.ts';

const id = (n) => `abcdef00-0000-4000-8000-00000000000${n}`;
const NAME = 'k8s-clusterapi-cluster-team-prod';
const identityRef = { name: 'keys', cloudName: 'main' };
const managed = { managedSubnets: [{ cidr: '10.6.0.0/24' }] };
const OWNED = { 'cluster.x-k8s.io/managed-by': 'bellwether' };

function bind(spec, { status, annotations = {} } = {}) {
  const metadata = { namespace: 'team', name: 'prod-x7k2p', annotations };
  const object = { metadata, spec: { identityRef, ...spec }, status };
  const bound = openStackCluster.bind({ object, infraCluster: object, clusterName: 'prod' });
  return openStackCheck.spec.parse(JSON.parse(JSON.stringify(bound)));
}

const sections = (...given) =>
  Object.fromEntries(
    Object.entries(bind(...given)).filter(([key]) => key in openStackCheck.conditions),
  );

describe.each([
  ['observed', {}],
  ['owned', OWNED],
])('from the spec of an %s cluster', (_, annotations) => {
  it.each([
    ['a managed network', managed, { network: { name: NAME } }],
    [
      'a router, given an external network',
      { ...managed, externalNetwork: { id: id(9) } },
      { network: { name: NAME }, router: { name: NAME } },
    ],
    [
      'no router, with the external network disabled',
      { ...managed, externalNetwork: { id: id(9) }, disableExternalNetwork: true },
      { network: { name: NAME } },
    ],
    [
      "the user's router on a managed network",
      { ...managed, externalNetwork: { id: id(9) }, router: { id: id(2) } },
      { network: { name: NAME }, router: { id: id(2) } },
    ],
    [
      "no router on the user's network",
      { network: { id: id(1) }, externalNetwork: { id: id(9) } },
      { network: { id: id(1) } },
    ],
    [
      'filters that hold only a name',
      { network: { filter: { name: 'net' } }, router: { filter: { name: 'out' } } },
      { network: { name: 'net' }, router: { name: 'out' } },
    ],
    [
      'subnets alone',
      { subnets: [{ id: id(4) }, { id: id(3) }] },
      { subnets: { ids: [id(3), id(4)] } },
    ],
    [
      'a load balancer that is not said to be enabled',
      { apiServerLoadBalancer: {} },
      { loadBalancer: { name: `${NAME}-kubeapi` } },
    ],
    [
      'no load balancer, if disabled',
      { ...managed, apiServerLoadBalancer: { enabled: false } },
      { network: { name: NAME } },
    ],
  ])('binds %s', (_, spec, wanted) => {
    expect(sections(spec, { annotations })).toEqual(wanted);
  });
});

describe('as the provider fills in the status', () => {
  const spec = { ...managed, apiServerLoadBalancer: { enabled: true } };
  const status = {
    network: { id: id(1), subnets: [{ id: id(3) }] },
    router: { id: id(2) },
    apiServerLoadBalancer: { id: id(5) },
  };

  it('takes an empty ID for none, and expects a router once there is an external network', () => {
    const early = {
      externalNetwork: { id: id(9) },
      network: { id: '' },
      apiServerLoadBalancer: { id: '' },
    };
    expect(sections(spec, { status: early })).toEqual({
      network: { name: NAME },
      router: { name: NAME },
      loadBalancer: { name: `${NAME}-kubeapi` },
    });
  });

  it('moves from names to IDs', () => {
    expect(sections(spec, { status })).toEqual({
      network: { id: id(1) },
      subnets: { ids: [id(3)] },
      router: { id: id(2) },
      loadBalancer: { id: id(5) },
    });
  });

  it('prefers the spec to what the status has left over', () => {
    const asked = { network: { id: id(6) }, subnets: [{ id: id(7) }], router: { id: id(8) } };
    expect(sections(asked, { status })).toEqual({ ...asked, subnets: { ids: [id(7)] } });
  });

  describe.each([
    ['spec.network', 'network', { network: { filter: { tags: ['prod'] } } }],
    ['spec.router', 'router', { router: { filter: { name: 'out', projectID: 'other' } } }],
    ['spec.subnets[0]', 'subnets', { subnets: [{ filter: { name: 'nodes' } }] }],
  ])('a filter in %s that cannot be looked up', (field, section, filter) => {
    const spec = { apiServerLoadBalancer: {}, ...filter };
    it('is left out until the provider has resolved it', () => {
      expect(Object.keys(sections(spec))).toEqual(['loadBalancer']);
      expect(sections(spec, { status })).toHaveProperty(section);
    });
    it('is refused where no provider will', () => {
      expect(() => bind(spec, { annotations: OWNED })).toThrow(`${field} is a filter`);
      expect(sections(spec, { annotations: OWNED, status })).toHaveProperty(section);
    });
  });
});

it("reads v1beta2's names", () => {
  const spec = { ...managed, externalNetwork: { id: id(9) }, enableExternalNetwork: false };
  const balanced = (managedLoadBalancer) => ({ ...spec, apiServer: { managedLoadBalancer } });
  expect(sections(balanced({ enabled: false }))).toEqual({ network: { name: NAME } });
  expect(sections(balanced(undefined))).toEqual({ network: { name: NAME } });
  expect(sections(balanced({})).loadBalancer).toEqual({ name: `${NAME}-kubeapi` });
  const status = { apiServerManagedLoadBalancer: { id: id(5) } };
  expect(sections(balanced({}), { status }).loadBalancer).toEqual({ id: id(5) });
});

it('names a ClusterIdentity by its kind', () => {
  const bound = bind({ ...managed, identityRef: { ...identityRef, type: 'ClusterIdentity' } });
  expect(bound.credentialsRef).toEqual({ kind: 'OpenStackClusterIdentity', name: 'keys' });
});

it('takes the Secret, the cloud and the region from identityRef', () => {
  const bound = bind({ ...managed, identityRef: { ...identityRef, type: 'Secret', region: 'B' } });
  expect(bound).toMatchObject({ credentialsRef: { name: 'keys' }, cloud: 'main', region: 'B' });
  expect(bind({ ...managed, identityRef: { ...identityRef, region: '' } }).region).toBeUndefined();
});

it.each([
  [{ ...managed, identityRef: undefined }, 'spec.identityRef is required'],
  [{ ...managed, identityRef: { name: 'keys' } }, 'spec.identityRef.cloudName is required'],
  [{ ...managed, identityRef: { ...identityRef, type: 'Vault' } }, 'is Vault'],
  [{}, 'names a network, subnet, router or API load balancer'],
])('says what keeps %j from being bound', (spec, text) => {
  expect(() => bind(spec)).toThrow(CannotBind);
  expect(() => bind(spec)).toThrow(text);
});
