import type { CloudAccess, SessionUse } from '../cloud/cloud-access.ts';
import { sectionsIn, type CheckKind, type CheckSpec } from '../provider/kind.ts';
import type { Probe, Provider } from '../provider/provider.ts';
import type { ReconcileContext } from '../runtime/controller.ts';
import { hasBeenReady, type CheckStatus } from '../status/check-status.ts';
import { findCondition } from '../status/conditions.ts';
import { FindingError, type Finding } from '../status/finding.ts';
import { formatFinding } from '../status/format.ts';
import type { Findings } from '../status/next-status.ts';
import type { Clock } from '../util/clock.ts';
import type { Context } from '../util/context.ts';
import { durationMs } from '../util/duration.ts';
import { TimeoutError } from '../util/timeout.ts';

/** A failed check's token is newer than its last probe, and never older than this. */
const freshTokenMs = 30_000;

/** Each call has a timeout of its own, so this is our slowness and not the cloud's. */
const probeTimedOut: Finding = {
  outcome: 'unreachable',
  reason: 'ProbeTimedOut',
  message: "its calls waited too long behind the account's others",
  advice: 'Raise --cloud-qps, or lengthen the intervals.',
};

export interface Subject<Spec, Credentials> {
  spec: Spec;
  credentials: Credentials;
  account: string;
  status: CheckStatus | undefined;
  /** It has been ready, even if its status does not say so. */
  wasProvisioned?: boolean;
  /** Its credentials are a Secret of its own namespace, and its reader is not who runs this. */
  isTenants?: boolean;
  ageMs: number;
  /** On the clock's `elapsed`. Before its first probe, when the check or its edit was seen. */
  lastProbeAt?: number | undefined;
  secretTouchedAt?: number | undefined;
}

/** Probes the sections of a check, side by side. */
export class Prober<Spec extends CheckSpec, Credentials, Session> {
  constructor(
    private readonly kind: CheckKind<Spec>,
    private readonly provider: Provider<Spec, Credentials, Session>,
    private readonly access: CloudAccess<Credentials, Session>,
    private readonly clock: Clock,
  ) {}

  /** Rejects only if the reconcile is called off. */
  async probe(subject: Subject<Spec, Credentials>, context: ReconcileContext): Promise<Findings> {
    const { status, lastProbeAt } = subject;
    const now = this.clock.elapsed();
    const since = Math.max(lastProbeAt ?? -Infinity, now - freshTokenMs);
    const needs = {
      openedSince: status?.phase === 'Failed' ? since : undefined,
      touchedAt: subject.secretTouchedAt,
    };
    const findings = await Promise.all(
      sectionsIn(this.kind, subject.spec).map(async ([section, type]) => {
        const isSettled = ({ reason }: Finding) =>
          findCondition(status?.findings, type)?.verdict === 'terminal' &&
          findCondition(status?.conditions, type)?.reason === reason;
        const finding = await this.#probeSection(section, subject, { needs, isSettled }, context);
        return [type, finding] as const;
      }),
    );
    return new Map(findings);
  }

  async #probeSection(
    section: string,
    subject: Subject<Spec, Credentials>,
    use: Pick<SessionUse<Session>, 'needs' | 'isSettled'>,
    context: ReconcileContext,
  ): Promise<Finding> {
    const { spec, credentials, account, status, wasProvisioned = false, ageMs } = subject;
    const freshSince = oldestUsableAnswer(subject, this.clock.elapsed());
    // `Probes` pairs each section with its probe, which a look-up by a plain string can't show.
    const probe = Reflect.get(this.provider.probes, section) as Probe<unknown, Spec, Session>;
    const named: unknown = Reflect.get(spec, section);
    const { signal, log } = context;
    const whyNotQuoted = subject.isTenants && this.provider.whyNotQuoted;
    const reword = (finding: Finding, secrets: readonly string[] = []): Finding => {
      const whole = {
        ...finding,
        message: `Could not read ${probe.subject(named)}: ${finding.message}`,
      };
      if (!whyNotQuoted || !finding.said) return whole;
      log.info(formatFinding({ ...whole, advice: undefined }, secrets).message);
      return { ...whole, said: undefined, advice: `${finding.advice ?? ''} ${whyNotQuoted}` };
    };
    return this.access
      .inSession(credentials, { ...use, signal, log, reword }, async (opened) => {
        const finding = await probe.run(named, {
          spec,
          session: opened.session,
          call: this.access.callsTo(account, context),
          together: this.access.togetherIn({ opened, account, spec }, { ...context, freshSince }),
          hasBeenReady: wasProvisioned || hasBeenReady(status),
          ageMs,
        });
        return formatFinding(finding, this.access.secretsOf(credentials, opened));
      })
      .catch((error: unknown) => {
        if (error instanceof FindingError) return error.finding;
        if (error instanceof TimeoutError) return formatFinding(reword(probeTimedOut));
        throw error;
      });
  }
}

/** Another check's list will do if it is recent, and newer than this one's last probe or edit. */
function oldestUsableAnswer(
  { spec, lastProbeAt = Infinity }: Subject<CheckSpec, unknown>,
  now: number,
): number {
  return Math.max(lastProbeAt, now - durationMs(spec.interval) / 10);
}

/** The same finding for every section, for when no probe can run. */
export function forAllSections(kind: CheckKind, spec: unknown, finding: Finding): Findings {
  const types = sectionsIn(kind, spec).map(([, type]) => type);
  return new Map(
    (types.length > 0 ? types : ['SpecValid']).map((type) => [type, formatFinding(finding)]),
  );
}

/** For a status, whose reader has as a rule installed the chart. */
export function withChartValues(
  findings: Findings | undefined,
  { nameChartValues }: Context,
): Findings | undefined {
  if (!findings || !nameChartValues) return findings;
  return new Map(
    Array.from(findings, ([type, finding]) => {
      const message = nameChartValues(finding.message);
      return [type, message === finding.message ? finding : { ...finding, message }];
    }),
  );
}
