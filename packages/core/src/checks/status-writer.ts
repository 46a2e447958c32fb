import * as z from 'zod';
import { fieldManager, type KubeClient } from '../kube/client.ts';
import type { EventRecorder } from '../kube/events.ts';
import {
  forgetAfterMs,
  usualPace,
  type GuardedWriter,
  type Store,
} from '../kube/guarded-writer.ts';
import { apiVersionOf, pathOf } from '../kube/resource.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { writeStatus } from '../kube/write-status.ts';
import type { CheckKind, CheckSpec } from '../provider/kind.ts';
import type { CheckStatus } from '../status/check-status.ts';
import { listSome } from '../status/summary.ts';
import { durationMs } from '../util/duration.ts';
import type { Logger } from '../util/logger.ts';
import { readyEvent } from './ready-event.ts';
import type { StoredCheck } from './stored-check.ts';

/** Repeats slow to once an interval, within these bounds. */
const slowest = { leastMs: 10_000, mostMs: forgetAfterMs / 2 };

export interface CheckStore<Spec extends CheckSpec> {
  kind: CheckKind<Spec>;
  schema: z.ZodType<StoredCheck<Spec>>;
  client: KubeClient;
  checks: WatchCache<StoredCheck<Spec>>;
  events: EventRecorder;
}

export const storeOf = <Spec extends CheckSpec>({
  kind,
  schema,
  client,
  checks,
}: CheckStore<Spec>): Store<StoredCheck<Spec>> => ({
  client,
  resource: kind.resource,
  schema,
  cache: checks,
});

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
 * Writes a status, and tells of it. Gives how long to wait before deciding again: 0 if the check has
 * changed meanwhile, and Infinity if nothing is left to do. Rejects with a refusal.
 */
export async function writeCheckStatus<Spec extends CheckSpec>(
  store: CheckStore<Spec>,
  { check, status, cause }: { check: StoredCheck<Spec>; status: CheckStatus; cause: string },
  { log, writer, manager }: { log: Logger; writer: GuardedWriter; manager: string },
): Promise<number> {
  const { kind, client, events } = store;
  const intervalMs = check.spec ? durationMs(check.spec.interval) : Infinity;
  const maxMs = Math.min(Math.max(intervalMs, slowest.leastMs), slowest.mostMs);
  const outcome = await writer.write(storeOf(store), check.metadata, {
    what: 'status',
    cause,
    pace: { ...usualPace, maxMs },
    send: () => writeStatus(client, kind.resource, check, status, manager),
    onContested: () => warnOfOtherWriter(store, check, { log, manager }),
  });
  if (outcome.is === 'refused') throw outcome.error;
  if (outcome.is === 'deferred') return outcome.waitMs;
  if (outcome.is === 'outdated') return 0;
  if (outcome.is === 'gone') return Infinity;

  const { namespace, name, uid } = check.metadata;
  const event = readyEvent(check.status, status);
  const apiVersion = apiVersionOf(kind.resource);
  if (event) events.record({ apiVersion, kind: kind.name, namespace, name, uid }, event);
  const ready = status.conditions?.[0];
  log.info(
    { ready: ready?.status, reason: ready?.reason, phase: status.phase },
    status.lastOperation?.description,
  );
  return Infinity;
}

const managersSchema = z.object({
  metadata: z.object({
    managedFields: z
      .array(z.object({ manager: z.string().optional(), subresource: z.string().optional() }))
      .default([]),
  }),
});

/** Says, in the log and as an Event, who keeps changing a check's status. */
async function warnOfOtherWriter<Spec extends CheckSpec>(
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
