// What every read from Resource Manager has in common. Compute's SDK makes the requests to Compute.
// The few GETs to the other providers are built here, which spares an SDK for each. All carry a
// pinned API version, since the SDKs send their newest, which the sovereign clouds lack.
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
import type { ComputeOperation } from './compute-client.ts';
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

interface Common<Result> {
  /** For metrics, as the SDKs name it. */
  operation: string;
  /** Without one, the read is of the subscription. */
  group?: string;
  /** For Compute, only what its SDK has no option for. */
  query?: Readonly<Record<string, string>>;
  /** Made once: zod compiles each schema at its first use. */
  reply: z.ZodType<Result>;
}

type Read<Result> = Common<Result> & ({ path: Path } | { compute: ComputeOperation });

/** A read of one resource, whose name ends the path or is given. */
type Get<Result> = Common<Result> & ({ path: Path } | { compute: ComputeOperation; name: string });

export function idOf(subscriptionId: string, group: string | undefined, path: Path): string {
  const scope = group === undefined ? [] : ['resourceGroups', group];
  return ['', 'subscriptions', subscriptionId, ...scope, 'providers', ...path].join('/');
}

function parametersOf(provider: Path[0], query: Read<unknown>['query']): string {
  return Object.entries({ 'api-version': apiVersions[provider], ...query })
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
    .join('&');
}

/** Makes one HTTP request, and gives the reply's body. */
type Sender = (signal: AbortSignal) => Promise<object>;

async function senderOf(
  { session: { endpoint, token }, spec: { subscriptionId } }: AzureAccount,
  read: Read<unknown>,
  link: string | undefined,
): Promise<Sender> {
  if ('compute' in read) {
    const { sendToCompute } = await import('./compute-client.ts');
    const { compute: operation, group = '', query } = read;
    const parameters = parametersOf('Microsoft.Compute', query);
    const request = { endpoint, token, subscriptionId, group, operation, parameters, link };
    return (signal) => sendToCompute(request, signal);
  }
  const [provider, ...segments] = read.path;
  const id = idOf(subscriptionId, read.group && encodeURIComponent(read.group), [
    provider,
    ...segments.map(encodeURIComponent),
  ]);
  const url = link ?? `${endpoint}${id}?${parametersOf(provider, read.query)}`;
  return async (signal) => {
    const headers = createHttpHeaders({
      accept: 'application/json',
      authorization: `Bearer ${token.token}`,
      'user-agent': 'bellwether',
    });
    const request = createPipelineRequest({ url, headers });
    return (await exchange('Resource Manager', request, signal)).body;
  };
}

/**
 * One request, through the account's limiter. `link` leads to a later page of a list, and `about` is
 * the name of the one resource asked for.
 */
async function send<Result>(
  account: AzureAccount,
  read: Read<Result>,
  { link, about }: { link?: string | undefined; about?: string | undefined },
): Promise<Result> {
  const { call, session } = account;
  const { operation, reply } = read;
  // Ahead of the call, so that loading the SDK counts against neither its timeout nor its latency.
  const sender = await senderOf(account, read, link);
  return call(operation, async (signal) => {
    if (
      link &&
      (!URL.canParse(link) || new URL(link).origin !== new URL(session.endpoint).origin)
    ) {
      throw new NoAnswerError('Resource Manager gave a link to another host, not followed');
    }
    const body = await sender(signal);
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

export function readIfExists<Result>(account: AzureAccount, get: Get<Result>) {
  const about = 'path' in get ? get.path.at(-1) : get.name;
  return send(account, get, { about }).catch(unlessAbsent);
}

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
  let link: string | undefined;
  for (let pages = 0; pages < maxPages; pages++) {
    const { value, nextLink } = await send(account, list, { link });
    yield value;
    if (!nextLink) return;
    link = nextLink;
  }
  throw new ListTooLongError(`Resource Manager's list did not end within ${maxPages} pages`);
}

export async function readAll<Item>(account: AzureAccount, list: List<Item>): Promise<Item[]> {
  const pages: Item[][] = [];
  for await (const page of readPages(account, list)) pages.push(page);
  return pages.flat();
}
