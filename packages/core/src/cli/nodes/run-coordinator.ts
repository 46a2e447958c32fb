import { leaseName, whileLeading } from '../../kube/leader-election.ts';
import { Coordinator } from '../../nodes/coordinator/coordinator.ts';
import { registerCoordinatorMetrics } from '../../nodes/coordinator/metrics.ts';
import { notifyOfNodes } from '../../nodes/coordinator/notifications.ts';
import { assembleAgent } from '../../nodes/parts.ts';
import { createNotifier } from '../../notify/notifier.ts';
import type { CoordinatorCloud } from '../../provider/coordinator.ts';
import { serveHealth } from '../../runtime/health-server.ts';
import { Metrics } from '../../runtime/metrics.ts';
import { untilAborted } from '../../util/clock.ts';
import type { Context } from '../../util/context.ts';
import { runAll } from '../../util/run-all.ts';
import type { CoordinatorFlags, FleetContext } from './flags.ts';

/** The `coordinator` command, which is also the `agent` of a cloud that has none on its nodes. */
export async function runCoordinator(
  load: (context: FleetContext) => Promise<CoordinatorCloud | undefined>,
  flags: CoordinatorFlags,
  context: Context,
): Promise<void> {
  const metrics = new Metrics();
  const cloud = await load({ ...context, metrics });
  const agent = cloud?.isAgent ? cloud.polled : undefined;
  const component = agent ? 'bellwether-agent' : 'bellwether-coordinator';
  const notifier = createNotifier(flags, { component, metrics }, context);
  // Not even a 403 ends it: an API server that is starting gives one until it has loaded its roles.
  const parts = await assembleAgent(
    { ...flags, waitForTurn: true },
    { component, metrics },
    context,
  );
  const { client, nodes, poller } = parts;

  let coordinator: Coordinator | undefined;
  registerCoordinatorMetrics(metrics, {
    nodes: () => coordinator && [...nodes.entries()].map(([, node]) => node),
    hookWaits: () => coordinator?.hookWaits,
    unwatched: () => coordinator?.unwatched,
    clock: context.clock,
  });
  const waitsFor = () => {
    if (!nodes.isSynced) return 'the API server';
    // A standby does not poll.
    const polls = coordinator && (cloud?.polled ?? cloud?.sources?.length);
    return polls && !poller.hasBeenAnswered ? "the cloud's first answer" : undefined;
  };
  if (flags.listen) await serveHealth(flags.listen, { metrics, waitsFor }, context);

  // A dry run must neither write a Lease nor keep the real coordinator from it.
  const election = { ...flags, leaderElect: flags.leaderElect && !flags.dryRun };
  const name = agent ? leaseName(`${component}-${agent.name}`, [agent.scope]) : component;
  await runAll(context, [
    (running) => nodes.run(running),
    async (running) => {
      await Promise.race([nodes.synced, untilAborted(running.signal)]);
      if (running.signal.aborted) return;
      running.log.info({ server: client.server }, 'Watching for notices');
      await whileLeading({ client, name, flags: election, metrics }, running, async (leader) => {
        if (notifier) notifyOfNodes({ nodes, cloud }, notifier, leader);
        coordinator = new Coordinator(parts, cloud, flags.maxDraining);
        await coordinator.run(leader);
        coordinator = undefined;
      });
    },
  ]);
  await Promise.all([parts.events.flush(), notifier?.flush()]);
}
