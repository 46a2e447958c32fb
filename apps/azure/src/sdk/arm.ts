// What every read from Resource Manager has in common. The management SDKs are not used: they send
// their newest API version, which the sovereign clouds lack, and take megabytes for a dozen GETs.
import { createHttpHeaders, createPipelineRequest } from '@azure/core-rest-pipeline';
import type { AccessToken } from '@azure/identity';
import {
  NoAnswerError,
  type AccountContext,
  type ProbeContext,
  type Probes,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { isAbsence, ListTooLongError } from '../failures.ts';
import type { AzureSpec } from '../kind.ts';
import type { Demand } from './demand.ts';
import { exchange } from './http.ts';

export interface Session {
  endpoint: string;
  token: AccessToken;
  demand: Demand;
}

export type AzureProbeContext = ProbeContext<AzureSpec, Session>;
export type AzureAccount = AccountContext<AzureSpec, Session>;

type AzureProbes = Probes<AzureSpec, Session>;
export type AzureProbe<Section extends keyof AzureProbes> = AzureProbes[Section];

/** China and US Government get each version late, so these are stable ones of some age. */
const apiVersions = {
  'Microsoft.Compute': '2024-07-01',
  'Microsoft.ContainerService': '2024-05-01',
  'Microsoft.Network': '2023-09-01',
  'Microsoft.Resources': '2021-04-01',
};

export type Path = readonly [provider: keyof typeof apiVersions, ...segments: string[]];

export interface Read<Result> {
  /** For metrics, as the SDKs name it. */
  operation: string;
  /** Without one, the path is the subscription's. */
  group?: string;
  path: Path;
  query?: Readonly<Record<string, string>>;
  /** Made once: zod compiles each schema at its first use. */
  reply: z.ZodType<Result>;
}

export function idOf(subscriptionId: string, group: string | undefined, path: Path): string {
  const scope = group === undefined ? [] : ['resourceGroups', group];
  return ['', 'subscriptions', subscriptionId, ...scope, 'providers', ...path].join('/');
}

function urlOf({ session, spec }: AzureAccount, { group, path, query }: Read<unknown>): string {
  const [provider, ...segments] = path;
  const id = idOf(spec.subscriptionId, group && encodeURIComponent(group), [
    provider,
    ...segments.map(encodeURIComponent),
  ]);
  const parameters = Object.entries({ 'api-version': apiVersions[provider], ...query });
  const search = parameters.map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
  return `${session.endpoint}${id}?${search.join('&')}`;
}

/** One request, through the account's limiter. `about` is the name of the one resource asked for. */
function send<Result>(
  { call, session }: AzureAccount,
  { operation, reply }: Read<Result>,
  url: string,
  about?: string,
): Promise<Result> {
  return call(operation, async (signal) => {
    if (!URL.canParse(url) || new URL(url).origin !== new URL(session.endpoint).origin) {
      throw new NoAnswerError('Resource Manager gave a link to another host, not followed');
    }
    const headers = createHttpHeaders({
      accept: 'application/json',
      authorization: `Bearer ${session.token.token}`,
      'user-agent': 'bellwether',
    });
    const request = createPipelineRequest({ url, headers });
    const { body } = await exchange('Resource Manager', request, signal);
    const parsed = reply.safeParse(body);
    if (parsed.success && (about === undefined || isAbout(about, body))) return parsed.data;
    throw new NoAnswerError(
      'Resource Manager answered 200 with something other than what was asked for',
    );
  });
}

/** A reply with another name is not about this resource. A child's may start with its parent's. */
function isAbout(name: string, body: object): boolean {
  const given = 'name' in body ? String(body.name) : name;
  return given.split('/').at(-1)?.toLowerCase() === name.toLowerCase();
}

/** For `catch`: Resource Manager's word that there is no such thing gives undefined. */
export function unlessAbsent(error: unknown): undefined {
  if (!isAbsence(error)) throw error;
}

export const readIfExists = <Result>(account: AzureAccount, request: Read<Result>) =>
  send(account, request, urlOf(account, request), request.path.at(-1)).catch(unlessAbsent);

interface Page<Item> {
  value: Item[];
  nextLink?: string | null | undefined;
}

export type List<Item> = Read<Page<Item>>;

export const pageOf = <Item>(items: z.ZodType<Item[]>): z.ZodType<Page<Item>> =>
  z.object({ value: items, nextLink: z.string().nullish() });

/** Room for twice the largest match, at the 50 a page that Compute may give. */
const MAX_PAGES = 400;

export async function* readPages<Item>(
  account: AzureAccount,
  list: List<Item>,
  maxPages = MAX_PAGES,
): AsyncGenerator<Item[]> {
  let url = urlOf(account, list);
  for (let pages = 0; pages < maxPages; pages++) {
    const { value, nextLink } = await send(account, list, url);
    yield value;
    if (!nextLink) return;
    url = nextLink;
  }
  throw new ListTooLongError(`Resource Manager's list did not end within ${maxPages} pages`);
}

export async function readAll<Item>(account: AzureAccount, list: List<Item>): Promise<Item[]> {
  const pages: Item[][] = [];
  for await (const page of readPages(account, list)) pages.push(page);
  return pages.flat();
}
