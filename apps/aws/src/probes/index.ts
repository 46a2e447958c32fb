import type { Probes } from '@bellwether/core/provider';
import type { AwsSpec } from '../kind.ts';
import type { Session } from '../sdk/session.ts';
import { autoScalingGroup } from './auto-scaling-group.ts';
import { eksCluster } from './eks-cluster.ts';
import { instances } from './instances.ts';
import { loadBalancer } from './load-balancer.ts';
import { natGateways, securityGroups, subnets, vpc } from './network.ts';

export const probes: Probes<AwsSpec, Session> = {
  vpc,
  subnets,
  securityGroups,
  natGateways,
  instances,
  autoScalingGroup,
  loadBalancer,
  eksCluster,
};
