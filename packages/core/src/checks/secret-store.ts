import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { KubeClient } from '../kube/client.ts';
import { coreResource, pathOf } from '../kube/resource.ts';
import type { SecretData } from '../provider/provider.ts';
import { FindingError } from '../status/finding.ts';
import { keyOf, refOf, type ObjectRef } from '../util/object-key.ts';
import { messageOf } from '../util/text.ts';
import { DependencyIndex } from './dependency-index.ts';

export const secrets = coreResource('secrets');

/** All that is kept of a Secret that no check names. */
export const secretStubSchema = z.object({
  metadata: z.object({ namespace: z.string(), name: z.string(), resourceVersion: z.string() }),
});

export const base64Text = z
  .base64('must be base64; plain text goes under stringData')
  .transform((encoded) => new TextDecoder().decode(Buffer.from(encoded, 'base64')));

const secretSchema = z.object({ data: z.record(z.string(), base64Text).default({}) });

/** The contents of the Secrets that checks name: each is read once, and again when it changes. */
export class SecretStore {
  readonly #readers = new DependencyIndex();
  readonly #contents = new Map<string, Promise<SecretData | undefined>>();

  /** `namespace` is the only one whose Secrets are watched, if there is such a limit. */
  constructor(private readonly scope: { client: KubeClient; namespace: string | undefined }) {}

  /** Rejects with a FindingError. */
  read(checkKey: string, ref: ObjectRef): Promise<SecretData | undefined> {
    const { client, namespace = ref.namespace } = this.scope;
    const key = keyOf(ref);
    const contents =
      this.#contents.get(key) ??
      client
        .getIfPresent(pathOf(secrets, ref))
        .then((reply) => secretSchema.optional().parse(reply)?.data)
        .catch((error: unknown) => {
          this.#contents.delete(key);
          const message = `Could not read Secret ${ref.name}: ${messageOf(error)}`;
          throw new FindingError({ outcome: 'unreachable', reason: 'SecretUnreadable', message });
        });
    this.#readers.add(checkKey, key);
    // Without a watch, nothing would tell that a kept copy is out of date.
    if (ref.namespace === namespace) this.#contents.set(key, contents);
    return contents;
  }

  /** Reads a Secret again after a write to it, if a check has read it. It does not reject. */
  async refresh(secretKey: string): Promise<{ readers: string[]; hasChanged: boolean }> {
    const before = this.#contents.get(secretKey);
    this.#contents.delete(secretKey);
    const readers = this.#readers.of(secretKey);
    const [reader] = readers;
    if (!before || reader === undefined) return { readers, hasChanged: true };
    const hasChanged = await Promise.all([before, this.read(reader, refOf(secretKey))]).then(
      ([old, current]) => !isDeepStrictEqual(old, current),
      () => true,
    );
    return { readers, hasChanged };
  }

  /** Drops the Secrets that only this check has read. */
  forget(checkKey: string): void {
    for (const secretKey of this.#readers.forget(checkKey)) this.#contents.delete(secretKey);
  }
}
