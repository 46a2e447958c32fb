// Classic load balancers.
import {
  DescribeInstanceHealthCommand,
  DescribeLoadBalancersCommand,
  DescribeTagsCommand,
  ElasticLoadBalancingClient as Client,
} from '@aws-sdk/client-elastic-load-balancing';
import type { Tags } from '@bellwether/core/provider';
import * as z from 'zod';
import { read } from '../sdk/session.ts';
import { describeAction, loadBalancersOf, type TargetGroup } from './load-balancers.ts';
import { awsTags } from './tags.ts';

// A classic load balancer has no state: one that exists is active.
const balancer = z
  .object({ LoadBalancerName: z.string() })
  .transform(({ LoadBalancerName: id }) => ({ id, ref: id, Code: 'active' }));

const balancerPage = z
  .object({ LoadBalancerDescriptions: z.array(balancer), NextMarker: z.string().optional() })
  .transform((page) => ({ next: page.NextMarker, items: page.LoadBalancerDescriptions }));

const tagsReply = z
  .object({ TagDescriptions: z.array(z.object({ LoadBalancerName: z.string(), Tags: awsTags })) })
  .transform(({ TagDescriptions }) =>
    TagDescriptions.map((found): [string, Tags] => [found.LoadBalancerName, found.Tags]),
  );

const target = z
  .object({ InstanceId: z.string(), State: z.string(), Description: z.string().optional() })
  .transform(({ InstanceId: id, State, Description: why }): TargetGroup['targets'][number] => {
    if (State === 'InService') return { id, health: 'healthy', why };
    // This API has no state for it.
    const isInitial = /\bregistration is still in progress|in pending state/i.test(why ?? '');
    return { id, health: isInitial ? 'initial' : 'other', why };
  });

const healthReply = z
  .object({ InstanceStates: z.array(target) })
  .transform(({ InstanceStates: targets }) => [{ targets }]);

export const loadBalancers = loadBalancersOf({
  describe(account, which) {
    const input = 'names' in which ? { LoadBalancerNames: which.names } : { Marker: which.marker };
    return read(account, {
      action: describeAction,
      Client,
      send: (client, options) => client.send(new DescribeLoadBalancersCommand(input), options),
      reply: balancerPage,
    });
  },
  tagsOf: (account, LoadBalancerNames) =>
    read(account, {
      action: 'elasticloadbalancing:DescribeTags',
      Client,
      send: (client, options) =>
        client.send(new DescribeTagsCommand({ LoadBalancerNames }), options),
      reply: tagsReply,
    }),
  targetGroupsOf: (account, LoadBalancerName) =>
    read(account, {
      action: 'elasticloadbalancing:DescribeInstanceHealth',
      Client,
      send: (client, options) =>
        client.send(new DescribeInstanceHealthCommand({ LoadBalancerName }), options),
      reply: healthReply,
    }),
});
