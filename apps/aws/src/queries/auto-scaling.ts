import {
  AutoScalingClient,
  DescribeAutoScalingGroupsCommand,
  DescribeScalingActivitiesCommand,
  type DescribeAutoScalingGroupsCommandInput,
} from '@aws-sdk/client-auto-scaling';
import { sharedQuery, type Tags } from '@bellwether/core/provider';
import * as z from 'zod';
import { read, type AwsAccount } from '../sdk/session.ts';
import { inFittingPages } from './fitting-pages.ts';
import { byId, type Lookup } from './lookup.ts';
import { awsTags, filtersFor, matching } from './tags.ts';

/** AWS would take 100, but each comes with all its instances, and a reply has a cap. */
const GROUPS_PER_REPLY = 20;

const group = z
  .object({
    AutoScalingGroupName: z.string(),
    DesiredCapacity: z.int(),
    /** Given only while the group is being deleted. */
    Status: z.string().optional(),
    SuspendedProcesses: z.array(z.object({ ProcessName: z.string() })).default([]),
    Instances: z
      .array(
        z.object({
          LifecycleState: z.string(),
          HealthStatus: z.string().default('Healthy'),
          WeightedCapacity: z.coerce.number().positive().catch(1),
        }),
      )
      .default([]),
    Tags: awsTags,
  })
  .transform(({ AutoScalingGroupName: id, Tags: tags, ...rest }) => ({ id, tags, ...rest }));
export type Group = z.infer<typeof group>;

const groupPage = z
  .object({ AutoScalingGroups: z.array(group), NextToken: z.string().optional() })
  .transform((page) => ({ next: page.NextToken, items: page.AutoScalingGroups }));

function list(account: AwsAccount, which: DescribeAutoScalingGroupsCommandInput) {
  const action = 'autoscaling:DescribeAutoScalingGroups';
  const readPage = (MaxRecords: number, NextToken: string | undefined) => {
    const input = { ...which, MaxRecords, NextToken };
    return read(account, {
      action,
      Client: AutoScalingClient,
      send: (client, options) => client.send(new DescribeAutoScalingGroupsCommand(input), options),
      reply: groupPage,
    });
  };
  // It takes no more names than a page has room for.
  const least = which.AutoScalingGroupNames?.length ?? 1;
  const pageSize = { most: GROUPS_PER_REPLY, least };
  return inFittingPages(account.session, { action, pageSize, readPage });
}

export const groups: Lookup<Group> = {
  byId: {
    maxIds: GROUPS_PER_REPLY,
    // A name that does not exist is left out, and fails nothing.
    fetch: (names, account) => byId(list(account, { AutoScalingGroupNames: [...names] })),
  },
  byTags: sharedQuery((selector: Tags, account: AwsAccount) =>
    matching(selector, 'Auto Scaling groups', list(account, { Filters: filtersFor(selector) })),
  ),
};

const activity = z.object({
  StatusCode: z.string(),
  StatusMessage: z.string().optional(),
  Description: z.string().optional(),
  StartTime: z.date().optional(),
});
export type Activity = z.infer<typeof activity>;

const activitiesReply = z
  .object({ Activities: z.array(activity) })
  .transform(({ Activities }) => Activities);

/** Those under way, then the newest. */
export const recentActivities = sharedQuery((name: string, account: AwsAccount) => {
  const input = { AutoScalingGroupName: name, MaxRecords: 20 };
  return read(account, {
    action: 'autoscaling:DescribeScalingActivities',
    Client: AutoScalingClient,
    send: (client, options) => client.send(new DescribeScalingActivitiesCommand(input), options),
    reply: activitiesReply,
  });
});
