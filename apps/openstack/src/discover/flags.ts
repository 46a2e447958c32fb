import type { Flags } from '@bellwether/core/provider';
import * as z from 'zod';
import { accessFlags } from '../flags.ts';

export const discoverFlags = {
  osCloud: {
    help: 'the entry in clouds.yaml; else OS_CLOUD, or envvars if OS_AUTH_URL is set',
    value: 'name',
    schema: z.string().min(1, 'must name a cloud').optional(),
  },
  osRegionName: {
    help: "the region to look in; else the entry's own",
    value: 'region',
    schema: z.string().min(1, 'must name a region').optional(),
  },
  ...accessFlags,
  cloudsFile: {
    ...accessFlags.cloudsFile,
    help: 'the clouds.yaml; else OS_CLIENT_CONFIG_FILE or the standard places',
  },
} satisfies Flags;
