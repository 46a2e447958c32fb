// An OpenStackCluster's resources, found as cluster-api-provider-openstack finds them.
import {
  CannotBind,
  fieldsOf,
  isExternallyManaged,
  optionalText,
  StatusMissing,
  type Binding,
  type BindingSubject,
} from '@bellwether/core/provider';
import * as z from 'zod';
import type { IdOrName, OpenStackSpec } from '../kind.ts';
import { clusterIdentity } from './identity.ts';

const found = z.object({ id: optionalText });
const reference = found.extend({ filter: z.looseObject({ name: optionalText }).optional() });

const loadBalancer = z.object({ enabled: z.boolean().default(true) }).optional();

/** Both versions at once: what v1beta2 has renamed stands after its older name. */
const clusterSchema = z.object({
  spec: z.object({
    identityRef: z.object({
      type: optionalText,
      name: z.string(),
      cloudName: z.string(),
      region: optionalText,
    }),
    managedSubnets: z.array(z.unknown()).default([]),
    network: reference.optional(),
    subnets: z.array(reference).default([]),
    router: reference.optional(),
    externalNetwork: reference.optional(),
    disableExternalNetwork: z.boolean().optional(),
    enableExternalNetwork: z.boolean().optional(),
    apiServerLoadBalancer: loadBalancer,
    apiServer: z.object({ managedLoadBalancer: loadBalancer }).optional(),
  }),
  status: z
    .object({
      network: found.extend({ subnets: z.array(found).optional() }).optional(),
      externalNetwork: found.optional(),
      router: found.optional(),
      apiServerLoadBalancer: found.optional(),
      apiServerManagedLoadBalancer: found.optional(),
    })
    .default({}),
});

type Cluster = z.infer<typeof clusterSchema>;
type Reference = z.infer<typeof reference>;

export const openStackCluster: Binding<OpenStackSpec> = {
  kind: 'OpenStackCluster',
  versions: ['v1beta2', 'v1beta1'],
  bind(subject) {
    const cluster = fieldsOf(subject.object, clusterSchema);
    const { type = 'Secret', name, cloudName, region } = cluster.spec.identityRef;
    if (type !== 'Secret' && type !== 'ClusterIdentity') {
      throw new CannotBind(`spec.identityRef.type is ${type}, not Secret or ClusterIdentity`);
    }
    const sections = sectionsOf(cluster, subject);
    // An unchecked resource must not pass for ready, and here no provider will fill in its ID.
    const filter = unresolvedFilter(cluster, sections);
    if (filter && isExternallyManaged(subject.object)) {
      throw new CannotBind(`${filter} is a filter that cannot be looked up; give its id`);
    }
    if (!Object.values(sections).some(Boolean)) {
      throw new StatusMissing(
        'neither its spec nor its status names a network, subnet, router or API load balancer',
      );
    }
    const credentialsRef = type === 'Secret' ? { name } : { kind: clusterIdentity.kind, name };
    return { credentialsRef, cloud: cloudName, region, ...sections };
  },
};

function sectionsOf({ spec, status }: Cluster, { object, clusterName }: BindingSubject) {
  const name = `k8s-clusterapi-cluster-${object.metadata.namespace}-${clusterName}`;
  const isManaged = spec.managedSubnets.length > 0;
  // Left to itself, the provider makes a router only if the cloud turns out to have a way out.
  const hasWayOut =
    !spec.disableExternalNetwork &&
    spec.enableExternalNetwork !== false &&
    Boolean(spec.externalNetwork ?? status.externalNetwork?.id);
  const ids = subnetIds({ spec, status });
  return {
    network: locate(spec.network, status.network, isManaged && name),
    subnets: ids.length > 0 ? { ids } : undefined,
    router: locate(spec.router, status.router, isManaged && hasWayOut && name),
    loadBalancer: (spec.apiServerLoadBalancer ?? spec.apiServer?.managedLoadBalancer)?.enabled
      ? locate(
          undefined,
          status.apiServerLoadBalancer ?? status.apiServerManagedLoadBalancer,
          `${name}-kubeapi`,
        )
      : undefined,
  };
}

/** An ID beats a name, which several resources can share. */
function locate(
  asked: Reference | undefined,
  known: z.infer<typeof found> | undefined,
  providersName: string | false,
): IdOrName | undefined {
  const id = asked?.id ?? known?.id;
  if (id) return { id };
  if (!asked) return providersName ? { name: providersName } : undefined;
  // Without the filter's other terms, its name could match another resource.
  const { name, ...otherTerms } = asked.filter ?? {};
  return name && Object.keys(otherTerms).length === 0 ? { name } : undefined;
}

function subnetIds({ spec, status }: Cluster): string[] {
  const idsOf = (subnets: z.infer<typeof found>[] = []) => subnets.flatMap(({ id }) => id ?? []);
  const asked = idsOf(spec.subnets);
  const namesAll = asked.length > 0 && asked.length === spec.subnets.length;
  return [...new Set([...asked, ...(namesAll ? [] : idsOf(status.network?.subnets))])].sort();
}

function unresolvedFilter({ spec }: Cluster, sections: ReturnType<typeof sectionsOf>) {
  if (spec.network && !sections.network) return 'spec.network';
  if (spec.router && !sections.router) return 'spec.router';
  if (spec.subnets.length <= (sections.subnets?.ids.length ?? 0)) return undefined;
  const index = spec.subnets.findIndex(({ id }) => !id);
  return index < 0 ? undefined : `spec.subnets[${index}]`;
}
