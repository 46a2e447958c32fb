import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import { hasStatus } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import type { EventRecorder } from '../kube/events.ts';
import { apiVersionOf, pathOf } from '../kube/resource.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { writeStatus } from '../kube/write-status.ts';
import type { CheckKind, CheckSpec } from '../provider/kind.ts';
import type { CheckStatus } from '../status/check-status.ts';
import type { Logger } from '../util/logger.ts';
import { keyOf } from '../util/object-key.ts';
import { readyEvent } from './ready-event.ts';
import type { StoredCheck } from './stored-check.ts';

const maxAttempts = 5;

export interface CheckStore<Spec extends CheckSpec> {
  kind: CheckKind<Spec>;
  schema: z.ZodType<StoredCheck<Spec>>;
  client: KubeClient;
  checks: WatchCache<StoredCheck<Spec>>;
  events: EventRecorder;
}

/**
 * Writes the status that probing `probed` gave. A label that changed meanwhile is no obstacle.
 * Another spec, another writer's status or a check made anew is: then the probe is `outdated`.
 */
export async function writeCheckStatus<Spec extends CheckSpec>(
  { kind, schema, client, checks, events }: CheckStore<Spec>,
  { probed, status }: { probed: StoredCheck<Spec>; status: CheckStatus },
  { log, mayWrite }: { log: Logger; mayWrite: () => boolean },
): Promise<'written' | 'outdated' | 'gone'> {
  const { namespace, name, uid, generation } = probed.metadata;
  for (let attempt = 1; ; attempt++) {
    const latest = checks.get(keyOf(probed.metadata));
    if (!latest) return 'gone';
    const isSame = latest.metadata.uid === uid && latest.metadata.generation === generation;
    if (!isSame || !isDeepStrictEqual(latest.status, probed.status)) return 'outdated';
    if (!mayWrite()) throw new Error('the Lease has run out');
    try {
      checks.refresh(schema.parse(await writeStatus(client, kind.resource, latest, status)));
      break;
    } catch (error) {
      if (!hasStatus(error, 404, 409) || attempt === maxAttempts) throw error;
      const reply = await client.getIfPresent(pathOf(kind.resource, probed.metadata));
      if (reply === undefined) return 'gone';
      checks.refresh(schema.parse(reply));
    }
  }

  const event = readyEvent(probed.status, status);
  const apiVersion = apiVersionOf(kind.resource);
  if (event) events.record({ apiVersion, kind: kind.name, namespace, name, uid }, event);
  const ready = status.conditions?.[0];
  log.info(
    { ready: ready?.status, reason: ready?.reason, phase: status.phase },
    status.lastOperation?.description,
  );
  return 'written';
}
