// Application, network and gateway load balancers.
import {
  DescribeLoadBalancersCommand,
  DescribeTagsCommand,
  DescribeTargetGroupsCommand,
  DescribeTargetHealthCommand,
  ElasticLoadBalancingV2Client as Client,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { itemsOf, type Tags } from '@bellwether/core/provider';
import * as z from 'zod';
import { hasCode } from '../failures.ts';
import { read, type AwsAccount } from '../sdk/session.ts';
import { describeAction, loadBalancersOf, type TargetGroup } from './load-balancers.ts';
import { awsTags } from './tags.ts';

const paged = z.object({ NextMarker: z.string().optional() });

const balancer = z
  .object({
    LoadBalancerName: z.string(),
    LoadBalancerArn: z.string(),
    State: z.object({ Code: z.string(), Reason: z.string().optional() }),
  })
  .transform(({ LoadBalancerName: id, LoadBalancerArn: ref, State }) => ({ id, ref, ...State }));

const balancerPage = paged
  .extend({ LoadBalancers: z.array(balancer) })
  .transform((page) => ({ next: page.NextMarker, items: page.LoadBalancers }));

const tagsReply = z
  .object({ TagDescriptions: z.array(z.object({ ResourceArn: z.string(), Tags: awsTags })) })
  .transform(({ TagDescriptions }) =>
    TagDescriptions.map((found): [string, Tags] => [found.ResourceArn, found.Tags]),
  );

const groupPage = paged
  .extend({
    TargetGroups: z.array(z.object({ TargetGroupName: z.string(), TargetGroupArn: z.string() })),
  })
  .transform((page) => ({ next: page.NextMarker, items: page.TargetGroups }));

const target = z
  .object({
    Target: z.object({ Id: z.string() }),
    TargetHealth: z.object({
      State: z.string(),
      Reason: z.string().optional(),
      Description: z.string().optional(),
    }),
  })
  .transform(({ Target, TargetHealth }): TargetGroup['targets'][number] => {
    const { Reason, Description: why } = TargetHealth;
    // A target with no health check gets requests all the same. That is the default for Lambda.
    const state = Reason === 'Target.HealthCheckDisabled' ? 'healthy' : TargetHealth.State;
    return {
      id: Target.Id,
      health: state === 'healthy' || state === 'initial' ? state : 'other',
      why,
    };
  });

const healthReply = z
  .object({ TargetHealthDescriptions: z.array(target) })
  .transform(({ TargetHealthDescriptions }) => TargetHealthDescriptions);

function listTargetGroups(account: AwsAccount, LoadBalancerArn: string) {
  const action = 'elasticloadbalancing:DescribeTargetGroups';
  return itemsOf(action, (Marker) =>
    read(account, {
      action,
      Client,
      send: (client, options) =>
        client.send(new DescribeTargetGroupsCommand({ LoadBalancerArn, Marker }), options),
      reply: groupPage,
    }),
  );
}

async function targetGroupsOf(account: AwsAccount, arn: string): Promise<TargetGroup[]> {
  const groups: TargetGroup[] = [];
  for await (const { TargetGroupName: name, TargetGroupArn } of listTargetGroups(account, arn)) {
    try {
      const targets = await read(account, {
        action: 'elasticloadbalancing:DescribeTargetHealth',
        Client,
        send: (client, options) =>
          client.send(new DescribeTargetHealthCommand({ TargetGroupArn }), options),
        reply: healthReply,
      });
      groups.push({ name, targets });
    } catch (error) {
      // It was deleted since the list.
      if (!hasCode(error, 'TargetGroupNotFound')) throw error;
    }
  }
  return groups;
}

export const loadBalancers = loadBalancersOf({
  describe(account, which) {
    const input = 'names' in which ? { Names: which.names } : { Marker: which.marker };
    return read(account, {
      action: describeAction,
      Client,
      send: (client, options) => client.send(new DescribeLoadBalancersCommand(input), options),
      reply: balancerPage,
    });
  },
  tagsOf: (account, ResourceArns) =>
    read(account, {
      action: 'elasticloadbalancing:DescribeTags',
      Client,
      send: (client, options) => client.send(new DescribeTagsCommand({ ResourceArns }), options),
      reply: tagsReply,
    }),
  targetGroupsOf,
});
