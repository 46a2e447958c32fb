import {
  backoffDelay,
  messageOf,
  sleep,
  type Cluster,
  type Context,
  type DrainOutcome,
  type HookWait,
} from '@bellwether/core/provider';
import type { AwsCoordinatorFlags } from '../flags.ts';
import { CallError } from '../sdk/access.ts';
import type { AutoScaling } from '../sdk/auto-scaling.ts';
import {
  needsHeartbeats,
  reasonToComplete,
  scaleInId,
  type Hook,
  type Transition,
} from './lifecycle.ts';

const tickMs = 250;
/** So that two heartbeats may fail. */
const heartbeatsPerTimeout = 3;
/** A Node that is deleted may be registered again, so it has to stay away for this many polls. */
const pollsWithoutNode = 3;
const retry = { baseMs: 1000, maxMs: 60_000 };
/** For a hook that is not active though its instance waits: as a rule another hook holds that. */
const inactiveRetry = { baseMs: 10_000, maxMs: 600_000 };

/** An instance that Auto Scaling says is waiting, in a group that has some of our hooks. */
export interface Waiting {
  id: string;
  group: string;
  transition: Transition;
  hooks: readonly Hook[];
  deadline: number | undefined;
}

/** One of the two calls for a hook. Times here are on the clock's `elapsed`. */
interface Attempts {
  nextAt: number;
  failures: number;
  /** The last was refused because the hook does not hold the instance. */
  isInactive?: boolean;
}

interface Action {
  hook: Hook;
  heartbeat: Attempts;
  completion: Attempts;
  isBusy: boolean;
  isDone: boolean;
}

interface Wait extends Waiting {
  actions: Action[];
  seenAt: number;
  /** When the last read that showed it waiting began. */
  confirmedAt: number;
  dueSince?: number | undefined;
  withoutNodeSince?: number | undefined;
}

/** Sends heartbeats for our hooks while their Nodes drain, and completes each when its time has come. */
export class HookReconciler {
  readonly #waits = new Map<string, Wait>();
  /** A drain may end before the wait begins, while load balancers let go of the instance. */
  readonly #drains = new Map<string, DrainOutcome>();

  constructor(
    private readonly api: Pick<AutoScaling, 'heartbeat' | 'complete'>,
    private readonly cluster: Cluster,
    private readonly flags: Pick<AwsCoordinatorFlags, 'pollInterval' | 'dryRun'>,
    private readonly context: Context,
  ) {
    cluster.onDrainEnded((id, noticeId, outcome) => {
      if (noticeId === scaleInId) this.#drains.set(id, outcome);
    });
    cluster.reportHookWaits(() => this.#hookWaits());
  }

  get waits(): ReadonlyMap<string, Waiting> {
    return this.#waits;
  }

  /** Takes all that a read has shown. `leaving` are the instances whose scale-in stands. */
  update(read: { askedAt: number; waiting: readonly Waiting[]; leaving: ReadonlySet<string> }) {
    const before = new Map(this.#waits);
    this.#waits.clear();
    for (const waiting of read.waiting) {
      const known = before.get(waiting.id);
      const wait =
        known?.transition === waiting.transition ? known : newWait(waiting, read.askedAt);
      this.#waits.set(wait.id, Object.assign(wait, { confirmedAt: read.askedAt }));
    }
    for (const id of this.#drains.keys()) if (!read.leaving.has(id)) this.#drains.delete(id);
  }

  /** Apart from the reads, so that heartbeats go on while those fail. */
  async run(readSoon: () => void): Promise<void> {
    const { clock, signal } = this.context;
    while (!signal.aborted) {
      for (const wait of this.#waits.values()) this.#reconcile(wait, readSoon);
      await sleep(clock, tickMs, signal);
    }
  }

  #hookWaits(): HookWait[] {
    const now = this.context.clock.elapsed();
    return [...this.#waits.values()].flatMap(
      ({ actions, dueSince, transition, seenAt }): HookWait[] => {
        if (actions.every(({ isDone, completion }) => isDone || completion.isInactive)) return [];
        if (dueSince !== undefined) return [{ state: 'completing', waitedMs: now - dueSince }];
        return transition === 'launch' ? [{ state: 'launching', waitedMs: now - seenAt }] : [];
      },
    );
  }

  #reconcile(wait: Wait, readSoon: () => void): void {
    const now = this.context.clock.elapsed();
    const reason = this.#reasonFor(wait, now);
    wait.dueSince = reason === undefined ? undefined : (wait.dueSince ?? now);
    for (const action of wait.actions) {
      if (action.isDone || action.isBusy) continue;
      const dueAt = Math.max(wait.dueSince ?? Infinity, action.completion.nextAt);
      // Only on AWS's word, given since, that this instance still waits.
      if (reason !== undefined && wait.confirmedAt >= dueAt) {
        void this.#complete(wait, action, reason);
        continue;
      }
      if (now >= dueAt) readSoon();
      if (needsHeartbeats(wait, this.context.clock.now()) && now >= action.heartbeat.nextAt) {
        void this.#heartbeat(wait, action);
      }
    }
  }

  #reasonFor(wait: Wait, now: number): string | undefined {
    const machine = this.cluster.machine(wait.id);
    wait.withoutNodeSince = machine ? undefined : (wait.withoutNodeSince ?? now);
    const withoutNodeMs = now - (wait.withoutNodeSince ?? now);
    const progress = {
      transition: wait.transition,
      deadline: wait.deadline,
      isNodeReady: machine?.isReady,
      hasLostNode: withoutNodeMs >= pollsWithoutNode * this.flags.pollInterval,
      // Pods may have come back since the drain ended.
      drain: machine?.isUndrained ? undefined : this.#drains.get(wait.id),
    };
    return reasonToComplete(progress, this.context.clock.now());
  }

  async #heartbeat({ id, group }: Wait, action: Action): Promise<void> {
    const { hook, heartbeat } = action;
    const { clock, signal } = this.context;
    const everyMs = hook.heartbeatTimeoutMs / heartbeatsPerTimeout;
    const send = () => this.api.heartbeat({ id, group, hook: hook.name }, signal);
    const what = `send a heartbeat for the hook ${hook.name} of ${id}`;
    if (await this.#attempt(action, heartbeat, what, send)) {
      heartbeat.nextAt = clock.elapsed() + everyMs;
    }
  }

  async #complete({ id, group }: Wait, action: Action, reason: string): Promise<void> {
    const { log, signal } = this.context;
    const hook = action.hook.name;
    const subject = `the hook ${hook} of ${id}`;
    if (this.flags.dryRun) {
      log.info({ dryRun: true }, `Would complete ${subject}: ${reason}.`);
      action.isDone = true;
      return;
    }
    const send = () => this.api.complete({ id, group, hook }, signal);
    action.isDone = await this.#attempt(action, action.completion, `complete ${subject}`, send);
    if (!action.isDone) return;
    const message = `Completed ${subject}: ${reason}.`;
    if (this.cluster.machine(id)) this.cluster.report(id, 'HookCompleted', message);
    else log.info({ instance: id }, message);
  }

  async #attempt(action: Action, attempts: Attempts, what: string, send: () => Promise<void>) {
    const { clock, log, signal } = this.context;
    if (!this.cluster.mayWrite()) return false;
    action.isBusy = true;
    try {
      await send();
      attempts.failures = 0;
      return true;
    } catch (error) {
      const isInactive = error instanceof CallError && error.code === 'ValidationError';
      attempts.isInactive = isInactive;
      if (attempts.failures === 0 && !signal.aborted) {
        log[isInactive ? 'info' : 'warn'](`Cannot ${what}: ${messageOf(error)}`);
      }
      const delayMs = backoffDelay(attempts.failures++, isInactive ? inactiveRetry : retry);
      attempts.nextAt = clock.elapsed() + delayMs;
      return false;
    } finally {
      action.isBusy = false;
    }
  }
}

function newWait(waiting: Waiting, seenAt: number): Wait {
  const actions = waiting.hooks.map((hook) => ({
    hook,
    heartbeat: { nextAt: -Infinity, failures: 0 },
    completion: { nextAt: -Infinity, failures: 0 },
    isBusy: false,
    isDone: false,
  }));
  return { ...waiting, actions, seenAt, confirmedAt: -Infinity };
}
