import {
  inChunks,
  pinned,
  type DiscoveredCheck,
  type TerraformState,
} from '@bellwether/core/provider';
import * as z from 'zod';
import type { Choice } from '../clouds/cloud.ts';
import { serverTags, uuid, type OpenStackSpec } from '../kind.ts';

type Check = DiscoveredCheck<OpenStackSpec>;

const MAX_IDS = 1000;

const text = z.string().nullish();
const resource = z.object({ id: uuid, name: text, region: text });
// Not its metadata, where people put passwords and join tokens.
const instance = resource.extend({ tags: z.array(z.string()).nullish(), power_state: text });

type Resource = z.infer<typeof resource> & { address: string };

const isMeantToRun = ({ power_state: state }: z.infer<typeof instance>) =>
  !/^(shutoff|paused|suspended|shelved)/.test(state ?? '');

/** A check for each region. What one section has no room for, such as a second network, gets its own. */
export function checksInState(
  state: TerraformState,
  scope: Choice,
  note: (text: string) => void,
): Check[] {
  const singular = {
    network: state.resources(['openstack_networking_network_v2'], resource),
    router: state.resources(['openstack_networking_router_v2'], resource),
    loadBalancer: state.resources(['openstack_lb_loadbalancer_v2'], resource),
  };
  const subnets = state.resources(['openstack_networking_subnet_v2'], resource);
  const instances = state.resources(['openstack_compute_instance_v2'], instance);
  for (const { address } of instances.filter((each) => !isMeantToRun(each))) {
    note(`Passing over ${address}: the state has it stopped.`);
  }
  const withMembers = balancersWithMembers(state);
  for (const { address } of singular.loadBalancer.filter(({ id }) => !withMembers.has(id))) {
    note(`Leaving out minHealthyTargets: the state gives ${address} no members.`);
  }

  const regionOf = ({ region }: Resource) => (region?.length ? region : scope.region);
  const all = [...Object.values(singular).flat(), ...subnets, ...instances];
  return [...new Set(all.map(regionOf))].sort().flatMap((region) => {
    const isHere = (each: Resource) => regionOf(each) === region;
    const checkOf = (name: string, sections: Partial<OpenStackSpec>): Check => ({
      name,
      spec: { cloud: scope.cloud, region, ...sections },
    });
    const shared: Partial<OpenStackSpec> = {};
    const apart: Check[] = [];
    for (const section of ['network', 'router', 'loadBalancer'] as const) {
      const found = singular[section].filter(isHere);
      for (const { id, name, address } of found) {
        const wanted = { id, ...(withMembers.has(id) && { minHealthyTargets: 1 }) };
        if (found.length === 1) shared[section] = wanted;
        else apart.push(checkOf(name?.length ? name : address, { [section]: wanted }));
      }
    }
    const name = region ?? scope.cloud;
    const lists = {
      subnets: byIds(subnets.filter(isHere)).map((part) => ({ ...part, minFreeAddresses: 1 })),
      servers: serverSections(instances.filter(isHere)),
    };
    for (const section of ['subnets', 'servers'] as const) {
      const [first, ...rest] = lists[section];
      shared[section] = first;
      apart.push(...rest.map((part) => checkOf(`${name}-${section}`, { [section]: part })));
    }
    const hasShared = Object.values(shared).some(Boolean);
    return hasShared ? [checkOf(name, shared), ...apart] : apart;
  });
}

function byIds(found: readonly { id: string }[]) {
  const ids = [...new Set(found.map(({ id }) => id))].sort();
  return inChunks(ids, MAX_IDS).map((part) => ({ ids: part }));
}

/** The tags that all running servers share outlast their IDs, unless a stopped one has them too. */
function serverSections(instances: readonly z.infer<typeof instance>[]) {
  const running = instances.filter(isMeantToRun);
  const tags = (running[0]?.tags ?? [])
    .filter((tag) => running.every((each) => each.tags?.includes(tag)))
    .sort();
  const matches = instances.filter((each) => tags.every((tag) => each.tags?.includes(tag)));
  const fits = serverTags.safeParse(tags).success && matches.length === running.length;
  return fits ? [{ tags, minReady: pinned(running.length) }] : byIds(running);
}

/** The IDs of the load balancers with a listener whose pool has members in the state. */
function balancersWithMembers(state: TerraformState): Set<string> {
  const members = state.resources(
    ['openstack_lb_member_v2', 'openstack_lb_members_v2'],
    z.object({ pool_id: z.string() }),
  );
  const pools = state
    .resources(['openstack_lb_pool_v2'], z.object({ id: z.string(), listener_id: text }))
    .filter(({ id }) => members.some((member) => member.pool_id === id));
  const listeners = state.resources(
    ['openstack_lb_listener_v2'],
    z.object({ id: z.string(), loadbalancer_id: z.string(), default_pool_id: text }),
  );
  return new Set(
    listeners
      .filter((each) =>
        pools.some((p) => p.listener_id === each.id || p.id === each.default_pool_id),
      )
      .map((each) => each.loadbalancer_id),
  );
}
