import { hasFailure, type Infra, type Parent } from './objects.ts';

const copied =
  /^Failure detected from referenced resource ([^/\s]+)\/\S+, Kind=(\w+) with name "([^"]+)"/;

/**
 * Cluster API copies an infrastructure object's failure to its parent, and never clears it. Gives the
 * merge patch that does, if the copy is of this object and the object no longer has a failure.
 */
export function recoveryPatch(
  parent: Parent,
  source: { group: string; kind: string; object: Infra },
): object | undefined {
  const { metadata } = source.object;
  const [, group, kind, name] = copied.exec(parent.failure.failureMessage ?? '') ?? [];
  const namesObject = group === source.group && kind === source.kind && name === metadata.name;
  if (!namesObject || hasFailure(source.object)) return undefined;

  const cleared = { failureReason: null, failureMessage: null };
  return {
    // Another failure may take this one's place at any moment.
    metadata: { resourceVersion: parent.metadata.resourceVersion },
    status: parent.failure.isDeprecated ? { deprecated: { v1beta1: cleared } } : cleared,
  };
}
