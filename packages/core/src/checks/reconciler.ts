import { isDeepStrictEqual } from 'node:util';
import type { CloudOptions } from '../cloud/cloud-access.ts';
import type { LeaderContext } from '../kube/leader-election.ts';
import type { CheckSpec } from '../provider/kind.ts';
import type { Provider } from '../provider/provider.ts';
import { Controller, type ReconcileContext, type Result } from '../runtime/controller.ts';
import type { Metrics } from '../runtime/metrics.ts';
import type { CheckStatus } from '../status/check-status.ts';
import { misconfigured } from '../status/finding.ts';
import { nextStatus, type Findings } from '../status/next-status.ts';
import { durationMs } from '../util/duration.ts';
import { keyOf } from '../util/object-key.ts';
import { CredentialSources, type SourceParts } from './credential-sources.ts';
import { resolveCredentials } from './credentials.ts';
import { isSettled, retryDelayMs } from './next-probe.ts';
import { forAllSections, type Prober } from './prober.ts';
import { ResyncSchedule } from './resync-schedule.ts';
import { writeCheckStatus, type CheckStore } from './status-writer.ts';
import type { StoredCheck } from './stored-check.ts';

/** The lane of checks whose account is not known yet. */
const unsorted = '';

export interface ReconcilerParts<Spec extends CheckSpec, Credentials, Session>
  extends CheckStore<Spec>, SourceParts<Spec, Credentials> {
  flags: SourceParts<Spec, Credentials>['flags'] & CloudOptions & { grace: number };
  provider: Provider<Spec, Credentials, Session>;
  prober: Prober<Spec, Credentials, Session>;
  metrics: Metrics;
  onProbe(findings: Findings): void;
}

/** What is kept of a check between probes. Losing it costs a little time, and never a verdict. */
interface CheckState {
  account: string;
  /** The status that we last wrote or agreed with, to tell our own write from another's. */
  status?: CheckStatus;
  lastProbeAt?: number;
  secretTouchedAt?: number | undefined;
  /** Its credentials have been looked up since its spec last changed. */
  hasSources?: boolean;
  repeats: number;
  /** Found settled on becoming the leader, so it waits for its resync rather than being probed now. */
  awaitsResync?: boolean;
}

/** The one check reconciler, while this process leads. */
export class CheckReconciler<Spec extends CheckSpec, Credentials, Session> {
  readonly #states = new Map<string, CheckState>();
  readonly #sources: CredentialSources<Spec, Credentials>;
  readonly #schedule: ResyncSchedule;
  readonly #controller: Controller;

  constructor(
    private readonly parts: ReconcilerParts<Spec, Credentials, Session>,
    private readonly leader: LeaderContext,
  ) {
    const { flags, metrics } = parts;
    this.#sources = new CredentialSources(parts, leader, (keys) => {
      for (const key of keys) this.#restart(key).secretTouchedAt = leader.clock.elapsed();
    });
    // The first resync comes just after the checks have been sorted into accounts.
    this.#schedule = new ResyncSchedule(leader.clock.elapsed() + 500);
    this.#controller = new Controller(
      {
        name: 'checks',
        reconcile: (key, context) => this.#reconcile(key, context),
        laneOf: (key) => this.#states.get(key)?.account ?? unsorted,
        // More would only wait in the limiter, with their timeout running.
        workersPerLane: Math.min(40, Math.ceil(flags.cloudQps * 4)),
        timeoutMs: Math.max(300_000, 4 * flags.cloudTimeout),
        backoff: { baseMs: 250, maxMs: 10_000 },
        metrics,
      },
      leader,
    );
  }

  async run(): Promise<void> {
    const { checks } = this.parts;
    const { signal } = this.leader;
    for (const [key, check] of checks.entries()) {
      const isCurrent = check.status?.observedGeneration === check.metadata.generation;
      this.#resetState(key, check).awaitsResync = isCurrent && isSettled(check.status);
      this.#controller.enqueue(key);
    }
    checks.onChange(signal, (key, { before, after }) => {
      const isEdit = after?.metadata.generation !== before?.metadata.generation;
      if (isEdit || after?.metadata.uid !== before?.metadata.uid) this.#restart(key);
      else if (!isDeepStrictEqual(after?.status, this.#states.get(key)?.status)) {
        this.#controller.enqueue(key);
      }
    });
    await this.#controller.stopped();
    await this.#sources.stopped();
  }

  #restart(key: string): CheckState {
    const state = this.#resetState(key, this.parts.checks.get(key));
    this.#controller.interrupt(key);
    return state;
  }

  #resetState(key: string, check: StoredCheck<Spec> | undefined): CheckState {
    const state = {
      account: unsorted,
      status: check?.status,
      lastProbeAt: this.leader.clock.elapsed(),
      secretTouchedAt: this.#states.get(key)?.secretTouchedAt,
      repeats: 0,
    };
    if (check) this.#states.set(key, state);
    else {
      this.#states.delete(key);
      this.#schedule.leave(key);
    }
    return state;
  }

  async #reconcile(key: string, context: ReconcileContext): Promise<Result> {
    const { kind, provider, prober, checks } = this.parts;
    const check = checks.get(key);
    const state = this.#states.get(key);
    if (!state?.hasSources) this.#sources.forget(key);
    if (!check || !state || check.metadata.deletionTimestamp || check.spec?.suspend) {
      return { next: 'done' };
    }
    if ('refused' in check) {
      const advice = 'Correct it, and install the CRD of this version.';
      const finding = misconfigured('InvalidSpec', check.refused.problem, { advice });
      return this.#record(check, forAllSections(kind, check.refused.spec, finding), state, context);
    }

    const { spec, status, metadata } = check;
    state.hasSources = true;
    const source = this.#sources.for(metadata, spec, context.signal);
    const resolved = await resolveCredentials(provider, spec, source);
    if (resolved.finding) {
      return this.#record(check, forAllSections(kind, spec, resolved.finding), state, context);
    }
    if (resolved.account !== state.account) {
      // A probe runs in its account's lane, so that a slow account holds up no other.
      state.account = resolved.account;
      return state.awaitsResync ? this.#atNextResync(key, spec, state) : { next: 'again' };
    }

    const subject = {
      ...resolved,
      spec,
      status,
      ageMs: this.leader.clock.now() - Date.parse(metadata.creationTimestamp ?? ''),
      lastProbeAt: state.lastProbeAt,
      secretTouchedAt: state.secretTouchedAt,
    };
    const findings = await prober.probe(subject, context);
    this.parts.onProbe(findings);
    return this.#record(check, findings, state, context);
  }

  async #record(
    check: StoredCheck<Spec>,
    findings: Findings,
    state: CheckState,
    { log }: ReconcileContext,
  ): Promise<Result> {
    const { clock } = this.leader;
    const key = keyOf(check.metadata);
    // The spec or the Secret changed during the probe, and another is on its way.
    if (this.#states.get(key) !== state) return { next: 'done' };

    const graceMs = this.parts.flags.grace;
    const moment = { generation: check.metadata.generation, now: clock.now(), graceMs };
    const status = nextStatus(check.status, findings, moment);
    const hasChanged = !isDeepStrictEqual(status, check.status);
    const conditionsChanged = !isDeepStrictEqual(status.conditions, check.status?.conditions);
    state.repeats = conditionsChanged || isSettled(check.status) ? 0 : state.repeats + 1;
    Object.assign(state, { status, lastProbeAt: clock.elapsed(), awaitsResync: false });

    if (hasChanged) {
      const guard = { log, mayWrite: () => this.leader.mayWrite() };
      const outcome = await writeCheckStatus(this.parts, { probed: check, status }, guard);
      if (outcome !== 'written') return { next: outcome === 'gone' ? 'done' : 'again' };
    }
    if (!check.spec || this.#states.get(key) !== state) return { next: 'done' };
    if (isSettled(status)) return this.#atNextResync(key, check.spec, state);
    const intervalMs = durationMs(check.spec.interval);
    const timing = { repeats: state.repeats, intervalMs, graceMs, now: clock.now() };
    return { next: 'after', delayMs: retryDelayMs({ status, findings }, timing) };
  }

  #atNextResync(key: string, { interval }: Spec, { account }: CheckState): Result {
    const now = this.leader.clock.elapsed();
    return {
      next: 'after',
      delayMs: this.#schedule.delayMs(key, account, durationMs(interval), now),
    };
  }
}
