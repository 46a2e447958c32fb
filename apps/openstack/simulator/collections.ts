// The collections of Neutron, Octavia and Nova, and how they differ.
import type { LoadBalancer, Port, Project, Resource, Server, Service } from './cloud.ts';

export type Stored = Server & LoadBalancer & Port;

export interface Collection {
  service: Service;
  resource: 'Network' | 'Subnet' | 'Port' | 'Router' | 'LoadBalancer' | 'Server';
  /** Captures the ID, if the path has one. */
  path: RegExp;
  stored: (project: Project) => Map<string, Stored>;
  /** Whether a list with this query holds the item. Unknown filters are ignored. */
  lists: (id: string, item: Stored, query: URLSearchParams) => boolean;
  view: (item: Stored, asker: { project: Project; microversion: number }) => object;
  notFound: (id: string) => string;
}

const exactly = (id: string, { name = '', status }: Resource, query: URLSearchParams) =>
  status !== 'DELETED' &&
  Object.entries({ id, name }).every(
    ([field, value]) => !query.has(field) || query.getAll(field).includes(value),
  );

const neutron = (
  resource: 'Network' | 'Subnet' | 'Port' | 'Router',
  stored: Collection['stored'],
) =>
  ({
    service: 'network',
    resource,
    path: new RegExp(`^/network/v2\\.0/${resource.toLowerCase()}s(?:/([^/]+))?$`),
    stored,
    lists: exactly,
    view: ({ status = 'ACTIVE', adminStateUp = true }) =>
      resource === 'Subnet'
        ? { ip_version: 4, allocation_pools: [{ start: '10.0.0.2', end: '10.0.0.6' }] }
        : { status, admin_state_up: adminStateUp },
    notFound: (id) => `${resource} ${id} could not be found${resource === 'Router' ? '' : '.'}`,
  }) satisfies Collection;

const powerStates: Record<string, number> = {
  BUILD: 0,
  PAUSED: 3,
  SHUTOFF: 4,
  SHELVED: 4,
  SHELVED_OFFLOADED: 4,
  SOFT_DELETED: 4,
  SUSPENDED: 4,
};

function hostStatusFor({ showsHostStatus }: Project, microversion: number, status: string) {
  const mayShow = showsHostStatus === 'any' || (showsHostStatus && status === 'UNKNOWN');
  return microversion >= 16 && mayShow ? status : undefined;
}

export const collections: Collection[] = [
  neutron('Network', ({ networks }) => networks),
  neutron('Subnet', ({ subnets }) => subnets),
  {
    ...neutron('Port', ({ ports }) => ports),
    lists: (_id, { fixedIps = [] }, query) =>
      query
        .getAll('fixed_ips')
        .every((term) => fixedIps.some((ip) => term === `subnet_id=${ip.subnet_id}`)),
    view: ({ fixedIps = [] }) => ({ fixed_ips: fixedIps }),
  },
  neutron('Router', ({ routers }) => routers),
  {
    service: 'load-balancer',
    resource: 'LoadBalancer',
    path: /^\/load-balancer\/v2(?:\.0)?\/lbaas\/loadbalancers(?:\/([^/]+))?$/,
    stored: ({ loadBalancers }) => loadBalancers,
    lists: exactly,
    view: ({ status = 'ACTIVE', operatingStatus = 'ONLINE', adminStateUp = true }) => ({
      provisioning_status: status,
      operating_status: operatingStatus,
      admin_state_up: adminStateUp,
    }),
    notFound: (id) => `Load Balancer ${id} not found.`,
  },
  {
    service: 'compute',
    resource: 'Server',
    path: /^\/compute\/v2(?:\.1)?(?:\/[0-9a-f]{32})?\/servers\/(?:detail|([^/]+))$/,
    stored: ({ servers }) => servers,
    lists(_id, { name = '', status, unlisted, updatedAt = Infinity }, query) {
      const [since, pattern] = [query.get('changes-since'), query.get('name')];
      if (unlisted || (pattern && !new RegExp(pattern).test(name))) return false;
      return since ? updatedAt >= Date.parse(since) : !status?.endsWith('DELETED');
    },
    view: (
      {
        status = 'ACTIVE',
        taskState = null,
        fault,
        updatedAt = Date.now(),
        metadata = {},
        details,
        powerState = powerStates[status] ?? 1,
        hostStatus = 'UP',
      },
      { project, microversion },
    ) => ({
      metadata,
      ...details,
      status,
      'OS-EXT-STS:task_state': taskState,
      'OS-EXT-STS:power_state': powerState,
      host_status: hostStatusFor(project, microversion, hostStatus),
      updated: new Date(updatedAt).toISOString().replace(/\.\d+/, ''),
      fault: fault === undefined ? undefined : { code: 500, message: fault },
    }),
    notFound: (id) => `Instance ${id} could not be found.`,
  },
];

export const singularOf = ({ resource }: Collection): string => resource.toLowerCase();
