import {
  DescribeNatGatewaysCommand,
  DescribeSecurityGroupsCommand,
  DescribeSubnetsCommand,
  DescribeVpcsCommand,
} from '@aws-sdk/client-ec2';
import * as z from 'zod';
import { lookupOf, paged } from './ec2-listing.ts';
import { awsTags } from './tags.ts';

const vpc = z
  .object({ VpcId: z.string(), State: z.string(), Tags: awsTags })
  .transform(({ VpcId, Tags, State }) => ({ id: VpcId, tags: Tags, State }));
export type Vpc = z.infer<typeof vpc>;

export const vpcs = lookupOf({
  action: 'ec2:DescribeVpcs',
  plural: 'VPCs',
  idFilter: 'vpc-id',
  send: (client, input, options) => client.send(new DescribeVpcsCommand(input), options),
  page: paged
    .extend({ Vpcs: z.array(vpc) })
    .transform((page) => ({ next: page.NextToken, items: page.Vpcs })),
});

const subnet = z
  .object({
    SubnetId: z.string(),
    State: z.string(),
    AvailableIpAddressCount: z.number().optional(),
    Ipv6Native: z.boolean().optional(),
    Tags: awsTags,
  })
  .transform(({ SubnetId, Tags, ...rest }) => ({ id: SubnetId, tags: Tags, ...rest }));
export type Subnet = z.infer<typeof subnet>;

export const subnets = lookupOf({
  action: 'ec2:DescribeSubnets',
  plural: 'subnets',
  idFilter: 'subnet-id',
  send: (client, input, options) => client.send(new DescribeSubnetsCommand(input), options),
  page: paged
    .extend({ Subnets: z.array(subnet) })
    .transform((page) => ({ next: page.NextToken, items: page.Subnets })),
});

const securityGroup = z
  .object({ GroupId: z.string(), Tags: awsTags })
  .transform(({ GroupId, Tags }) => ({ id: GroupId, tags: Tags }));

export const securityGroups = lookupOf({
  action: 'ec2:DescribeSecurityGroups',
  plural: 'security groups',
  idFilter: 'group-id',
  pageSize: 200,
  send: (client, input, options) => client.send(new DescribeSecurityGroupsCommand(input), options),
  page: paged
    .extend({ SecurityGroups: z.array(securityGroup) })
    .transform((page) => ({ next: page.NextToken, items: page.SecurityGroups })),
});

const natGateway = z
  .object({
    NatGatewayId: z.string(),
    State: z.string(),
    FailureCode: z.string().optional(),
    FailureMessage: z.string().optional(),
    Tags: awsTags,
  })
  .transform(({ NatGatewayId, Tags, ...rest }) => ({ id: NatGatewayId, tags: Tags, ...rest }));
export type NatGateway = z.infer<typeof natGateway>;

export const natGateways = lookupOf({
  action: 'ec2:DescribeNatGateways',
  plural: 'NAT gateways',
  idFilter: 'nat-gateway-id',
  // This call alone has the word in the singular.
  send: (client, { Filters: Filter, ...input }, options) =>
    client.send(new DescribeNatGatewaysCommand({ Filter, ...input }), options),
  page: paged
    .extend({ NatGateways: z.array(natGateway) })
    .transform((page) => ({ next: page.NextToken, items: page.NatGateways })),
});
