import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { hasStatus } from '../kube/api-error.ts';
import { fieldManager, type KubeClient } from '../kube/client.ts';
import type { EventRecorder } from '../kube/events.ts';
import { apiVersionOf, pathOf } from '../kube/resource.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { writeStatus } from '../kube/write-status.ts';
import type { CheckKind, CheckSpec } from '../provider/kind.ts';
import type { CheckStatus } from '../status/check-status.ts';
import { listSome } from '../status/summary.ts';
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

/** A controller writes under its scope's name, so that one whose scope overlaps can name it. */
export function statusManagerOf(scope: {
  namespace?: string | undefined;
  selector?: string | undefined;
}): string {
  const { namespace, selector } = scope;
  const words = [
    fieldManager,
    namespace && `--namespace=${namespace}`,
    selector && `--selector=${selector}`,
  ];
  // The API server takes up to 128 bytes of printable characters.
  return words
    .filter(Boolean)
    .join(' ')
    .replace(/[^ -~]/g, '?')
    .slice(0, 128);
}

/**
 * Writes the status that probing `probed` gave. A label that changed meanwhile is no obstacle.
 * Another spec, another writer's status or a check made anew is: then the status is `outdated`.
 */
export async function writeCheckStatus<Spec extends CheckSpec>(
  { kind, schema, client, checks, events }: CheckStore<Spec>,
  { probed, status }: { probed: StoredCheck<Spec>; status: CheckStatus },
  { log, mayWrite, manager }: { log: Logger; mayWrite: () => boolean; manager: string },
): Promise<'written' | 'outdated' | 'gone'> {
  const { namespace, name, uid, generation } = probed.metadata;
  for (let attempt = 1; ; attempt++) {
    const latest = checks.get(keyOf(probed.metadata));
    if (!latest) return 'gone';
    const isSame = latest.metadata.uid === uid && latest.metadata.generation === generation;
    if (!isSame || !isDeepStrictEqual(latest.status, probed.status)) return 'outdated';
    if (!mayWrite()) throw new Error('the Lease has run out');
    try {
      checks.refresh(
        schema.parse(await writeStatus(client, kind.resource, latest, status, manager)),
      );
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

const managersSchema = z.object({
  metadata: z.object({
    managedFields: z
      .array(z.object({ manager: z.string().optional(), subresource: z.string().optional() }))
      .default([]),
  }),
});

/** Says, in the log and as an Event, who keeps changing a check's status. */
export async function warnOfOtherWriter<Spec extends CheckSpec>(
  { kind, client, events }: CheckStore<Spec>,
  { metadata }: StoredCheck<Spec>,
  { log, manager }: { log: Logger; manager: string },
): Promise<void> {
  const stored = managersSchema.safeParse(
    await client.getIfPresent(pathOf(kind.resource, metadata)),
  );
  const others = (stored.data?.metadata.managedFields ?? [])
    .filter((entry) => entry.subresource === 'status' && entry.manager !== manager)
    .map((entry) => JSON.stringify(entry.manager));
  const who =
    others.length > 0 ? listSome(others) : 'a webhook, or a controller with the same scope';
  const message = `The status keeps being changed by ${who}. Backing off. Let one controller alone select this check.`;
  log.warn(message);
  const { namespace, name, uid } = metadata;
  events.record(
    { apiVersion: apiVersionOf(kind.resource), kind: kind.name, namespace, name, uid },
    { type: 'Warning', reason: 'StatusContested', message },
  );
}
