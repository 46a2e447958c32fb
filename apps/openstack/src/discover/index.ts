import { UsageError, type Discovery, type FlagValues } from '@bellwether/core/provider';
import type { Cloud } from '../clouds/cloud.ts';
import { defaultCloudName } from '../clouds/environment.ts';
import type { OpenStackSpec } from '../kind.ts';
import type { Session } from '../sdk/session.ts';
import type { discoverFlags } from './flags.ts';
import { checksInState } from './from-terraform.ts';

/** As in the clouds.yaml that Horizon hands out. */
const usualCloudName = 'openstack';

export function openStackDiscovery(
  flags: FlagValues<typeof discoverFlags>,
): Discovery<OpenStackSpec, Cloud, Session> {
  const cloud = flags.osCloud ?? defaultCloudName(process.env);
  const region = flags.osRegionName;
  return {
    loadProvider: async () => (await import('../provider.ts')).openStackProvider(flags),
    async fromCloud(tags, context) {
      if (!cloud) throw new UsageError('Give --os-cloud, set OS_CLOUD, or source an openrc file.');
      const { checksInCloud } = await import('./from-cloud.ts');
      return checksInCloud({ cloud, region }, tags, context);
    },
    fromTerraform(state, note) {
      if (!cloud) note(`The checks name the cloud "${usualCloudName}"; --os-cloud gives another.`);
      return checksInState(state, { cloud: cloud ?? usualCloudName, region }, note);
    },
  };
}
