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

/** What is kept of a check between looks. Losing it costs a little time, and never a verdict. */
interface Memory {
  account: string;
  /** The status that we last wrote or agreed with, to tell our own write from another's. */
  status?: CheckStatus;
  lastProbeAt?: number;
  secretTouchedAt?: number | undefined;
  /** Its credentials have been looked up since its spec last changed. */
  hasSources?: boolean;
  repeats: number;
  /** Found settled on taking office, so it waits for its turn rather than being looked at now. */
  awaitsResync?: boolean;
}

/** The one check reconciler, for one leader of leadership. */
export class CheckReconciler<Spec extends CheckSpec, Credentials, Session> {
  readonly #memory = new Map<string, Memory>();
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
    // The first turn comes just after the checks have been sorted into accounts.
    this.#schedule = new ResyncSchedule(leader.clock.elapsed() + 500);
    this.#controller = new Controller(
      {
        name: 'checks',
        reconcile: (key, pass) => this.#reconcile(key, pass),
        laneOf: (key) => this.#memory.get(key)?.account ?? unsorted,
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
      this.#startAfresh(key, check).awaitsResync = isCurrent && isSettled(check.status);
      this.#controller.enqueue(key);
    }
    checks.onChange(signal, (key, { before, after }) => {
      const isEdit = after?.metadata.generation !== before?.metadata.generation;
      if (isEdit || after?.metadata.uid !== before?.metadata.uid) this.#restart(key);
      else if (!isDeepStrictEqual(after?.status, this.#memory.get(key)?.status)) {
        this.#controller.enqueue(key);
      }
    });
    await this.#controller.stopped();
    await this.#sources.stopped();
  }

  #restart(key: string): Memory {
    const memory = this.#startAfresh(key, this.parts.checks.get(key));
    this.#controller.interrupt(key);
    return memory;
  }

  #startAfresh(key: string, check: StoredCheck<Spec> | undefined): Memory {
    const memory = {
      account: unsorted,
      status: check?.status,
      lastProbeAt: this.leader.clock.elapsed(),
      secretTouchedAt: this.#memory.get(key)?.secretTouchedAt,
      repeats: 0,
    };
    if (check) this.#memory.set(key, memory);
    else {
      this.#memory.delete(key);
      this.#schedule.leave(key);
    }
    return memory;
  }

  async #reconcile(key: string, pass: ReconcileContext): Promise<Result> {
    const { kind, provider, prober, checks } = this.parts;
    const check = checks.get(key);
    const memory = this.#memory.get(key);
    if (!memory?.hasSources) this.#sources.forget(key);
    if (!check || !memory || check.metadata.deletionTimestamp || check.spec?.suspend) {
      return { next: 'done' };
    }
    if ('refused' in check) {
      const advice = 'Correct it, and install the CRD of this version.';
      const finding = misconfigured('InvalidSpec', check.refused.problem, { advice });
      return this.#record(check, forAllSections(kind, check.refused.spec, finding), memory, pass);
    }

    const { spec, status, metadata } = check;
    memory.hasSources = true;
    const source = this.#sources.for(metadata, spec, pass.signal);
    const resolved = await resolveCredentials(provider, spec, source);
    if (resolved.finding) {
      return this.#record(check, forAllSections(kind, spec, resolved.finding), memory, pass);
    }
    if (resolved.account !== memory.account) {
      // A look runs in its account's lane, so that a slow account holds up no other.
      memory.account = resolved.account;
      return memory.awaitsResync ? this.#atNextResync(key, spec, memory) : { next: 'again' };
    }

    const subject = {
      ...resolved,
      spec,
      status,
      ageMs: this.leader.clock.now() - Date.parse(metadata.creationTimestamp ?? ''),
      lastProbeAt: memory.lastProbeAt,
      secretTouchedAt: memory.secretTouchedAt,
    };
    const findings = await prober.look(subject, pass);
    this.parts.onProbe(findings);
    return this.#record(check, findings, memory, pass);
  }

  async #record(
    check: StoredCheck<Spec>,
    findings: Findings,
    memory: Memory,
    { log }: ReconcileContext,
  ): Promise<Result> {
    const { clock } = this.leader;
    const key = keyOf(check.metadata);
    // The spec or the Secret changed during the look, and another is on its way.
    if (this.#memory.get(key) !== memory) return { next: 'done' };

    const graceMs = this.parts.flags.grace;
    const moment = { generation: check.metadata.generation, now: clock.now(), graceMs };
    const status = nextStatus(check.status, findings, moment);
    const hasChanged = !isDeepStrictEqual(status, check.status);
    const isNews = !isDeepStrictEqual(status.conditions, check.status?.conditions);
    memory.repeats = isNews || isSettled(check.status) ? 0 : memory.repeats + 1;
    Object.assign(memory, { status, lastProbeAt: clock.elapsed(), awaitsResync: false });

    if (hasChanged) {
      const guard = { log, mayWrite: () => this.leader.mayWrite() };
      const outcome = await writeCheckStatus(this.parts, { looked: check, status }, guard);
      if (outcome !== 'written') return { next: outcome === 'gone' ? 'done' : 'again' };
    }
    if (!check.spec || this.#memory.get(key) !== memory) return { next: 'done' };
    if (isSettled(status)) return this.#atNextResync(key, check.spec, memory);
    const intervalMs = durationMs(check.spec.interval);
    const timing = { repeats: memory.repeats, intervalMs, graceMs, now: clock.now() };
    return { next: 'after', delayMs: retryDelayMs({ status, findings }, timing) };
  }

  #atNextResync(key: string, { interval }: Spec, { account }: Memory): Result {
    const now = this.leader.clock.elapsed();
    return {
      next: 'after',
      delayMs: this.#schedule.delayMs(key, account, durationMs(interval), now),
    };
  }
}
