import {
  matchesTags,
  pinned,
  tagMapOf,
  type DiscoveredCheck,
  type DiscoveryContext,
  type TagArgument,
} from '@bellwether/core/provider';
import type { Choice } from '../clouds/cloud.ts';
import { NoEndpointError, NoServerTagsError, RefusedError } from '../failures.ts';
import { serverTags, type OpenStackSpec } from '../kind.ts';
import { healthyIn } from '../probes/targets.ts';
import type { Collection } from '../sdk/collection.ts';
import { networks, routers, subnets } from '../sdk/networking.ts';
import { listServers } from '../sdk/nova.ts';
import { loadBalancers, poolsOf } from '../sdk/octavia.ts';
import type { Reader, Session } from '../sdk/session.ts';
import { distinctTags, listTagged, type Tagged } from '../sdk/tags.ts';

interface Search extends Pick<DiscoveryContext<OpenStackSpec, Session>, 'note' | 'denied'> {
  reader: Reader;
  /** OpenStack's tags are plain words, so `--tag a=b` is the word `a=b`. */
  tags: string[];
  given: readonly TagArgument[];
}

export async function checksInCloud(
  scope: Choice,
  given: readonly TagArgument[],
  context: DiscoveryContext<OpenStackSpec, Session>,
): Promise<DiscoveredCheck<OpenStackSpec>[]> {
  const tags = distinctTags(
    given.map(({ key, value }) => (value === undefined ? key : `${key}=${value}`)),
  );
  const sections = await context.inAccount({ ...scope, interval: '5m' }, async (reader) => {
    const search = { reader, tags, given, note: context.note, denied: context.denied };
    const [network, subnetSection, router, loadBalancer, servers] = await Promise.all([
      selectorFor(networks, 'networks', search),
      selectorFor(subnets, 'subnets', search),
      selectorFor(routers, 'routers', search),
      loadBalancerSection(search),
      serverSection(search),
    ]);
    const quota = servers && { minFreeCores: 1, minFreeInstances: 1 };
    return {
      network,
      subnets: subnetSection && { ...subnetSection, minFreeAddresses: 1 },
      router,
      loadBalancer,
      servers,
      quota,
    };
  });
  if (!Object.values(sections).some(Boolean)) return [];
  const name = given.map(({ key, value = '*' }) => (value === '*' ? key : value)).join('-');
  return [{ name, spec: { ...scope, ...sections } }];
}

async function selectorFor(collection: Collection<Tagged>, plural: string, search: Search) {
  const { reader, tags } = search;
  const { length } = await listTagged(reader, collection, { tags, plural });
  return length > 0 ? { tags, minMatches: pinned(length) } : undefined;
}

async function loadBalancerSection({ reader, tags, note, denied }: Search) {
  try {
    const listed = await listTagged(reader, loadBalancers, { tags, plural: 'load balancers' });
    const found = listed.filter(({ status }) => !status.includes('DELETE'));
    if (found.length === 0) return undefined;
    const made = found.filter(({ status }) => status !== 'PENDING_CREATE');
    const pools = await Promise.all(made.map(({ id }) => poolsOf(reader, id)));
    const section = { tags, minMatches: pinned(found.length) };
    const isDown = pools.flat().some((pool) => pool.members.length > 0 && healthyIn(pool) === 0);
    if (isDown || pools.every((each) => each.length > 0))
      return { ...section, minHealthyTargets: 1 };
    note('Leaving out minHealthyTargets: a load balancer has no listener with a pool.');
    return section;
  } catch (error) {
    // Many users lack Octavia's own role, and many clouds have no Octavia.
    if (error instanceof RefusedError && error.refusal.status === 403) {
      denied('loadBalancer', error.message);
      return { tags };
    }
    if (!(error instanceof NoEndpointError && error.cloudLacksService)) throw error;
    note(`Passing over load balancers: ${error.message}.`);
    return undefined;
  }
}

/** Some installers mark servers with tags and others with metadata, so the wider match is taken. */
async function serverSection(search: Search) {
  const { reader, tags, given } = search;
  const taggedCount = await countTaggedServers(search);
  // Two values of one key are two tags, but no server's metadata.
  const isMap = new Set(given.map(({ key }) => key)).size === tags.length;
  if (isMap) {
    const metadata = tagMapOf(given);
    const all = await listServers(reader, { tags: [], isNarrowedLater: true });
    const matches = all.filter((server) => matchesTags(metadata, server.metadata));
    if (matches.length > taggedCount) return { metadata };
  }
  return taggedCount > 0 ? { tags } : undefined;
}

async function countTaggedServers({ reader, tags, note }: Search): Promise<number> {
  if (!serverTags.safeParse(tags).success) return 0;
  try {
    return (await listServers(reader, { tags, isNarrowedLater: false })).length;
  } catch (error) {
    if (!(error instanceof NoServerTagsError)) throw error;
    note(`Looking for servers by metadata alone: ${error.message}.`);
    return 0;
  }
}
