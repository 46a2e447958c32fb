import {
  commonSpecFields,
  defineCheckKind,
  idList,
  minMatches,
  minReady,
  namedOrSelected,
  needing,
  tagMap,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { identityKinds } from './bindings/identity-kinds.ts';

// The API server reads these patterns too, so they keep to what Go and JavaScript read alike.

// It becomes a label of a host name, so it must be nothing but a region: `ec2.s3-us-west-2.…`
// would be somebody's bucket.
export const region = z
  .string()
  .max(32)
  .regex(/^([a-z]{2}|eusc)(-[a-z]+){1,2}-[0-9]{1,2}$/, 'must be a region, such as eu-west-1');

export const roleArn = z
  .string()
  .max(2048)
  .regex(
    /^arn:aws(-[a-z]+)*:iam::[0-9]{12}:role\/([!-~]+\/)?[\w+=,.@-]{1,64}$/,
    "must be a role's ARN, such as arn:aws:iam::123456789012:role/reader",
  );

/** This also keeps the wildcards `*` and `?` out of filters. */
export const awsId = (prefix: string) =>
  z
    .string()
    .regex(
      new RegExp(`^${prefix}-([0-9a-f]{8}|[0-9a-f]{17})$`),
      `must be "${prefix}-" and 8 or 17 hexadecimal digits in lower case`,
    );

export const groupName = z
  .string()
  .max(255, 'must be at most 255 characters')
  .regex(/^[ -9;-~]+$/, "must be a group's name, not its ARN: printable ASCII with no colon");

export const loadBalancerName = z
  .string()
  .regex(
    /^[a-zA-Z0-9]([-a-zA-Z0-9]{0,30}[a-zA-Z0-9])?$/,
    'must be a name, not an ARN or a DNS name: up to 32 letters, digits and inner hyphens',
  );

export const clusterName = z
  .string()
  .max(100, 'must be at most 100 characters')
  .regex(/^[0-9A-Za-z][\w-]*$/, "must be a cluster's name, not its ARN");

const externalId = z
  .string()
  .min(2, 'must be at least 2 characters')
  .max(1224, 'must be at most 1224 characters')
  .regex(/^[\w+=,.@:/-]+$/, 'must hold only letters, digits and _+=,.@:/-');

const count = (max: number) =>
  z
    .int('must be a whole number')
    .min(0, 'must be at least 0')
    .max(max, `must be at most ${max}`)
    .optional();

const selector = { tags: tagMap.optional(), minReady, minMatches };

/** Its first field names the resources, and is the alternative to `tags`. */
const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  needing(
    namedOrSelected(z.strictObject(shape), Object.keys(shape).slice(0, 1)),
    'minMatches',
    'tags',
  );

/** A section that names one resource has nothing to count, unless it selects. */
const sectionOfOne = <Shape extends z.ZodRawShape>(shape: Shape) =>
  needing(section(shape), 'minReady', 'tags', 'needs tags to have a minReady');

const idsOrTags = (prefix: string) => ({ ids: idList(awsId(prefix)).optional(), ...selector });

const fields = z.strictObject({
  ...commonSpecFields({ kinds: identityKinds }),
  region: region.describe('The region that holds all that is named here.'),
  roleArn: roleArn
    .optional()
    .describe("A role to assume with the credentials, unless they are a Cluster API identity's."),
  externalId: externalId
    .optional()
    .describe('The external ID that the trust policy of roleArn asks for.'),
  vpc: sectionOfOne({ id: awsId('vpc').optional(), ...selector })
    .optional()
    .describe('Gives the condition VpcReady.'),
  subnets: section({
    ...idsOrTags('subnet'),
    minFreeAddresses: count(65_536).describe(
      'The fewest free IPv4 addresses that each subnet must have.',
    ),
  })
    .optional()
    .describe('Gives the condition SubnetsReady.'),
  securityGroups: section(idsOrTags('sg'))
    .optional()
    .describe('Gives the condition SecurityGroupsReady: all exist.'),
  natGateways: section(idsOrTags('nat'))
    .optional()
    .describe('Gives the condition NatGatewaysReady.'),
  instances: section(idsOrTags('i'))
    .optional()
    .describe('Gives the condition InstancesReady: all run and pass their status checks.'),
  autoScalingGroup: section({
    name: groupName.optional(),
    ...selector,
    minReady: minReady.describe(
      'This many healthy instances in service are enough, in all the groups together.',
    ),
  })
    .optional()
    .describe('Gives the condition AutoScalingGroupReady: its desired capacity is in service.'),
  loadBalancer: sectionOfOne({
    name: loadBalancerName.optional(),
    ...selector,
    classic: z.boolean().optional().describe('True for a Classic Load Balancer.'),
    minHealthyTargets: count(10_000).describe(
      'The fewest healthy targets that each of its target groups must have.',
    ),
  })
    .optional()
    .describe('Gives the condition LoadBalancerReady.'),
  eksCluster: sectionOfOne({ name: clusterName.optional(), ...selector })
    .optional()
    .describe(
      'Gives the condition EksClusterReady: it is active, and it and its node groups are healthy.',
    ),
});

const spec = needing(fields, 'externalId', 'roleArn', 'needs roleArn to have an externalId');

export type AwsSpec = z.infer<typeof spec>;

export const awsCheck = defineCheckKind({
  cloud: 'AWS',
  spec,
  conditions: {
    vpc: 'VpcReady',
    subnets: 'SubnetsReady',
    securityGroups: 'SecurityGroupsReady',
    instances: 'InstancesReady',
    autoScalingGroup: 'AutoScalingGroupReady',
    loadBalancer: 'LoadBalancerReady',
    natGateways: 'NatGatewaysReady',
    eksCluster: 'EksClusterReady',
  },
});
