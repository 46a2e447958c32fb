import { CloudAccess, type CloudOptions } from '../../cloud/cloud-access.ts';
import { apiVersionOf } from '../../kube/resource.ts';
import type {
  DiscoveredCheck,
  Discovery,
  DiscoveryContext,
  TagArgument,
} from '../../provider/discovery.ts';
import type { CheckKind, CheckSpec } from '../../provider/kind.ts';
import { Metrics } from '../../runtime/metrics.ts';
import { FindingError } from '../../status/finding.ts';
import { formatFinding } from '../../status/format.ts';
import type { Context } from '../../util/context.ts';
import { describeIssue } from '../../util/schema-issues.ts';
import { abortable } from '../../util/timeout.ts';
import { UsageError } from '../../util/usage-error.ts';
import { kubernetesYaml } from '../../util/yaml.ts';
import { jsonLimits } from '../../cli/files/json-limits.ts';
import { readText } from '../../cli/files/read-text.ts';
import { printNote } from '../../cli/print-note.ts';
import { readTerraformState } from '../../cli/discover/terraform.ts';

const maxNameLength = 56;

interface DiscoverOptions extends CloudOptions {
  tag: readonly TagArgument[];
  fromTerraform: string | undefined;
}

/** Prints checks. Gives 1 if nothing was found or the cloud did not answer, and 3 if a person must act. */
export async function runDiscover<Spec extends CheckSpec, Credentials, Session>(
  kind: CheckKind<Spec>,
  discovery: Discovery<Spec, Credentials, Session>,
  options: DiscoverOptions,
  context: Context,
): Promise<number> {
  const { tag: tags, fromTerraform: file } = options;
  const { usage, isGiven } = discovery.insteadOfTags ?? {};
  if ([tags.length > 0, isGiven, file !== undefined].filter(Boolean).length !== 1) {
    const ways = ['--tag KEY=VALUE', usage, '--from-terraform FILE'].filter(Boolean);
    throw new UsageError(`Give either ${ways.join(' or ')}.`);
  }
  let found: DiscoveredCheck<Spec>[];
  const denials: string[] = [];
  const denied = (section: string, why: string) =>
    denials.push(`Cannot look for ${section}: ${why}. Allow that, or remove the section.`);
  try {
    if (file === undefined) found = await fromCloud(discovery, options, denied, context);
    else {
      const text = await abortable(readText(file, jsonLimits()), context.signal);
      const state = readTerraformState(file === '-' ? 'standard input' : file, text, printNote);
      found = discovery.fromTerraform(state, printNote);
      state.noteUnread();
    }
  } catch (error) {
    if (context.signal.aborted) return 1;
    if (!(error instanceof FindingError)) throw error;
    printNote(error.message);
    return error.finding.outcome === 'terminal' ? 3 : 1;
  }

  if (found.length === 0) {
    const where = file === undefined ? 'has those tags in that scope' : 'is left in that state';
    printNote(`Nothing that ${kind.name}s can check ${where}.`);
    return 1;
  }
  process.stdout.write(manifestsOf(kind, found));
  for (const denial of denials) printNote(denial);
  return denials.length > 0 ? 3 : 0;
}

async function fromCloud<Spec extends CheckSpec, Credentials, Session>(
  discovery: Discovery<Spec, Credentials, Session>,
  options: DiscoverOptions,
  denied: DiscoveryContext<Spec, Session>['denied'],
  context: Context,
): Promise<DiscoveredCheck<Spec>[]> {
  const { signal } = context;
  const provider = await discovery.loadProvider();
  const access = new CloudAccess(provider, options, new Metrics(), context);
  return discovery.fromCloud(options.tag, {
    note: printNote,
    denied,
    async inAccount(spec, ask) {
      let secrets: string[] = [];
      try {
        const credentials = await provider.ambientCredentials(spec);
        const opened = await access.open(credentials, {}, signal);
        secrets = access.secretsOf(credentials, opened);
        const call = access.callsTo(provider.account(credentials, spec), { signal, urgent: false });
        return await ask({ spec, session: opened.session, call });
      } catch (error) {
        if (error instanceof UsageError || signal.aborted) throw error;
        const finding = access.explain(error, secrets);
        // The advice for an outage is a controller's, which keeps trying.
        const advice = finding.outcome === 'unreachable' ? 'Try again.' : finding.advice;
        throw new FindingError(formatFinding({ ...finding, advice }, secrets));
      }
    },
  });
}

function manifestsOf<Spec extends CheckSpec>(
  kind: CheckKind<Spec>,
  checks: readonly DiscoveredCheck<Spec>[],
): string {
  const names = new Set<string>();
  const manifests = checks.map(({ name: text, spec: given }) => {
    const base = (text.toLowerCase().match(/[a-z0-9]+/g) ?? ['discovered']).join('-');
    const stem = base.slice(0, maxNameLength).replace(/-$/, '');
    let name = stem;
    for (let count = 2; names.has(name); count++) name = `${stem}-${count}`;
    names.add(name);

    // Through JSON, as it will be read: a field that is undefined must not count as a section.
    const spec: unknown = JSON.parse(JSON.stringify(given));
    const [issue] = kind.spec.safeParse(spec).error?.issues ?? [];
    if (issue) {
      throw new UsageError(
        `Cannot write ${kind.name} ${name}: ${describeIssue(issue, ['spec']).text}.`,
      );
    }
    return { apiVersion: apiVersionOf(kind.resource), kind: kind.name, metadata: { name }, spec };
  });
  return manifests.map((manifest) => `---\n${kubernetesYaml(manifest)}`).join('');
}
