import type { Ec2Instance } from './cloud.ts';
import { eventsSetOf, filterStatuses } from './instance-status.ts';
import { ApiError, listParam, type Actions, type Query } from './protocol.ts';

const MAX_FILTER_VALUES = 200;
const MAX_STATUS_IDS = 100;

interface Kind {
  /** The parameter that lists IDs, and the filter that does, if there is one. */
  param: string;
  filter?: string;
  notFound: string;
}

const wildcard = (value: string) =>
  new RegExp(
    `^${value
      .replace(/[^\w*?]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.?')}$`,
  );

function filtered(params: URLSearchParams, kind: Kind, all: ReadonlyMap<string, unknown>) {
  const name = params.get('Filter.1.Name');
  if (name === null) return undefined;
  if (name !== kind.filter || params.has('Filter.2.Name')) {
    throw new ApiError(400, 'InvalidParameterValue', `The filter '${name}' is invalid`);
  }
  const values = listParam(params, 'Filter.1.Value');
  if (values.length > MAX_FILTER_VALUES) {
    const text = `The maximum number of filter values specified on a single call is ${MAX_FILTER_VALUES}`;
    throw new ApiError(400, 'FilterLimitExceeded', text);
  }
  return values.flatMap((value) =>
    /[*?]/.test(value) ? [...all.keys()].filter((id) => wildcard(value).test(id)) : value,
  );
}

/** One page of what a request selects. An unknown ID fails it, unless the ID is in a filter. */
function select<Value>({ params, pageSize }: Query, kind: Kind, all: ReadonlyMap<string, Value>) {
  const ids = listParam(params, kind.param);
  if (ids.length > 0 && params.has('MaxResults')) {
    const text = `The parameter ${kind.param} cannot be used with the parameter maxResults`;
    throw new ApiError(400, 'InvalidParameterCombination', text);
  }
  const missing = ids.filter((id) => !all.has(id));
  if (missing.length > 0) {
    throw new ApiError(400, kind.notFound, `The IDs '${missing.join(', ')}' do not exist`);
  }
  const chosen = filtered(params, kind, all) ?? (ids.length > 0 ? ids : all.keys());
  const entries = [...new Set(chosen)].flatMap((id) => {
    const value = all.get(id);
    return value === undefined ? [] : [{ id, ...value }];
  });
  // A page may be shorter than MaxResults and still not be the last.
  const size = params.has('MaxResults')
    ? Math.min(Number(params.get('MaxResults')), pageSize)
    : Infinity;
  const start = Number(atob(params.get('NextToken') ?? ''));
  const nextToken = start + size < entries.length ? btoa(String(start + size)) : undefined;
  return { page: entries.slice(start, start + size), nextToken };
}

const stateCodes: Record<string, number> = {
  pending: 0,
  running: 16,
  'shutting-down': 32,
  terminated: 48,
  stopping: 64,
  stopped: 80,
};
const stateOf = ({ state }: Ec2Instance) => ({ code: stateCodes[state], name: state });
const statusOf = ({ state }: Ec2Instance, status = 'ok') => ({
  status: state === 'running' ? status : 'not-applicable',
});

const instance = { param: 'InstanceId', notFound: 'InvalidInstanceID.NotFound' };

export const ec2: Actions = {
  DescribeVpcs(query) {
    const kind = { param: 'VpcId', filter: 'vpc-id', notFound: 'InvalidVpcID.NotFound' };
    const { page, nextToken } = select(query, kind, query.resources.vpcs);
    const vpcSet = page.map(({ id, state }) => ({ vpcId: id, state, cidrBlock: '10.0.0.0/16' }));
    return { vpcSet, nextToken };
  },

  DescribeSubnets(query) {
    const kind = { param: 'SubnetId', filter: 'subnet-id', notFound: 'InvalidSubnetID.NotFound' };
    const { page, nextToken } = select(query, kind, query.resources.subnets);
    const subnetSet = page.map(({ id, state, freeAddresses = 251 }) => ({
      subnetId: id,
      state,
      availableIpAddressCount: freeAddresses,
    }));
    return { subnetSet, nextToken };
  },

  DescribeSecurityGroups(query) {
    const kind = { param: 'GroupId', filter: 'group-id', notFound: 'InvalidGroup.NotFound' };
    const { page, nextToken } = select(query, kind, query.resources.securityGroups);
    return { securityGroupInfo: page.map(({ id }) => ({ groupId: id })), nextToken };
  },

  DescribeInstances(query) {
    const kind = { ...instance, filter: 'instance-id' };
    const { page, nextToken } = select(query, kind, query.resources.instances);
    const reservationSet = page.map((found) => ({
      reservationId: found.id.replace('i-', 'r-'),
      ownerId: query.key.principal.home.accountId,
      instancesSet: [
        {
          instanceId: found.id,
          instanceType: 'm7i.large',
          instanceState: stateOf(found),
          launchTime: found.launchedAt?.toISOString(),
          hibernationOptions: { configured: String(found.canHibernate ?? false) },
          stateReason: found.stateReason && {
            code: found.stateReason.split(':')[0],
            message: found.stateReason,
          },
        },
      ],
    }));
    return { reservationSet, nextToken };
  },

  DescribeInstanceStatus(query) {
    const { params, resources } = query;
    const ids = listParam(params, 'InstanceId');
    if (ids.length > MAX_STATUS_IDS) {
      const text = `${ids.length} exceeds the maximum number of instance IDs (${MAX_STATUS_IDS})`;
      throw new ApiError(400, 'InvalidRequest', text);
    }
    const unheardOf = ids.find((id) => resources.instances.get(id)?.unknownToStatus);
    if (unheardOf) {
      throw new ApiError(400, instance.notFound, `The instance ID '${unheardOf}' does not exist`);
    }
    const { page, nextToken } = select(
      query,
      instance,
      filterStatuses(params, resources.instances),
    );
    const instanceStatusSet = page
      .filter(({ state }) => state === 'running' || params.get('IncludeAllInstances') === 'true')
      .map((found) => ({
        instanceId: found.id,
        instanceState: stateOf(found),
        eventsSet: eventsSetOf(found),
        systemStatus: statusOf(found, found.systemStatus),
        instanceStatus: statusOf(found, found.instanceStatus),
        attachedEbsStatus: statusOf(found, found.ebsStatus),
      }));
    return { instanceStatusSet, nextToken };
  },
};
