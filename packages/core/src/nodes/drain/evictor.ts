import { ApiError, hasStatus } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import { pathOf } from '../../kube/resource.ts';
import type { Clock } from '../../util/clock.ts';
import { keyOf } from '../../util/object-key.ts';
import { messageOf } from '../../util/text.ts';
import { TimeoutError } from '../../util/timeout.ts';
import type { NodeReporter, Step } from '../node-reporter.ts';
import type { Node } from '../node.ts';
import type { Attempt, EvictionHistory, Verb } from './eviction-plan.ts';
import { hangsAfterMs, nextPace, type Pace } from './pace.ts';
import { cappedGrace, pods, type Pod } from './pods.ts';

const request = { timeoutMs: 10_000 };

export interface EvictorParts {
  actionClient: KubeClient;
  reporter: NodeReporter;
}

/** Sends one node's evictions and deletions, and keeps the history that the next plan is made from. */
export class Evictor implements EvictionHistory {
  readonly attempts = new Map<string, Attempt>();
  readonly refusals = new Map<string, { at: number; retries: number }>();
  readonly paces = new Map<string | undefined, Pace>();
  readonly #warnedOf = new Set<string>();
  /** Events wait while requests are in flight: they would compete for the API server. */
  readonly #events: (() => void)[] = [];
  #pods: readonly Pod[] = [];

  constructor(
    private readonly parts: EvictorParts,
    private readonly node: Node,
    private readonly clock: Clock,
  ) {}

  /** No answer is about to come. A request that hangs, or whose pod is gone, is not waited for. */
  isIdle(now: number): boolean {
    return this.#pods.every(({ metadata: { uid, namespace } }) => {
      const attempt = this.attempts.get(uid);
      return (
        attempt?.state !== 'inFlight' || now >= attempt.at + hangsAfterMs(this.paces.get(namespace))
      );
    });
  }

  /** Takes the pods that still have to leave, and forgets the others. */
  track(pods: readonly Pod[]): void {
    this.#pods = pods;
    const present = new Set(pods.map(({ metadata }) => metadata.uid));
    for (const record of [this.attempts, this.#warnedOf]) {
      for (const uid of record.keys()) if (!present.has(uid)) record.delete(uid);
    }
  }

  flushEvents(): void {
    for (const record of this.#events.splice(0)) record();
  }

  /** One pod's trouble is no other's, so this does not reject. */
  async send(pod: Pod, verb: Verb, deadline: number): Promise<void> {
    const { uid } = pod.metadata;
    const at = this.clock.now();
    const last = this.attempts.get(uid);
    const blocker = last?.verb === verb ? last.blocker : undefined;
    const attempt: Attempt = { verb, state: 'inFlight', at, deadline, blocker };
    this.attempts.set(uid, attempt);
    const gracePeriodSeconds = cappedGrace(pod, deadline, at);
    try {
      await this.#request(pod, verb, gracePeriodSeconds);
      this.#onAccepted(pod, attempt, gracePeriodSeconds);
    } catch (error) {
      this.#onFailed(pod, attempt, error);
    }
  }

  #request({ metadata }: Pod, verb: Verb, gracePeriodSeconds: number | undefined) {
    const { namespace, name, uid } = metadata;
    const client = this.parts.actionClient;
    // The precondition spares a namesake that a StatefulSet has made on another node.
    const deleteOptions = { gracePeriodSeconds, preconditions: { uid } };
    if (verb === 'delete') return client.delete(pathOf(pods, metadata), deleteOptions, request);
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name } };
    const path = pathOf(pods, metadata, 'eviction');
    return client.create(path, { ...eviction, deleteOptions }, request);
  }

  #onAccepted(pod: Pod, attempt: Attempt, graceSeconds: number | undefined): void {
    const subject = `pod ${keyOf(pod.metadata)}`;
    const grace = graceSeconds ? `, with ${graceSeconds}s to stop` : '';
    if (attempt.verb === 'delete') {
      this.#report(pod, 'PodDeleted', `Deleted ${subject} at the deadline${grace}.`);
    } else {
      this.#measure(pod, attempt);
      this.#report(pod, 'PodEvicted', `Evicted ${subject}${grace}.`);
    }
    if (attempt.blocker !== undefined) this.refusals.delete(attempt.blocker);
    Object.assign(attempt, { state: 'accepted', blocker: undefined });
  }

  #onFailed(pod: Pod, attempt: Attempt, error: unknown): void {
    const { uid } = pod.metadata;
    const blocker = blockerOf(pod, error);
    const last = this.refusals.get(blocker);
    const retries = last ? last.retries + Number(attempt.blocker === blocker) : 0;
    this.refusals.set(blocker, { at: Math.max(attempt.at, last?.at ?? 0), retries });
    if (hasStatus(error, 429)) this.#measure(pod, attempt);
    Object.assign(attempt, { state: 'failed', blocker });

    // As a rule the pod is gone or replaced, which the watch is about to tell. But a node is also
    // told 404 of a pod that is too new for the API server's admission cache.
    if (hasStatus(error, 404, 409) || this.attempts.get(uid) !== attempt) return;
    if (this.#warnedOf.has(uid)) return;
    this.#warnedOf.add(uid);
    const cause = `${messageOf(error)}${causeOf(error) ? ` ${causeOf(error)}` : ''}`;
    const message = `Cannot evict pod ${keyOf(pod.metadata)}, and will keep trying: ${cause}`;
    this.#report(pod, 'EvictionRefused', message);
    // Requests that time out in turn would keep the Events waiting for good.
    if (error instanceof TimeoutError) this.flushEvents();
  }

  #measure({ metadata: { namespace } }: Pod, { at }: Attempt): void {
    const now = this.clock.now();
    const attempts = this.#pods
      .filter(({ metadata }) => metadata.namespace === namespace)
      .map(({ metadata }) => this.attempts.get(metadata.uid));
    const starts = attempts.flatMap((other) => (other?.state === 'inFlight' ? other.at : []));
    const measured = {
      latencyMs: now - at,
      slowestMs: now - Math.min(at, ...starts),
      backlog: attempts.filter((other) => !other).length,
      now,
    };
    this.paces.set(namespace, nextPace(this.paces.get(namespace), measured));
  }

  #report(pod: Pod, step: Step, message: string): void {
    this.#events.push(this.parts.reporter.podStep(this.node, pod, step, message));
  }
}

const causeOf = (error: unknown) => (error instanceof ApiError && error.causes[0]) || '';

/** Pods that are refused for the same cause are retried as one. The API server names a budget. */
function blockerOf({ metadata: { namespace } }: Pod, error: unknown): string {
  const [, name] = /^The disruption budget ([-.a-z0-9]+) /.exec(causeOf(error)) ?? [];
  if (name) return `disruption budget ${keyOf({ namespace, name })}`;
  if (!(error instanceof ApiError)) return 'an API server that does not answer';
  const overlaps = error.message.includes('more than one PodDisruptionBudget');
  const cause = overlaps ? 'disruption budgets that overlap' : `HTTP ${error.status}`;
  return `${cause} in ${namespace ?? ''}`;
}
