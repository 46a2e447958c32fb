import { EC2Client } from '@aws-sdk/client-ec2';
import { sharedQuery, type Page, type Tags } from '@bellwether/core/provider';
import * as z from 'zod';
import { read, type AwsAccount } from '../sdk/session.ts';
import { inFittingPages } from './fitting-pages.ts';
import { byId, type Lookup } from './lookup.ts';
import { filtersFor, matching, type Filter } from './tags.ts';

/** DescribeInstanceStatus takes no more; a filter would take 200. */
export const MAX_IDS = 100;

export const paged = z.object({ NextToken: z.string().optional() });

/** One of EC2's Describe calls. */
export interface Listing<Item> {
  action: string;
  plural: string;
  idFilter: string;
  /** Less than the most, for items so large that 1,000 would pass the cap on a reply. */
  pageSize?: number;
  send: (
    client: EC2Client,
    input: { Filters: Filter[]; MaxResults: number; NextToken: string | undefined },
    options: { abortSignal: AbortSignal },
  ) => Promise<unknown>;
  page: z.ZodType<Page<Item>>;
}

export function list<Item>(listing: Listing<Item>, Filters: Filter[], account: AwsAccount) {
  const { action, pageSize: most = 1000, send, page: reply } = listing;
  return inFittingPages(account.session, {
    action,
    pageSize: { most, least: 5 },
    readPage: (MaxResults, NextToken) =>
      read(account, {
        action,
        Client: EC2Client,
        send: (client, options) => send(client, { Filters, MaxResults, NextToken }, options),
        reply,
      }),
  });
}

/** By filter, which leaves out an ID that does not exist. A list of IDs would fail as a whole. */
export const listByIds = <Item extends { id: string }>(
  listing: Listing<Item>,
  ids: readonly string[],
  account: AwsAccount,
) => byId(list(listing, [{ Name: listing.idFilter, Values: [...ids] }], account));

export const lookupOf = <Item extends { id: string; tags: Tags }>(
  listing: Listing<Item>,
): Lookup<Item> => ({
  byId: { maxIds: MAX_IDS, fetch: (ids, account) => listByIds(listing, ids, account) },
  byTags: sharedQuery((selector: Tags, account: AwsAccount) =>
    matching(selector, listing.plural, list(listing, filtersFor(selector), account)),
  ),
});
