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

/** `aws:///eu-west-1a/…/fargate-ip-10-0-0-1.eu-west-1.compute.internal` */
export const isFargate = (providerID: string): boolean =>
  /^aws:.*\/fargate-[^/]+$/.test(providerID);

/** One that is stopping may still write to its volumes, so that is neither on nor off. */
const powers = new Map<string, PowerState>([
  ['pending', 'on'],
  ['running', 'on'],
  ['stopped', 'off'],
  ['shutting-down', 'going'],
  ['terminated', 'gone'],
]);

export const powerOf = ({ state, mayHibernate }: Instance): PowerState | undefined =>
  state === 'stopped' && mayHibernate ? undefined : powers.get(state);

/** EC2 forgets an instance an hour after its end, and shows none of another account. */
export const isRunning = (instance: Instance | undefined, isNodeReady: boolean): boolean =>
  instance ? powerOf(instance) === 'on' : isNodeReady;
