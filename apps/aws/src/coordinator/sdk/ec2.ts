import {
  DescribeInstancesCommand,
  DescribeInstanceStatusCommand,
  EC2Client,
  type Filter,
} from '@aws-sdk/client-ec2';
import * as z from 'zod';
import type { Instance } from '../instance.ts';
import { inChunks } from '../../queries/pages.ts';
import type { AwsAccess } from './access.ts';
import { allPages } from './pages.ts';

/** An instance takes about 10 KB of a reply. */
const instancesPerPage = 100;
/** An account may hide the instances that a service such as EKS Auto Mode manages. */
const everyInstance = { IncludeManagedResources: true, MaxResults: 1000 };

const time = z.date().transform((date) => date.getTime());
const paged = z.object({ NextToken: z.string().optional() });

const instance = z
  .object({
    InstanceId: z.string(),
    State: z.object({ Name: z.string() }),
    LaunchTime: time.optional(),
    StateReason: z.object({ Code: z.string().optional() }).optional(),
    HibernationOptions: z.object({ Configured: z.boolean().optional() }).optional(),
  })
  .transform((found): Instance => ({
    id: found.InstanceId,
    state: found.State.Name,
    launchedAt: found.LaunchTime,
    // The reason does not tell of every hibernation, such as a Spot Instance's.
    mayHibernate:
      found.HibernationOptions?.Configured === true ||
      /hibernat/i.test(found.StateReason?.Code ?? ''),
  }));

const instancePage = paged
  .extend({ Reservations: z.array(z.object({ Instances: z.array(instance) })) })
  .transform(({ NextToken, Reservations }) => ({
    next: NextToken,
    items: Reservations.flatMap(({ Instances }) => Instances),
  }));

/** By filter, which leaves out an ID that does not exist. A list of IDs would fail as a whole. */
export async function describeInstances(
  aws: AwsAccess,
  ids: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, Instance>> {
  const found = new Map<string, Instance>();
  for (const Values of inChunks(ids, instancesPerPage)) {
    const input = { Filters: [{ Name: 'instance-id', Values }], ...everyInstance };
    const instances = await allPages((NextToken) =>
      aws.send(
        {
          action: 'ec2:DescribeInstances',
          Client: EC2Client,
          send: (client, options) =>
            client.send(new DescribeInstancesCommand({ ...input, NextToken }), options),
          reply: instancePage,
        },
        signal,
      ),
    );
    for (const one of instances) found.set(one.id, one);
  }
  return found;
}

const scheduledEvent = z.object({
  Code: z.string(),
  InstanceEventId: z.string().default(''),
  Description: z.string().default(''),
  NotBefore: time.optional(),
});
export type ScheduledEvent = z.infer<typeof scheduledEvent>;

const status = z
  .object({
    InstanceId: z.string(),
    InstanceState: z.object({ Name: z.string() }),
    Events: z.array(scheduledEvent).default([]),
  })
  .transform(({ InstanceId, InstanceState, Events }) => ({
    id: InstanceId,
    state: InstanceState.Name,
    events: Events,
  }));
export type InstanceStatus = z.infer<typeof status>;

const statusPage = paged
  .extend({ InstanceStatuses: z.array(status) })
  .transform(({ NextToken, InstanceStatuses }) => ({ next: NextToken, items: InstanceStatuses }));

/** Of the whole region: it has no filter by ID, and one unknown ID in a list fails the call. */
function describeStatuses(aws: AwsAccess, filter: Filter, signal: AbortSignal) {
  const input = { Filters: [filter], IncludeAllInstances: true, ...everyInstance };
  return allPages((NextToken) =>
    aws.send(
      {
        action: 'ec2:DescribeInstanceStatus',
        Client: EC2Client,
        send: (client, options) =>
          client.send(new DescribeInstanceStatusCommand({ ...input, NextToken }), options),
        reply: statusPage,
      },
      signal,
    ),
  );
}

const eventCodes = [
  'instance-reboot',
  'system-reboot',
  'system-maintenance',
  'instance-retirement',
  'instance-stop',
];

export const instancesWithEvents = (aws: AwsAccess, signal: AbortSignal) =>
  describeStatuses(aws, { Name: 'event.code', Values: eventCodes }, signal);

export const instancesInStates = (aws: AwsAccess, states: string[], signal: AbortSignal) =>
  describeStatuses(aws, { Name: 'instance-state-name', Values: states }, signal);
