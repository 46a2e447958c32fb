// Stand-ins for Cluster API's CRDs. They take any spec, and keep the traps of each status.

const coreGroup = 'cluster.x-k8s.io';
export const infrastructureGroup = 'infrastructure.cluster.x-k8s.io';

const text = { type: 'string' };
const someText = { type: 'string', minLength: 1 };
const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const object = (properties: object, required?: string[]) => ({
  type: 'object',
  properties,
  required,
});

const ready = { type: 'boolean' };
const failureDomains = anything;
const failure = { failureReason: text, failureMessage: text };

/** One atomic list, whose items lose `observedGeneration` and may have no empty text. */
const conditions = {
  type: 'array',
  items: object(
    {
      type: someText,
      status: text,
      severity: text,
      reason: someText,
      message: someText,
      lastTransitionTime: { type: 'string', format: 'date-time' },
    },
    ['type', 'status', 'lastTransitionTime'],
  ),
};

interface Row {
  group?: string;
  version: string;
  scope?: 'Cluster';
  status?: object;
}

/** The two parents are of different ages, so that both places of a copied failure are tested. */
const kinds = {
  Cluster: {
    group: coreGroup,
    version: 'v1beta1',
    status: object({ phase: text, ...failure }),
  },
  MachinePool: {
    group: coreGroup,
    version: 'v1beta2',
    status: object({ phase: text, deprecated: object({ v1beta1: object(failure) }) }),
  },
  OpenStackCluster: {
    version: 'v1beta1',
    status: object(
      {
        ready,
        ...failure,
        failureDomains,
        network: anything,
        router: anything,
        apiServerLoadBalancer: anything,
      },
      ['ready'],
    ),
  },
  AzureCluster: {
    version: 'v1beta1',
    status: object({ ready, conditions, failureDomains }),
  },
  AzureMachinePool: {
    version: 'v1beta1',
    status: object({ ready, conditions, ...failure, replicas: { type: 'integer' } }),
  },
  AWSCluster: {
    version: 'v1beta2',
    status: object({ ready, conditions, failureDomains, networkStatus: anything }, ['ready']),
  },
  AWSMachinePool: {
    version: 'v1beta2',
    status: object({ ready, conditions, ...failure, replicas: { type: 'integer' } }),
  },
  OpenStackClusterIdentity: { version: 'v1alpha1', scope: 'Cluster' },
  AzureClusterIdentity: { version: 'v1beta1' },
  AWSClusterStaticIdentity: { version: 'v1beta2', scope: 'Cluster' },
  AWSClusterRoleIdentity: { version: 'v1beta2', scope: 'Cluster' },
  AWSClusterControllerIdentity: { version: 'v1beta2', scope: 'Cluster' },
} satisfies Record<string, Row>;

export type ClusterApiKind = keyof typeof kinds;

function crdOf(kind: string, { group = infrastructureGroup, version, scope, status }: Row) {
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural },
      scope: scope ?? 'Namespaced',
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: status && { status: {} },
          schema: { openAPIV3Schema: object({ spec: anything, status }) },
        },
      ],
    },
  };
}

export const ownCrd = (kind: ClusterApiKind): object => crdOf(kind, kinds[kind]);

/** After an upgrade to v1beta2, which has no `ready` and no failure fields. v1beta1 is still served. */
export function upgradedOpenStackClusterCrd(): object {
  const condition = object(
    {
      ...conditions.items.properties,
      severity: undefined,
      message: text,
      observedGeneration: { type: 'integer' },
    },
    ['type', 'status', 'reason', 'message', 'lastTransitionTime'],
  );
  const status = object({
    conditions: { type: 'array', items: condition },
    initialization: object({ provisioned: ready }),
    apiServerManagedLoadBalancer: anything,
  });
  const crd = crdOf('OpenStackCluster', { version: 'v1beta2', status });
  const older = crdOf('OpenStackCluster', kinds.OpenStackCluster).spec.versions;
  crd.spec.versions.unshift(...older.map((version) => ({ ...version, storage: false })));
  return crd;
}
