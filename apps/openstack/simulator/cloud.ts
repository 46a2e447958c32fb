// What exists in the simulated cloud. Tests change these objects directly.

export const services = ['network', 'compute', 'load-balancer'] as const;
export type Service = (typeof services)[number];

export interface Resource {
  name?: string;
  /** ACTIVE unless given. For a load balancer, its provisioning status. */
  status?: string;
  adminStateUp?: boolean;
  tags?: string[];
}

export interface Port extends Resource {
  /** Every subnet is 10.0.0.0/29, whose pool runs from .2 to .6. */
  fixedIps?: { subnet_id: string; ip_address: string }[];
}

/** It is the pool of a listener of its own. Its members are ACTIVE and ONLINE unless given. */
export interface Pool {
  name: string;
  members: { status?: string; operatingStatus?: string }[];
}

export interface LoadBalancer extends Resource {
  operatingStatus?: string;
  pools?: Pool[];
}

/** One whose status is DELETED shows only in a list with `changes-since`. */
export interface Server extends Resource {
  taskState?: string | null;
  /** The hypervisor's word. Unless given, it agrees with the status. */
  powerState?: number;
  /** UP unless given. It leaves `status` as it is. */
  hostStatus?: 'UP' | 'DOWN' | 'UNKNOWN' | 'MAINTENANCE' | '';
  metadata?: Record<string, string>;
  /** The message of its fault. */
  fault?: string;
  /** In epoch milliseconds. Without it, a server counts as changed just now. */
  updatedAt?: number;
  /** Lists leave it out, as they do another project's server that an administrator may get. */
  unlisted?: boolean;
  /** More fields of its reply, such as `addresses`. */
  details?: object;
}

export interface Endpoint {
  type: string;
  interface: string;
  region: string;
  url: string;
}

/** A project, its one user, and its resources by ID. */
export interface Project {
  projectId: string;
  projectName: string;
  user: { id: string; name: string; password: string };
  /** Delete one, and Keystone answers 404. */
  applicationCredentials: Map<string, { name: string; secret: string }>;
  /** What the user's roles allow. A token keeps those that it was issued with. */
  mayRead: Set<Service>;
  catalog: Endpoint[];
  tokenLifeMs: number;
  /** How far the `Date` of its services' replies is ahead of the real time. */
  clockAheadMs?: number;
  /** Tokens of an earlier epoch are refused. */
  tokenEpoch: number;
  /** Nova's. -1 is no limit. Under unified limits 0 may be none too, so servers are not held to it. */
  quota: { cores: number; instances: number };
  /** What Nova's policy shows of `host_status`. By default a tenant sees none. */
  showsHostStatus?: 'any' | 'unknown-only';
  /** The 96 of 2.96. */
  newestMicroversion: number;
  networks: Map<string, Resource>;
  subnets: Map<string, Resource>;
  ports: Map<string, Port>;
  routers: Map<string, Resource>;
  loadBalancers: Map<string, LoadBalancer>;
  servers: Map<string, Server>;
}

export interface Token {
  project: Project;
  mayRead: ReadonlySet<Service>;
  epoch: number;
  expiresAt: number;
}

export class Cloud {
  readonly projects: Project[] = [];
  readonly tokens = new Map<string, Token>();
}

export const isValid = (token: Token | undefined): token is Token =>
  token !== undefined && token.epoch === token.project.tokenEpoch && Date.now() < token.expiresAt;
