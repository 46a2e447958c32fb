// EC2's lists, each shared by the checks that are probed at the same time.
import {
  DescribeInstancesCommand,
  DescribeInstanceStatusCommand,
  DescribeSecurityGroupsCommand,
  DescribeSubnetsCommand,
  DescribeVpcsCommand,
  EC2Client,
  type Filter,
} from '@aws-sdk/client-ec2';
import { NoAnswerError, type Batch } from '@bellwether/core/provider';
import * as z from 'zod';
import { hasCode } from '../failures.ts';
import type { AwsSpec } from '../kind.ts';
import { read, type AwsAccount, type Session } from './session.ts';

/** DescribeInstanceStatus takes no more; a filter would take 200. */
const MAX_IDS = 100;
const MAX_PAGES = 100;

interface Listing<Item> {
  action: string;
  filter: string;
  send: (
    client: EC2Client,
    input: { Filters: Filter[]; MaxResults: number; NextToken: string | undefined },
    options: { abortSignal: AbortSignal },
  ) => Promise<unknown>;
  page: z.ZodType<{ items: Item[]; next: string | undefined }>;
  idOf: (item: Item) => string;
}

const paged = z.object({ NextToken: z.string().optional() });

/** By filter, which leaves out an ID that does not exist. A list of IDs would fail as a whole. */
function byFilter<Item>(listing: Listing<Item>): Batch<AwsSpec, Session, Item> {
  const { action, filter, send, page: reply, idOf } = listing;
  return {
    maxIds: MAX_IDS,
    async fetch(ids, account) {
      const Filters = [{ Name: filter, Values: [...ids] }];
      const found = new Map<string, Item>();
      let NextToken: string | undefined;
      for (let pages = 0; pages < MAX_PAGES; pages++) {
        const input = { Filters, MaxResults: 1000, NextToken };
        const page = await read(account, {
          action,
          Client: EC2Client,
          send: (client, options) => send(client, input, options),
          reply,
        });
        for (const item of page.items) found.set(idOf(item), item);
        NextToken = page.next;
        if (!NextToken) return found;
      }
      throw new NoAnswerError(`${action} went on for more than ${MAX_PAGES} pages`);
    },
  };
}

export const vpcs = byFilter({
  action: 'ec2:DescribeVpcs',
  filter: 'vpc-id',
  send: (client, input, options) => client.send(new DescribeVpcsCommand(input), options),
  page: paged
    .extend({ Vpcs: z.array(z.object({ VpcId: z.string(), State: z.string() })) })
    .transform((page) => ({ next: page.NextToken, items: page.Vpcs })),
  idOf: ({ VpcId }) => VpcId,
});

const subnet = z.object({
  SubnetId: z.string(),
  State: z.string(),
  AvailableIpAddressCount: z.number().optional(),
});
export type Subnet = z.infer<typeof subnet>;

export const subnets = byFilter({
  action: 'ec2:DescribeSubnets',
  filter: 'subnet-id',
  send: (client, input, options) => client.send(new DescribeSubnetsCommand(input), options),
  page: paged
    .extend({ Subnets: z.array(subnet) })
    .transform((page) => ({ next: page.NextToken, items: page.Subnets })),
  idOf: ({ SubnetId }) => SubnetId,
});

export const securityGroups = byFilter({
  action: 'ec2:DescribeSecurityGroups',
  filter: 'group-id',
  send: (client, input, options) => client.send(new DescribeSecurityGroupsCommand(input), options),
  page: paged
    .extend({ SecurityGroups: z.array(z.object({ GroupId: z.string() })) })
    .transform((page) => ({ next: page.NextToken, items: page.SecurityGroups })),
  idOf: ({ GroupId }) => GroupId,
});

const listedInstance = z.object({
  InstanceId: z.string(),
  State: z.object({ Name: z.string() }),
  StateReason: z.object({ Message: z.string().optional() }).optional(),
});

const listedInstances = byFilter({
  action: 'ec2:DescribeInstances',
  filter: 'instance-id',
  send: (client, input, options) => client.send(new DescribeInstancesCommand(input), options),
  page: paged
    .extend({ Reservations: z.array(z.object({ Instances: z.array(listedInstance) })) })
    .transform((page) => ({
      next: page.NextToken,
      items: page.Reservations.flatMap(({ Instances }) => Instances),
    })),
  idOf: ({ InstanceId }) => InstanceId,
});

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

export interface Instance {
  state: string;
  stateReason?: string | undefined;
  /** Absent until EC2 reports on a running instance. */
  checks?: { system: string; instance: string; ebs?: string | undefined } | undefined;
}

async function statusChecks(
  account: AwsAccount,
  InstanceIds: string[],
): Promise<Map<string, Instance['checks']>> {
  // With no IDs, EC2 would answer for the whole region.
  if (InstanceIds.length === 0) return new Map();
  try {
    const { InstanceStatuses } = await read(account, {
      action: 'ec2:DescribeInstanceStatus',
      Client: EC2Client,
      send: (client, options) =>
        client.send(new DescribeInstanceStatusCommand({ InstanceIds }), options),
      reply: statusReply,
    });
    return new Map(
      InstanceStatuses.map(({ InstanceId, SystemStatus, InstanceStatus, AttachedEbsStatus }) => [
        InstanceId,
        { system: SystemStatus, instance: InstanceStatus, ebs: AttachedEbsStatus },
      ]),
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

export const instances: Batch<AwsSpec, Session, Instance> = {
  maxIds: MAX_IDS,
  async fetch(ids, account) {
    const listed = await listedInstances.fetch(ids, account);
    const running = ids.filter((id) => listed.get(id)?.State.Name === 'running');
    const checks = await statusChecks(account, running);
    return new Map(
      [...listed].map(([id, { State, StateReason }]) => [
        id,
        { state: State.Name, stateReason: StateReason?.Message, checks: checks.get(id) },
      ]),
    );
  },
};
