import { tagMapOf, UsageError, type Discovery, type FlagValues } from '@bellwether/core/provider';
import type { Credentials } from '../credentials.ts';
import type { AwsSpec } from '../kind.ts';
import type { Session } from '../sdk/session.ts';
import { regionInEnvironment, type discoverFlags } from './flags.ts';
import { fromTerraform } from './from-terraform.ts';

type AwsDiscovery = Discovery<AwsSpec, Credentials, Session>;

export const awsDiscovery = (
  { region: given, eksCluster }: FlagValues<typeof discoverFlags>,
  loadProvider: AwsDiscovery['loadProvider'],
): AwsDiscovery => ({
  loadProvider,
  insteadOfTags: { usage: '--eks-cluster NAME', isGiven: eksCluster !== undefined },
  async fromCloud(tags, context) {
    const region = given ?? regionInEnvironment(process.env);
    if (region === undefined) throw new UsageError('Give --region, or set AWS_REGION.');
    const { fromCloud } = await import('./from-cloud.ts');
    // Whoever makes an EKS cluster's nodes gives them this tag. Its VPC and subnets have none.
    const selector = eksCluster ? { [`kubernetes.io/cluster/${eksCluster}`]: '*' } : tagMapOf(tags);
    return fromCloud({ region, tags: selector, eksCluster }, context);
  },
  fromTerraform: (state, note) => fromTerraform(state, given, note),
});
