import { agentCloud, type CoordinatorCloud } from '../../provider/coordinator.ts';
import type { FleetSource, NoticeSource } from '../../provider/notice.ts';
import type { Context } from '../../util/context.ts';
import { defineCommand, type Command } from '../command-line.ts';
import { keepHeapSmall, stopOptimising } from '../favour-memory.ts';
import type { Flags, FlagValues } from '../flags.ts';
import {
  coordinatorFlags,
  fleetAgentFlags,
  nodeAgentFlags,
  type CoordinatorFlags,
  type FleetAgentFlags,
  type FleetContext,
  type NodeAgentFlags,
} from './flags.ts';

/** The `agent` command of a cloud whose metadata service tells each machine of its own fate. */
export function nodeAgentCommand<F extends Flags>(cloud: {
  defaults: { metadataUrl: string; pollInterval: string };
  /** The cloud's own flags. */
  flags: F;
  loadSources(flags: NodeAgentFlags & FlagValues<F>, context: Context): Promise<NoticeSource[]>;
}): Command {
  return defineCommand({
    name: 'agent',
    chartSection: 'agent',
    example: '--action drain',
    summary: 'mark this Node when the cloud is about to take it away',
    flags: { ...nodeAgentFlags(cloud.defaults), ...cloud.flags },
    async run(flags, context) {
      keepHeapSmall();
      stopOptimising();
      const { runNodeAgent } = await import('./run-node-agent.ts');
      await runNodeAgent(await cloud.loadSources(flags, context), flags, context);
      return 0;
    },
  });
}

/** The `agent` command of a cloud that has to be asked through its API: one for the whole cluster. */
export function fleetAgentCommand<F extends Flags>(cloud: {
  defaults: { pollInterval: string };
  /** The cloud's own flags. */
  flags: F;
  loadSource(flags: FleetAgentFlags & FlagValues<F>, context: FleetContext): Promise<FleetSource>;
}): Command {
  return defineCommand({
    name: 'agent',
    chartSection: 'agent',
    example: '--leader-elect',
    summary: 'mark the Nodes that the cloud is about to take away',
    flags: { ...cloud.flags, ...fleetAgentFlags(cloud.defaults) },
    async run(flags, context) {
      keepHeapSmall();
      const { runCoordinator } = await import('./run-coordinator.ts');
      const load = async (metered: FleetContext) =>
        agentCloud(await cloud.loadSource(flags, metered));
      await runCoordinator(load, flags, context);
      return 0;
    },
  });
}

/** The `coordinator` command. A cloud that has nothing to ask its API leaves out `load`. */
export function coordinatorCommand<F extends Flags>(cloud: {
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
    summary: "give the cluster's drains their turns, and tell people of them",
    flags: { ...cloud.flags, ...coordinatorFlags },
    async run(flags, context) {
      // An agent by another name mostly waits. In a storm of notices a small heap costs too much time.
      if (cloud.chartSection === 'agent') keepHeapSmall();
      const { runCoordinator } = await import('./run-coordinator.ts');
      await runCoordinator(async (metered) => cloud.load?.(flags, metered), flags, context);
      return 0;
    },
  });
}
