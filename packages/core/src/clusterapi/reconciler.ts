import { isDeepStrictEqual } from 'node:util';
import { readyEvent } from '../checks/ready-event.ts';
import type { CheckStore } from '../checks/status-writer.ts';
import {
  isLabelledProvisioned,
  provisionedLabel,
  type StoredCheck,
} from '../checks/stored-check.ts';
import type { InvolvedObject } from '../kube/events.ts';
import { GuardedWriter } from '../kube/guarded-writer.ts';
import type { LeaderContext } from '../kube/leader-election.ts';
import { listAll } from '../kube/list.ts';
import { apiVersionOf, pathOf } from '../kube/resource.ts';
import { writeStatus } from '../kube/write-status.ts';
import { CannotBind, StatusMissing, type Binding } from '../provider/binding.ts';
import type { CheckSpec } from '../provider/kind.ts';
import { Controller, type ReconcileContext, type Result } from '../runtime/controller.ts';
import type { Metrics } from '../runtime/metrics.ts';
import { isReady } from '../status/check-status.ts';
import { sleep } from '../util/clock.ts';
import type { Logger } from '../util/logger.ts';
import { keyOf, refOf } from '../util/object-key.ts';
import { SayOnce } from '../util/say-once.ts';
import type { Served } from './definition.ts';
import { mirroredStatus } from './mirror.ts';
import { modeOf } from './mode.ts';
import {
  hasFailure,
  infraSchema,
  isProvisioned,
  parentSchema,
  replicasOf,
  type Infra,
} from './objects.ts';
import { OwnedCheckWriter } from './owned-check-writer.ts';
import { boundSpec, labelsFor, ownerOf } from './owned-check.ts';
import { recoveryPatch } from './recovery.ts';
import type { RelatedObjects } from './related-objects.ts';
import type { Upstream } from './upstream.ts';
import { wasWritten, WriteLater } from './write-later.ts';

export interface ClusterApiParts<Spec extends CheckSpec> extends CheckStore<Spec> {
  flags: { namespace: string | undefined; selector: string | undefined; recoverClusters: boolean };
  metrics: Metrics;
}

interface Subject {
  object: Infra;
  served: Served;
  related: RelatedObjects;
  ref: InvolvedObject;
}

const warnings = ['CannotBind', 'CheckContested', 'OnlyObserved', 'StatusContested'] as const;

const isCurrent = ({ metadata, status }: StoredCheck<CheckSpec>) =>
  status?.observedGeneration === metadata.generation;

/** For each object of one kind: keeps its check, mirrors that if it is owned, and recovers its parent. */
export class BindingReconciler<Spec extends CheckSpec> {
  readonly #controller: Controller;
  readonly #keeper: OwnedCheckWriter<Spec>;
  readonly #writer: GuardedWriter;
  /** What each object was last told, so that a second reconcile records no Event. */
  readonly #told = new SayOnce();

  constructor(
    private readonly parts: ClusterApiParts<Spec>,
    private readonly binding: Binding<Spec>,
    private readonly upstream: Upstream,
    private readonly leader: LeaderContext,
  ) {
    this.#writer = new GuardedWriter(leader);
    this.#keeper = new OwnedCheckWriter(parts, this.#writer, (ref) => {
      const message =
        'Its check keeps being changed or deleted by another writer, such as a second release with --cluster-api. Backing off. Let one controller alone select it.';
      this.#tell({ ref }, 'CheckContested', message);
    });
    this.#controller = new Controller(
      {
        name: binding.kind.toLowerCase(),
        reconcile: (key, context) =>
          this.#reconcile(key, context).catch((error: unknown) => {
            if (!(error instanceof WriteLater)) throw error;
            return { next: 'after', delayMs: error.delayMs } as const;
          }),
        workersPerLane: 8,
        timeoutMs: 60_000,
        backoff: { baseMs: 250, maxMs: 30_000 },
        metrics: parts.metrics,
      },
      { ...leader, log: leader.log.child({ kind: binding.kind }) },
    );
    upstream.onChange(binding, (key) => this.#controller.enqueue(key));
    parts.checks.onChange(leader.signal, (_, { before, after }) => this.#onCheck(before, after));
    // An object may have left the selector while nobody led.
    for (const [, check] of parts.checks.entries()) this.#onCheck(check, check);
  }

  stopped(): Promise<void> {
    return this.#controller.stopped();
  }

  #onCheck(before: StoredCheck<Spec> | undefined, after: StoredCheck<Spec> | undefined): void {
    const { namespace, name } = (after ?? before)?.metadata ?? {};
    const suffix = `-${this.binding.kind.toLowerCase()}`;
    if (!name?.endsWith(suffix)) return;
    const key = keyOf({ namespace, name: name.slice(0, -suffix.length) });
    this.#controller.enqueue(key);

    const event = after?.status && readyEvent(before?.status, after.status);
    const subject = event && this.#subject(key);
    if (subject && !subject.related.isLeftAlone && ownerOf(after)?.uid === subject.ref.uid) {
      this.parts.events.record(subject.ref, event);
    }
  }

  #subject(key: string, uncached?: Infra): Subject | undefined {
    const { served, objects } = this.upstream.infra(this.binding.kind);
    const object = uncached ?? objects?.get(key);
    if (!object || !served) return undefined;
    const { namespace, name, uid } = object.metadata;
    const apiVersion = apiVersionOf(served.resource);
    const ref = { apiVersion, kind: this.binding.kind, namespace, name, uid };
    return { object, served, ref, related: this.upstream.relatedObjectsOf(this.binding, object) };
  }

  /** An object that has left the selector, and whose check has not. */
  async #departed(key: string, signal: AbortSignal): Promise<Subject | undefined> {
    const { client, flags } = this.parts;
    const { kind } = this.binding;
    const { namespace, name } = refOf(key);
    const resource = this.upstream.infra(kind).served?.resource;
    if (!flags.selector || !resource || !this.#keeper.hasCheckFor({ namespace, name, kind })) {
      return undefined;
    }
    // A list takes no right that the watch does not.
    const selection = { resource, namespace, fieldSelector: `metadata.name=${name}` };
    const [object] = await listAll(client, selection, infraSchema, signal, (problem) =>
      this.leader.log.warn(problem),
    );
    return object && this.#subject(key, object);
  }

  async #reconcile(key: string, { log, signal }: ReconcileContext): Promise<Result> {
    // Until every kind is listed, a paused Cluster would look like none.
    if (!this.upstream.isSyncedFor(this.binding)) {
      // The worker waits, not the key: thousands of keys that poll would slow the lists.
      await sleep(this.leader.clock, 250, signal);
      return { next: 'again' };
    }
    const selected = this.#subject(key);
    const subject = selected ?? (await this.#departed(key, signal));
    // The garbage collector takes the check of an object that is gone.
    if (!subject) this.upstream.forget(this.binding, key);
    if (!selected) this.#forget(key);
    if (!subject || subject.related.isLeftAlone) return { next: 'done' };
    if (!this.leader.mayWrite()) throw new Error('the Lease has run out');

    const mode = modeOf(subject.object.metadata, this.binding.whyNotOwned);
    if (mode.is === 'ignored') {
      this.#forget(key);
      await this.#keeper.remove(subject.ref, log);
      return { next: 'done' };
    }
    if (!selected) {
      await this.#keeper.relabel(
        subject.ref,
        labelsFor(subject.object, this.parts.flags.selector),
        log,
      );
      return { next: 'done' };
    }
    const whyNotOwned = mode.is === 'observer' && mode.whyNotOwned;
    this.#tell(
      subject,
      'OnlyObserved',
      whyNotOwned && `It is only observed, and its status is not written. ${whyNotOwned}`,
    );

    const check = await this.#keepCheck(subject, mode.is === 'owner', log);
    if (!check) return { next: 'done' };
    // The write brings the object back, to be recovered from what is then stored.
    if (mode.is === 'owner' && (await this.#mirror(subject, check, log))) return { next: 'done' };
    const { status } = check;
    if (!status || !isCurrent(check)) return { next: 'done' };
    const mayRecover = mode.is === 'owner' || this.parts.flags.recoverClusters;
    // A suspended check, or one that grace holds, tells of the past.
    const isFresh = !check.spec?.suspend && status.lastOperation?.state === 'Succeeded';
    if (mayRecover && isFresh && isReady(status)) await this.#recover(subject, log);
    return { next: 'done' };
  }

  async #keepCheck(
    subject: Subject,
    isOwned: boolean,
    log: Logger,
  ): Promise<StoredCheck<Spec> | undefined> {
    const { kind, flags } = this.parts;
    const wanted = {
      spec: (present?: Spec) => boundSpec({ kind, binding: this.binding }, subject, present),
      labels: {
        ...labelsFor(subject.object, flags.selector),
        ...(isOwned && isProvisioned(subject.object) && { [provisionedLabel]: 'true' }),
      },
    };
    try {
      const check = await this.#keeper.keep(subject.ref, wanted, log);
      this.#tell(subject, 'CannotBind', false);
      return check;
    } catch (error) {
      if (!(error instanceof CannotBind)) throw error;
      this.#tell(subject, 'CannotBind', `No check can be made: ${error.message}.`);
      // A pool and its cluster change shards one after the other, which must not cost the check.
      const mayBeBetweenShards = Boolean(flags.selector) && !subject.related.infraCluster;
      // An object that has been moved comes without its status, and has had no edit.
      const mayBeMoved = error instanceof StatusMissing && subject.object.metadata.generation === 1;
      if (!mayBeBetweenShards && !mayBeMoved) await this.#keeper.remove(subject.ref, log);
      return undefined;
    }
  }

  /** False if the status is as it should be. */
  async #mirror(
    { object, served, ref }: Subject,
    check: StoredCheck<Spec>,
    log: Logger,
  ): Promise<boolean> {
    const { binding } = this;
    const wasProvisioned = isLabelledProvisioned(check);
    // From v1beta2 on, the MachinePool controller panics at a pool's failure fields.
    const parentVersion = this.upstream.parentsOf(binding)[1].served?.resource.version;
    const mayFail = !binding.poolOf || (parentVersion ?? 'v1beta1') === 'v1beta1';
    // These can't wait for a verdict, which a suspended check never gives.
    const needsRepair =
      (wasProvisioned && !isProvisioned(object)) ||
      (!mayFail && hasFailure(object)) ||
      (binding.poolOf && isProvisioned(object) && object.status.replicas !== replicasOf(object));
    if (!isCurrent(check) && !needsRepair) return false;

    const status = mirroredStatus({
      object,
      check: check.status ?? {},
      wasProvisioned,
      mayFail,
      shape: served.status,
      ownedTypes: [...Object.values(this.parts.kind.conditions), 'SpecValid'],
      isCluster: !binding.poolOf,
      namesItselfInReady: binding.namesItselfInReady ?? false,
      now: this.leader.clock.now(),
    });
    if (isDeepStrictEqual(status, object.status)) return false;
    const { client } = this.parts;
    const { resource } = served;
    const store = {
      client,
      resource,
      schema: infraSchema,
      cache: this.upstream.infra(binding.kind).objects,
    };
    const outcome = await this.#writer.write(store, object.metadata, {
      what: 'status',
      // Not the status itself: its times are new whenever another writer has removed a condition.
      cause: [object.metadata.generation, check.metadata.resourceVersion, mayFail].join(),
      send: () => writeStatus(client, resource, object, status),
      onContested: () => {
        const message = `Its status keeps being changed by another writer, such as its provider's controller. Backing off. Let only one write it.`;
        this.#tell({ ref }, 'StatusContested', message);
      },
    });
    if (!wasWritten(outcome)) return true;
    log.info({ ready: status.ready, failureReason: status.failureReason }, 'Mirrored its check');
    return true;
  }

  async #recover({ object, served, related: { parent } }: Subject, log: Logger): Promise<void> {
    const { kind } = this.binding;
    const [parentKind, parents] = this.upstream.parentsOf(this.binding);
    const patch = parent && recoveryPatch(parent, { group: served.resource.group, kind, object });
    if (!patch || !parents.served) return;
    const { client } = this.parts;
    const { resource } = parents.served;
    const { namespace, name, uid } = parent.metadata;
    const { failureReason = '', failureMessage = '' } = parent.failure;
    const store = { client, resource, schema: parentSchema, cache: parents.objects };
    const outcome = await this.#writer.write(store, parent.metadata, {
      what: 'failure',
      cause: failureMessage,
      send: () => client.patch(pathOf(resource, parent.metadata, 'status'), 'merge', patch),
      onContested: () =>
        log.warn(
          `Another writer keeps restoring the failure of ${parentKind} ${name}. Backing off`,
        ),
    });
    if (!wasWritten(outcome)) return;

    const message = `Cleared a failure that is over (${failureReason}): ${failureMessage}`;
    log.info({ [parentKind]: name }, message);
    this.parts.events.record(
      { apiVersion: apiVersionOf(resource), kind: parentKind, namespace, name, uid },
      { type: 'Normal', reason: 'FailureCleared', message },
    );
  }

  #forget(key: string): void {
    for (const reason of warnings) this.#told.forget(`${key} ${reason}`);
  }

  /** Without a message, the trouble is over. */
  #tell(
    { ref }: Pick<Subject, 'ref'>,
    reason: (typeof warnings)[number],
    message: string | false | undefined,
  ): void {
    const topic = `${keyOf(ref)} ${reason}`;
    if (!message) this.#told.forget(topic);
    else if (this.#told.isNew(topic, `${ref.uid} ${message}`)) {
      this.leader.log.warn({ kind: ref.kind, namespace: ref.namespace, name: ref.name }, message);
      this.parts.events.record(ref, { type: 'Warning', reason, message });
    }
  }
}
