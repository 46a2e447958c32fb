import type { CoordinatorCloud, FleetContext, PowerStates } from '@bellwether/core/provider';
import type { AwsCoordinatorFlags } from './flags.ts';
import { instanceIdOf, powerOf } from './instance.ts';
import { AwsAccess } from './sdk/access.ts';
import { describeInstances } from './sdk/ec2.ts';
import { sourcesFor, watchAws } from './watch.ts';

/** Opens no socket. */
export function awsCloud(
  region: string,
  flags: AwsCoordinatorFlags,
  context: FleetContext,
): CoordinatorCloud {
  const aws = new AwsAccess(region, flags, context);
  const powerStates: PowerStates = async (ids, signal) => {
    const instances = [...(await describeInstances(aws, ids, signal)).values()];
    return new Map(
      instances.flatMap((instance) => {
        const power = powerOf(instance);
        return power ? [[instance.id, power] as const] : [];
      }),
    );
  };
  const watches = flags.pollCloud || flags.queueUrl !== undefined;
  return {
    machineOf: (providerID) => instanceIdOf(providerID, region),
    powerStates: flags.outOfService ? powerStates : undefined,
    ...(watches && {
      sources: Object.values(sourcesFor(flags)),
      run: (cluster, leading) => watchAws(aws, flags, cluster, leading),
    }),
  };
}
