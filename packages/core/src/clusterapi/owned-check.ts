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

/** Those that `--selector` reads, or this controller would not see the check that it has made. */
export function labelsFor(object: Infra, selector = ''): Record<string, string> {
  const wanted = [clusterNameLabel, ...selector.split(/[\s,=!()]+/)];
  const labels = Object.entries(object.metadata.labels);
  return Object.fromEntries(labels.filter(([key]) => wanted.includes(key)));
}

/** The JSON patch that brings a check in line, if it is not. */
export function checkPatch<Spec extends CheckSpec>(
  { metadata, spec }: StoredCheck<Spec>,
  wanted: { spec: Spec; labels: Record<string, string> },
): object[] | undefined {
  const labels = { ...metadata.labels, ...wanted.labels };
  if (isDeepStrictEqual([spec, metadata.labels ?? {}], [wanted.spec, labels])) return undefined;
  return [
    { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
    { op: 'add', path: '/metadata/labels', value: labels },
    { op: 'add', path: '/spec', value: wanted.spec },
  ];
}
