// AWS sizes a page by its items, and an item can be huge: under the VPC CNI an instance lists
// hundreds of addresses, and a group comes with all its instances.
import { FindingError, itemsOf, ReplyTooLargeError, type Page } from '@bellwether/core/provider';

/** Room for more than a selector may match, whatever the size of a page. */
const MAX_ITEMS = 12_000;

export interface PagedList<Item> {
  action: string;
  /** The size to try first, and the least that the action takes. */
  pageSize: { most: number; least: number };
  readPage: (size: number, token: string | undefined) => Promise<Page<Item>>;
}

/** By session, then by action. */
const sizesThatFit = new WeakMap<object, Map<string, number>>();

/**
 * A page that passes the cap on a reply starts the list again with smaller ones, so an item may
 * come twice. The session keeps that size.
 */
export async function* inFittingPages<Item>(
  session: object,
  list: PagedList<Item>,
): AsyncGenerator<Item> {
  const { action, pageSize, readPage } = list;
  const size = Math.max(pageSize.least, sizesThatFit.get(session)?.get(action) ?? pageSize.most);
  const maxPages = Math.max(100, Math.ceil(MAX_ITEMS / size));
  try {
    yield* itemsOf(action, (token) => readPage(size, token), { maxPages });
  } catch (error) {
    const cause = error instanceof FindingError ? error.cause : error;
    if (!(cause instanceof ReplyTooLargeError) || size === pageSize.least) throw error;
    const smaller = Math.max(pageSize.least, Math.floor(size / 4));
    sizesThatFit.set(session, new Map(sizesThatFit.get(session)).set(action, smaller));
    yield* inFittingPages(session, list);
  }
}
