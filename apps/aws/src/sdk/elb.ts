import {
  DescribeLoadBalancersCommand,
  ElasticLoadBalancingClient,
} from '@aws-sdk/client-elastic-load-balancing';
import * as z from 'zod';
import type { LoadBalancerState } from './elbv2.ts';
import { read, type AwsAccount } from './session.ts';

// A classic load balancer has no state: one that exists is active.
const reply = z
  .object({ LoadBalancerDescriptions: z.array(z.object({ LoadBalancerName: z.string() })) })
  .transform(({ LoadBalancerDescriptions: [found] }) => found && { Code: 'active' });

export const getState = (
  account: AwsAccount,
  name: string,
): Promise<LoadBalancerState | undefined> =>
  read(account, {
    action: 'elasticloadbalancing:DescribeLoadBalancers',
    Client: ElasticLoadBalancingClient,
    send: (client, options) =>
      client.send(new DescribeLoadBalancersCommand({ LoadBalancerNames: [name] }), options),
    reply,
  });
