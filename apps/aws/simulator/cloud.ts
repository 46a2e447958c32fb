// What the simulated AWS holds. Tests change these maps and fields directly.
import { randomBytes } from 'node:crypto';
import type { EksCluster } from './services/eks.ts';
import type { InstanceStatusEvent } from './services/instance-status.ts';
import type { LifecycleAction, LifecycleHook } from './services/lifecycle.ts';
import type { ClassicLoadBalancer, LoadBalancer } from './services/load-balancing.ts';
import type { Queue } from './services/sqs.ts';

export interface Tagged {
  tags?: Record<string, string>;
}

export interface Ec2Instance extends Tagged {
  /** pending, running, shutting-down, terminated, stopping or stopped. */
  state: string;
  stateReason?: string;
  /** Each is ok unless given: impaired, initializing, insufficient-data or not-applicable. */
  systemStatus?: string;
  instanceStatus?: string;
  ebsStatus?: string;
  /** Eventual consistency: DescribeInstances lists it, and DescribeInstanceStatus has not heard of it. */
  unknownToStatus?: boolean;
  /** When it was last started. */
  launchedAt?: Date;
  /** A service runs it, and the account hides such instances. */
  isHidden?: boolean;
  /** Its private addresses, of which the VPC CNI takes one for each pod. */
  addresses?: number;
  canHibernate?: boolean;
  events?: InstanceStatusEvent[];
}

export interface GroupMember {
  id?: string;
  lifecycleState?: string;
  healthStatus?: string;
  weight?: number;
  actions?: LifecycleAction[];
}

export interface AutoScalingGroup extends Tagged {
  desired: number;
  /** Each is InService and Healthy unless it says otherwise. */
  instances: GroupMember[];
  hooks?: LifecycleHook[];
  /** `Delete in progress`. */
  status?: string;
  /** Processes, such as `Launch`. */
  suspended?: string[];
  /** Newest first. */
  activities?: { status: string; message?: string; description?: string }[];
}

export interface Resources {
  vpcs: Map<string, Tagged & { state: string }>;
  subnets: Map<string, Tagged & { state: string; freeAddresses?: number }>;
  securityGroups: Map<string, Tagged>;
  natGateways: Map<string, Tagged & { state: string; failure?: { code: string; message: string } }>;
  instances: Map<string, Ec2Instance>;
  autoScalingGroups: Map<string, AutoScalingGroup>;
  /** Application, network and gateway load balancers. */
  loadBalancers: Map<string, LoadBalancer>;
  classicLoadBalancers: Map<string, ClassicLoadBalancer>;
  eksClusters: Map<string, EksCluster>;
  /** By URL. */
  queues: Map<string, Queue>;
}

export const noResources = (): Resources => ({
  vpcs: new Map(),
  subnets: new Map(),
  securityGroups: new Map(),
  natGateways: new Map(),
  instances: new Map(),
  autoScalingGroups: new Map(),
  loadBalancers: new Map(),
  classicLoadBalancers: new Map(),
  eksClusters: new Map(),
  queues: new Map(),
});

/** A user or a role. Actions are written as in a policy: `ec2:DescribeVpcs`. */
export interface Principal {
  arn: string;
  home: Resources & { accountId: string; region: string };
  /** Everything, unless given. */
  allowed?: Set<string> | undefined;
  denied: Set<string>;
}

export interface Role extends Principal {
  /** The ARNs of the users and roles that may assume it. */
  trusts: Set<string>;
  externalId?: string | undefined;
  /** The token of a service account that may assume it. */
  webIdentityToken?: string | undefined;
  /** Shortens the sessions that it gives. */
  sessionSeconds?: number | undefined;
}

export interface AccessKey {
  id: string;
  secret: string;
  principal: Principal;
  state: 'active' | 'deleted';
  session?: { token: string; name: string; expiresAt: number };
}

export class Cloud {
  readonly keys = new Map<string, AccessKey>();
  readonly roles = new Map<string, Role>();
  /** How far AWS's clock is ahead of this machine's. */
  clockSkewMs = 0;

  now = (): number => Date.now() + this.clockSkewMs;

  issueKey(principal: Principal, session?: { name: string; seconds: number }): AccessKey {
    const key: AccessKey = {
      id: (session ? 'ASIA' : 'AKIA') + randomBytes(8).toString('hex').toUpperCase(),
      secret: `s+/${randomBytes(27).toString('base64')}`,
      principal,
      state: 'active',
      session: session && {
        token: randomBytes(121).toString('base64'),
        name: session.name,
        expiresAt: this.now() + session.seconds * 1000,
      },
    };
    this.keys.set(key.id, key);
    return key;
  }
}

/** The ARN that AWS names in a refusal. */
export const callerArn = ({ principal: { arn }, session }: AccessKey): string =>
  session
    ? `${arn.replace(':iam:', ':sts:').replace(':role/', ':assumed-role/')}/${session.name}`
    : arn;

/** `resourceId('i', 10)` is `i-0000000000000000a`. */
export const resourceId = (prefix: 'i' | 'vpc' | 'subnet' | 'sg' | 'nat', number: number): string =>
  `${prefix}-${number.toString(16).padStart(17, '0')}`;
