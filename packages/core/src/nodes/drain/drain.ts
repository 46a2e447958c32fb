import { ApiError, hasStatus } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { LeaderContext } from '../../kube/leader-election.ts';
import { pathOf } from '../../kube/resource.ts';
import type { Notice } from '../../provider/notice.ts';
import { listSome } from '../../status/summary.ts';
import { keyOf } from '../../util/object-key.ts';
import { messageOf, timestamp } from '../../util/text.ts';
import { withTimeout } from '../../util/timeout.ts';
import type { NodeReporter } from '../node-reporter.ts';
import type { Node } from '../node.ts';
import type { ActionOptions } from '../options.ts';
import { conditionsFor } from './cordon.ts';
import { drainDeadline } from './plan.ts';
import { cappedGrace, pods, podsToMove, toleratesCordon, type Pod } from './pods.ts';

/** A deletion at the deadline itself would come too late: the agent may go with its machine. */
const lastCallMs = 2000;
const request = { timeoutMs: 5000 };

export interface DrainParts {
  client: KubeClient;
  reporter: NodeReporter;
  flags: Pick<ActionOptions, 'drainDelay' | 'deleteAtDeadline'>;
  ownPod: string;
}

export type DrainProgress =
  { state: 'drained' } | { state: 'outOfTime' } | { state: 'underWay'; againInMs: number };

/** One drain of one node, a round at a time. A restart loses nothing but the wait before it. */
export class Drain {
  readonly #beganAt: number;
  /** The pods of the first round. */
  #found: Set<string> | undefined;
  readonly #refused = new Set<string>();
  /** The deadlines that have passed. A notice with another, or none, keeps the drain going. */
  readonly #missed = new Set<number | undefined>();
  /** The notices for which no pod was left. A further one has to look for itself. */
  #drainedFor: readonly string[] | undefined;

  constructor(
    private readonly parts: DrainParts,
    private readonly node: Node,
    private readonly leader: LeaderContext,
  ) {
    this.#beganAt = leader.clock.now();
  }

  async advance(notices: readonly Notice[], signal: AbortSignal): Promise<DrainProgress> {
    const { clock } = this.leader;
    if (notices.every(({ id }) => this.#drainedFor?.includes(id))) return { state: 'drained' };
    const open = notices.filter(({ deadline }) => !this.#missed.has(deadline));
    if (open.length === 0) return { state: 'outOfTime' };
    const deadline = drainDeadline(open, this.#beganAt);

    // Load balancers get at most half of the time; the rest is the pods'.
    const halfTimeMs = ((deadline ?? Infinity) - this.#beganAt) / 2;
    const waitMs = this.#beganAt + Math.min(this.parts.flags.drainDelay, halfTimeMs) - clock.now();
    if (waitMs > 0) return { state: 'underWay', againInMs: waitMs };

    const left = await this.#podsLeft(notices, deadline, signal);
    if (left.length === 0) {
      const message = 'Every pod that had to leave is gone.';
      if (!this.#drainedFor) this.parts.reporter.step(this.node, 'Drained', message);
      this.#drainedFor = notices.map(({ id }) => id);
      return { state: 'drained' };
    }

    const remainingMs = (deadline ?? Infinity) - clock.now();
    await Promise.all(left.map((pod) => this.#move(pod, deadline)));
    if (remainingMs <= 0) {
      this.#missed.add(deadline);
      const names = listSome(left.map(({ metadata }) => keyOf(metadata)));
      this.parts.reporter.step(
        this.node,
        'DrainIncomplete',
        `Still here at the deadline: ${names}.`,
      );
      return this.advance(notices, signal);
    }
    // The pods of a machine that is off never go, and it may stay off for weeks.
    const slowestMs = deadline === undefined ? 30_000 : 5000;
    const paceMs = Math.min(slowestMs, Math.max(500, (clock.now() - this.#beganAt) / 20));
    const nextMarkMs = remainingMs > lastCallMs ? remainingMs - lastCallMs : remainingMs;
    return { state: 'underWay', againInMs: Math.min(paceMs, nextMarkMs) };
  }

  async #podsLeft(notices: readonly Notice[], deadline: number | undefined, signal: AbortSignal) {
    // A list's usual patience with a dead socket would use up the notice.
    const limits = { clock: this.leader.clock, timeoutMs: 10_000, signal };
    const { name } = this.node.metadata;
    const listed = await withTimeout(limits, (limit) => podsToMove(this.parts, name, limit));
    if (!this.#found) {
      const by = deadline === undefined ? 'with no deadline' : `by ${timestamp(deadline)}`;
      const message = `Draining for ${conditionsFor(notices).join(', ')}, ${by}. Pods to move: ${listed.length}.`;
      this.parts.reporter.step(this.node, 'DrainStarted', message);
    }
    const found = (this.#found ??= new Set(listed.map(({ metadata }) => metadata.uid)));
    // A newcomer that tolerates the cordon would come back as often as it was evicted.
    return listed.filter((pod) => found.has(pod.metadata.uid) || !toleratesCordon(pod));
  }

  /** One pod's trouble is no other's, so this does not reject. */
  async #move(pod: Pod, deadline: number | undefined): Promise<void> {
    const { client, reporter, flags } = this.parts;
    const { clock } = this.leader;
    const { namespace, name, uid, deletionTimestamp } = pod.metadata;
    const gracePeriodSeconds = cappedGrace(pod, deadline, clock.now());
    if ((deletionTimestamp && gracePeriodSeconds === undefined) || !this.leader.mayWrite()) return;

    // The precondition spares a namesake that a StatefulSet has made on another node.
    const deleteOptions = { gracePeriodSeconds, preconditions: { uid } };
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name } };
    const subject = `pod ${keyOf(pod.metadata)}`;
    const grace = gracePeriodSeconds ? `, with ${gracePeriodSeconds}s to stop` : '';
    const attempt = async () => {
      try {
        const path = pathOf(pods, pod.metadata, 'eviction');
        await client.create(path, { ...eviction, deleteOptions }, request);
        reporter.step(this.node, 'PodEvicted', `Evicted ${subject}${grace}.`);
      } catch (error) {
        const isLastCall = (deadline ?? Infinity) - clock.now() <= lastCallMs;
        const isRefusal = error instanceof ApiError && !hasStatus(error, 404, 409);
        if (!isRefusal || !isLastCall || !flags.deleteAtDeadline) throw error;
        await client.delete(pathOf(pods, pod.metadata), deleteOptions, request);
        reporter.step(this.node, 'PodDeleted', `Deleted ${subject} at the deadline${grace}.`);
      }
    };
    await attempt().catch((error: unknown) => {
      if (hasStatus(error, 404, 409) || this.#refused.has(uid)) return;
      this.#refused.add(uid);
      const message = `Cannot evict ${subject}, and will keep trying: ${messageOf(error)}`;
      reporter.step(this.node, 'EvictionRefused', message);
    });
  }
}
