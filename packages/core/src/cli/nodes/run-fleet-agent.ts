import { leaseName, whileLeading } from '../../kube/leader-election.ts';
import { Fleet, unwatchedReasons } from '../../nodes/fleet.ts';
import { assembleAgent } from '../../nodes/parts.ts';
import type { FleetSource } from '../../provider/notice.ts';
import { serveHealth } from '../../runtime/health-server.ts';
import { untilAborted } from '../../util/clock.ts';
import type { Context } from '../../util/context.ts';
import { runAll } from '../../util/run-all.ts';
import type { FleetAgentFlags, FleetContext } from './flags.ts';

/** The `agent` command for a whole cluster. */
export async function runFleetAgent(
  loadSource: (context: FleetContext) => Promise<FleetSource>,
  flags: FleetAgentFlags,
  context: Context,
): Promise<void> {
  // Not even a 403 ends it: an API server that is starting gives one until it has loaded its roles.
  const parts = await assembleAgent(flags, {}, context);
  const { client, nodes, metrics } = parts;
  const source = await loadSource({ ...context, metrics });
  let fleet: Fleet | undefined;
  metrics.sampled(
    'unwatched_nodes',
    'Nodes that would get no mark, because their machine cannot be found.',
    ['reason'],
    function* () {
      const unwatched = fleet?.unwatched;
      if (!unwatched) return;
      for (const reason of unwatchedReasons) yield [{ reason }, unwatched[reason].length];
    },
  );
  const waitsFor = () => {
    if (!nodes.isSynced) return 'the API server';
    // A standby does not poll.
    return fleet && !parts.poller.hasBeenAnswered ? "the cloud's first answer" : undefined;
  };
  if (flags.listen) await serveHealth(flags.listen, { metrics, waitsFor }, context);

  // A dry run must neither write a Lease nor keep the real agent from it.
  const election = { ...flags, leaderElect: flags.leaderElect && !flags.dryRun };
  const name = leaseName(`bellwether-agent-${source.name}`, [source.scope]);
  const setting = { client, name, flags: election, metrics };
  await runAll(context, [
    (running) => nodes.run(running),
    async (running) => {
      await Promise.race([nodes.synced, untilAborted(running.signal)]);
      if (running.signal.aborted) return;
      running.log.info({ server: client.server }, 'Watching for notices');
      await whileLeading(setting, running, async (leader) => {
        fleet = new Fleet(parts, source, leader);
        await fleet.run();
        fleet = undefined;
      });
    },
  ]);
  await parts.events.flush();
}
