// Where Azure is. Only the operator says so, never a check or a Secret.
import { choice, UsageError, type Flags, type FlagValues } from '@bellwether/core/provider';
import * as z from 'zod';

export interface Endpoints {
  arm: string;
  authority: string;
}

const clouds = {
  public: { arm: 'https://management.azure.com', authority: 'https://login.microsoftonline.com' },
  china: {
    arm: 'https://management.chinacloudapi.cn',
    authority: 'https://login.chinacloudapi.cn',
  },
  usgov: {
    arm: 'https://management.usgovcloudapi.net',
    authority: 'https://login.microsoftonline.us',
  },
} satisfies Record<string, Endpoints>;

const httpsUrl = z
  .url({ protocol: /^https$/, error: 'must be an https URL' })
  .regex(/^[^?#@]*$/, 'must have no user, query or fragment')
  .transform((url) => new URL(url).href.replace(/\/+$/, ''))
  .optional();

export const endpointFlags = {
  cloud: {
    help: "which of Azure's clouds to call: public (the default), china or usgov",
    value: 'name',
    schema: choice('public', 'china', 'usgov').optional(),
  },
  armEndpoint: {
    help: "a private cloud's Resource Manager, not Azure Stack Hub's; needs --authority-host",
    value: 'url',
    schema: httpsUrl,
  },
  authorityHost: {
    help: "a private cloud's sign-in service; needs --arm-endpoint",
    value: 'url',
    schema: httpsUrl,
  },
} satisfies Flags;

export function endpointsFrom(flags: FlagValues<typeof endpointFlags>): Endpoints {
  const { cloud, armEndpoint: arm, authorityHost: authority } = flags;
  if (!arm && !authority) return clouds[cloud ?? 'public'];
  // One without the other would take a secret or a token to the wrong cloud.
  if (!arm || !authority) {
    throw new UsageError('--arm-endpoint and --authority-host go together. Give both, or neither.');
  }
  if (cloud) {
    throw new UsageError('--cloud and --arm-endpoint both say where Azure is. Give only one.');
  }
  return { arm, authority };
}
