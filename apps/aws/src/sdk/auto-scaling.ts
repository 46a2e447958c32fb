import {
  AutoScalingClient,
  DescribeAutoScalingGroupsCommand,
  DescribeScalingActivitiesCommand,
} from '@aws-sdk/client-auto-scaling';
import * as z from 'zod';
import { read, type AwsAccount } from './session.ts';

const group = z.object({
  AutoScalingGroupName: z.string(),
  DesiredCapacity: z.int(),
  /** Given only while the group is being deleted. */
  Status: z.string().optional(),
  Instances: z
    .array(
      z.object({
        LifecycleState: z.string(),
        HealthStatus: z.string().default('Healthy'),
        WeightedCapacity: z.coerce.number().positive().catch(1),
      }),
    )
    .default([]),
});
export type Group = z.infer<typeof group>;

const activity = z.object({
  StatusCode: z.string(),
  StatusMessage: z.string().optional(),
  StartTime: z.date().optional(),
});
export type Activity = z.infer<typeof activity>;

const groupsReply = z.object({ AutoScalingGroups: z.array(group) });
const activitiesReply = z.object({ Activities: z.array(activity) });

export async function getGroup(account: AwsAccount, name: string): Promise<Group | undefined> {
  const input = { AutoScalingGroupNames: [name] };
  const { AutoScalingGroups } = await read(account, {
    action: 'autoscaling:DescribeAutoScalingGroups',
    Client: AutoScalingClient,
    send: (client, options) => client.send(new DescribeAutoScalingGroupsCommand(input), options),
    reply: groupsReply,
  });
  return AutoScalingGroups[0];
}

/** Those under way, then the newest. */
export async function recentActivities(account: AwsAccount, name: string): Promise<Activity[]> {
  const input = { AutoScalingGroupName: name, MaxRecords: 20 };
  const { Activities } = await read(account, {
    action: 'autoscaling:DescribeScalingActivities',
    Client: AutoScalingClient,
    send: (client, options) => client.send(new DescribeScalingActivitiesCommand(input), options),
    reply: activitiesReply,
  });
  return Activities;
}
