import { isDeepStrictEqual } from 'node:util';
import type { StoredCheck } from '../checks/stored-check.ts';
import { CannotBind, type Binding } from '../provider/binding.ts';
import type { CheckKind, CheckSpec } from '../provider/kind.ts';
import { describeIssue } from '../util/schema-issues.ts';
import { clusterNameLabel, type Infra } from './objects.ts';
import type { RelatedObjects } from './related-objects.ts';

const maxNameLength = 253;

export const checkNameOf = (kind: string, name: string): string => `${name}-${kind.toLowerCase()}`;

/** The object that a check was made for, if any. */
export function ownerOf({ metadata }: StoredCheck<CheckSpec>) {
  return metadata.ownerReferences?.find(
    ({ kind, name }) => checkNameOf(kind, name) === metadata.name,
  );
}

/** The spec of an object's check. `interval` and `suspend` are left to people. Throws CannotBind. */
export function boundSpec<Spec extends CheckSpec>(
  { kind, binding }: { kind: CheckKind<Spec>; binding: Binding<Spec> },
  { object, related }: { object: Infra; related: RelatedObjects },
  present: Spec | undefined,
): Spec {
  const { clusterName, infraCluster } = related;
  if (checkNameOf(binding.kind, object.metadata.name).length > maxNameLength) {
    throw new CannotBind(`its name leaves no room for the check's, of ${maxNameLength} characters`);
  }
  if (!clusterName) {
    throw new CannotBind(`no MachinePool refers to it, and it has no label ${clusterNameLabel}`);
  }
  if (!infraCluster) throw new CannotBind(`cluster ${clusterName} has no ${binding.poolOf ?? ''}`);

  const bound = binding.bind({ object, infraCluster, clusterName });
  const spec = { ...bound, interval: present?.interval, suspend: present?.suspend };
  // Through JSON, as it will be stored: a field that is undefined must not count as a section.
  const result = kind.spec.safeParse(JSON.parse(JSON.stringify(spec)));
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => describeIssue(issue, ['spec']).text);
  throw new CannotBind(`its check's ${problems.join('; ')}`);
}

/** Undefined takes a label off. Labels that are not named stay. */
export type LabelChanges = Record<string, string | undefined>;

/** Those that `--selector` reads, so that a check is always in its object's shard. */
export function labelsFor({ metadata }: Infra, selector = ''): LabelChanges {
  const requirements = selector.replace(/\(.*?\)/g, '').split(',');
  const keys = requirements.flatMap((requirement) => /[^\s=!<>]+/.exec(requirement)?.[0] ?? []);
  const labels = new Map(Object.entries(metadata.labels));
  return Object.fromEntries([clusterNameLabel, ...keys].map((key) => [key, labels.get(key)]));
}

/** The JSON patch that brings a check in line, if it is not. Without a `spec`, only its labels. */
export function checkPatch<Spec extends CheckSpec>(
  { metadata, spec }: StoredCheck<Spec>,
  wanted: { spec?: Spec; labels: LabelChanges },
): object[] | undefined {
  const changed = Object.entries({ ...metadata.labels, ...wanted.labels });
  const labels = Object.fromEntries(changed.filter(([, value]) => value !== undefined));
  if (isDeepStrictEqual([spec, metadata.labels ?? {}], [wanted.spec ?? spec, labels]))
    return undefined;
  return [
    { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
    { op: 'add', path: '/metadata/labels', value: labels },
    ...(wanted.spec ? [{ op: 'add', path: '/spec', value: wanted.spec }] : []),
  ];
}
