import type { CoordinatorCloud, FleetContext, PowerStates } from '@bellwether/core/provider';
import { Ec2 } from '../queries/fleet.ts';
import { AutoScaling } from '../queries/lifecycle.ts';
import { Queue } from '../queries/queue.ts';
import { AwsAccess } from '../sdk/access.ts';
import { awsClock } from '../sdk/http.ts';
import type { AwsCoordinatorFlags } from './flags.ts';
import { GroupHooks } from './hooks/group-hooks.ts';
import { HookReconciler } from './hooks/reconciler.ts';
import { instanceIdOf, isFargate, powerOf } from './instance.ts';
import { sourcesFor, watchAws } from './watch.ts';

/** Opens no socket. */
export function awsCloud(
  region: string,
  flags: AwsCoordinatorFlags,
  local: FleetContext,
): CoordinatorCloud {
  const access = new AwsAccess(region, flags, local);
  const context = { ...local, clock: awsClock };
  const [ec2, autoScaling] = [new Ec2(access), new AutoScaling(access)];
  const aws = {
    flags,
    ec2,
    autoScaling,
    queue: flags.queueUrl === undefined ? undefined : new Queue(access, flags.queueUrl),
    groupHooks: new GroupHooks(autoScaling, flags, context),
    hooks: new HookReconciler(autoScaling, flags, context),
    sources: sourcesFor(flags, () => awsClock.now()),
  };
  const powerStates: PowerStates = async (ids, signal) => {
    const instances = [...(await ec2.instances(ids, signal)).values()];
    return new Map(
      instances.flatMap((instance) => {
        const power = powerOf(instance);
        return power ? [[instance.id, power] as const] : [];
      }),
    );
  };
  return {
    machineOf: (providerID) => instanceIdOf(providerID, region),
    hasNoMachine: isFargate,
    powerStates: flags.outOfService ? powerStates : undefined,
    ...((flags.pollCloud || aws.queue) && {
      sources: Object.values(aws.sources),
      run: (cluster, { signal }) => watchAws(aws, cluster, { ...context, signal }),
    }),
  };
}
