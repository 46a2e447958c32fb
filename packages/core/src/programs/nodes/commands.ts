import { agentCloud, type CoordinatorCloud } from '../../provider/coordinator.ts';
import type { FleetSource, NoticeSource } from '../../provider/notice.ts';
import type { Context } from '../../util/context.ts';
import { defineCommand, type Command } from '../../cli/command-line.ts';
import { keepHeapSmall, stopOptimising } from '../favour-memory.ts';
import { switchFlag, type Flags, type FlagValues } from '../../cli/flags.ts';
import { clusterFlags } from '../../cli/service-flags.ts';
import {
  coordinatorFlags,
  fleetAgentFlags,
  nodeAgentFlags,
  withActions,
  type CoordinatorFlags,
  type FleetAgentFlags,
  type FleetContext,
  type NodeAgentFlags,
} from './flags.ts';

/** The `agent` command of a cloud whose metadata service tells each machine of its own fate. */
export function nodeAgentCommand<F extends Flags>(cloud: {
  /** What its Nodes' providerID begins with, before `://`. */
  scheme: string;
  defaults: { metadataUrl: string; pollInterval: string };
  /** The cloud's own flags. */
  flags: F;
  loadSources(flags: NodeAgentFlags & FlagValues<F>, context: Context): Promise<NoticeSource[]>;
}): Command {
  return defineCommand({
    name: 'agent',
    chartSection: 'agent',
    example: '--action drain',
    summary:
      "read this machine's notices, show them as Node conditions, and drain the node if no coordinator does",
    flags: { ...nodeAgentFlags(cloud.defaults), ...cloud.flags },
    async run(given, context) {
      const flags = withActions(given);
      keepHeapSmall();
      stopOptimising();
      const { runNodeAgent } = await import('./run-node-agent.ts');
      const sources = await cloud.loadSources(flags, context);
      await runNodeAgent({ sources, scheme: cloud.scheme }, flags, context);
      return 0;
    },
  });
}

/** The `agent` command of a cloud that has to be asked through its API: one for the whole cluster. */
export function fleetAgentCommand<F extends Flags>(cloud: {
  scheme: string;
  defaults: { pollInterval: string };
  /** The cloud's own flags. */
  flags: F;
  loadSource(flags: FleetAgentFlags & FlagValues<F>, context: FleetContext): Promise<FleetSource>;
}): Command {
  return defineCommand({
    name: 'agent',
    chartSection: 'agent',
    example: '--leader-elect',
    summary:
      "ask the cloud for every node's notices, show them as Node conditions, and drain as a coordinator does",
    flags: { ...cloud.flags, ...fleetAgentFlags(cloud.defaults) },
    async run(given, context) {
      const flags = withActions(given);
      keepHeapSmall();
      const { runCoordinator } = await import('./run-coordinator.ts');
      const load = async (metered: FleetContext) =>
        agentCloud(await cloud.loadSource(flags, metered));
      await runCoordinator(cloud.scheme, load, flags, context);
      return 0;
    },
  });
}

/** The `coordinator` command. A cloud that has nothing to ask its API leaves out `load`. */
export function coordinatorCommand<F extends Flags>(cloud: {
  scheme: string;
  /** The cloud's own flags. */
  flags: F;
  /** For a cloud whose chart runs it as the agent. */
  chartSection?: 'agent';
  /** Gives undefined if no flag calls for the cloud, and then needs no credentials. May throw a UsageError. */
  load?(
    flags: CoordinatorFlags & FlagValues<F>,
    context: FleetContext,
  ): Promise<CoordinatorCloud | undefined>;
}): Command {
  return defineCommand({
    name: 'coordinator',
    chartSection: cloud.chartSection ?? 'coordinator',
    example: '--leader-elect --max-draining 2',
    summary:
      "drain the cluster's nodes, in turns and with replacements first, and send notifications",
    flags: { ...cloud.flags, ...coordinatorFlags },
    async run(given, context) {
      const flags = withActions(given);
      // An agent by another name mostly waits. In a storm of notices a small heap costs too much time.
      if (cloud.chartSection === 'agent') keepHeapSmall();
      const { runCoordinator } = await import('./run-coordinator.ts');
      await runCoordinator(
        cloud.scheme,
        async (metered) => cloud.load?.(flags, metered),
        flags,
        context,
      );
      return 0;
    },
  });
}

/** The `cleanup` command. With the `scheme` of a cloud's providerIDs, it leaves other clouds' Nodes alone. */
export function cleanupCommand(scheme?: string): Command {
  return defineCommand({
    name: 'cleanup',
    summary:
      "give detached pods back, and remove Bellwether's notices, conditions, labels, taints, cordons and pauses; stop the agents and the coordinator first",
    example: '--dry-run',
    flags: { dryRun: switchFlag('say what would be removed, and write nothing'), ...clusterFlags },
    async run(flags, context) {
      const { cleanupCluster } = await import('./cleanup.ts');
      return (await cleanupCluster({ ...flags, scheme }, context)) ? 0 : 1;
    },
  });
}
