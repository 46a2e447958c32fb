// Two APIs with one host and the same action names: the version tells them apart.
import type { Tagged } from '../cloud.ts';
import { ApiError, listParam, pageOf, tagsOf, type Actions, type Query } from '../protocol.ts';

const MAX_NAMES = 20;
const MAX_PAGE = 400;

export interface Target {
  /** As the API in question says it: `healthy` or `initial`, but `InService` for a classic one. */
  state: string;
  /** Such as `Target.HealthCheckDisabled`, for the state `unavailable`. */
  reason?: string;
  description?: string;
}

export interface LoadBalancer extends Tagged {
  state: string;
  reason?: string;
  /** By name. */
  targetGroups?: Record<string, Target[]>;
  /** It is listed, and deleted before its tags are asked for. */
  isVanishing?: boolean;
}

export interface ClassicLoadBalancer extends Tagged {
  instances?: Target[];
}

const notFound = () =>
  new ApiError(400, 'LoadBalancerNotFound', 'One or more load balancers not found');

/** One name that is unknown or reserved fails the call. */
function named<Value>(names: string[], all: ReadonlyMap<string, Value>): [string, Value][] {
  if (names.length > MAX_NAMES) {
    throw new ApiError(400, 'ValidationError', `You can specify at most ${MAX_NAMES} names`);
  }
  const reserved = names.find((name) => name.startsWith('internal-'));
  if (reserved) {
    const text = `The load balancer name '${reserved}' cannot begin with 'internal-'`;
    throw new ApiError(400, 'ValidationError', text);
  }
  return names.map((name) => {
    const value = all.get(name);
    if (value === undefined) throw notFound();
    return [name, value];
  });
}

function describe<Value>(query: Query, param: string, all: ReadonlyMap<string, Value>) {
  const names = listParam(query.params, param);
  if (names.length > 0) return { page: named(names, all), next: undefined };
  // IAM can't tell this from a call with names, but a gateway on the way could.
  if (query.key.principal.denied.has('elasticloadbalancing:DescribeLoadBalancers without names')) {
    throw new ApiError(403, 'AccessDenied', 'Not authorized to list every load balancer');
  }
  return pageOf([...all], query.params.get('Marker'), Math.min(MAX_PAGE, query.pageSize));
}

const identify = (name: string) => ({ LoadBalancerName: name, DNSName: `${name}.elb.example` });

export const elb: Actions = {
  DescribeLoadBalancers(query) {
    const all = query.resources.classicLoadBalancers;
    const { page, next } = describe(query, 'LoadBalancerNames.member', all);
    return { LoadBalancerDescriptions: page.map(([name]) => identify(name)), NextMarker: next };
  },

  DescribeTags: ({ params, resources }) => ({
    TagDescriptions: named(
      listParam(params, 'LoadBalancerNames.member'),
      resources.classicLoadBalancers,
    ).map(([name, balancer]) => ({ LoadBalancerName: name, Tags: tagsOf(balancer) })),
  }),

  DescribeInstanceHealth({ params, resources }) {
    const balancer = resources.classicLoadBalancers.get(params.get('LoadBalancerName') ?? '');
    if (!balancer) throw notFound();
    const InstanceStates = (balancer.instances ?? []).map(({ state, description }, index) => ({
      InstanceId: `i-${index}`,
      State: state,
      Description: description ?? 'N/A',
    }));
    return { InstanceStates };
  },
};

const ARN = 'arn:aws:elasticloadbalancing:eu-west-1:123456789012';
const arnOf = (name: string) => `${ARN}:loadbalancer/net/${name}/50dc6c495c0c9188`;
const nameIn = (arn: string | null) => arn?.split('/')[2] ?? '';

export const elbv2: Actions = {
  DescribeLoadBalancers(query) {
    const { page, next } = describe(query, 'Names.member', query.resources.loadBalancers);
    const LoadBalancers = page.map(([name, { state, reason }]) => ({
      ...identify(name),
      LoadBalancerArn: arnOf(name),
      Type: 'network',
      State: { Code: state, Reason: reason },
    }));
    return { LoadBalancers, NextMarker: next };
  },

  DescribeTags({ params, resources }) {
    const names = listParam(params, 'ResourceArns.member').map(nameIn);
    const TagDescriptions = named(names, resources.loadBalancers).map(([name, balancer]) => {
      if (balancer.isVanishing) throw notFound();
      return { ResourceArn: arnOf(name), Tags: tagsOf(balancer) };
    });
    return { TagDescriptions };
  },

  DescribeTargetGroups({ params, resources }) {
    const owner = nameIn(params.get('LoadBalancerArn'));
    const balancer = resources.loadBalancers.get(owner);
    if (!balancer) throw notFound();
    const TargetGroups = Object.keys(balancer.targetGroups ?? {}).map((name) => ({
      TargetGroupName: name,
      TargetGroupArn: `${ARN}:targetgroup/${name}/${owner}`,
    }));
    return { TargetGroups };
  },

  DescribeTargetHealth({ params, resources }) {
    const [, name = '', owner = ''] = params.get('TargetGroupArn')?.split('/') ?? [];
    const targets = resources.loadBalancers.get(owner)?.targetGroups?.[name];
    if (!targets) throw new ApiError(400, 'TargetGroupNotFound', 'Target group not found');
    const TargetHealthDescriptions = targets.map(({ state, reason, description }, index) => ({
      Target: { Id: `i-${index}`, Port: 443 },
      TargetHealth: { State: state, Reason: reason, Description: description },
    }));
    return { TargetHealthDescriptions };
  },
};
