// Infrastructure objects in a tenant's namespace, each with its parent and its check.
import type { AuditEntry } from '../../control-plane/audit-log.ts';
import type { KubeObject } from '../../objects.ts';
import { waitFor } from '../../wait.ts';
import type { ContractAccount, SimulatedCloud } from '../adapter.ts';
import { checksPath } from '../manifests.ts';
import { CONTROLLER_USER } from '../contract-fixture.ts';
import { createTenant, type Tenant } from '../tenant.ts';
import { watchCheck, type WatchedCheck } from '../watched-check.ts';
import type { BoundKind } from './adapter.ts';
import type { BindingCluster } from './fixture.ts';

export const CLUSTER_NAME = 'demo';
export const ENDPOINT = { controlPlaneEndpoint: { host: 'api.demo.example', port: 6443 } };

export type Marks = Pick<KubeObject['metadata'], 'labels' | 'annotations'>;

export interface TenantEvent {
  type: string;
  reason: string;
  message: string;
  involvedObject: { uid: string };
}

export interface Placed<Account extends ContractAccount = ContractAccount> {
  tenant: Tenant<Account>;
  /** As it was made. */
  object: KubeObject;
  /** Its `Cluster` or `MachinePool`. */
  parent: KubeObject;
  check: WatchedCheck;
  /** Every version of the object that the API server has stored. */
  history: () => KubeObject[];
  until: (isWanted: (object: KubeObject) => unknown) => Promise<KubeObject>;
  /** Makes one of its resources degraded, or ready again. */
  put: (state: 'ready' | 'degraded') => void;
  /** Sets the check's interval to a second, and waits for the verdict on that spec. */
  hurry: () => Promise<unknown>;
  /** The controller's writes in the namespace, refused and no-op ones too. */
  writes: () => Promise<AuditEntry[]>;
  eventsOf: (object: KubeObject, reason: string) => Promise<TenantEvent[]>;
}

/** A new tenant whose credentials are in place, and allowed to its namespace. */
export async function createTenantWithCredentials<
  Cloud extends SimulatedCloud,
  Account extends ContractAccount,
>(fixture: BindingCluster<Cloud, Account>): Promise<Tenant<Account>> {
  const tenant = await createTenant(fixture);
  await putCredentials(fixture, tenant);
  return tenant;
}

export function putCredentials<Cloud extends SimulatedCloud, Account extends ContractAccount>(
  { bindings, objects }: BindingCluster<Cloud, Account>,
  tenant: Tenant<Account>,
  changes: { data?: Record<string, string>; allowedNamespaces?: object | undefined } = {},
): Promise<unknown> {
  const usual = { data: tenant.secretData, allowedNamespaces: { list: [tenant.namespace] } };
  return bindings.putCredentials({ tenant, objects }, { ...usual, ...changes });
}

export async function placeCluster<Cloud extends SimulatedCloud, Account extends ContractAccount>(
  fixture: BindingCluster<Cloud, Account>,
  tenant: Tenant<Account>,
  marks: Marks,
  spec: object = ENDPOINT,
): Promise<Placed<Account>> {
  const { cluster: bound } = fixture.bindings;
  const metadata = { namespace: tenant.namespace, name: CLUSTER_NAME, ...marks };
  const parent = await fixture.objects.putCluster(CLUSTER_NAME, { kind: bound.kind, metadata });
  return place(fixture, tenant, { bound, metadata, parent, spec });
}

/** A pool of the tenant's cluster, which must have been placed. */
export async function placePool<Cloud extends SimulatedCloud, Account extends ContractAccount>(
  fixture: BindingCluster<Cloud, Account>,
  tenant: Tenant<Account>,
  marks: Marks,
  name = 'workers',
): Promise<Placed<Account>> {
  const { pool: bound } = fixture.bindings;
  if (!bound) throw new Error('This provider binds no pool');
  const metadata = { namespace: tenant.namespace, name, ...marks };
  const infra = { kind: bound.kind, metadata };
  const parent = await fixture.objects.putMachinePool(name, infra, CLUSTER_NAME);
  return place(fixture, tenant, { bound, metadata, parent, spec: {} });
}

async function place<Cloud extends SimulatedCloud, Account extends ContractAccount>(
  { adapter, plane, objects }: BindingCluster<Cloud, Account>,
  tenant: Tenant<Account>,
  parts: {
    bound: BoundKind<Account>;
    metadata: KubeObject['metadata'];
    parent: KubeObject;
    spec: object;
  },
): Promise<Placed<Account>> {
  const { bound, metadata, parent } = parts;
  const { kind } = bound;
  const { namespace } = tenant;
  const checkRef = { namespace, name: `${metadata.name}-${kind.toLowerCase()}` };
  const checkPath = `${checksPath(adapter, namespace)}/${checkRef.name}`;
  const check = await watchCheck(plane, checkPath, checkRef);
  const versions: KubeObject[] = [];
  await plane.watch(objects.pathOf({ kind, metadata }), ({ object }) => versions.push(object));
  const spec = { ...bound.arrange(tenant, metadata.name), ...parts.spec };

  return {
    tenant,
    object: await objects.put(kind, metadata, spec),
    parent,
    check,
    history: () => [...versions],
    until: (isWanted) =>
      waitFor(`${kind} ${metadata.name}: ${String(isWanted)}`, () => {
        const latest = versions.at(-1);
        if (latest && isWanted(latest)) return latest;
        throw new Error(`the status is ${JSON.stringify(latest?.status)}`);
      }),
    put: (state) => bound.put(tenant, metadata.name, state),
    async hurry() {
      await check.until(() => true);
      const { generation } = (await plane.patch(checkPath, { spec: { interval: '1s' } })).metadata;
      return check.until(({ status }) => status?.observedGeneration === generation);
    },
    writes: () => plane.writes({ user: CONTROLLER_USER, namespace }),
    async eventsOf(object, reason) {
      const path = `/api/v1/namespaces/${namespace}/events?fieldSelector=reason=${reason}`;
      const { items } = await plane.get<{ items: TenantEvent[] }>(path);
      return items.filter(({ involvedObject }) => involvedObject.uid === object.metadata.uid);
    },
  };
}
