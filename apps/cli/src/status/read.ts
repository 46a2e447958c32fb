// Reads what `status` shows: once by lists, or again and again from watches.
import {
  hasStatus,
  listAll,
  nodes as nodeResource,
  nodeSchema,
  pauseInForce,
  pauseWatch,
  qualifiedName,
  sleep,
  WatchCache,
  type Context,
  type KubeClient,
  type KubeObject,
} from '@bellwether/core/internal';
import { printError, printWarning } from '../print.ts';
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

const isForbidden = (error: unknown) => hasStatus(error, 403);

/** What can't be read is named on standard error, and the rest is still given. */
export async function listSnapshot(
  { client, kinds, namespace, labelSelector }: Scope,
  context: Context,
) {
  const { signal } = context;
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
      printError('Cannot tell whether a controller runs', error);
      return undefined;
    }),
  ]);
  const pauses =
    nodes &&
    (await listAll(client, pauseWatch, pauseWatch.schema, signal).catch((error: unknown) => {
      printError('Cannot tell whether the cluster is paused', error);
      isComplete &&= isForbidden(error);
      return undefined;
    }));
  const at = client.serverClock.now();
  const snapshot: Snapshot = {
    checks: (await Promise.all(lists)).flat(),
    nodes,
    withoutController: kindsWithoutController(kinds, allLeases ?? [], at),
    pause: pauseInForce([pauses?.[0]?.pause], at),
    at,
  };
  const may = {
    readNodes: nodes !== undefined,
    readLeases: allLeases !== undefined,
    readPause: pauses !== undefined,
  };
  return { snapshot, isComplete, may };
}

/** Gives snapshots until the signal aborts. It watches only what could be listed. */
export async function* watchSnapshots(
  { client, kinds, namespace, labelSelector }: Scope,
  may: { readNodes: boolean; readLeases: boolean; readPause: boolean },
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
  const pauses = may.readPause ? new WatchCache(client, pauseWatch) : undefined;
  const caches = [...checks, nodes ?? [], held ?? [], pauses ?? []].flat();
  const running = Promise.all(caches.map((cache) => cache.run(context)));

  const objectsOf = <T extends KubeObject>(cache: WatchCache<T>) =>
    [...cache.entries()].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, object]) => object);
  while (!signal.aborted) {
    await sleep(clock, redrawEveryMs, signal);
    if (!caches.every(({ isSynced }) => isSynced)) continue;
    const at = client.serverClock.now();
    yield {
      checks: checks.flatMap(objectsOf),
      nodes: nodes && objectsOf(nodes),
      withoutController: kindsWithoutController(kinds, held ? objectsOf(held) : [], at),
      pause: pauseInForce([pauses && objectsOf(pauses)[0]?.pause], at),
      at,
    };
  }
  await running;
}
