import type { Provider } from '@bellwether/core/provider';
import {
  accountOf,
  ambientCredentials,
  readCredentials,
  secretsIn,
  type Credentials,
} from './credentials.ts';
import { classify } from './errors.ts';
import type { AwsSpec } from './kind.ts';
import { autoScalingGroup } from './probes/auto-scaling-group.ts';
import { instances } from './probes/instances.ts';
import { loadBalancer } from './probes/load-balancer.ts';
import { securityGroups, subnets, vpc } from './probes/network.ts';
import type { Session } from './sdk/session.ts';
import { signIn } from './sdk/sign-in.ts';

export const awsProvider: Provider<AwsSpec, Credentials, Session> = {
  readCredentials,
  ambientCredentials,
  secretsIn,
  account: accountOf,
  signIn: (credentials, { signal }) => signIn(credentials, signal),
  probes: { vpc, subnets, securityGroups, instances, autoScalingGroup, loadBalancer },
  classify,
};
