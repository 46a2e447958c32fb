// All that the Cluster API suite has to know about a provider's bindings.
import type { ClusterApiObjects } from '../../cluster-api/objects.ts';
import type { ClusterApiKind } from '../../cluster-api/own-crds.ts';
import type { Adapter, ContractAccount, SecretData, SimulatedCloud } from '../adapter.ts';
import type { Tenant } from '../tenant.ts';

/** One kind of infrastructure object. Each object has a tenant, so an account and a namespace, of its own. */
export interface BoundKind<Account extends ContractAccount = ContractAccount> {
  kind: ClusterApiKind;
  /** The condition types of its check, by name. */
  conditions: readonly string[];
  /**
   * Makes the resources of an object called `name`, all ready, and gives its spec. A cluster's spec
   * names the credentials of `putCredentials`, and has no endpoint; its `Cluster` has the same name.
   */
  arrange(tenant: Tenant<Account>, name: string): object;
  /** Makes one of those resources degraded, or ready again. */
  put(tenant: Tenant<Account>, name: string, state: 'ready' | 'degraded'): void;
  /** A merge patch of the object, and part of its check's spec after that. */
  edit: { patch: object; checkSpec: object };
  /** A merge patch after which the object can't be bound, and part of the Event that says why. */
  spoil: { patch: object; says: string };
  /** For a pool whose check takes nothing from its own spec: both patches go to its cluster's. */
  patchesCluster?: boolean;
}

export interface BindingAdapter<
  Cloud extends SimulatedCloud = SimulatedCloud,
  Account extends ContractAccount = ContractAccount,
> {
  provider: Adapter<Cloud, Account>;
  /** For the controller, beside `--cluster-api`. */
  flags?: readonly string[];
  cluster: BoundKind<Account>;
  pool?: BoundKind<Account> & { canBeOwned: boolean };
  identityKinds: readonly ClusterApiKind[];
  /** Set if `putCredentials` uses no identity, so that the provider has to test those itself. */
  namesPlainSecret?: boolean;
  /** Stores `data` where the tenant's cluster expects it, behind an identity if there are such. */
  putCredentials(
    where: { tenant: Tenant<Account>; objects: ClusterApiObjects },
    credentials: { data: SecretData; allowedNamespaces: object | undefined },
  ): Promise<unknown>;
}
