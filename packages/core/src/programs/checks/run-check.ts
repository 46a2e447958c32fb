import { resolveCredentials, type Resolved } from '../../checks/credentials.ts';
import { forAllSections, Prober } from '../../checks/prober.ts';
import { CloudAccess } from '../../cloud/cloud-access.ts';
import type { CheckKind, CheckSpec } from '../../provider/kind.ts';
import type { Provider } from '../../provider/provider.ts';
import { Metrics } from '../../runtime/metrics.ts';
import { isReady, type CheckStatus } from '../../status/check-status.ts';
import { findCondition } from '../../status/conditions.ts';
import { nextStatus } from '../../status/next-status.ts';
import { backoffDelay } from '../../util/backoff.ts';
import { sleep } from '../../util/clock.ts';
import type { Context } from '../../util/context.ts';
import { keyOf } from '../../util/object-key.ts';
import { abortable } from '../../util/timeout.ts';
import { SayOnce } from '../../util/say-once.ts';
import { UsageError } from '../../util/usage-error.ts';
import { parseCheckFiles, type FileCheck } from '../../cli/files/check-file.ts';
import { findFiles } from '../../cli/files/find-files.ts';
import { readTexts } from '../../cli/files/read-text.ts';
import { YamlError } from '../../cli/files/yaml-documents.ts';
import type { FlagValues } from '../../cli/flags.ts';
import { printNote } from '../../cli/print-note.ts';
import { styleFor } from '../../cli/tree.ts';
import type { checkFlags } from './flags.ts';
import {
  exitCodeOf,
  reportFormats,
  summarizeChecks,
  type CheckResult,
} from '../../cli/check-report.ts';

const betweenRounds = { baseMs: 1000, maxMs: 10_000 };
/** A long silence looks like a hang, to a person and to a pipeline. */
const maxSilenceMs = 30_000;

interface Entry<Spec, Credentials> extends FileCheck<Spec> {
  resolved: Resolved<Credentials>;
  status: CheckStatus | undefined;
}

/** The `check` command: the controller's verdict on files, with no cluster. Gives the exit code. */
export async function runCheck<Spec extends CheckSpec, Credentials, Session>(
  kind: CheckKind<Spec>,
  provider: Provider<Spec, Credentials, Session>,
  flags: FlagValues<typeof checkFlags>,
  context: Context,
): Promise<number> {
  const { clock, signal } = context;
  const deadline = clock.elapsed() + flags.wait;
  // Standard input may never end.
  const loading = abortable(loadEntries(kind, provider, flags), signal);
  const entries = await loading.catch((error: unknown) => {
    if (signal.aborted) return undefined;
    throw error instanceof YamlError ? new UsageError(`${error.message}.`) : error;
  });
  if (!entries) return 1;
  const access = new CloudAccess(provider, flags, new Metrics(), context);
  const prober = new Prober(kind, provider, access, clock);

  const probe = async (entry: Entry<Spec, Credentials>) => {
    const { metadata, spec, resolved, status } = entry;
    const log = context.log.child({ namespace: metadata.namespace, name: metadata.name });
    const findings = resolved.finding
      ? forAllSections(kind, spec, resolved.finding)
      : await prober.probe(
          { ...resolved, spec, status, ageMs: Infinity },
          { log, signal, urgent: false },
        );
    const generation = typeof metadata.generation === 'number' ? metadata.generation : 1;
    entry.status = nextStatus(status, findings, { generation, now: clock.now(), graceMs: 0 });
  };

  const said = new SayOnce({ clock, afterMs: maxSilenceMs });
  for (let round = 0; !signal.aborted; round++) {
    // Every round probes all: they must be ready at the same time.
    await Promise.all(entries.map(probe)).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    const remainingMs = deadline - clock.elapsed();
    const canImprove = entries.some(
      ({ resolved, status }) => !resolved.finding && !isReady(status),
    );
    if (exitCodeOf(entries) !== 1 || !canImprove || remainingMs <= 0) break;
    const progress = progressOf(entries);
    if (said.isNew('progress', progress)) {
      printNote(`${progress}; waiting up to ${Math.ceil(remainingMs / 1000)}s more`);
    }
    await sleep(clock, Math.min(remainingMs, backoffDelay(round, betweenRounds)), signal);
  }

  const style = styleFor(process.stdout);
  process.stdout.write(reportFormats[flags.output](kind, entries, style));
  return exitCodeOf(entries);
}

async function loadEntries<Spec extends CheckSpec, Credentials, Session>(
  kind: CheckKind<Spec>,
  provider: Provider<Spec, Credentials, Session>,
  flags: FlagValues<typeof checkFlags>,
): Promise<Entry<Spec, Credentials>[]> {
  const texts = await readTexts(await findFiles(flags.file, flags));
  const file = parseCheckFiles(kind, texts, flags);
  if (file.otherKinds.length > 0) printNote(`Passing over ${file.otherKinds.join(', ')}.`);
  return Promise.all(
    file.checks.map(async (check) => ({
      ...check,
      status: undefined,
      resolved: await resolveCredentials(provider, check.spec, {
        secret: (name) => Promise.resolve(file.secretFor(check.metadata.namespace, name)),
        adviceIfMissing: 'Add it to the file, or drop credentialsRef to use your own identity.',
        allowsAmbient: true,
      }),
    })),
  );
}

function progressOf(results: readonly CheckResult[]): string {
  const unready = results.filter(({ status }) => !isReady(status));
  const firstFew = unready.slice(0, 3).map(({ metadata, status }) => {
    return `${keyOf(metadata)}: ${findCondition(status?.conditions, 'Ready')?.reason ?? ''}`;
  });
  return `${summarizeChecks(results)} (${firstFew.join(', ')}${unready.length > 3 ? ', …' : ''})`;
}
