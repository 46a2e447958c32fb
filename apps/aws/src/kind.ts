import { commonSpecFields, defineCheckKind, idList } from '@bellwether/core/provider';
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
const awsId = (prefix: string) =>
  z
    .string()
    .regex(
      new RegExp(`^${prefix}-([0-9a-f]{8}|[0-9a-f]{17})$`),
      `must be "${prefix}-" and 8 or 17 hexadecimal digits in lower case`,
    );

const groupName = z
  .string()
  .max(255, 'must be at most 255 characters')
  .regex(/^[ -9;-~]+$/, "must be a group's name, not its ARN: printable ASCII with no colon");

const loadBalancerName = z
  .string()
  .regex(
    /^[a-zA-Z0-9]([-a-zA-Z0-9]{0,30}[a-zA-Z0-9])?$/,
    'must be a name, not an ARN or a DNS name: up to 32 letters, digits and inner hyphens',
  );

const spec = z.strictObject({
  ...commonSpecFields({ kinds: identityKinds }),
  region: region.describe('The region that holds all that is named here.'),
  roleArn: roleArn
    .optional()
    .describe("A role to assume with the credentials, unless they are a Cluster API identity's."),
  vpc: z
    .strictObject({ id: awsId('vpc') })
    .optional()
    .describe('Gives the condition VpcReady.'),
  subnets: z
    .strictObject({
      ids: idList(awsId('subnet')),
      minFreeAddresses: z
        .int('must be a whole number')
        .min(0, 'must be at least 0')
        .max(65_536, 'must be at most 65536')
        .optional()
        .describe('The fewest free IPv4 addresses that each subnet must have.'),
    })
    .optional()
    .describe('Gives the condition SubnetsReady.'),
  securityGroups: z
    .strictObject({ ids: idList(awsId('sg')) })
    .optional()
    .describe('Gives the condition SecurityGroupsReady: all exist.'),
  instances: z
    .strictObject({ ids: idList(awsId('i')) })
    .optional()
    .describe('Gives the condition InstancesReady: all run and pass their status checks.'),
  autoScalingGroup: z
    .strictObject({ name: groupName })
    .optional()
    .describe('Gives the condition AutoScalingGroupReady: its desired capacity is in service.'),
  loadBalancer: z
    .strictObject({
      name: loadBalancerName,
      classic: z.boolean().optional().describe('True for a Classic Load Balancer.'),
    })
    .optional()
    .describe('Gives the condition LoadBalancerReady.'),
});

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
  },
});
