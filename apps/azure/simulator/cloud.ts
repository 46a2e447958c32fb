// What exists in the simulated cloud. Tests change these objects directly.

/** Azure compares names without case, and answers with the case that they were created in. */
export class Named<T extends object> {
  readonly #entries = new Map<string, T & { name: string }>();

  set(name: string, value: T): void {
    this.#entries.set(name.toLowerCase(), { ...value, name });
  }

  get(name: string): (T & { name: string }) | undefined {
    return this.#entries.get(name.toLowerCase());
  }

  delete(name: string): void {
    this.#entries.delete(name.toLowerCase());
  }

  values(): (T & { name: string })[] {
    return [...this.#entries.values()];
  }
}

export interface Resource {
  /** The provisioning state. */
  state: string;
  tags?: Record<string, string>;
  /** Lists have not caught up with it: only a read by name finds it. */
  isUnlisted?: boolean;
}

export interface Subnet extends Resource {
  /** Of its 251. A gateway's subnet has -1. */
  usedAddresses?: number;
}

export interface ScaleSet extends Resource {
  /** A Flexible set's instances are the group's machines that name it. */
  mode?: 'Uniform' | 'Flexible';
  instances?: VirtualMachine[];
}

export interface AksCluster extends Resource {
  power?: 'Running' | 'Stopped';
  /** Each pool's provisioning state, by its name. */
  pools?: Record<string, string>;
}

export interface ErrorDetail {
  code: string;
  message: string;
  details?: ErrorDetail[];
}

export interface Deployment {
  state?: string;
  error?: ErrorDetail;
}

export interface VirtualMachine extends Resource {
  /** What follows `PowerState/`. A VM that is being created has none yet. */
  power?: string;
  /** The name of its Flexible scale set. */
  scaleSet?: string;
}

export interface ResourceGroup {
  deployments: Named<Deployment>;
  /** Keyed by `<virtual network>/<subnet>`. */
  subnets: Named<Subnet>;
  /** Only their tags: a network exists once it has a subnet. */
  virtualNetworks: Named<Pick<Resource, 'tags'>>;
  scaleSets: Named<ScaleSet>;
  aksClusters: Named<AksCluster>;
  virtualMachines: Named<VirtualMachine>;
  loadBalancers: Named<Resource>;
}

export interface Subscription {
  tenantId: string;
  groups: Named<ResourceGroup>;
  /** Resource providers that the subscription has not registered. */
  unregistered: Set<ArmService>;
  /** Then `useResourceGraph` is passed over, and Compute answers. */
  lacksResourceGraph?: boolean;
  /** What is left in Compute's bucket for lists of machines, which is then never refilled. Else it is full. */
  machineListsLeft?: number;
  /** The regional quota of vCPUs, by location. */
  cores: Named<{ used: number; limit: number }>;
}

export type ArmService = 'resources' | 'network' | 'compute' | 'containerservice';

export interface Principal {
  tenantId: string;
  clientId: string;
  secret: string;
  /** The service account token that its federated credential accepts, if it has one. */
  federatedToken?: string;
  /** The PEM certificate that was added to its app, if one was. */
  certificate?: string;
  state: 'enabled' | 'disabled' | 'secretExpired';
  /** What its roles let it read. A new role takes a new token; one that is taken away goes at once. */
  mayRead: Set<ArmService>;
  /** Its roles are on the resource groups, and whatever it asks of the subscription is refused. */
  isGroupScoped?: boolean;
  /** Tokens of an earlier epoch are refused. */
  tokenEpoch: number;
}

export interface Token {
  principal: Principal;
  mayRead: ReadonlySet<ArmService>;
  epoch: number;
  expiresAt: number;
}

export class Cloud {
  readonly tenants = new Set<string>();
  readonly principals = new Map<string, Principal>();
  readonly subscriptions = new Named<Subscription>();
  readonly tokens = new Map<string, Token>();
}

export const emptyGroup = (): ResourceGroup => ({
  deployments: new Named(),
  subnets: new Named(),
  virtualNetworks: new Named(),
  scaleSets: new Named(),
  aksClusters: new Named(),
  virtualMachines: new Named(),
  loadBalancers: new Named(),
});
