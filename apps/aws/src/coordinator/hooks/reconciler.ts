import {
  backoffDelay,
  Controller,
  messageOf,
  type Cluster,
  type FleetContext,
  type Result,
} from '@bellwether/core/provider';
import { isInactive, type AutoScaling } from '../../queries/lifecycle.ts';
import type { AwsCoordinatorFlags } from '../flags.ts';
import { heldUntil, releaseOf, type Hold } from './hold.ts';

/** So that two heartbeats may fail. */
const heartbeatsPerTimeout = 3;
/** A Node that is deleted may be registered again, so it has to stay away for this many polls. */
const pollsWithoutNode = 3;
const retry = { baseMs: 1000, maxMs: 60_000 };
/** For a hook that is not active though its instance waits: as a rule another hook holds that. */
const inactiveRetry = { baseMs: 10_000, maxMs: 600_000 };

/** One of the two calls for a hook. */
interface Attempts {
  nextAt: number;
  failures: number;
  /** The last was refused because the hook does not hold the instance. */
  isInactive?: boolean;
}

/** Its own times are on the clock's `elapsed`. */
interface Progress extends Hold {
  heartbeat: Attempts;
  completion: Attempts;
  seenAt: number;
  /** When the last read that showed it waiting began. */
  confirmedAt: number;
  dueSince?: number | undefined;
  withoutNodeSince?: number | undefined;
  isDone?: boolean;
}

interface Leading {
  cluster: Cluster;
  signal: AbortSignal;
  /** Has Auto Scaling asked about the instances that wait, for `update`. */
  readSoon: () => void;
}

const keyOf = ({ id, state, hook }: Hold) => `${id} ${state} ${hook.name}`;

/**
 * Sends heartbeats for our hooks while their Nodes drain, and completes each when its time has come.
 * It outlasts the leadership, which ends whenever the API server is away: heartbeats then go on to the
 * deadline, since a second sender does no harm. Only a leader completes.
 */
export class HookReconciler {
  readonly #holds = new Map<string, Progress>();
  readonly #controller: Controller;
  #leading: Leading | undefined;

  constructor(
    private readonly api: Pick<AutoScaling, 'heartbeat' | 'complete'>,
    private readonly flags: Pick<AwsCoordinatorFlags, 'pollInterval' | 'dryRun'>,
    private readonly context: FleetContext,
  ) {
    const { metrics } = context;
    const reconcile = (key: string) => this.#reconcile(key);
    this.#controller = new Controller(
      { name: 'hooks', reconcile, workersPerLane: 64, timeoutMs: 120_000, backoff: retry, metrics },
      context,
    );
    void this.#controller.stopped();
    metrics.sampled(
      'oldest_hook_seconds',
      'The longest that a lifecycle hook has now been due for completion, or has waited for a new Node.',
      ['state'],
      () => (this.#leading ? this.#oldest() : []),
    );
  }

  get holds(): Readonly<Hold & { isDone?: boolean }>[] {
    return [...this.#holds.values()];
  }

  /** Until the signal aborts. */
  lead(leading: Leading): void {
    this.#leading = leading;
    // Another may have led meanwhile, so nothing is taken as known.
    for (const hold of this.#holds.values()) {
      Object.assign(hold, { confirmedAt: -Infinity, isDone: false, withoutNodeSince: undefined });
    }
    leading.signal.addEventListener('abort', () => (this.#leading = undefined));
    leading.cluster.onChange((changed) => {
      for (const [key, { id }] of this.#holds) if (id === changed) this.#controller.enqueue(key);
    });
  }

  /** Takes all that a read has shown. */
  update(holds: readonly Hold[], askedAt: number): void {
    const before = new Map(this.#holds);
    this.#holds.clear();
    for (const hold of holds) {
      const key = keyOf(hold);
      const progress = before.get(key) ?? {
        heartbeat: { nextAt: -Infinity, failures: 0 },
        completion: { nextAt: -Infinity, failures: 0 },
        seenAt: askedAt,
      };
      this.#holds.set(key, Object.assign(progress, hold, { confirmedAt: askedAt }));
      this.#controller.enqueue(key);
    }
  }

  async #reconcile(key: string): Promise<Result> {
    const hold = this.#holds.get(key);
    if (!hold) return { next: 'done' };
    const { clock } = this.context;
    const now = clock.elapsed();
    const heldForMs = hold.isDone || this.flags.dryRun ? 0 : heldUntil(hold) - clock.now();
    const { inMs, reason } = this.#release(hold, now);
    hold.dueSince = inMs <= 0 ? (hold.dueSince ?? now) : undefined;
    const completeAt = Math.max(hold.dueSince ?? now + inMs, hold.completion.nextAt);

    // Only on AWS's word, given since, that this instance still waits.
    if (hold.confirmedAt >= completeAt && this.#mayComplete()) {
      await this.#complete(hold, reason);
      return { next: 'again' };
    }
    if (now >= completeAt && hold.confirmedAt < completeAt) this.#leading?.readSoon();
    if (heldForMs > 0 && now >= hold.heartbeat.nextAt) {
      await this.#heartbeat(hold);
      return { next: 'again' };
    }
    const times = [completeAt, heldForMs > 0 ? hold.heartbeat.nextAt : Infinity];
    const delayMs = Math.min(...times.filter((at) => at > now)) - now;
    return delayMs < Infinity ? { next: 'after', delayMs } : { next: 'done' };
  }

  #release(hold: Progress, now: number): { inMs: number; reason: string } {
    if (!this.#leading || hold.isDone) return { inMs: Infinity, reason: '' };
    const { cluster } = this.#leading;
    const machine = cluster.machine(hold.id);
    const mayHaveNode = machine !== undefined || cluster.hasUnmatchedNodes();
    hold.withoutNodeSince = mayHaveNode ? undefined : (hold.withoutNodeSince ?? now);
    const lostInMs =
      (hold.withoutNodeSince ?? now) + pollsWithoutNode * this.flags.pollInterval - now;
    const awsNow = this.context.clock.now();
    const { at, reason } = releaseOf(hold, machine, awsNow + lostInMs);
    return { inMs: at - awsNow, reason };
  }

  #mayComplete(): boolean {
    return this.flags.dryRun || this.#leading?.cluster.mayWrite() === true;
  }

  async #heartbeat(hold: Progress): Promise<void> {
    const { clock, signal } = this.context;
    const { id, hook, heartbeat } = hold;
    const what = `send a heartbeat for the hook ${hook.name} of ${id}`;
    if (await this.#attempt(heartbeat, what, this.api.heartbeat(hold, signal))) {
      heartbeat.nextAt = clock.elapsed() + hook.heartbeatTimeoutMs / heartbeatsPerTimeout;
    }
  }

  async #complete(hold: Progress, reason: string): Promise<void> {
    const { log, signal } = this.context;
    const { id, hook, completion } = hold;
    const subject = `the hook ${hook.name} of ${id}`;
    if (this.flags.dryRun) {
      log.info({ dryRun: true }, `Would complete ${subject}: ${reason}.`);
      hold.isDone = true;
      return;
    }
    const sent = this.api.complete(hold, this.#leading?.signal ?? signal);
    hold.isDone = await this.#attempt(completion, `complete ${subject}`, sent);
    if (!hold.isDone) return;
    const message = `Completed ${subject}: ${reason}.`;
    const cluster = this.#leading?.cluster;
    if (cluster?.machine(id))
      cluster.report(id, { reason: 'HookCompleted', type: 'Normal' }, message);
    else log.info({ instance: id }, message);
  }

  /** Each call has its own back-off, which a read that shows the hook again does not cut short. */
  async #attempt(attempts: Attempts, what: string, sent: Promise<void>): Promise<boolean> {
    const { clock, log, signal } = this.context;
    try {
      await sent;
      attempts.failures = 0;
      return true;
    } catch (error) {
      signal.throwIfAborted();
      attempts.isInactive = isInactive(error);
      if (attempts.failures === 0) {
        log[attempts.isInactive ? 'info' : 'warn'](`Cannot ${what}: ${messageOf(error)}`);
      }
      const backoff = attempts.isInactive ? inactiveRetry : retry;
      attempts.nextAt = clock.elapsed() + backoffDelay(attempts.failures++, backoff);
      return false;
    }
  }

  #oldest(): [{ state: string }, number][] {
    const now = this.context.clock.elapsed();
    const open = [...this.#holds.values()].filter(
      (one) => !one.isDone && !one.completion.isInactive,
    );
    const launches = open.filter(
      (one) => one.hook.transition === 'launch' && one.dueSince === undefined,
    );
    const secondsSince = (times: number[]) => (now - Math.min(now, ...times)) / 1000;
    return [
      [{ state: 'completing' }, secondsSince(open.flatMap(({ dueSince }) => dueSince ?? []))],
      [{ state: 'launching' }, secondsSince(launches.map(({ seenAt }) => seenAt))],
    ];
  }
}
