import type { Ec2Instance, Tagged } from '../cloud.ts';
import { filterOf, type Fields } from './filters.ts';
import { eventsSetOf, filterStatuses } from './instance-status.ts';
import { ApiError, listParam, pageOf, type Actions, type Query } from '../protocol.ts';

const MAX_STATUS_IDS = 100;

interface Kind {
  /** The parameter that lists IDs, and the filter that does, if there is one. */
  param: string;
  filter?: string;
  notFound: string;
}

/** One page of what a request selects. An unknown ID fails it, unless the ID is in a filter. */
function select<Value extends Tagged>(
  { params, pageSize }: Query,
  kind: Kind,
  all: ReadonlyMap<string, Value>,
  fields?: Fields<Value>,
) {
  const ids = listParam(params, kind.param);
  if (ids.length > 0 && params.has('MaxResults')) {
    const text = `The parameter ${kind.param} cannot be used with the parameter maxResults`;
    throw new ApiError(400, 'InvalidParameterCombination', text);
  }
  if (params.has('MaxResults') && Number(params.get('MaxResults')) < 5) {
    throw new ApiError(400, 'InvalidParameterValue', 'maxResults must be at least 5');
  }
  const missing = ids.filter((id) => !all.has(id));
  if (missing.length > 0) {
    throw new ApiError(400, kind.notFound, `The IDs '${missing.join(', ')}' do not exist`);
  }
  const matches = filterOf(params, 'ec2', { [kind.filter ?? '']: (id) => id, ...fields });
  // Spares a benchmark a pass over every resource for each call.
  const inFilter =
    params.get('Filter.1.Name') === kind.filter ? listParam(params, 'Filter.1.Value') : ids;
  const isExact = inFilter.length > 0 && inFilter.every((id) => /^[\w-]+$/.test(id));
  const entries = [...new Set(isExact ? inFilter : all.keys())].flatMap((id) => {
    const value = all.get(id);
    return value && matches(id, value) ? [{ id, ...value }] : [];
  });
  // A page may be shorter than MaxResults and still not be the last.
  const size = params.has('MaxResults')
    ? Math.min(Number(params.get('MaxResults')), pageSize)
    : Infinity;
  const { page, next } = pageOf(entries, params.get('NextToken'), size);
  return { page, nextToken: next };
}

/** EC2 leaves the element out when there are none. */
const tagSetOf = ({ tags }: Tagged) =>
  tags && Object.entries(tags).map(([key, value]) => ({ key, value }));

const isShown = ({ params }: Query, { isHidden }: Ec2Instance) =>
  !isHidden || params.get('IncludeManagedResources') === 'true';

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

const interfacesOf = ({ addresses }: Ec2Instance) =>
  addresses && [
    {
      privateIpAddressesSet: Array.from({ length: addresses }, (_, index) => ({
        privateIpAddress: `192.168.${100 + (index >> 8)}.${index % 256}`,
        privateDnsName: `ip-192-168-${100 + (index >> 8)}-${index % 256}.eu-west-1.compute.internal`,
        primary: String(index === 0),
      })),
    },
  ];

const instance = { param: 'InstanceId', notFound: 'InvalidInstanceID.NotFound' };

export const ec2: Actions = {
  DescribeVpcs(query) {
    const kind = { param: 'VpcId', filter: 'vpc-id', notFound: 'InvalidVpcID.NotFound' };
    const { page, nextToken } = select(query, kind, query.resources.vpcs);
    const vpcSet = page.map(({ id, state, tags }) => ({
      vpcId: id,
      state,
      cidrBlock: '10.0.0.0/16',
      tagSet: tagSetOf({ tags }),
    }));
    return { vpcSet, nextToken };
  },

  DescribeSubnets(query) {
    const kind = { param: 'SubnetId', filter: 'subnet-id', notFound: 'InvalidSubnetID.NotFound' };
    const { page, nextToken } = select(query, kind, query.resources.subnets);
    const subnetSet = page.map(({ id, state, freeAddresses = 251, tags }) => ({
      tagSet: tagSetOf({ tags }),
      subnetId: id,
      state,
      availableIpAddressCount: freeAddresses,
    }));
    return { subnetSet, nextToken };
  },

  DescribeSecurityGroups(query) {
    const kind = { param: 'GroupId', filter: 'group-id', notFound: 'InvalidGroup.NotFound' };
    const { page, nextToken } = select(query, kind, query.resources.securityGroups);
    return {
      securityGroupInfo: page.map(({ id, tags }) => ({ groupId: id, tagSet: tagSetOf({ tags }) })),
      nextToken,
    };
  },

  DescribeNatGateways(query) {
    const kind = {
      param: 'NatGatewayId',
      filter: 'nat-gateway-id',
      notFound: 'NatGatewayNotFound',
    };
    const { page, nextToken } = select(query, kind, query.resources.natGateways);
    const natGatewaySet = page.map(({ id, state, failure, tags }) => ({
      natGatewayId: id,
      state,
      failureCode: failure?.code,
      failureMessage: failure?.message,
      tagSet: tagSetOf({ tags }),
    }));
    return { natGatewaySet, nextToken };
  },

  DescribeInstances(query) {
    const kind = { ...instance, filter: 'instance-id' };
    const { page, nextToken } = select(query, kind, query.resources.instances, {
      'instance-state-name': (_, { state }) => state,
    });
    const reservationSet = page
      .filter((found) => isShown(query, found))
      .map((found) => ({
        reservationId: found.id.replace('i-', 'r-'),
        ownerId: query.key.principal.home.accountId,
        instancesSet: [
          {
            instanceId: found.id,
            tagSet: tagSetOf(found),
            instanceType: 'm7i.large',
            instanceState: stateOf(found),
            networkInterfaceSet: interfacesOf(found),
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
      .filter((found) => isShown(query, found))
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
