// Neutron, Octavia and Nova get and list their resources in the same way.
import { NoAnswerError, pagesOf, type Page } from '@bellwether/core/provider';
import * as z from 'zod';
import { RefusedError } from '../failures.ts';
import { nameOf, type Service } from '../services.ts';
import type { Reader } from './session.ts';

export type Query = readonly [name: string, value: string][];

export interface Selection<Item> {
  keeps(item: Item): boolean;
  /** Is told how many have been kept so far. What it throws ends the list. */
  onPage?: ((count: number) => void) | undefined;
}

export interface Collection<Item> {
  /** Undefined only if the service itself says that there is none. */
  get(reader: Reader, id: string): Promise<Item | undefined>;
  /** Every page. A service ignores a filter that it does not know. */
  list(reader: Reader, query?: Query, selection?: Selection<Item>): Promise<Item[]>;
  page(reader: Reader, query: Query, marker: string | undefined): Promise<Page<Item>>;
}

const links = z.array(z.object({ rel: z.string(), href: z.string() })).nullish();

export function collection<Item extends { id: string }>(definition: {
  service: Service;
  /** The key of one item in a reply. */
  singular: string;
  path: string;
  listPath?: string;
  item: z.ZodType<Item>;
  headers?: Record<string, string>;
}): Collection<Item> {
  const { service, singular, path, listPath = path, item, headers } = definition;
  const plural = `${singular}s`;
  const envelope = z.record(z.string(), z.unknown());
  const one = envelope.transform((body) => body[singular]).pipe(item);
  const many = envelope
    .transform((body): unknown => ({ items: body[plural], links: body[`${plural}_links`] }))
    .pipe(z.object({ items: z.array(item), links }));

  const page: Collection<Item>['page'] = async ({ session, call, serviceClock }, query, after) => {
    const url = new URL(`${session.rootOf(service)}/${listPath}`);
    url.search = new URLSearchParams([...query]).toString();
    if (after) url.searchParams.set('marker', after);
    const { items, links } = await call(`${plural}.list`, (signal) =>
      session.get({ service, url, headers, expect: many, signal, serviceClock }),
    );
    const link = links?.find(({ rel }) => rel === 'next');
    if (!link) return { items, next: undefined };

    // Only the marker is taken. Octavia's link drops the filters, and any may name another host.
    const marker = new URLSearchParams(link.href.split('?')[1]).get('marker');
    if (!marker)
      throw new NoAnswerError(`${nameOf(service)}'s link to the next page leads nowhere`);
    return { items, next: marker };
  };

  return {
    async get({ session, call }, id) {
      const url = new URL(`${session.rootOf(service)}/${path}/${encodeURIComponent(id)}`);
      return call(`${plural}.get`, (signal) =>
        session.get({ service, url, headers, expect: one, signal }).catch((error: unknown) => {
          if (isNotFound(error)) return undefined;
          throw error;
        }),
      );
    },

    async list(reader, query = [], selection) {
      const found = new Map<string, Item>();
      const readPage = (marker: string | undefined) => page(reader, query, marker);
      for await (const { items } of pagesOf(`${nameOf(service)}'s list`, readPage)) {
        for (const each of items) if (selection?.keeps(each) ?? true) found.set(each.id, each);
        selection?.onPage?.(found.size);
      }
      return [...found.values()];
    },

    page,
  };
}

/** A 404 from a proxy or a wrong path says nothing about the resource. */
const isNotFound = (error: unknown) =>
  error instanceof RefusedError && error.refusal.status === 404 && error.refusal.said !== undefined;
