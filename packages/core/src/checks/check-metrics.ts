import type { WatchCache } from '../kube/watch-cache.ts';
import type { CheckKind, CheckSpec } from '../provider/kind.ts';
import type { Metrics } from '../runtime/metrics.ts';
import { brokenSections } from '../status/cause.ts';
import type { Findings } from '../status/next-status.ts';
import type { Clock } from '../util/clock.ts';
import { durationMs } from '../util/duration.ts';
import type { StoredCheck } from './stored-check.ts';

/** Steady state writes nothing, so only these tell a live controller from a dead one. */
export function registerCheckMetrics(
  metrics: Metrics,
  source: {
    kind: CheckKind;
    checks: Pick<WatchCache<StoredCheck<CheckSpec>>, 'entries'>;
    /** Undefined on a standby. */
    reconciler: () => { countLate(): number } | undefined;
    clock: Clock;
  },
): { onProbe: (findings: Findings) => void } {
  const kind = source.kind.name;
  // A standby keeps quiet, or every series would stand twice.
  const active = () =>
    source.reconciler()
      ? Array.from(source.checks.entries(), ([, check]) => check).filter(
          ({ spec }) => !spec?.suspend,
        )
      : [];

  metrics.streamed(
    'check_condition',
    '1 for the present status and reason of each condition of each check that is not suspended.',
    ['kind', 'namespace', 'name', 'type', 'status', 'reason'],
    function* () {
      for (const { metadata, status: checkStatus } of active()) {
        const { namespace, name } = metadata;
        for (const { type, status, reason } of checkStatus?.conditions ?? []) {
          yield [{ kind, namespace, name, type, status, reason }, 1];
        }
      }
    },
  );
  metrics.streamed(
    'check_phase',
    '1 for the present phase of each check that has one and is not suspended.',
    ['kind', 'namespace', 'name', 'phase'],
    function* () {
      for (const { metadata, status } of active()) {
        const { namespace, name } = metadata;
        if (status?.phase) yield [{ kind, namespace, name, phase: status.phase }, 1];
      }
    },
  );
  metrics.streamed(
    'section_degraded',
    '1 for each section that the cloud says is broken, of each check that is not suspended.',
    ['kind', 'namespace', 'name', 'type'],
    function* () {
      for (const { metadata, status } of active()) {
        const { namespace, name } = metadata;
        for (const { type, verdict } of status?.findings ?? []) {
          if (verdict === 'degraded') yield [{ kind, namespace, name, type }, 1];
        }
      }
    },
  );
  metrics.streamed(
    'section_broken',
    '1 for each section whose resource is broken or gone, of each check that has been ready and is not suspended.',
    ['kind', 'namespace', 'name', 'type'],
    function* () {
      for (const { metadata, status } of active()) {
        const { namespace, name } = metadata;
        for (const type of brokenSections(status)) yield [{ kind, namespace, name, type }, 1];
      }
    },
  );
  metrics.sampled(
    'late_checks',
    'Checks that are overdue by more than their interval, and by more than a minute.',
    ['kind'],
    () => {
      const late = source.reconciler()?.countLate();
      return late === undefined ? [] : [[{ kind }, late]];
    },
  );
  metrics.sampled(
    'shortest_interval_seconds',
    'The shortest interval of any check: a controller should ask the cloud at least this often.',
    ['kind'],
    () => {
      const intervals = new Set(active().flatMap(({ spec }) => spec?.interval ?? []));
      if (intervals.size === 0) return [];
      return [[{ kind }, Math.min(...[...intervals].map(durationMs)) / 1000]];
    },
  );
  const probes = metrics.counter('looks_total', 'Times that the cloud was asked about a check.', [
    'kind',
    'result',
  ]);
  const lastProbe = metrics.gauge(
    'last_successful_look_timestamp_seconds',
    'When the cloud last answered for every section of a check.',
    ['kind'],
  );
  return {
    onProbe(findings) {
      const answered = [...findings.values()].every(({ outcome }) => outcome !== 'unreachable');
      probes.inc({ kind, result: answered ? 'answered' : 'unreachable' });
      if (answered) lastProbe.set({ kind }, source.clock.now() / 1000);
    },
  };
}
