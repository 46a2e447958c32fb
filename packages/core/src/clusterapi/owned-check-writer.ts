import { storeOf, type CheckStore } from '../checks/status-writer.ts';
import type { StoredCheck } from '../checks/stored-check.ts';
import { hasStatus } from '../kube/api-error.ts';
import type { InvolvedObject } from '../kube/events.ts';
import type { GuardedWriter } from '../kube/guarded-writer.ts';
import { apiVersionOf, pathOf } from '../kube/resource.ts';
import { CannotBind } from '../provider/binding.ts';
import type { CheckSpec } from '../provider/kind.ts';
import type { Logger } from '../util/logger.ts';
import { keyOf } from '../util/object-key.ts';
import { checkNameOf, checkPatch, ownerOf, type LabelChanges } from './owned-check.ts';
import { wasWritten } from './write-later.ts';

export interface Wanted<Spec> {
  spec: (present: Spec | undefined) => Spec;
  labels: LabelChanges;
}

type Named = Pick<InvolvedObject, 'namespace' | 'kind' | 'name'>;

/** Makes, updates and removes the check that an infrastructure object owns. */
export class OwnedCheckWriter<Spec extends CheckSpec> {
  constructor(
    private readonly store: CheckStore<Spec>,
    private readonly writer: GuardedWriter,
    private readonly onContested: (owner: InvolvedObject) => void,
  ) {}

  /** Gives the check if it is as wanted already. A write to it brings the owner back. Throws CannotBind or WriteLater. */
  async keep(
    owner: InvolvedObject,
    wanted: Wanted<Spec>,
    log: Logger,
  ): Promise<StoredCheck<Spec> | undefined> {
    const { kind, checks } = this.store;
    const ref = refOfCheck(owner);
    const check = checks.get(keyOf(ref)) ?? (await this.#create(owner, wanted, log));
    if (!check) return undefined;

    const madeFor = ownerOf(check);
    if (!madeFor) throw new CannotBind(`${kind.name} ${ref.name} exists, and is not this object's`);
    if (madeFor.uid !== owner.uid) {
      // Its history is that of an earlier object of this name.
      await this.#delete(check, log);
      return undefined;
    }
    const fields = { spec: wanted.spec(check.spec), labels: wanted.labels };
    return (await this.#update(owner, check, fields, log)) ? undefined : check;
  }

  /** Sends a check after an object that has left this shard. */
  async relabel(owner: InvolvedObject, labels: LabelChanges, log: Logger): Promise<void> {
    const check = this.store.checks.get(keyOf(refOfCheck(owner)));
    if (check && ownerOf(check)) await this.#update(owner, check, { labels }, log);
  }

  hasCheckFor(owner: Named): boolean {
    return this.store.checks.get(keyOf(refOfCheck(owner))) !== undefined;
  }

  async remove(owner: InvolvedObject, log: Logger): Promise<void> {
    const check = this.store.checks.get(keyOf(refOfCheck(owner)));
    if (check && ownerOf(check)) await this.#delete(check, log);
  }

  /** Gives the check that has the name already: the cache is behind, or it is another shard's. */
  async #create(owner: InvolvedObject, { spec, labels }: Wanted<Spec>, log: Logger) {
    const { kind, client, schema } = this.store;
    const { namespace, ...ownerRef } = owner;
    const ref = refOfCheck(owner);
    const body = {
      apiVersion: apiVersionOf(kind.resource),
      kind: kind.name,
      metadata: { ...ref, labels, ownerReferences: [{ ...ownerRef, controller: true }] },
      spec: spec(undefined),
    };
    const present = await client.getIfPresent(pathOf(kind.resource, ref));
    if (present !== undefined) return schema.parse(present);
    const outcome = await this.writer.write(storeOf(this.store), ref, {
      what: 'creation',
      cause: JSON.stringify(body),
      send: () => client.create(pathOf(kind.resource, { namespace }), body),
      onContested: () => this.onContested(owner),
    });
    if (wasWritten(outcome)) log.info(`Made ${kind.name} ${ref.name}`);
    return undefined;
  }

  /** False if the check has these fields already. */
  async #update(
    owner: InvolvedObject,
    check: StoredCheck<Spec>,
    fields: { spec?: Spec; labels: LabelChanges },
    log: Logger,
  ): Promise<boolean> {
    const { kind, client } = this.store;
    const { metadata } = check;
    const patch = checkPatch(check, fields);
    if (!patch) return false;
    const outcome = await this.writer.write(storeOf(this.store), metadata, {
      what: 'spec',
      cause: JSON.stringify(fields),
      send: () => client.patch(pathOf(kind.resource, metadata), 'json', patch),
      onContested: () => this.onContested(owner),
    });
    if (wasWritten(outcome)) log.info(`Updated ${kind.name} ${metadata.name}`);
    return true;
  }

  async #delete({ metadata }: StoredCheck<Spec>, log: Logger): Promise<void> {
    const { kind, client } = this.store;
    if (metadata.deletionTimestamp) return;
    try {
      await client.delete(pathOf(kind.resource, metadata), {
        preconditions: { uid: metadata.uid },
      });
      log.info(`Removed ${kind.name} ${metadata.name}`);
    } catch (error) {
      // With a 409, another check has taken the name. Either way this one is gone.
      if (!hasStatus(error, 404, 409)) throw error;
    }
  }
}

function refOfCheck({ namespace, kind, name }: Named) {
  return { namespace, name: checkNameOf(kind, name) };
}
