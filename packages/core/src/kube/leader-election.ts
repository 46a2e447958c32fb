import { createHash, randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Metrics } from '../runtime/metrics.ts';
import { requestedDelay } from '../util/backoff.ts';
import { sleep } from '../util/clock.ts';
import type { Context } from '../util/context.ts';
import { messageOf } from '../util/text.ts';
import { childController } from '../util/timeout.ts';
import { UsageError } from '../util/usage-error.ts';
import { hasStatus } from './api-error.ts';
import type { KubeClient } from './client.ts';
import { Lease } from './lease.ts';

const leaseSeconds = 15;
/** A leader that has not renewed for this long steps down, well before a standby may step up. */
const renewDeadlineMs = 10_000;
const renewEveryMs = 2000;
const retryPeriodMs = 1000;

/** The context of a leader. Its signal aborts when the Lease is lost. */
export interface LeaderContext extends Context {
  /** Ask right before a write: a process that was frozen learns of its loss only later. */
  mayWrite(): boolean;
  /** Ends the work and lets a standby have the Lease. Absent without an election. */
  handOver?: () => void;
}

export interface ElectionFlags {
  leaderElect: boolean;
  leaderElectNamespace: string | undefined;
}

export type Work = (leader: LeaderContext) => Promise<void>;

/** Replicas that serve the same scope share a Lease; those with another scope have their own. */
export function leaseName(base: string, scope: readonly (string | undefined)[]): string {
  if (!scope.some(Boolean)) return base;
  return `${base}-${createHash('sha256').update(JSON.stringify(scope)).digest('hex').slice(0, 8)}`;
}

/** Runs `work` whenever this process leads, which without `--leader-elect` is always. */
export async function whileLeading(
  setting: {
    client: KubeClient;
    name: string;
    flags: ElectionFlags;
    metrics: Metrics;
  },
  context: Context,
  work: Work,
): Promise<void> {
  const { client, name, flags } = setting;
  const leading = setting.metrics.gauge('leader', '1 while this process does the work.', []);
  const sinceHelp = 'When this process last began to lead; 0 if it never has.';
  const since = setting.metrics.gauge('leader_since_timestamp_seconds', sinceHelp, []);
  const counted: Work = (leader) => {
    leading.set(1);
    since.set(context.clock.now() / 1000);
    return work(leader).finally(() => leading.set(0));
  };
  if (!flags.leaderElect) return counted({ ...context, mayWrite: () => true });

  const ref = { namespace: flags.leaderElectNamespace ?? client.namespace, name };
  const identity = `${hostname()}_${randomUUID()}`;
  const terms = { identity, durationSeconds: leaseSeconds, clock: context.clock };
  const log = context.log.child({ lease: `${ref.namespace}/${name}`, identity });
  log.info('Waiting for the Lease');
  await runElection(new Lease(client.withOwnSockets(), ref, terms), { ...context, log }, (leader) =>
    counted({ ...leader, log: context.log }),
  );
}

type Claimable = Pick<Lease, 'claim' | 'release'>;

/** A leader that loses the Lease stands by again; it does not exit. */
export async function runElection(lease: Claimable, context: Context, work: Work): Promise<void> {
  const { clock, log, signal } = context;
  for (let hasBeenAnswered = false; !signal.aborted;) {
    const askedAt = clock.elapsed();
    let pauseMs = retryPeriodMs;
    const won = await lease.claim().then(
      (claimed) => ((hasBeenAnswered = true), claimed),
      (error: unknown) => {
        const problem = `Cannot claim the Lease: ${messageOf(error)}`;
        if (!hasBeenAnswered && hasStatus(error, 403, 404)) throw new UsageError(`${problem}.`);
        log.warn(problem);
        pauseMs = Math.max(pauseMs, requestedDelay(error));
      },
    );
    if (won) {
      await lead(lease, askedAt, context, work);
      // Longer than a standby's pause, so that one gets the Lease if there is one.
      pauseMs = 2 * retryPeriodMs;
    }
    await sleep(clock, pauseMs, signal);
  }
}

async function lead(lease: Claimable, wonAt: number, context: Context, work: Work): Promise<void> {
  const { clock, log } = context;
  const leader = childController(context.signal);
  const workEnded = new AbortController();
  let holdsUntil = 0;
  let cancelDeadline: () => void = () => undefined;
  const stepDown = () => {
    holdsUntil = 0;
    log.warn('Lost the Lease; standing by');
    leader.abort();
  };
  const extend = (askedAt: number) => {
    holdsUntil = askedAt + renewDeadlineMs;
    cancelDeadline();
    cancelDeadline = clock.after(holdsUntil - clock.elapsed(), stepDown);
  };
  const holds = () => clock.elapsed() < holdsUntil;

  // Renewal goes on through a shutdown, until the last write has finished.
  const renew = async () => {
    for (;;) {
      await sleep(clock, renewEveryMs, workEnded.signal);
      if (workEnded.signal.aborted || !holds()) return;
      const askedAt = clock.elapsed();
      const renewed = await lease.claim().catch((error: unknown) => {
        log.warn(`Cannot renew the Lease: ${messageOf(error)}`);
      });
      if (renewed === false) {
        stepDown();
        return;
      }
      if (renewed && holds()) extend(askedAt);
    }
  };

  log.info('Leading');
  extend(wonAt);
  const renewing = renew();
  try {
    await work({
      ...context,
      signal: leader.signal,
      mayWrite: holds,
      handOver: () => leader.abort(),
    });
  } finally {
    workEnded.abort();
    await renewing;
    cancelDeadline();
    leader.release();
    if (holds()) {
      await lease.release().catch((error: unknown) => {
        log.warn(`Cannot release the Lease: ${messageOf(error)}`);
      });
    }
  }
}
