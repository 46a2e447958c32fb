import {
  DescribeInstancesCommand,
  DescribeInstanceStatusCommand,
  EC2Client,
} from '@aws-sdk/client-ec2';
import { inChunks, sharedQuery, type Tags } from '@bellwether/core/provider';
import * as z from 'zod';
import { hasCode } from '../failures.ts';
import { read, type AwsAccount } from '../sdk/session.ts';
import { list, listByIds, MAX_IDS, paged, type Listing } from './ec2-listing.ts';
import type { Lookup } from './lookup.ts';
import { awsTags, filtersFor, matching } from './tags.ts';

export interface Instance {
  state: string;
  stateReason?: string | undefined;
  isInAutoScalingGroup?: boolean;
  /** Absent until EC2 reports on a running instance. */
  checks?: { system: string; instance: string; ebs?: string | undefined } | undefined;
}

/** An account may hide the instances that a service, such as EKS Auto Mode, runs for it. */
const managedToo = { IncludeManagedResources: true };

const listedInstance = z
  .object({
    InstanceId: z.string(),
    State: z.object({ Name: z.string() }),
    StateReason: z.object({ Message: z.string().optional() }).optional(),
    Tags: awsTags,
  })
  .transform(({ InstanceId, State, StateReason, Tags }) => ({
    id: InstanceId,
    tags: Tags,
    state: State.Name,
    stateReason: StateReason?.Message,
  }));
type ListedInstance = z.infer<typeof listedInstance>;

const listing: Listing<ListedInstance> = {
  action: 'ec2:DescribeInstances',
  plural: 'instances',
  idFilter: 'instance-id',
  pageSize: 100,
  send: (client, input, options) =>
    client.send(new DescribeInstancesCommand({ ...input, ...managedToo }), options),
  page: paged
    .extend({ Reservations: z.array(z.object({ Instances: z.array(listedInstance) })) })
    .transform((page) => ({
      next: page.NextToken,
      items: page.Reservations.flatMap(({ Instances }) => Instances),
    })),
};

const summary = z
  .object({ Status: z.string().default('not-applicable') })
  .prefault({})
  .transform(({ Status }) => Status);
const statusReply = z.object({
  InstanceStatuses: z.array(
    z.object({
      InstanceId: z.string(),
      SystemStatus: summary,
      InstanceStatus: summary,
      AttachedEbsStatus: summary,
    }),
  ),
});

async function statusChecks(
  account: AwsAccount,
  InstanceIds: string[],
): Promise<[string, Instance['checks']][]> {
  // With no IDs, EC2 would answer for the whole region.
  if (InstanceIds.length === 0) return [];
  try {
    const { InstanceStatuses } = await read(account, {
      action: 'ec2:DescribeInstanceStatus',
      Client: EC2Client,
      send: (client, options) =>
        client.send(new DescribeInstanceStatusCommand({ InstanceIds, ...managedToo }), options),
      reply: statusReply,
    });
    return InstanceStatuses.map(
      ({ InstanceId, SystemStatus, InstanceStatus, AttachedEbsStatus }) => [
        InstanceId,
        { system: SystemStatus, instance: InstanceStatus, ebs: AttachedEbsStatus },
      ],
    );
  } catch (error) {
    // This call has no filter for IDs, and may not yet know an instance that was just listed.
    if (!hasCode(error, 'InvalidInstanceID.NotFound')) throw error;
    const named = new Set(error.refusal.detail?.match(/\bi-[0-9a-f]+/g));
    const others = InstanceIds.filter((id) => !named.has(id));
    if (others.length === InstanceIds.length) throw error;
    return statusChecks(account, others);
  }
}

async function withStatusChecks(
  account: AwsAccount,
  listed: ReadonlyMap<string, ListedInstance>,
): Promise<Map<string, Instance>> {
  const running = [...listed.keys()].filter((id) => listed.get(id)?.state === 'running');
  const checks = new Map<string, Instance['checks']>();
  for (const ids of inChunks(running, MAX_IDS)) {
    for (const [id, found] of await statusChecks(account, ids)) checks.set(id, found);
  }
  return new Map(
    [...listed].map(([id, { state, stateReason, tags }]) => {
      const isInAutoScalingGroup = 'aws:autoscaling:groupName' in tags;
      return [id, { state, stateReason, isInAutoScalingGroup, checks: checks.get(id) }];
    }),
  );
}

/** A terminated instance is listed for another hour, and must not count towards the most matches. */
const notGone = {
  Name: 'instance-state-name',
  Values: ['pending', 'running', 'stopping', 'stopped'],
};

export const instances: Lookup<Instance> = {
  byId: {
    maxIds: MAX_IDS,
    fetch: async (ids, account) =>
      withStatusChecks(account, await listByIds(listing, ids, account)),
  },
  byTags: sharedQuery(async (selector: Tags, account: AwsAccount) => {
    const listed = list(listing, [...filtersFor(selector), notGone], account);
    return withStatusChecks(account, await matching(selector, listing.plural, listed));
  }),
};
