// What Cluster API's own controllers would do, in whichever version the installed CRDs store.
import * as z from 'zod';
import type { ControlPlane } from '../control-plane/control-plane.ts';
import type { KubeObject } from '../objects.ts';
import { clusterApiCrd, crdSchema, type Crd } from './crds.ts';
import { upgradedOpenStackClusterCrd, type ClusterApiKind } from './own-crds.ts';

/** What makes Bellwether an object's owner, or its observer: spread one into its metadata. */
export const owned = { annotations: { 'cluster.x-k8s.io/managed-by': 'bellwether' } };
export const observed = { labels: { 'bellwether.dev/observe': 'true' } };

type Metadata = KubeObject['metadata'];

const failureSchema = z.object({
  failureReason: z.string().optional(),
  failureMessage: z.string().optional(),
});

const parentStatusSchema = failureSchema.extend({
  deprecated: z.object({ v1beta1: failureSchema.optional() }).optional(),
});

export type Failure = z.infer<typeof failureSchema>;

/** The failure of `source`, as Cluster API words its copy. */
export function copiedFailure(
  { apiVersion, kind, metadata }: Pick<KubeObject, 'apiVersion' | 'kind' | 'metadata'>,
  message = 'the cloud refused',
): Required<Failure> {
  const origin = `${apiVersion}, Kind=${kind} with name "${metadata.name}"`;
  return {
    failureReason: 'InvalidConfiguration',
    failureMessage: `Failure detected from referenced resource ${origin}: ${message}`,
  };
}

const poolSchema = z.object({
  spec: z.object({ providerIDList: z.array(z.string()).default([]) }),
  status: failureSchema
    .extend({ ready: z.boolean().optional(), replicas: z.int().optional() })
    .default({}),
});

const ownedSchema = z.object({
  labels: z.record(z.string(), z.string()).optional(),
  ownerReferences: z.array(z.looseObject({ uid: z.string() })).optional(),
});

const isV1beta1 = (apiVersion: string) => apiVersion.endsWith('/v1beta1');

export class ClusterApiObjects {
  readonly #crds = new Map<string, Crd>();

  constructor(private readonly plane: ControlPlane) {}

  /** Installs these kinds' CRDs, and waits until they are served. */
  async install(kinds: readonly ClusterApiKind[]): Promise<void> {
    await Promise.all(
      kinds.map(async (kind) => {
        const crd = await clusterApiCrd(kind);
        await this.plane.apply(crd);
        this.#crds.set(kind, crd);
      }),
    );
  }

  async upgradeOpenStackCluster(): Promise<void> {
    const crd = crdSchema.parse(upgradedOpenStackClusterCrd());
    await this.plane.apply(crd);
    this.#crds.set('OpenStackCluster', crd);
  }

  /** The stored version. No conversion webhook runs, so no other will do. */
  apiVersionOf(kind: string): string {
    return `${this.#crdOf(kind).spec.group}/${this.#storedVersion(kind)?.name ?? ''}`;
  }

  /** Whether the installed CRD keeps this field of the status. */
  statusHas(kind: string, field: string): boolean {
    const status = this.#storedVersion(kind)?.schema.openAPIV3Schema.properties?.status;
    return field in (status?.properties ?? {});
  }

  pathOf({ kind, metadata: { namespace, name } }: { kind: string; metadata: Metadata }): string {
    const { scope, names } = this.#crdOf(kind).spec;
    const within = scope === 'Namespaced' ? `/namespaces/${namespace ?? 'default'}` : '';
    return `/apis/${this.apiVersionOf(kind)}${within}/${names.plural}/${name}`;
  }

  /** Creates or replaces an object of any installed kind. A field that its CRD lacks is an error. */
  put(kind: ClusterApiKind, metadata: Metadata, spec: object): Promise<KubeObject> {
    const path = `${this.pathOf({ kind, metadata })}?fieldManager=testkit&force=true`;
    const manifest = { apiVersion: this.apiVersionOf(kind), kind, metadata, spec };
    return this.plane.patch(path, manifest, 'apply');
  }

  get(object: KubeObject): Promise<KubeObject> {
    return this.plane.get(this.pathOf(object));
  }

  patch(object: KubeObject, patch: object): Promise<KubeObject> {
    return this.plane.patch(this.pathOf(object), patch);
  }

  patchStatus(object: KubeObject, status: object): Promise<KubeObject> {
    return this.plane.patch(`${this.pathOf(object)}/status`, { status });
  }

  /** A Cluster whose infrastructure is `infra`, which need not exist yet. */
  putCluster(name: string, infra: Referent, spec: object = {}): Promise<KubeObject> {
    const { namespace } = infra.metadata;
    const infrastructureRef = this.#reference('Cluster', infra);
    return this.put('Cluster', { namespace, name }, { infrastructureRef, ...spec });
  }

  putMachinePool(name: string, infra: Referent, clusterName: string): Promise<KubeObject> {
    const { namespace } = infra.metadata;
    const infrastructureRef = this.#reference('MachinePool', infra);
    const spec = { clusterName, bootstrap: { dataSecretName: 'bootstrap' }, infrastructureRef };
    return this.put('MachinePool', { namespace, name }, { clusterName, template: { spec } });
  }

  /** Sets the failure of a Cluster or MachinePool. */
  plantFailure(parent: KubeObject, failure: Failure): Promise<KubeObject> {
    const status = isV1beta1(parent.apiVersion) ? failure : { deprecated: { v1beta1: failure } };
    return this.patchStatus(parent, { ...status, phase: 'Failed' });
  }

  /** The present failure of a Cluster or MachinePool: `{}` if it has none. */
  async failureOf(parent: KubeObject): Promise<Failure> {
    const { status = {} } = await this.get(parent);
    const { deprecated, ...failure } = parentStatusSchema.parse(status);
    return isV1beta1(parent.apiVersion) ? failure : (deprecated?.v1beta1 ?? {});
  }

  /** What the MachinePool controller makes of this version of its infrastructure. */
  machinePoolOutcome(infra: KubeObject): 'panic' | 'Failed' | 'Running' | 'waiting' {
    const { spec, status } = poolSchema.parse(infra);
    if (status.failureReason)
      return isV1beta1(this.apiVersionOf('MachinePool')) ? 'Failed' : 'panic';
    return status.ready && status.replicas === spec.providerIDList.length ? 'Running' : 'waiting';
  }

  /**
   * What `clusterctl move` does to an object of a paused Cluster and to its check, with one API server
   * as source and target. They arrive with new UIDs and no status, and the check only if its CRD has
   * clusterctl's label.
   */
  async move(infra: KubeObject, checkPath: string): Promise<void> {
    const [object, check] = await Promise.all([this.get(infra), this.plane.get(checkPath)]);
    const crdName = `${check.kind.toLowerCase()}s.${check.apiVersion.replace(/\/.*/, '')}`;
    const crd = await this.plane.get(
      `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crdName}`,
    );
    await this.plane.delete(checkPath);
    await this.plane.delete(this.pathOf(object));

    const copy = (path: string, { apiVersion, kind, metadata, spec }: KubeObject, uid?: string) => {
      const { namespace, name, annotations } = metadata;
      const { labels, ownerReferences: owners } = ownedSchema.parse(metadata);
      const ownerReferences = owners?.map((owner) => ({ ...owner, uid: uid ?? owner.uid }));
      const kept = { namespace, name, labels, annotations, ownerReferences };
      return this.plane.create(path.replace(/\/[^/]+$/, ''), {
        apiVersion,
        kind,
        metadata: kept,
        spec,
      });
    };
    const { uid } = (await copy(this.pathOf(object), object)).metadata;
    if ('clusterctl.cluster.x-k8s.io' in (crd.metadata.labels ?? {}))
      await copy(checkPath, check, uid);
  }

  #reference(parentKind: string, { kind, metadata: { name } }: Referent) {
    return isV1beta1(this.apiVersionOf(parentKind))
      ? { apiVersion: this.apiVersionOf(kind), kind, name }
      : { apiGroup: this.#crdOf(kind).spec.group, kind, name };
  }

  #storedVersion(kind: string) {
    return this.#crdOf(kind).spec.versions.find(({ storage }) => storage);
  }

  #crdOf(kind: string): Crd {
    const crd = this.#crds.get(kind);
    if (!crd) throw new Error(`The CRD of ${kind} has not been installed`);
    return crd;
  }
}

type Referent = Pick<KubeObject, 'kind' | 'metadata'>;
