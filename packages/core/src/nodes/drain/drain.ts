import type { LeaderContext } from '../../kube/leader-election.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { listSome } from '../../status/summary.ts';
import { keyOf } from '../../util/object-key.ts';
import { timestamp, truncate } from '../../util/text.ts';
import { childController } from '../../util/timeout.ts';
import type { Node } from '../node.ts';
import { isDrill } from '../notices/drill.ts';
import type { NoticeRecord } from '../notices/record.ts';
import type { ActionOptions } from '../options.ts';
import { waitUntil } from '../requeue.ts';
import { describePods, drainStates, shownDrain, type DrainState } from './conditions.ts';
import { causesOf } from './cordon.ts';
import { planEvictions } from './eviction-plan.ts';
import { Evictor, type EvictorParts } from './evictor.ts';
import { drainDeadline } from './plan.ts';
import { mustLeave, podSchema, podsOn, toleratesCordon, type Pod } from './pods.ts';

/** While requests are in flight, the pods that are left are described only this often. */
const showEveryMs = 1000;

export interface DrainParts extends EvictorParts {
  flags: Pick<ActionOptions, 'drainDelay' | 'drainTimeout' | 'deleteAtDeadline'>;
  ownPod: string;
}

export interface DrainTarget {
  node: Node;
  notices: readonly NoticeRecord[];
}

/**
 * One drain of one node: it watches the pods, and sends what the plan says, until it is stopped.
 * It runs by itself, so that no write to the Node holds up an eviction.
 */
export class Drain {
  /** Undefined until the pods are known. */
  state: DrainState | undefined;
  /** The earliest deadline that has not been missed, else the last that has. Infinity is none. */
  deadline = Infinity;
  readonly stopped: Promise<void>;

  readonly #pods: WatchCache<Pod>;
  readonly #evictor: Evictor;
  readonly #running;
  readonly #delayEndsAt: number;
  #beganAt: number;
  #showAt: number;
  /** The pods that were there at first, or when a termination came. */
  #found: Set<string> | undefined;
  readonly #missed = new Set<number>();
  #isPlanDue = false;
  #cancelTimer: (() => void) | undefined;

  constructor(
    private readonly parts: DrainParts,
    private target: DrainTarget,
    private readonly leader: LeaderContext,
    private readonly onChange: () => void,
  ) {
    const { clock } = leader;
    const { node } = target;
    const now = clock.now();
    // Load balancers have had their time on a node that another program or leader has drained.
    const isDrained = shownDrain(node)?.reason === 'PodsEvicted';
    this.#delayEndsAt = now + (isDrained ? 0 : parts.flags.drainDelay);
    this.#showAt = now + showEveryMs;
    this.#beganAt = beginningOf(node, parts.flags.drainTimeout, now);
    this.#evictor = new Evictor(parts, node, clock);
    this.#running = childController(leader.signal);
    this.#pods = new WatchCache(parts.actionClient.withOwnSockets(), {
      ...podsOn(node.metadata.name),
      schema: podSchema,
      // The usual wait for a dead socket would use up the notice.
      timeoutMs: 10_000,
      watchSeconds: 20,
      relistDelayMs: () => this.#relistDelayMs(),
    });
    const { signal } = this.#running;
    this.#pods.onChange(signal, (_, { before, after }) => {
      // Each eviction changes its pod, and its answer brings a plan anyway.
      if (!before || !after || this.#evictor.isIdle(clock.now())) this.#planSoon();
    });
    void this.#pods.synced.then(() => this.#planSoon());
    this.stopped = this.#pods.run({ ...leader, signal }).finally(() => {
      this.#running.release();
      this.#cancelTimer?.();
      this.#evictor.flushEvents();
    });
  }

  get pods(): Pod[] {
    return [...this.#pods.entries()].map(([, pod]) => pod);
  }

  /** This process runs here, in a pod that any other drain of the node would move. */
  get sparesOwnPod(): boolean {
    return this.pods.some((pod) => keyOf(pod.metadata) === this.parts.ownPod && mustLeave(pod, ''));
  }

  update(target: DrainTarget): void {
    // A pod that came back during an earlier notice's drain must not go down with the machine.
    if (hasTermination(target) && !hasTermination(this.target)) {
      for (const { metadata } of this.pods) this.#found?.add(metadata.uid);
    }
    this.target = target;
    // At once, since the caller goes on to read the state, which a new notice may have changed.
    this.#plan();
  }

  stop(): void {
    this.#running.abort();
  }

  /** A list changes many pods at once, and one plan serves them all. */
  #planSoon(): void {
    if (this.#isPlanDue) return;
    this.#isPlanDue = true;
    queueMicrotask(() => {
      this.#isPlanDue = false;
      this.#plan();
    });
  }

  #plan(): void {
    this.#cancelTimer?.();
    if (!this.#pods.isSynced || this.#running.signal.aborted) return;
    const { clock } = this.leader;
    const delayMs = waitUntil(this.#advance(clock.now()), clock.now());
    this.#cancelTimer = clock.after(delayMs, () => this.#planSoon());
  }

  /** Gives the time of the next plan. */
  #advance(now: number): number {
    const evictor = this.#evictor;
    const isFirst = !this.#found;
    const left = this.#podsLeft();
    // A pod that is bound after the drain has ended gets a drain of its own.
    if (left.length > 0 && this.state?.reason === 'PodsEvicted') this.#beganAt = now;
    const beganAt = this.#beganAt;
    const deadline = (this.deadline = this.#nextDeadline());
    // A drill overrides no budget, shortens no grace period, and misses no deadline that pages.
    const stopBy = this.target.notices.every(isDrill) ? Infinity : deadline;
    if (isFirst) this.#reportStart(left.length);
    evictor.track(left);

    // Load balancers get at most half of the time; the rest is the pods'.
    const { deleteAtDeadline } = this.parts.flags;
    const evictFrom = Math.min(this.#delayEndsAt, (beganAt + deadline) / 2, deadline);
    const { requests, againAt } =
      now < evictFrom
        ? { requests: [], againAt: evictFrom }
        : planEvictions(left, evictor, { now, beganAt, deadline, stopBy, deleteAtDeadline });
    for (const { pod, verb } of this.leader.mayWrite() ? requests : []) {
      void evictor.send(pod, verb, stopBy).then(() => {
        // A drain that has been stopped makes no more plans.
        if (this.#running.signal.aborted) evictor.flushEvents();
        else this.#planSoon();
      });
    }
    const isIdle = evictor.isIdle(now);
    if (isIdle) evictor.flushEvents();

    if (left.length === 0) {
      // Even an empty node gives load balancers their time, since they may route through it.
      if (now >= evictFrom) this.#setState(drainStates.drained);
      else this.#showPods(left);
    } else if (isIdle && now >= stopBy && !this.#missed.has(deadline)) {
      this.#missDeadline(left);
    } else if (isIdle || now >= this.#showAt || this.#hasResumed()) {
      this.#showAt = now + showEveryMs;
      this.#showPods(left);
    }
    return isIdle ? againAt : Math.min(againAt, this.#showAt);
  }

  /** A new pod, or a later deadline, has made the end that the state tells of untrue. */
  #hasResumed(): boolean {
    const reason = this.state?.reason;
    if (reason === 'DeadlineMissed') return !this.#missed.has(this.deadline);
    return reason === 'PodsEvicted';
  }

  #podsLeft(): Pod[] {
    const { node } = this.target;
    const leaving = this.pods.filter((pod) => mustLeave(pod, this.parts.ownPod));
    const wasDrained = shownDrain(node)?.reason === 'PodsEvicted';
    const found = (this.#found ??= new Set(
      wasDrained ? [] : leaving.map(({ metadata }) => metadata.uid),
    ));
    // A newcomer that the scheduler may put here would come back as often as it was evicted.
    const mayReturn = (pod: Pod) => node.cordon === 'nobody' || toleratesCordon(pod);
    return leaving.filter((pod) => found.has(pod.metadata.uid) || !mayReturn(pod));
  }

  #nextDeadline(): number {
    const timing = { beganAt: this.#beganAt, timeoutMs: this.parts.flags.drainTimeout };
    const deadlines = this.target.notices.map((notice) => drainDeadline(notice, timing));
    const open = deadlines.filter((deadline) => !this.#missed.has(deadline));
    return open.length > 0 ? Math.min(...open) : Math.max(...deadlines);
  }

  /** A notice with a later deadline, or none, keeps the drain going. */
  #missDeadline(left: readonly Pod[]): void {
    this.#missed.add(this.deadline);
    const names = listSome(left.map(({ metadata }) => keyOf(metadata)));
    const message = `Still here at the deadline: ${names}.`;
    this.parts.reporter.step(this.target.node, 'DrainIncomplete', message);
    this.#planSoon();
  }

  #reportStart(count: number): void {
    const { node, notices } = this.target;
    const by = this.deadline === Infinity ? 'with no deadline' : `by ${timestamp(this.deadline)}`;
    const message = `Draining for ${causesOf(notices).join(', ')}, ${by}. Pods to move: ${count}.`;
    this.parts.reporter.step(node, 'DrainStarted', message);
  }

  #showPods(left: readonly Pod[]): void {
    const { deadline } = this;
    const by = deadline === Infinity ? '' : `Deadline: ${timestamp(deadline)}. `;
    this.#setState({
      reason: this.#missed.has(deadline) ? 'DeadlineMissed' : 'EvictingPods',
      message: truncate(by + describePods(left, this.#evictor.attempts)),
    });
  }

  #setState(state: DrainState): void {
    if (state.reason === this.state?.reason && state.message === this.state.message) return;
    this.state = state;
    if (state.reason === 'PodsEvicted') {
      this.parts.reporter.step(this.target.node, 'Drained', state.message);
    }
    this.onChange();
  }

  /** For an agent that may not watch pods. Those of a machine that is off may stay for weeks. */
  #relistDelayMs(): number {
    const now = this.leader.clock.now();
    const slowestMs = now < this.deadline && this.deadline < Infinity ? 5000 : 30_000;
    return Math.min(slowestMs, Math.max(500, (now - this.#beganAt) / 20));
  }
}

const hasTermination = ({ notices }: DrainTarget) =>
  notices.some(({ kind }) => kind === 'termination');

/** A restart does not begin `--drain-timeout` again. */
function beginningOf(node: Node, timeoutMs: number | undefined, now: number): number {
  const shown = shownDrain(node);
  if (shown?.reason === 'EvictingPods') return Math.min(now, shown.since || now);
  const hasTimedOut = shown?.reason === 'DeadlineMissed' && timeoutMs !== undefined;
  return hasTimedOut ? Math.min(now, shown.since || now) - timeoutMs : now;
}
