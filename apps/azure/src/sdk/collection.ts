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

/** A longer list would hold up a new check for seconds, where a single read does not. */
const MAX_LOOKUP_PAGES = 20;

type Find<Item> = (context: AzureProbeContext, name: string) => Promise<Item | undefined>;

/**
 * Finds a resource of the check's group: in a shared list where many checks ask, and otherwise by
 * `get`. A list lags, and leaves out what the caller may not read, so only `get` can say "absent".
 */
export function lookup<Item extends Resource>(list: List<Item>, get: Find<Item>): Find<Item> {
  const keyOf = ({ spec }: AzureAccount, group: string) =>
    `${spec.subscriptionId.toLowerCase()}/${group}/${list.operation}`;

  const listed = sharedQuery(async (group: string, account: AzureAccount) => {
    const byName = new Map<string, Item>();
    let calls = 0;
    try {
      for await (const page of readPages(account, { ...list, group }, MAX_LOOKUP_PAGES)) {
        calls++;
        for (const item of page.filter(hasState)) byName.set(item.name.toLowerCase(), item);
      }
    } catch (error) {
      if (isUnlistable(error)) calls = Infinity;
      else unlessAbsent(error);
    }
    account.session.demand.recordCost(keyOf(account, group), calls);
    return byName;
  });

  return async (context, name) => {
    const [group, key] = [context.spec.resourceGroup.toLowerCase(), name.toLowerCase()];
    const isListed = context.session.demand.isWorthListing(keyOf(context, group), key);
    const found = isListed ? (await listed(group, context)).get(key) : undefined;
    return found ?? get(context, name);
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
      readIfExists(context, {
        operation: `${type}.get`,
        group: context.spec.resourceGroup,
        path: [...path, name],
        reply,
      }),
    ),
    all: sharedList((group) => ({ ...list, group })),
  };
}
