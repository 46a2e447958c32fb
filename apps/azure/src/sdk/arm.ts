// What every read from Resource Manager has in common. Compute's SDK makes and reads the requests to
// Compute. The few GETs to the other providers are built here, which spares an SDK for each. All
// carry a pinned API version, since the SDKs send their newest, which the sovereign clouds lack.
import type { ComputeManagementClient } from '@azure/arm-compute';
import { createHttpHeaders, createPipelineRequest } from '@azure/core-rest-pipeline';
import type { AccessToken } from '@azure/identity';
import {
  collect,
  itemsOf,
  NoAnswerError,
  pagesOf,
  type AccountContext,
  type Page,
  type ProbeContext,
  type Probes,
} from '@bellwether/core/provider';
import * as z from 'zod';
import { isAbsence } from '../failures.ts';
import type { AzureSpec } from '../kind.ts';
import type { ComputeClient, ComputeRequest } from './compute-client.ts';
import type { Demand } from './demand.ts';
import { exchange, notAsked } from './http.ts';
import { gapAfter, REMAINING_HEADER } from './throttling.ts';

export interface Session {
  endpoint: string;
  token: AccessToken;
  demand: Demand;
  /** By subscription, made on first use. */
  compute: Map<string, ComputeClient>;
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

/** Makes one request, and reads the SDK's model. What it throws at a reply counts as no answer. */
export type ComputeOperation<Result> = (
  sdk: ComputeManagementClient,
  request: ComputeRequest & { group: string },
) => Promise<Result>;

type Read<Result> = {
  /** For metrics, as the SDKs name it. */
  operation: string;
  /** Without one, the read is of the subscription. */
  group?: string | undefined;
  /** For Compute, only what its SDK has no option for. */
  query?: Readonly<Record<string, string>>;
} & (
  | { compute: ComputeOperation<Result> }
  /** Make `reply` once: zod compiles each schema at its first use. */
  | { path: Path; reply: z.ZodType<Result> }
);

export function idOf(subscriptionId: string, group: string | undefined, path: Path): string {
  const scope = group === undefined ? [] : ['resourceGroups', group];
  return ['', 'subscriptions', subscriptionId, ...scope, 'providers', ...path].join('/');
}

function parametersOf(provider: Path[0], query: Read<unknown>['query']): string {
  return Object.entries({ 'api-version': apiVersions[provider], ...query })
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
    .join('&');
}

/** Makes one HTTP request. `remaining` is Compute's word on its buckets. */
type Sender<Result> = (
  signal: AbortSignal,
) => Promise<{ result: Result; remaining?: string | undefined }>;

async function computeClientOf({ session, spec }: AzureAccount): Promise<ComputeClient> {
  const { ComputeClient } = await import('./compute-client.ts');
  const id = spec.subscriptionId.toLowerCase();
  const client = session.compute.get(id) ?? new ComputeClient(session.endpoint, session.token, id);
  session.compute.set(id, client);
  return client;
}

async function senderOf<Result>(
  account: AzureAccount,
  read: Read<Result>,
  link: string | undefined,
): Promise<Sender<Result>> {
  if ('compute' in read) {
    const client = await computeClientOf(account);
    const parameters = parametersOf('Microsoft.Compute', read.query);
    return async (abortSignal) => {
      const request = { abortSignal, link, parameters, group: read.group ?? '' };
      const { result, headers } = await client.run(request, (sdk) => read.compute(sdk, request));
      return { result, remaining: headers?.get(REMAINING_HEADER) };
    };
  }
  const { endpoint, token } = account.session;
  const [provider, ...segments] = read.path;
  const id = idOf(account.spec.subscriptionId, read.group && encodeURIComponent(read.group), [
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
    const parsed = read.reply.safeParse((await exchange('Resource Manager', request, signal)).body);
    if (!parsed.success) throw notAsked();
    return { result: parsed.data };
  };
}

/** For `catch`: Resource Manager's word that there is no such thing gives undefined. */
export function unlessAbsent(error: unknown): undefined {
  if (!isAbsence(error)) throw error;
}

/** A reply with another name is not about this resource. A child's may start with its parent's. */
const isAbout = (name: string, reply: { name: string }) =>
  [name.toLowerCase(), ''].includes(reply.name.toLowerCase().split('/').at(-1) ?? '');

/** Reads the one resource of this name, through the account's limiter. */
export async function readIfExists<Result extends { name: string }>(
  account: AzureAccount,
  name: string,
  read: Read<Result>,
): Promise<Result | undefined> {
  // Ahead of the call, so that loading the SDK counts against neither its timeout nor its latency.
  const send = await senderOf(account, read, undefined);
  return account
    .call(read.operation, async (signal) => {
      const { result } = await send(signal);
      if (!isAbout(name, result)) throw notAsked();
      return result;
    })
    .catch(unlessAbsent);
}

export type List<Item> = Read<Page<Item>>;

export const pageOf = <Item>(items: z.ZodType<Item[]>): z.ZodType<Page<Item>> =>
  z
    .object({ value: items, nextLink: z.string().nullish() })
    .transform(({ value, nextLink }) => ({ items: value, next: nextLink ?? undefined }));

async function readPage<Item>(account: AzureAccount, list: List<Item>, link: string | undefined) {
  const send = await senderOf(account, list, link);
  const { origin } = new URL(account.session.endpoint);
  return account.call(list.operation, async (signal, spaceOut) => {
    if (link && (!URL.canParse(link) || new URL(link).origin !== origin)) {
      throw new NoAnswerError('Resource Manager gave a link to another host, not followed');
    }
    const { result, remaining } = await send(signal);
    // Only lists have buckets so small that we could empty them.
    spaceOut(gapAfter(remaining));
    return result;
  });
}

const WHAT = "Resource Manager's list";

/** Room for twice the largest match, at the 50 a page that Compute may give. */
export const MAX_PAGES = 400;

export const readPages = <Item>(account: AzureAccount, list: List<Item>, maxPages: number) =>
  pagesOf(WHAT, (link) => readPage(account, list, link), { maxPages });

export const readAll = <Item>(account: AzureAccount, list: List<Item>): Promise<Item[]> =>
  collect(itemsOf(WHAT, (link) => readPage(account, list, link), { maxPages: MAX_PAGES }));
