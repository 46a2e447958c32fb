// An AWSCluster's resources, found as cluster-api-provider-aws finds them.
import { isDeepStrictEqual } from 'node:util';
import {
  CannotBind,
  fieldsOf,
  isExternallyManaged,
  optionalText,
  type Binding,
  type BindingSubject,
} from '@bellwether/core/provider';
import * as z from 'zod';
import type { AwsSpec } from '../kind.ts';
import { scopeOf } from './fields.ts';
import { loadBalancerName } from './load-balancer-name.ts';

const clusterSchema = z.object({
  spec: z.object({
    controlPlaneEndpoint: z.object({ host: optionalText }).optional(),
    controlPlaneLoadBalancer: z
      .looseObject({ name: z.string().optional(), loadBalancerType: z.string().optional() })
      .optional(),
    network: z
      .object({
        vpc: z.object({ id: optionalText }).optional(),
        subnets: z.array(z.object({ id: optionalText, resourceID: optionalText })).optional(),
        securityGroupOverrides: z.record(z.string(), optionalText).optional(),
      })
      .default({}),
  }),
  status: z
    .object({
      networkStatus: z
        .object({
          apiServerElb: z.object({ name: optionalText }).optional(),
          securityGroups: z.record(z.string(), z.object({ id: optionalText })).optional(),
        })
        .optional(),
    })
    .default({}),
});

type Cluster = z.infer<typeof clusterSchema>;

/** What the provider's webhook puts in a spec that says nothing of a load balancer. */
const webhooksDefault = {
  crossZoneLoadBalancing: false,
  loadBalancerType: 'classic',
  scheme: 'internet-facing',
};

export const awsCluster: Binding<AwsSpec> = {
  kind: 'AWSCluster',
  versions: ['v1beta2'],
  bind(subject) {
    const scope = scopeOf(subject.object);
    const cluster = fieldsOf(subject.object, clusterSchema);
    const id = cluster.spec.network.vpc?.id;
    const sections = {
      vpc: id ? { id } : undefined,
      subnets: subnetsOf(cluster, subject),
      securityGroups: securityGroupsOf(cluster),
      loadBalancer: loadBalancerOf(cluster, subject),
    };
    if (!Object.values(sections).some(Boolean)) {
      throw new CannotBind(
        'neither its spec nor its status names a VPC, subnet, security group or API load balancer',
      );
    }
    return { ...scope, ...sections };
  },
};

/** In a fixed order, so that the same resources always give the same check. */
function idSection(candidates: (string | undefined)[]) {
  const ids = [...new Set(candidates.filter((id) => id !== undefined))].sort();
  return ids.length > 0 ? { ids } : undefined;
}

/** Until the provider has made a subnet, its `id` is only a label. */
function subnetsOf({ spec }: Cluster, { object }: BindingSubject) {
  const ids = (spec.network.subnets ?? []).map(
    ({ id, resourceID }) => resourceID ?? (/^subnet-[0-9a-f]{8,}$/.test(id ?? '') ? id : undefined),
  );
  // An unchecked resource must not pass for ready, and here no provider will fill in its ID.
  if (ids.includes(undefined) && isExternallyManaged(object)) {
    const field = `spec.network.subnets[${ids.indexOf(undefined)}]`;
    throw new CannotBind(`${field} has no subnet's ID in id or resourceID`);
  }
  return idSection(ids);
}

function securityGroupsOf({ spec, status }: Cluster) {
  const known = Object.entries(status.networkStatus?.securityGroups ?? {});
  const byRole = {
    ...Object.fromEntries(known.map(([role, { id }]) => [role, id])),
    ...spec.network.securityGroupOverrides,
  };
  return idSection(Object.values(byRole));
}

function loadBalancerOf({ spec, status }: Cluster, { object, clusterName }: BindingSubject) {
  const asked = spec.controlPlaneLoadBalancer;
  const type = asked?.loadBalancerType ?? 'classic';
  if (type === 'disabled') return undefined;
  const classic = type === 'classic';
  const given = asked?.name ?? status.networkStatus?.apiServerElb?.name;
  const { namespace } = object.metadata;
  const name = given ?? loadBalancerName({ namespace, name: clusterName }, classic);

  // The default is what the provider would make. Without one, only the endpoint shows that it exists.
  const isOnlyTheDefault = !given && (!asked || isDeepStrictEqual(asked, webhooksDefault));
  const isEndpoint = spec.controlPlaneEndpoint?.host?.startsWith(`${name}-`);
  if (isOnlyTheDefault && !isEndpoint && isExternallyManaged(object)) return undefined;
  return classic ? { name, classic } : { name };
}
