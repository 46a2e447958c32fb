import {
  DescribeLoadBalancersCommand,
  ElasticLoadBalancingV2Client,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import * as z from 'zod';
import { read, type AwsAccount } from './session.ts';

const state = z.object({ Code: z.string(), Reason: z.string().optional() });
export type LoadBalancerState = z.infer<typeof state>;

const reply = z
  .object({ LoadBalancers: z.array(z.object({ State: state })) })
  .transform(({ LoadBalancers }) => LoadBalancers[0]?.State);

export const getState = (
  account: AwsAccount,
  name: string,
): Promise<LoadBalancerState | undefined> =>
  read(account, {
    action: 'elasticloadbalancing:DescribeLoadBalancers',
    Client: ElasticLoadBalancingV2Client,
    send: (client, options) =>
      client.send(new DescribeLoadBalancersCommand({ Names: [name] }), options),
    reply,
  });
