// What the two load balancing APIs have in common: no filter, and one unknown name fails a call.
import {
  collect,
  inChunks,
  itemsOf,
  sharedQuery,
  type Page,
  type Tags,
} from '@bellwether/core/provider';
import { isDenied, unlessCode } from '../failures.ts';
import type { AwsAccount, AwsContext } from '../sdk/session.ts';
import { byId, type Lookup } from './lookup.ts';
import { matching } from './tags.ts';

/** The most that DescribeLoadBalancers and DescribeTags take. */
const MAX_NAMES = 20;
export const describeAction = 'elasticloadbalancing:DescribeLoadBalancers';

export interface LoadBalancer {
  /** Its name. */
  id: string;
  /** What other calls know it by: its ARN, or a classic one's name. */
  ref: string;
  Code: string;
  Reason?: string | undefined;
}

export interface TargetGroup {
  /** A classic load balancer has one group, with no name. */
  name?: string;
  targets: { id: string; health: 'healthy' | 'initial' | 'other'; why: string | undefined }[];
}

interface Api {
  describe: (
    account: AwsAccount,
    which: { names: string[] } | { marker: string | undefined },
  ) => Promise<Page<LoadBalancer>>;
  tagsOf: (account: AwsAccount, refs: string[]) => Promise<[ref: string, tags: Tags][]>;
  targetGroupsOf: (account: AwsAccount, ref: string) => Promise<TargetGroup[]>;
}

export interface LoadBalancers extends Lookup<LoadBalancer> {
  targetGroupsOf: (ref: string, context: AwsContext) => Promise<TargetGroup[]>;
}

export const loadBalancersOf = (api: Api): LoadBalancers => {
  // Every selector is served from the one list.
  const allWithTags = sharedQuery((_: null, account: AwsAccount) => listWithTags(api, account));
  return {
    byId: { maxIds: MAX_NAMES, fetch: (names, account) => findNamed(api, account, [...names]) },
    byTags: async (selector, context) =>
      matching(selector, 'load balancers', await allWithTags(null, context)),
    targetGroupsOf: sharedQuery(async (ref: string, account: AwsAccount) => {
      return (await unlessGone(api.targetGroupsOf(account, ref))) ?? [];
    }),
  };
};

const unlessGone = unlessCode('LoadBalancerNotFound');

const listAll = (api: Api, account: AwsAccount) =>
  itemsOf(describeAction, (marker) => api.describe(account, { marker }));

const isSameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

async function findNamed(
  api: Api,
  account: AwsAccount,
  names: string[],
): Promise<Map<string, LoadBalancer>> {
  const page = await unlessGone(api.describe(account, { names }));
  if (page) {
    return new Map(
      names.flatMap((name) => {
        const found =
          page.items.find(({ id }) => id === name) ??
          page.items.find(({ id }) => isSameName(id, name));
        return found ? [[name, found] as const] : [];
      }),
    );
  }
  if (names.length === 1) return new Map();

  // The refusal does not always say which is missing. The list does, and serves later probes too.
  const listed = await byId(listAll(api, account)).catch((error: unknown) => {
    if (isDenied(error)) return undefined;
    throw error;
  });
  // Whether a name in another case will do is for AWS to say.
  const inDoubt = (name: string) =>
    !listed || (!listed.has(name) && [...listed.keys()].some((id) => isSameName(id, name)));
  const found = new Map(listed);
  for (const name of names.filter(inDoubt)) {
    for (const entry of await findNamed(api, account, [name])) found.set(...entry);
  }
  return found;
}

async function listWithTags(api: Api, account: AwsAccount) {
  const all = await collect(listAll(api, account));
  const refs = all.map(({ ref }) => ref);
  const tags = new Map<string, Tags>();
  for (const chunk of inChunks(refs, MAX_NAMES)) {
    for (const entry of await tagsOfRemaining(api, account, chunk)) tags.set(...entry);
  }
  return all.map((balancer) => ({ ...balancer, tags: tags.get(balancer.ref) ?? {} }));
}

/** One that was deleted since the list fails the call, so the halves are asked about apart. */
async function tagsOfRemaining(
  api: Api,
  account: AwsAccount,
  refs: string[],
): Promise<[string, Tags][]> {
  const found = await unlessGone(api.tagsOf(account, refs));
  if (found || refs.length === 1) return found ?? [];
  const halves = inChunks(refs, Math.ceil(refs.length / 2));
  return (await Promise.all(halves.map((half) => tagsOfRemaining(api, account, half)))).flat();
}
