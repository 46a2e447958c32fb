import {
  MetadataService,
  type Context,
  type FlagValues,
  type NodeAgentFlags,
  type NoticeSource,
} from '@bellwether/core/provider';
import { autoScalingSource } from './auto-scaling.ts';
import { metadataUrlFrom, type noticeFlags } from './flags.ts';
import { Imds } from './imds.ts';
import { maintenanceSource } from './maintenance.ts';
import { rebalanceSource } from './rebalance.ts';
import { instanceActionSource, terminationTimeSource } from './spot-sources.ts';

/** Every poll costs every node CPU, so what gives more warning is asked for less often. */
export function noticeSources(
  flags: NodeAgentFlags & FlagValues<typeof noticeFlags>,
  context: Context,
): NoticeSource[] {
  const { pollInterval } = flags;
  const service = new MetadataService(metadataUrlFrom(flags), context.clock);
  const imds = new Imds(service, context);
  const sources = [
    instanceActionSource(imds, pollInterval),
    // Only a second opinion, yet at the default interval it too marks within a second.
    terminationTimeSource(imds, 3 * pollInterval, service),
    autoScalingSource(imds, 8 * pollInterval),
    rebalanceSource(imds, 20 * pollInterval),
    maintenanceSource(imds, 40 * pollInterval),
  ];
  return sources.map((source) => ({ ...source, owner: 'ec2-metadata', now: () => service.now() }));
}
