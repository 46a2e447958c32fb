// Reads what `status` shows: once by lists, or again and again from watches.
import {
  ApiError,
  listAll,
  nodes as nodeResource,
  nodeSchema,
  qualifiedName,
  sleep,
  WatchCache,
  type Context,
  type KubeClient,
  type KubeObject,
} from '@bellwether/core/internal';
import { printError, printWarning } from '../print-error.ts';
import { checkSchema } from './branches.ts';
import type { CheckResource } from './check-kinds.ts';
import { kindsWithoutController, leases, leaseSchema } from './controllers.ts';
import type { Snapshot } from './report.ts';

const redrawEveryMs = 500;

export interface Scope {
  client: KubeClient;
  kinds: readonly CheckResource[];
  namespace: string | undefined;
  labelSelector: string | undefined;
}

const isForbidden = (error: unknown) => error instanceof ApiError && error.status === 403;

/** What can't be read is named on standard error, and the rest is still given. */
export async function listSnapshot(
  { client, kinds, namespace, labelSelector }: Scope,
  context: Context,
) {
  const { clock, signal } = context;
  let isComplete = true;
  const skip = (problem: string) => {
    printWarning(problem);
    isComplete = false;
  };
  const lists = kinds.map((resource) =>
    listAll(client, { resource, namespace, labelSelector }, checkSchema, signal, skip).catch(
      (error: unknown) => {
        printError(`Cannot list ${qualifiedName(resource)}`, error);
        isComplete = false;
        return [];
      },
    ),
  );
  // Those who keep to a namespace are not meant to see Nodes, or every Lease.
  const [nodes, allLeases] = await Promise.all([
    listAll(client, { resource: nodeResource, labelSelector }, nodeSchema, signal, skip).catch(
      (error: unknown) => {
        printError('Cannot list Nodes', error);
        isComplete &&= isForbidden(error);
        return undefined;
      },
    ),
    listAll(client, leases, leaseSchema, signal, printWarning).catch((error: unknown) => {
      if (!isForbidden(error)) printError('Cannot list Leases', error);
      return undefined;
    }),
  ]);
  const snapshot: Snapshot = {
    checks: (await Promise.all(lists)).flat(),
    nodes,
    withoutController: kindsWithoutController(kinds, allLeases ?? [], clock.now()),
  };
  return { snapshot, isComplete, mayReadLeases: allLeases !== undefined };
}

/** Gives snapshots until the signal aborts. It watches only what could be listed. */
export async function* watchSnapshots(
  { client, kinds, namespace, labelSelector }: Scope,
  may: { readNodes: boolean; readLeases: boolean },
  context: Context,
): AsyncGenerator<Snapshot> {
  const { clock, signal } = context;
  const checks = kinds.map(
    (resource) =>
      new WatchCache(client, { resource, namespace, labelSelector, schema: checkSchema }),
  );
  const nodes = may.readNodes
    ? new WatchCache(client, { resource: nodeResource, labelSelector, schema: nodeSchema })
    : undefined;
  const held = may.readLeases
    ? new WatchCache(client, { ...leases, schema: leaseSchema })
    : undefined;
  const caches = [...checks, nodes ?? [], held ?? []].flat();
  const running = Promise.all(caches.map((cache) => cache.run(context)));

  const objectsOf = <T extends KubeObject>(cache: WatchCache<T>) =>
    [...cache.entries()].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, object]) => object);
  while (!signal.aborted) {
    await sleep(clock, redrawEveryMs, signal);
    if (!caches.every(({ isSynced }) => isSynced)) continue;
    yield {
      checks: checks.flatMap(objectsOf),
      nodes: nodes && objectsOf(nodes),
      withoutController: kindsWithoutController(kinds, held ? objectsOf(held) : [], clock.now()),
    };
  }
  await running;
}
