// What is read beside the collections: Nova's limits, and a load balancer's status tree.
import type { Call } from './calls.ts';
import type { Pool, Project, Service } from './cloud.ts';
import { errorOf, ok, type Reply } from './reply.ts';

interface Summary {
  service: Service;
  operation: Call['operation'];
  path: RegExp;
  answer: (project: Project, id: string) => Reply;
}

/** Each server has one core. */
function limits({ servers, quota }: Project): Reply {
  const used = [...servers.values()].filter(({ status }) => status !== 'DELETED').length;
  const absolute = {
    maxTotalCores: quota.cores,
    maxTotalInstances: quota.instances,
    maxTotalRAMSize: 51_200,
    totalCoresUsed: used,
    totalInstancesUsed: used,
    totalRAMUsed: used * 512,
  };
  return ok({ limits: { rate: [], absolute } });
}

const statusOf = ({ status = 'ACTIVE', operatingStatus = 'ONLINE' }) => ({
  provisioning_status: status,
  operating_status: operatingStatus,
});

const listenerOf = ({ name, members }: Pool) => ({
  id: `listener-${name}`,
  ...statusOf({}),
  pools: [{ id: `pool-${name}`, name, ...statusOf({}), members: members.map(statusOf) }],
});

function statusTree({ loadBalancers }: Project, id: string): Reply {
  const balancer = loadBalancers.get(id);
  if (!balancer || balancer.status === 'DELETED') {
    return errorOf('load-balancer', 404, `Load Balancer ${id} not found.`);
  }
  const listeners = (balancer.pools ?? []).map(listenerOf);
  return ok({ statuses: { loadbalancer: { id, ...statusOf(balancer), listeners } } });
}

export const summaries: Summary[] = [
  {
    service: 'compute',
    operation: 'getLimits',
    path: /^\/compute\/v2(?:\.1)?(?:\/[0-9a-f]{32})?\/limits$/,
    answer: limits,
  },
  {
    service: 'load-balancer',
    operation: 'getLoadBalancerStatus',
    path: /^\/load-balancer\/v2(?:\.0)?\/lbaas\/loadbalancers\/([^/]+)\/status$/,
    answer: statusTree,
  },
];
