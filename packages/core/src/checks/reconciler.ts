import { isDeepStrictEqual } from 'node:util';
import type { CloudOptions } from '../cloud/cloud-access.ts';
import { GuardedWriter } from '../kube/guarded-writer.ts';
import type { LeaderContext } from '../kube/leader-election.ts';
import type { CheckSpec } from '../provider/kind.ts';
import type { Provider } from '../provider/provider.ts';
import { Controller, type ReconcileContext, type Result } from '../runtime/controller.ts';
import type { Metrics } from '../runtime/metrics.ts';
import type { CheckStatus } from '../status/check-status.ts';
import { misconfigured } from '../status/finding.ts';
import { graceEndsAt } from '../status/grace.ts';
import { nextStatus, type Findings } from '../status/next-status.ts';
import { durationMs } from '../util/duration.ts';
import { keyOf, type ObjectRef } from '../util/object-key.ts';
import { CredentialSources, type SourceParts } from './credential-sources.ts';
import { resolveCredentials } from './credentials.ts';
import { areSameFindings, isProbeNear, isSettled, retryPeriodMs, troubleIn } from './next-probe.ts';
import { forAllSections, withChartValues, type Prober } from './prober.ts';
import { ResyncSchedule } from './resync-schedule.ts';
import { SharedRetries } from './shared-retries.ts';
import { statusManagerOf, writeCheckStatus, type CheckStore } from './status-writer.ts';
import { isLabelledProvisioned, type StoredCheck } from './stored-check.ts';

/** The lane of checks whose account is not known yet. */
const unsorted = '';
/** More accounts starting at once would slow each other's sign-ins until they time out. */
const maxStartingLanes = 64;
/** Each call has its own timeout. This one must outlast any wait in our own limiter. */
const reconcileTimeoutMs = 3_600_000;
/** However short the interval, a probe that waits for less is not late. */
const minLateMs = 60_000;

const isProbed = ({ metadata, spec }: StoredCheck<CheckSpec>) =>
  !metadata.deletionTimestamp && !spec?.suspend;

export interface ReconcilerParts<Spec extends CheckSpec, Credentials, Session>
  extends CheckStore<Spec>, SourceParts<Spec, Credentials> {
  flags: SourceParts<Spec, Credentials>['flags'] &
    CloudOptions & { grace: number; selector?: string | undefined };
  provider: Provider<Spec, Credentials, Session>;
  prober: Prober<Spec, Credentials, Session>;
  metrics: Metrics;
  onProbe(findings: Findings): void;
}

/** What is kept of a check between probes. Losing it costs a little time, and never a verdict. */
interface CheckState {
  account: string;
  /** What the last probe found. The status is written from this, and again if that does not hold. */
  findings?: Findings;
  /** Times are on the clock's `elapsed`. */
  probeAt: number;
  lastProbeAt: number;
  secretTouchedAt?: number | undefined;
  /** Its credentials have been looked up since its spec last changed. */
  hasSources?: boolean;
  /** The probes in a row that have found the same. */
  repeats: number;
  /** Names these findings for as long as probes find the same, so that writing them again is a repeat. */
  findingsId?: number;
  isWriting?: boolean;
  /** Found settled on becoming the leader, so it waits for its resync rather than being probed now. */
  awaitsResync?: boolean;
}

/** The one check reconciler, while this process leads. */
export class CheckReconciler<Spec extends CheckSpec, Credentials, Session> {
  readonly #states = new Map<string, CheckState>();
  readonly #sources: CredentialSources<Spec, Credentials>;
  readonly #schedule: ResyncSchedule;
  readonly #retries: SharedRetries;
  readonly #controller: Controller;
  readonly #writer: GuardedWriter;
  #findingsSeen = 0;

  constructor(
    private readonly parts: ReconcilerParts<Spec, Credentials, Session>,
    private readonly leader: LeaderContext,
  ) {
    const { flags, metrics } = parts;
    this.#sources = new CredentialSources(parts, leader, (keys, hasChanged) => {
      for (const key of keys) this.#onCredentials(key, hasChanged);
    });
    this.#writer = new GuardedWriter(leader);
    this.#retries = new SharedRetries(leader.clock, (key) => this.#probeNow(key));
    // The first resync comes just after the checks have been sorted into accounts.
    this.#schedule = new ResyncSchedule(leader.clock.elapsed() + 500);
    this.#controller = new Controller(
      {
        name: 'checks',
        reconcile: (key, context) => this.#reconcile(key, context),
        laneOf: (key) => this.#states.get(key)?.account ?? unsorted,
        // More would only wait in the limiter, with their timeout running.
        workersPerLane: Math.min(40, Math.ceil(flags.cloudQps * 4)),
        maxStartingLanes,
        timeoutMs: Math.max(reconcileTimeoutMs, 4 * flags.cloudTimeout),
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
      const state = this.#states.get(key);
      if (isEdit || after?.metadata.uid !== before?.metadata.uid) {
        this.#resetState(key, after);
        this.#controller.interrupt(key);
      } else if (!state?.isWriting && !isDeepStrictEqual(after?.status, before?.status)) {
        // With nothing to restore it from, a status that another has changed is probed anew.
        if (state?.findings) this.#controller.enqueue(key);
        else this.#probeNow(key);
      }
    });
    await this.#controller.stopped();
    this.#retries.stop();
    await this.#sources.stopped();
  }

  /** How many checks have waited for their probe so long that a further one would be due. */
  countLate(): number {
    const now = this.leader.clock.elapsed();
    let late = 0;
    for (const [key, { probeAt }] of this.#states) {
      const check = now - probeAt > minLateMs ? this.parts.checks.get(key) : undefined;
      if (check?.spec && isProbed(check) && now - probeAt > durationMs(check.spec.interval)) late++;
    }
    return late;
  }

  #probeNow(key: string): void {
    const state = this.#states.get(key);
    const probeAt = Math.min(state?.probeAt ?? Infinity, this.leader.clock.elapsed());
    if (state) Object.assign(state, { probeAt, awaitsResync: false });
    this.#controller.enqueue(key);
  }

  /** A Secret that is only touched is how a person asks for one more try of a rejected password. */
  #onCredentials(key: string, hasChanged: boolean): void {
    const check = this.parts.checks.get(key);
    if (!hasChanged && check?.status?.phase !== 'Failed') return;
    this.#resetState(key, check).secretTouchedAt = this.leader.clock.elapsed();
    // Thousands may share a Secret, and a new check must not wait behind them.
    this.#controller.interrupt(key, { urgent: false });
  }

  #resetState(key: string, check: StoredCheck<Spec> | undefined): CheckState {
    const state = {
      account: unsorted,
      probeAt: this.leader.clock.elapsed(),
      lastProbeAt: this.leader.clock.elapsed(),
      secretTouchedAt: this.#states.get(key)?.secretTouchedAt,
      repeats: 0,
    };
    this.#retries.leave(key);
    if (check) this.#states.set(key, state);
    else {
      this.#states.delete(key);
      this.#schedule.leave(key);
    }
    return state;
  }

  async #reconcile(key: string, context: ReconcileContext): Promise<Result> {
    const { clock } = this.leader;
    const check = this.parts.checks.get(key);
    const state = this.#states.get(key);
    if (!state?.hasSources) this.#sources.forget(key);
    if (!check || !state || !isProbed(check)) return { next: 'done' };

    // Timers are rounded to the millisecond.
    const isProbeDue = clock.elapsed() >= state.probeAt - 1;
    const findings = isProbeDue
      ? withChartValues(await this.#probe(check, state, context), this.leader)
      : state.findings;
    // The spec or the Secret changed during the probe, and another is on its way.
    if (this.#states.get(key) !== state) return { next: 'done' };
    if (!findings) return this.#requeue(state.probeAt);

    const latest = this.parts.checks.get(key) ?? check;
    const graceMs = this.parts.flags.grace;
    const moment = { generation: check.metadata.generation, now: clock.now(), graceMs };
    const status = nextStatus(latest.status, findings, moment);
    if (isProbeDue) this.#scheduleProbe(latest, state, { findings, status });
    const isStored = isDeepStrictEqual(status, latest.status);
    const writeAt = isStored ? Infinity : await this.#write(latest, status, state, context);
    return this.#requeue(Math.min(state.probeAt, writeAt));
  }

  #requeue(at: number): Result {
    const delayMs = at - this.leader.clock.elapsed();
    if (delayMs === Infinity) return { next: 'done' };
    return delayMs > 0 ? { next: 'after', delayMs } : { next: 'again' };
  }

  /** Gives undefined if the check has only been sorted into its account's lane. */
  async #probe(
    check: StoredCheck<Spec>,
    state: CheckState,
    context: ReconcileContext,
  ): Promise<Findings | undefined> {
    const { kind, provider, prober } = this.parts;
    if ('refused' in check) {
      const advice = 'Correct it, and install the CRD of this version.';
      const finding = misconfigured('InvalidSpec', check.refused.problem, { advice });
      return forAllSections(kind, check.refused.spec, finding);
    }

    const { spec, status, metadata } = check;
    state.hasSources = true;
    const source = this.#sources.for(check, context.signal);
    const resolved = await resolveCredentials(provider, spec, source);
    if (resolved.finding) return forAllSections(kind, spec, resolved.finding);
    if (resolved.account !== state.account) {
      // A probe runs in its account's lane, so that a slow account holds up no other.
      state.account = resolved.account;
      if (state.awaitsResync) state.probeAt = this.#nextResync(check, state);
      return undefined;
    }

    const subject = {
      ...resolved,
      spec,
      status,
      isTenants: spec.credentialsRef && (spec.credentialsRef.kind ?? 'Secret') === 'Secret',
      wasProvisioned: isLabelledProvisioned(check),
      ageMs: this.leader.clock.now() - Date.parse(metadata.creationTimestamp ?? ''),
      lastProbeAt: state.lastProbeAt,
      secretTouchedAt: state.secretTouchedAt,
    };
    const findings = await prober.probe(subject, context);
    this.parts.onProbe(findings);
    return findings;
  }

  #scheduleProbe(
    check: StoredCheck<Spec>,
    state: CheckState,
    { findings, status }: { findings: Findings; status: CheckStatus },
  ): void {
    const { clock } = this.leader;
    const isSame = areSameFindings(state.findings, findings);
    state.repeats = isSame ? state.repeats + 1 : 0;
    if (!isSame) state.findingsId = ++this.#findingsSeen;
    Object.assign(state, { findings, lastProbeAt: clock.elapsed(), awaitsResync: false });
    if (!check.spec) {
      state.probeAt = Infinity;
      return;
    }

    const { account, repeats } = state;
    const intervalMs = durationMs(check.spec.interval);
    const trouble = troubleIn(findings);
    this.#retries.onProbe(keyOf(check.metadata), trouble, { account, intervalMs });
    const keepsInterval = isSettled(status) || trouble;
    const periodMs = keepsInterval ? intervalMs : retryPeriodMs(repeats, false, intervalMs);
    // Grace must end on time even in a pause; the limiter keeps that probe from the cloud.
    const graceLeftMs = (graceEndsAt(status, this.parts.flags.grace) ?? Infinity) - clock.now();
    state.probeAt = Math.min(
      this.#nextResync({ ...check, spec: check.spec }, state, periodMs),
      clock.elapsed() + graceLeftMs + 1,
    );
  }

  #nextResync(
    { metadata, spec }: { metadata: ObjectRef; spec: Spec },
    { account }: CheckState,
    periodMs?: number,
  ): number {
    const now = this.leader.clock.elapsed();
    const intervalMs = durationMs(spec.interval);
    const list = this.parts.provider.sharedListOf?.(spec);
    const scope = list === undefined ? account : { account, list };
    // Past the rounding of timers, or a probe that ends at once would be due again.
    return now + 2 + this.#schedule.delayMs(keyOf(metadata), scope, intervalMs, now + 2, periodMs);
  }

  /** Gives when to try again, or Infinity. A write that fails or is undone costs no further probe. */
  async #write(
    check: StoredCheck<Spec>,
    status: CheckStatus,
    state: CheckState,
    { log }: ReconcileContext,
  ): Promise<number> {
    const { clock } = this.leader;
    const { kind, flags } = this.parts;
    const cause = String(state.findingsId);
    const isRepeat = this.#writer.isRepeat(kind.resource, check.metadata, {
      what: 'status',
      cause,
    });
    if (isRepeat && isProbeNear(state, clock.elapsed())) return state.probeAt;

    const guard = { log, writer: this.#writer, manager: statusManagerOf(flags) };
    state.isWriting = true;
    try {
      const waitMs = await writeCheckStatus(this.parts, { check, status, cause }, guard);
      return clock.elapsed() + waitMs;
    } finally {
      state.isWriting = false;
    }
  }
}
