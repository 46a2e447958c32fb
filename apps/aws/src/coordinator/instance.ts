import type { PowerState } from '@bellwether/core/provider';

export const instanceIdPattern = /^i-[0-9a-f]{8,17}$/;

/** What EC2 says of an instance. */
export interface Instance {
  id: string;
  /** pending, running, shutting-down, terminated, stopping or stopped. */
  state: string;
  /** When it was last started, in epoch milliseconds. */
  launchedAt: number | undefined;
  /** Its memory may be kept on disk, so that its pods would go on where they were. */
  mayHibernate: boolean;
}

/** `aws:///eu-west-1a/i-…`. Fargate's have no instance, and some tools leave out the zone. */
export function instanceIdOf(providerID: string, region: string): string | undefined {
  const [, zone, id = ''] = /^aws:\/\/\/?(?:([^/]*)\/)?([^/]+)$/.exec(providerID) ?? [];
  // Local and Wavelength Zones go on from the region's name too: us-west-2-lax-1a.
  const isHere = !zone || (zone.startsWith(region) && !/^\d/.test(zone.slice(region.length)));
  return isHere && instanceIdPattern.test(id) ? id : undefined;
}

/** An instance on its way down may still write to its volumes, so that is neither on nor off. */
export function powerOf({ state, mayHibernate }: Instance): PowerState | undefined {
  if (state === 'running' || state === 'pending') return 'on';
  return state === 'terminated' || (state === 'stopped' && !mayHibernate) ? 'off' : undefined;
}

/** EC2 forgets an instance an hour after its end, and shows none of another account. */
export const isRunning = (instance: Instance | undefined, isNodeReady: boolean): boolean =>
  instance ? powerOf(instance) === 'on' : isNodeReady;
