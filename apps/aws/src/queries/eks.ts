// EKS has no filter and no call for many: each cluster and node group is a call of its own.
import {
  DescribeClusterCommand,
  DescribeNodegroupCommand,
  EKSClient as Client,
  ListClustersCommand,
  ListNodegroupsCommand,
} from '@aws-sdk/client-eks';
import { collect, itemsOf, sharedQuery, type Tags } from '@bellwether/core/provider';
import * as z from 'zod';
import { unlessCode } from '../failures.ts';
import { read, type AwsAccount, type AwsContext } from '../sdk/session.ts';
import { matching } from './tags.ts';

const withHealth = z.object({
  status: z.string(),
  health: z
    .object({
      issues: z.array(z.object({ code: z.string(), message: z.string().optional() })).default([]),
    })
    .prefault({}),
});
export type EksResource = z.infer<typeof withHealth>;

const ids = z.array(z.string()).default([]);
const clusterReply = z.object({
  cluster: withHealth.extend({
    tags: z.record(z.string(), z.string()).default({}),
    // A cluster that is only registered with EKS has none, and a new one no group of its own yet.
    resourcesVpcConfig: z
      .object({
        vpcId: z.string().optional(),
        subnetIds: ids,
        securityGroupIds: ids,
        clusterSecurityGroupId: z.string().optional(),
      })
      .prefault({}),
  }),
});
const nodeGroup = withHealth.extend({ subnets: ids });
const nodeGroupReply = z.object({ nodegroup: nodeGroup });

const paged = z.object({ nextToken: z.string().optional() });
const clusterPage = paged
  .extend({ clusters: z.array(z.string()) })
  .transform((page) => ({ next: page.nextToken, items: page.clusters }));
const nodeGroupPage = paged
  .extend({ nodegroups: z.array(z.string()) })
  .transform((page) => ({ next: page.nextToken, items: page.nodegroups }));

const unlessGone = unlessCode('ResourceNotFoundException');

async function describeCluster(name: string, account: AwsAccount) {
  const reply = await unlessGone(
    read(account, {
      action: 'eks:DescribeCluster',
      Client,
      send: (client, options) => client.send(new DescribeClusterCommand({ name }), options),
      reply: clusterReply,
    }),
  );
  return reply && { id: name, ...reply.cluster };
}

export const clusterNamed = sharedQuery(describeCluster);

const allClusters = sharedQuery(async (_: null, account: AwsAccount) => {
  const action = 'eks:ListClusters';
  const names = itemsOf(action, (nextToken) =>
    read(account, {
      action,
      Client,
      send: (client, options) => client.send(new ListClustersCommand({ nextToken }), options),
      reply: clusterPage,
    }),
  );
  const clusters = [];
  for await (const name of names) clusters.push(await describeCluster(name, account));
  return clusters.filter((cluster) => cluster !== undefined);
});

export const clustersWith = async (selector: Tags, context: AwsContext) =>
  matching(selector, 'EKS clusters', await allClusters(null, context));

export const nodeGroupsOf = sharedQuery(async (clusterName: string, account: AwsAccount) => {
  const action = 'eks:ListNodegroups';
  const names = itemsOf(action, (nextToken) =>
    read(account, {
      action,
      Client,
      send: (client, options) =>
        client.send(new ListNodegroupsCommand({ clusterName, nextToken }), options),
      reply: nodeGroupPage,
    }),
  );
  const groups = new Map<string, z.infer<typeof nodeGroup>>();
  for (const nodegroupName of (await unlessGone(collect(names))) ?? []) {
    const reply = await unlessGone(
      read(account, {
        action: 'eks:DescribeNodegroup',
        Client,
        send: (client, options) =>
          client.send(new DescribeNodegroupCommand({ clusterName, nodegroupName }), options),
        reply: nodeGroupReply,
      }),
    );
    if (reply) groups.set(nodegroupName, reply.nodegroup);
  }
  return groups;
});
