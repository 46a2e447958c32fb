// The resources of one type in a resource group: found by name, or listed for a selector.
import { sharedQuery } from '@bellwether/core/provider';
import * as z from 'zod';
import { isUnlistable } from '../failures.ts';
import {
  pageOf,
  readAll,
  readIfExists,
  readPages,
  unlessAbsent,
  type AzureAccount,
  type AzureProbeContext,
  type List,
  type Path,
} from './arm.ts';
import { hasState, type Resource } from './resource.ts';

export interface Shortcut<Item> {
  list: List<Item>;
  /** It is of the whole subscription, and not of the check's group. */
  isSubscriptionWide?: true;
  /** Up to this many resources are read one by one. */
  leastCost: number;
  maxPages: number;
  /** Undefined for an item that lacks what the list is read for. */
  keyOf: (item: Item) => string | undefined;
}

/**
 * A shared list in place of many single reads. It is `dearer` while those cost fewer calls. One
 * that is refused, too large or of no use is `unlistable`, and is left alone until the next sign-in.
 * A list lags, and leaves out what the caller may not read, so only a single read can say "absent".
 */
export function shortcut<Item>({
  list,
  isSubscriptionWide,
  leastCost,
  maxPages,
  keyOf,
}: Shortcut<Item>) {
  const nameOf = ({ spec }: AzureAccount, group: string) =>
    `${spec.subscriptionId.toLowerCase()}/${group}/${list.operation}`;

  const listed = sharedQuery(async (group: string, account: AzureAccount) => {
    const byKey = new Map<string, Item>();
    let calls = 0;
    try {
      const pages = readPages(account, { ...list, group: group || undefined }, maxPages);
      for await (const { items } of pages) {
        for (const item of items) {
          const key = keyOf(item);
          if (key !== undefined) byKey.set(key.toLowerCase(), item);
        }
        calls = items.length > 0 && byKey.size === 0 ? Infinity : calls + 1;
        if (calls === Infinity) break;
      }
    } catch (error) {
      if (isUnlistable(error)) calls = Infinity;
      else unlessAbsent(error);
    }
    account.session.demand.recordCost(nameOf(account, group), calls);
    return calls === Infinity ? 'unlistable' : byKey;
  });

  /** `keys` are in lower case, as are those of the answer. */
  return async (context: AzureProbeContext, keys: readonly string[]) => {
    const { demand } = context.session;
    const group = isSubscriptionWide ? '' : context.spec.resourceGroup.toLowerCase();
    const name = nameOf(context, group);
    if (demand.isUnlistable(name)) return 'unlistable';
    return demand.isWorthListing(name, keys, leastCost) ? listed(group, context) : 'dearer';
  };
}

type Find<Item> = (context: AzureProbeContext, name: string) => Promise<Item | undefined>;

/** Finds a resource of the check's group: in a shared list where many checks ask, or else by `get`. */
export function lookup<Item extends Resource>(list: List<Item>, get: Find<Item>): Find<Item> {
  const listed = shortcut({
    list,
    leastCost: 2,
    // A longer list would hold up a new check for seconds, where a single read does not.
    maxPages: 20,
    keyOf: (item) => (hasState(item) ? item.name : undefined),
  });
  return async (context, name) => {
    const key = name.toLowerCase();
    const byName = await listed(context, [key]);
    return (typeof byName === 'string' ? undefined : byName.get(key)) ?? get(context, name);
  };
}

/** A probe's context. A second `attempt` shares no list with the first. */
export type ListContext = AzureProbeContext & { attempt?: number };

/** A whole list, shared by the checks that need it. Undefined if what holds it is not there. */
export function sharedList<Item>(
  listOf: (group: string, name: string, account: AzureAccount) => List<Item>,
): (context: ListContext, name?: string) => Promise<Item[] | undefined> {
  const ask = sharedQuery(
    ([group, name]: [group: string, name: string, attempt: number], account: AzureAccount) =>
      readAll(account, listOf(group, name, account)).catch(unlessAbsent),
  );
  return (context, name = '') =>
    ask(
      [context.spec.resourceGroup.toLowerCase(), name.toLowerCase(), context.attempt ?? 1],
      context,
    );
}

export interface Collection<Item> {
  /** Lacks the group. */
  list: List<Item>;
  find: Find<Item>;
  all: (context: ListContext) => Promise<Item[] | undefined>;
}

export function collection<Item extends Resource>(
  path: readonly [Path[0], type: string],
  item: z.ZodType<Item>,
): Collection<Item> {
  const [, type] = path;
  const list = { operation: `${type}.list`, path, reply: pageOf(z.array(item)) };
  const reply = item.refine(hasState);
  return {
    list,
    find: lookup(list, (context, name) =>
      readIfExists(context, name, {
        operation: `${type}.get`,
        group: context.spec.resourceGroup,
        path: [...path, name],
        reply,
      }),
    ),
    all: sharedList((group) => ({ ...list, group })),
  };
}
