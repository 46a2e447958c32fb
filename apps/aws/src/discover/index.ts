import { tagMapOf, UsageError, type Discovery } from '@bellwether/core/provider';
import type { Credentials } from '../credentials.ts';
import type { AwsSpec } from '../kind.ts';
import type { Session } from '../sdk/session.ts';
import { regionInEnvironment } from './flags.ts';
import { fromTerraform } from './from-terraform.ts';

type AwsDiscovery = Discovery<AwsSpec, Credentials, Session>;

export const awsDiscovery = (
  given: string | undefined,
  loadProvider: AwsDiscovery['loadProvider'],
): AwsDiscovery => ({
  loadProvider,
  async fromCloud(tags, context) {
    const region = given ?? regionInEnvironment(process.env);
    if (region === undefined) throw new UsageError('Give --region, or set AWS_REGION.');
    const { fromCloud } = await import('./from-cloud.ts');
    return fromCloud(region, tagMapOf(tags), context);
  },
  fromTerraform: (state, note) => fromTerraform(state, given, note),
});
