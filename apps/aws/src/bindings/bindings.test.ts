import { CannotBind } from '@bellwether/core/provider';
import { describe, expect, it } from 'vitest';
import { awsCheck } from '../kind.ts';
import { awsCluster } from './cluster.ts';
import { awsMachinePool } from './machine-pool.ts';
import { loadBalancerName } from './load-balancer-name.ts';

const OWNED = { annotations: { 'cluster.x-k8s.io/managed-by': 'bellwether' } };
const vpc = { id: 'vpc-0000000a' };

const clusterWith = (spec, { status, annotations = {} } = {}) => ({
  metadata: { namespace: 'team', name: 'prod-x7k2p', annotations },
  spec: { region: 'eu-west-1', network: { vpc }, ...spec },
  status,
});

function bindWith(binding, object, infraCluster = object) {
  const bound = binding.bind({ object, infraCluster, clusterName: 'prod' });
  return awsCheck.spec.parse(JSON.parse(JSON.stringify(bound)));
}

const bind = (...given) => bindWith(awsCluster, clusterWith(...given));

describe('an AWSCluster', () => {
  it('has the default controller identity, unless it names another', () => {
    const identityRef = { kind: 'AWSClusterRoleIdentity', name: 'reader' };
    expect(bind({ identityRef }).credentialsRef).toEqual(identityRef);
    expect(bind({})).toMatchObject({
      region: 'eu-west-1',
      credentialsRef: { kind: 'AWSClusterControllerIdentity', name: 'default' },
    });
  });

  it('gains sections as the provider makes its resources', () => {
    const early = bind({ network: { vpc: { id: '' }, subnets: [{ id: 'subnet-private-a' }] } });
    expect(Object.keys(early).filter((key) => key in awsCheck.conditions)).toEqual([
      'loadBalancer',
    ]);

    const network = {
      vpc,
      subnets: [
        { id: 'subnet-private-a', resourceID: 'subnet-0000000c' },
        { id: 'subnet-0000000b' },
      ],
      securityGroupOverrides: { node: 'sg-0000000d', bastion: 'sg-0000000d' },
    };
    const securityGroups = { node: { id: 'sg-00000001' }, controlplane: { id: 'sg-0000000e' } };
    const status = { networkStatus: { securityGroups, apiServerElb: { name: 'moved' } } };
    expect(bind({ network }, { status })).toMatchObject({
      vpc,
      subnets: { ids: ['subnet-0000000b', 'subnet-0000000c'] },
      securityGroups: { ids: ['sg-0000000d', 'sg-0000000e'] },
      loadBalancer: { name: 'moved', classic: true },
    });
  });

  const byDefault = { name: 'prod-apiserver', classic: true };
  const fromWebhook = {
    crossZoneLoadBalancing: false,
    loadBalancerType: 'classic',
    scheme: 'internet-facing',
  };

  it.each([
    [{}, byDefault],
    [{ loadBalancerType: 'classic', scheme: 'internet-facing' }, byDefault],
    [{ ...fromWebhook, scheme: 'internal' }, byDefault],
    [{ name: 'api' }, { name: 'api', classic: true }],
    [{ loadBalancerType: 'nlb' }, { name: 'team-prod-apiserver' }],
    [{ loadBalancerType: 'elb' }, { name: 'team-prod-apiserver' }],
    [{ loadBalancerType: 'alb', name: 'api' }, { name: 'api' }],
    [{ loadBalancerType: 'disabled', name: 'api' }, undefined],
  ])('that asks for load balancer %j has %j, in both modes', (controlPlaneLoadBalancer, wanted) => {
    expect(bind({ controlPlaneLoadBalancer }).loadBalancer).toEqual(wanted);
    expect(bind({ controlPlaneLoadBalancer }, OWNED).loadBalancer).toEqual(wanted);
  });

  it.each([undefined, fromWebhook])(
    'that never asked for one (%j) has the default only from a provider, or as its endpoint',
    (controlPlaneLoadBalancer) => {
      const at = (host) => ({ controlPlaneLoadBalancer, controlPlaneEndpoint: { host } });
      expect(bind(at('')).loadBalancer).toEqual(byDefault);
      expect(bind(at('api.example.com'), OWNED).loadBalancer).toBeUndefined();
      const dnsName = 'prod-apiserver-1234567890.eu-west-1.elb.amazonaws.com';
      expect(bind(at(dnsName), OWNED).loadBalancer).toEqual(byDefault);
    },
  );

  it.each([
    [{ region: undefined }, 'it has no spec.region'],
    [{ identityRef: { kind: 'Secret', name: 'aws' } }, 'spec.identityRef.kind must be one of'],
    [{ network: {} }, 'names a VPC, subnet, security group or API load balancer'],
    [{ network: { subnets: [{ id: 'private-a' }] } }, "spec.network.subnets[0] has no subnet's ID"],
  ])('says what keeps %j from being bound', (spec, text) => {
    expect(() => bind(spec, OWNED)).toThrow(CannotBind);
    expect(() => bind(spec, OWNED)).toThrow(text);
  });
});

// The hashes are those that cluster-api-provider-aws v2.11 expects of itself.
it.each([
  ['eu.prod', 'eu-prod-apiserver'],
  ['0123456789012345678901', '0123456789012345678901-apiserver'],
  ['01234567890123456789012', '26o3cjil5at5qn27vukn5x09b3ql-k8s'],
  ['anotherverylongtoolongname', 't8gnrbbifaaf5d0k4xmwui3xwvip-k8s'],
])("cluster %s's classic load balancer is %s", (name, wanted) => {
  expect(loadBalancerName({ namespace: 'team', name }, true)).toBe(wanted);
});

it("any other load balancer's hash covers the namespace too", () => {
  const name = 'a-rather-long-cluster';
  expect(loadBalancerName({ namespace: 'team', name }, false)).toBe(
    loadBalancerName({ namespace: 'other', name: `team-${name}` }, true),
  );
});

describe('an AWSMachinePool', () => {
  const pool = { metadata: { namespace: 'team', name: 'workers', annotations: {} }, spec: {} };

  it("is the group of its name, with its cluster's region and identity", () => {
    const identityRef = { kind: 'AWSClusterStaticIdentity', name: 'keys' };
    expect(bindWith(awsMachinePool, pool, clusterWith({ identityRef }))).toEqual({
      credentialsRef: identityRef,
      interval: '5m',
      region: 'eu-west-1',
      autoScalingGroup: { name: 'workers' },
    });
  });

  it('names the cluster that lacks a region', () => {
    expect(() => bindWith(awsMachinePool, pool, clusterWith({ region: '' }))).toThrow(
      'AWSCluster prod-x7k2p has no spec.region',
    );
  });
});
