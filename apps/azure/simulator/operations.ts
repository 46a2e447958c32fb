// Resource Manager's read operations.
import {
  aksClusterBody,
  deploymentBody,
  instanceView,
  machineBody,
  resourceBody,
  scaleSetBody,
  scaleSetId,
  SUBNET_SIZE,
  subnetBody,
  subnetId,
  type Group,
  type Place,
  type WithName,
} from './bodies.ts';
import type { Named, Subscription } from './cloud.ts';
import { armError, ok, type Reply } from './reply.ts';
import type { ArmOperation, Route } from './routes.ts';

export interface ArmRequest {
  route: Route;
  url: URL;
  authorization: string | undefined;
  pageSize: number;
}

type Operation = (group: Group, request: ArmRequest) => Reply;
type Body<T> = (place: Place, found: WithName<T>) => object;

const placeOf = ({ subscriptionId, type }: Route, group: string): Place => ({
  groupId: `/subscriptions/${subscriptionId}/resourceGroups/${group}`,
  type,
});

const unknownType = () =>
  armError(404, 'InvalidResourceType', 'The resource type could not be found.');

const notFound = (route: Route, group: Group, code = 'ResourceNotFound'): Reply =>
  armError(
    404,
    code,
    `The Resource '${route.type}/${route.name}' under resource group '${group.name}' was not found.`,
  );

function page<T>(all: readonly T[], { url, pageSize }: ArmRequest, body: (item: T) => object) {
  const start = Number(url.searchParams.get('$skiptoken'));
  const end = start + pageSize;
  const next = new URL(url);
  next.searchParams.set('$skiptoken', String(end));
  return ok({
    value: all.slice(start, end).map(body),
    nextLink: end < all.length ? next.href : undefined,
  });
}

const listed = <T extends object>(resources: Named<T>) =>
  resources.values().filter((found) => !('isUnlisted' in found && found.isUnlisted));

const get =
  <T extends object>(from: (group: Group) => Named<T>, body: Body<T>, code?: string): Operation =>
  (group, { route }) => {
    const found = from(group).get(route.name);
    return found ? ok(body(placeOf(route, group.name), found)) : notFound(route, group, code);
  };

const list =
  <T extends object>(from: (group: Group) => Named<T>, body: Body<T>): Operation =>
  (group, request) =>
    page(listed(from(group)), request, (found) => body(placeOf(request.route, group.name), found));

const wantsStatus = (url: URL) => url.searchParams.get('$expand')?.toLowerCase() === 'instanceview';
const networkOf = ({ name }: { name: string }) => name.split('/')[0] ?? '';

export const inGroup: Record<ArmOperation, Operation> = {
  getDeployment: get((group) => group.deployments, deploymentBody, 'DeploymentNotFound'),
  listDeployments: list((group) => group.deployments, deploymentBody),
  getSubnet: get((group) => group.subnets, subnetBody, 'NotFound'),
  getLoadBalancer: get((group) => group.loadBalancers, resourceBody),
  listLoadBalancers: list((group) => group.loadBalancers, resourceBody),
  getScaleSet: get((group) => group.scaleSets, scaleSetBody),
  listScaleSets: list((group) => group.scaleSets, scaleSetBody),
  getAksCluster: get((group) => group.aksClusters, aksClusterBody),
  listAksClusters: list((group) => group.aksClusters, aksClusterBody),
  listVirtualMachines: (group, request) => listMachines([group], request),
  listUsages: unknownType,

  listVirtualNetworks(group, request) {
    const place = placeOf(request.route, group.name);
    const subnets = listed(group.subnets);
    return page([...new Set(subnets.map(networkOf))], request, (name) =>
      resourceBody(
        place,
        { name, state: 'Succeeded', tags: group.virtualNetworks.get(name)?.tags },
        { subnets: subnets.filter((s) => networkOf(s) === name).map((s) => subnetBody(place, s)) },
      ),
    );
  },

  listAddressUsages(group, request) {
    const { route } = request;
    const subnets = listed(group.subnets).filter(
      (subnet) => networkOf(subnet).toLowerCase() === route.name.toLowerCase(),
    );
    return page(subnets, request, ({ name, usedAddresses = 0 }) => ({
      id: subnetId(placeOf(route, group.name), name),
      name: { value: 'SubnetSpace', localizedValue: 'Subnet size and usage' },
      currentValue: usedAddresses,
      limit: usedAddresses < 0 ? -1 : SUBNET_SIZE,
      unit: 'Count',
    }));
  },

  listInstances(group, request) {
    const { route, url } = request;
    const set = group.scaleSets.get(route.name);
    if (!set) return notFound(route, group, 'ParentResourceNotFound');
    if (set.mode === 'Flexible') {
      const text = 'The operation is not allowed on a Virtual Machine Scale Set in Flexible mode.';
      return armError(400, 'BadRequest', text);
    }
    const place = placeOf(route, group.name);
    return page([...(set.instances ?? []).entries()], request, ([index, instance]) => ({
      ...machineBody(place, { ...instance, name: `${set.name}_${index}` }, wantsStatus(url)),
      id: `${scaleSetId(place, set.name)}/virtualMachines/${index}`,
      instanceId: String(index),
    }));
  },

  getVirtualMachine: (group, request) =>
    get(
      ({ virtualMachines }) => virtualMachines,
      (place, found) => machineBody(place, found, wantsStatus(request.url)),
    )(group, request),

  getInstanceView: get(
    (group) => group.virtualMachines,
    (_, found) => instanceView(found),
  ),
};

export function inSubscription(subscription: Subscription, request: ArmRequest): Reply {
  const { operation, name: location } = request.route;
  if (operation === 'listVirtualMachines')
    return listMachines(subscription.groups.values(), request);
  if (operation !== 'listUsages') return unknownType();

  const cores = subscription.cores.get(location);
  if (!cores) {
    const text = `No registered resource provider found for location '${location}' for type 'locations/usages'.`;
    return armError(400, 'NoRegisteredProviderFound', text);
  }
  const usages = [
    ['availabilitySets', 'Availability Sets', { used: 0, limit: 2500 }],
    ['lowPriorityCores', 'Total Regional Low-priority vCPUs', { used: 0, limit: 10_000 }],
    ['cores', 'Total Regional vCPUs', cores],
  ] as const;
  return page(usages, request, ([value, localizedValue, { used, limit }]) => ({
    name: { value, localizedValue },
    currentValue: used,
    limit,
    unit: 'Count',
  }));
}

function listMachines(groups: Group[], request: ArmRequest): Reply {
  const { route, url } = request;
  const query = url.searchParams;
  const filter = query.get('$filter')?.toLowerCase();
  if (wantsStatus(url) && !filter && query.get('useResourceGraph') !== 'true') {
    const text = 'Expand Instance View is only supported when a scale set filter is applied.';
    return armError(400, 'BadRequest', text);
  }
  const isStatusOnly = route.group === undefined && query.get('statusOnly') === 'true';
  const all = groups.flatMap((group) => {
    // Lists give the resource group in capitals.
    const place = placeOf(route, group.name.toUpperCase());
    const filterFor = (set = '') => `'virtualMachineScaleSet/id' eq '${scaleSetId(place, set)}'`;
    return listed(group.virtualMachines)
      .filter(({ scaleSet }) => !filter || filter === filterFor(scaleSet).toLowerCase())
      .map((machine) => ({ place, machine }));
  });
  return page(all, request, ({ place, machine }) =>
    isStatusOnly
      ? machineBody(place, { ...machine, tags: undefined }, true)
      : machineBody(place, machine, wantsStatus(url)),
  );
}
