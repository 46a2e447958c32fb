import type { FleetSource, NoticeSource } from '../../provider/notice.ts';
import type { Context } from '../../util/context.ts';
import { defineCommand, type Command } from '../command-line.ts';
import type { Flags, FlagValues } from '../flags.ts';
import {
  fleetAgentFlags,
  nodeAgentFlags,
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
    summary: 'mark this Node when the cloud is about to take it away',
    flags: { ...nodeAgentFlags(cloud.defaults), ...cloud.flags },
    async run(flags, context) {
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
    summary: 'mark the Nodes that the cloud is about to take away',
    flags: { ...cloud.flags, ...fleetAgentFlags(cloud.defaults) },
    async run(flags, context) {
      const { runFleetAgent } = await import('./run-fleet-agent.ts');
      await runFleetAgent((metered) => cloud.loadSource(flags, metered), flags, context);
      return 0;
    },
  });
}
