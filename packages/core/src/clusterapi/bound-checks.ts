import { isDeepStrictEqual } from 'node:util';
import type { StoredCheck } from '../checks/stored-check.ts';
import { CannotBind, type Binding } from '../provider/binding.ts';
import type { CheckKind, CheckSpec } from '../provider/kind.ts';
import { FindingError } from '../status/finding.ts';
import { keyOf } from '../util/object-key.ts';
import { boundSpec, ownerOf } from './owned-check.ts';
import type { Upstream } from './upstream.ts';

/**
 * Whether Bellwether made this check for an object. Anyone can write an owner reference, or edit such
 * a check, so it counts only with the very spec that its owner gives. One that has another is as a
 * rule about to be put right, which is no failure: that rejects with an unreachable finding.
 */
export async function isBound<Spec extends CheckSpec>(
  {
    kind,
    bindings,
    upstream,
  }: { kind: CheckKind<Spec>; bindings: readonly Binding<Spec>[]; upstream: Upstream },
  check: StoredCheck<Spec>,
): Promise<boolean> {
  const owner = ownerOf(check);
  const binding = bindings.find((each) => each.kind === owner?.kind);
  if (!owner || !binding) return false;

  const isReadable = await upstream.readableFor(binding).then(
    () => true,
    () => false,
  );
  const key = keyOf({ namespace: check.metadata.namespace, name: owner.name });
  const object = isReadable ? upstream.infra(binding.kind).objects?.get(key) : undefined;
  try {
    const related = object && upstream.relatedObjectsOf(binding, object);
    const wanted = related && boundSpec({ kind, binding }, { object, related }, check.spec);
    if (isDeepStrictEqual(wanted, check.spec)) return true;
  } catch (error) {
    if (!(error instanceof CannotBind)) throw error;
  }
  throw new FindingError({
    outcome: 'unreachable',
    reason: 'OwnerUnconfirmed',
    message: `the controller's identity serves this check only as ${owner.kind} ${owner.name} gives it`,
    advice: 'If this lasts, see that the object exists and is not paused.',
  });
}
