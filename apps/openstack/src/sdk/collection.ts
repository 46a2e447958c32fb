// Neutron, Octavia and Nova get and list their resources in the same way.
import { NoAnswerError } from '@bellwether/core/provider';
import * as z from 'zod';
import { RefusedError } from '../failures.ts';
import { nameOf, type Service } from '../services.ts';
import type { Reader } from './session.ts';

const maxPages = 100;

export type Query = readonly [name: string, value: string][];

export interface Collection<Item> {
  /** Undefined only if the service itself says that there is none. */
  get(reader: Reader, id: string): Promise<Item | undefined>;
  /** Every page. A service ignores a filter that it does not know. */
  list(reader: Reader, query?: Query): Promise<Item[]>;
}

const links = z.array(z.object({ rel: z.string(), href: z.string() })).nullish();

export function collection<Item extends { id: string }>(definition: {
  service: Service;
  /** The key of one item in a reply. */
  singular: string;
  path: string;
  listPath?: string;
  item: z.ZodType<Item>;
}): Collection<Item> {
  const { service, singular, path, listPath = path, item } = definition;
  const plural = `${singular}s`;
  const envelope = z.record(z.string(), z.unknown());
  const one = envelope.transform((body) => body[singular]).pipe(item);
  const page = envelope
    .transform((body): unknown => ({ items: body[plural], links: body[`${plural}_links`] }))
    .pipe(z.object({ items: z.array(item), links }));

  return {
    async get({ session, call }, id) {
      const url = new URL(`${session.rootOf(service)}/${path}/${encodeURIComponent(id)}`);
      return call(`${plural}.get`, (signal) =>
        session.get({ service, url, expect: one, signal }).catch((error: unknown) => {
          if (isNotFound(error)) return undefined;
          throw error;
        }),
      );
    },

    async list({ session, call }, query = []) {
      const url = new URL(`${session.rootOf(service)}/${listPath}`);
      url.search = new URLSearchParams([...query]).toString();
      const found = new Map<string, Item>();
      for (let pages = 0; pages < maxPages; pages++) {
        const { items, links } = await call(`${plural}.list`, (signal) =>
          session.get({ service, url, expect: page, signal }),
        );
        for (const each of items) found.set(each.id, each);
        const next = links?.find(({ rel }) => rel === 'next');
        if (!next) return [...found.values()];

        // Only the marker is taken. Octavia's link drops the filters, and any may name another host.
        const marker = new URLSearchParams(next.href.split('?')[1]).get('marker');
        if (!marker || marker === url.searchParams.get('marker')) {
          throw new NoAnswerError(`${nameOf(service)}'s link to the next page leads nowhere`);
        }
        url.searchParams.set('marker', marker);
      }
      throw new NoAnswerError(`${nameOf(service)}'s list is over the limit of ${maxPages} pages`);
    },
  };
}

/** A 404 from a proxy or a wrong path says nothing about the resource. */
const isNotFound = (error: unknown) =>
  error instanceof RefusedError && error.refusal.status === 404 && error.refusal.said !== undefined;
