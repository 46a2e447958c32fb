import { leaseName } from '../../kube/leader-election.ts';
import { ClusterView } from '../../nodes/coordinator/cluster-view.ts';
import { Coordinator } from '../../nodes/coordinator/coordinator.ts';
import { registerCoordinatorMetrics } from '../../nodes/coordinator/metrics.ts';
import { assembleAgent } from '../../nodes/model/parts.ts';
import { createNotifier } from '../../notify/notifier.ts';
import type { CoordinatorCloud } from '../../provider/coordinator.ts';
import { Metrics } from '../../runtime/metrics.ts';
import type { Context } from '../../util/context.ts';
import { Manager } from '../manager.ts';
import type { CoordinatorFlags, FleetContext } from './flags.ts';

/** The `coordinator` command, which is also the `agent` of a cloud that has none on its nodes. */
export async function runCoordinator(
  scheme: string,
  load: (context: FleetContext) => Promise<CoordinatorCloud | undefined>,
  flags: CoordinatorFlags,
  context: Context,
): Promise<void> {
  const metrics = new Metrics();
  const cloud = await load({ ...context, metrics });
  const agent = cloud?.isAgent ? cloud.polled : undefined;
  const component = agent ? 'bellwether-agent' : 'bellwether-coordinator';
  const notifier = createNotifier(flags, { component, metrics }, context);
  const manager = await Manager.create({ component, metrics }, flags, context);
  // Not even a 403 ends it: an API server that is starting gives one until it has loaded its roles.
  const parts = assembleAgent(
    manager,
    { ...flags, waitForTurn: true, coordinates: true },
    context.log,
  );
  const { client, nodes, poller } = parts;
  const view = new ClusterView(client, context);
  const terms = { view, notifier, scheme, settings: flags, handedOver: new Set<string>() };

  let coordinator: Coordinator | undefined;
  registerCoordinatorMetrics(metrics, {
    nodes: () => coordinator && [...nodes.entries()].map(([, node]) => node),
    decisions: () => coordinator?.decisions,
    unwatched: () => coordinator?.unwatched,
    clock: client.serverClock,
  });
  await manager.run({
    caches: [nodes],
    // Marks and cordons do not wait for the pods.
    tasks: flags.dryRun ? [] : [(running) => view.run(running)],
    election: {
      lease: agent
        ? leaseName(`${component}-${agent.name}`, [agent.scope])
        : `${component}-${scheme}`,
      // A dry run must neither write a Lease nor keep the real coordinator from it.
      flags: { ...flags, leaderElect: flags.leaderElect && !flags.dryRun },
    },
    async work(leader) {
      coordinator = new Coordinator(parts, cloud, terms);
      await coordinator.run(leader);
      coordinator = undefined;
    },
    waitsFor() {
      if (!view.isSynced && !flags.dryRun) return "the cluster's pods";
      // A standby does not poll.
      const polls = coordinator && (cloud?.polled ?? cloud?.sources?.length);
      return polls && !poller.hasBeenAnswered ? "the cloud's first answer" : undefined;
    },
    started: 'Watching for notices',
    notifier,
  });
}
