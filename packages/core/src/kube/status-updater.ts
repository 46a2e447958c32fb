import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import {
  codesInText,
  knownErrorCodes,
  ownCodes,
  type ErrorCodeTable,
} from '../status/error-codes.ts';
import {
  lastErrorSchema,
  lastOperationSchema,
  withError,
  withProcessing,
  withSuccess,
  type OperationStatus,
  type OperationType,
} from '../status/operation.ts';
import { sleep, systemClock, type Clock } from '../util/clock.ts';
import type { Logger } from '../util/logger.ts';
import { keyOf, type ObjectRef } from '../util/object-key.ts';
import { messageOf } from '../util/text.ts';
import type { KubeClient } from './client.ts';
import { GuardedWriter } from './guarded-writer.ts';
import { metadataSchema, pathOf, type Resource } from './resource.ts';
import { writeStatus } from './write-status.ts';

const maxConflicts = 50;
const pace = { baseMs: 5, maxMs: 200 };

/** Loose, because the rest of the status is written back as it was read. */
const objectSchema = z.looseObject({
  metadata: metadataSchema.loose(),
  status: z
    .looseObject({
      lastOperation: lastOperationSchema.optional().catch(undefined),
      lastError: lastErrorSchema.loose().optional().catch(undefined),
      observedGeneration: z.int().optional(),
    })
    .optional(),
});

export interface OperatedObject {
  metadata: ObjectRef & { uid?: string; generation?: number };
}

export type UpdatedObject = z.infer<typeof objectSchema>;

export interface StatusUpdaterOptions {
  client: KubeClient;
  resource: Resource;
  log: Logger;
  /** Tried beside the built-in table, on an error that has no codes of its own. */
  errorCodes?: ErrorCodeTable;
  clock?: Clock;
  signal?: AbortSignal;
}

type Change = (status: OperationStatus, at: { generation: number; now: number }) => OperationStatus;

/**
 * Writes Gardener's `lastOperation`, `lastError` and `observedGeneration` on any object that has
 * them. Each call gives the object as it is stored afterwards, and writes only if that differs.
 */
export class StatusUpdater {
  constructor(private readonly options: StatusUpdaterOptions) {}

  processing(object: OperatedObject, type: OperationType, description: string) {
    this.#logFor(object, type).info(description);
    return this.#update(object, (status, { now }) =>
      withProcessing(status, { type, description, now }),
    );
  }

  error(object: OperatedObject, cause: unknown, type: OperationType, description: string) {
    const text = `${description}: ${messageOf(cause)}`;
    const table = [...knownErrorCodes, ...(this.options.errorCodes ?? [])];
    const own = ownCodes(cause);
    const codes = own.length > 0 ? own : codesInText(messageOf(cause), table);
    this.#logFor(object, type).error({ codes }, text);
    return this.#update(object, (status, at) =>
      withError(status, { type, description: text, codes, ...at }),
    );
  }

  success(object: OperatedObject, type: OperationType, description: string) {
    this.#logFor(object, type).info(description);
    return this.#update(object, (status, at) => withSuccess(status, { type, description, ...at }));
  }

  #logFor({ metadata: { namespace, name } }: OperatedObject, operation: OperationType): Logger {
    return this.options.log.child({ namespace, name, operation });
  }

  async #update({ metadata }: OperatedObject, change: Change): Promise<UpdatedObject> {
    const { client, resource, clock = systemClock } = this.options;
    const signal = this.options.signal ?? new AbortController().signal;
    const store = { client, resource, schema: objectSchema };
    const writer = new GuardedWriter({ clock, mayWrite: () => true });
    const read = async () =>
      objectSchema.parse(await client.get(pathOf(resource, metadata), { signal }));
    let stored = await read();
    for (let conflicts = 0; conflicts < maxConflicts;) {
      if (metadata.uid !== undefined && metadata.uid !== stored.metadata.uid) {
        throw new Error(`${keyOf(metadata)} was deleted and made again, so its status is not ours`);
      }
      // The generation that the caller worked on: a newer one has not been observed.
      const generation = metadata.generation ?? stored.metadata.generation ?? 0;
      const status = change(stored.status ?? {}, { generation, now: clock.now() });
      if (isDeepStrictEqual(status, stored.status)) return stored;
      const send = () => writeStatus(client, resource, stored, status);
      const write = { what: 'status', cause: '', pace, send };
      const outcome = await writer.write(store, stored.metadata, write);
      if (outcome.is === 'written') return outcome.object;
      if (outcome.is === 'refused') throw outcome.error;
      if (outcome.is === 'deferred') await sleep(clock, outcome.waitMs, signal);
      else conflicts++;
      // For an object that is gone, this rejects with the API server's own 404.
      stored = outcome.is === 'outdated' ? outcome.latest : await read();
    }
    throw new Error(`${keyOf(metadata)} keeps changing, so its status could not be written`);
  }
}
