import {
  DescribeInstancesCommand,
  DescribeInstanceStatusCommand,
  EC2Client,
  type Filter,
} from '@aws-sdk/client-ec2';
import { inChunks } from '@bellwether/core/provider';
import * as z from 'zod';
import type { Instance } from '../coordinator/instance.ts';
import type { AwsAccess } from '../sdk/access.ts';
import { paged } from './ec2-listing.ts';

const instancesPerCall = 100;
/** An account may hide the instances that a service such as EKS Auto Mode manages. */
const everyInstance = { IncludeManagedResources: true };

const time = z.date().transform((date) => date.getTime());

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

const eventCodes = [
  'instance-reboot',
  'system-reboot',
  'system-maintenance',
  'instance-retirement',
  'instance-stop',
];

/** What the coordinator asks EC2. */
export class Ec2 {
  constructor(private readonly aws: AwsAccess) {}

  /** By filter, which leaves out an ID that does not exist. A list of IDs would fail as a whole. */
  async instances(ids: readonly string[], signal: AbortSignal): Promise<Map<string, Instance>> {
    const found = new Map<string, Instance>();
    for (const Values of inChunks(ids, instancesPerCall)) {
      const input = { Filters: [{ Name: 'instance-id', Values }], ...everyInstance };
      const instances = await this.aws.list<EC2Client, Instance>(
        (NextToken, MaxResults) => ({
          action: 'ec2:DescribeInstances',
          Client: EC2Client,
          send: (client, options) =>
            client.send(new DescribeInstancesCommand({ ...input, MaxResults, NextToken }), options),
          reply: instancePage,
        }),
        signal,
      );
      for (const one of instances) found.set(one.id, one);
    }
    return found;
  }

  withEvents(signal: AbortSignal): Promise<InstanceStatus[]> {
    return this.#statuses({ Name: 'event.code', Values: eventCodes }, signal);
  }

  inStates(states: string[], signal: AbortSignal): Promise<InstanceStatus[]> {
    return this.#statuses({ Name: 'instance-state-name', Values: states }, signal);
  }

  /** Of the whole region: it has no filter by ID, and one unknown ID in a list fails the call. */
  #statuses(filter: Filter, signal: AbortSignal): Promise<InstanceStatus[]> {
    const input = { Filters: [filter], IncludeAllInstances: true, ...everyInstance };
    return this.aws.list<EC2Client, InstanceStatus>(
      (NextToken, MaxResults) => ({
        action: 'ec2:DescribeInstanceStatus',
        Client: EC2Client,
        send: (client, options) =>
          client.send(
            new DescribeInstanceStatusCommand({ ...input, MaxResults, NextToken }),
            options,
          ),
        reply: statusPage,
      }),
      signal,
    );
  }
}
