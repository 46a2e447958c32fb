import {
  cloudFlags,
  outOfServiceFlags,
  pollIntervalFlag,
  type FleetAgentFlags,
  type Flags,
  type FlagValues,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { accessFlags } from '../flags.ts';

export const novaFlags = {
  osCloud: {
    help: "the entry in clouds.yaml for the project that holds the Nodes' servers",
    value: 'name',
    schema: z.string().min(1, 'must name a cloud'),
  },
  osRegionName: {
    help: "the servers' region; else the entry's own",
    value: 'region',
    schema: z.string().min(1, 'must name a region').optional(),
  },
  ...accessFlags,
  cloudsFile: {
    ...accessFlags.cloudsFile,
    help: 'the clouds.yaml, read anew for each poll; else OS_CLIENT_CONFIG_FILE or the standard places',
  },
  ...cloudFlags,
  ...outOfServiceFlags,
} satisfies Flags;

export const usualPollInterval = '5s';

/** Without `--os-cloud`, the coordinator asks Nova nothing. */
export const optionalNovaFlags = {
  ...novaFlags,
  osCloud: { ...novaFlags.osCloud, schema: novaFlags.osCloud.schema.optional() },
  pollInterval: pollIntervalFlag(usualPollInterval),
} satisfies Flags;

export type NovaFlags = FleetAgentFlags & FlagValues<typeof novaFlags>;
