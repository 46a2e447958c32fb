import * as z from 'zod';
import {
  meetsAll,
  requirementsOf,
  selectorSchema,
  type Requirement,
} from '../kube/label-selector.ts';

export const allowedNamespacesSchema = z
  .object({ list: z.array(z.string()).nullish(), selector: selectorSchema })
  .nullish();

/** A plain label selector as `allowedNamespaces`: one that is absent or asks nothing admits all. */
export function allowedBy(
  selector: z.infer<typeof selectorSchema>,
): z.infer<typeof allowedNamespacesSchema> {
  return requirementsOf(selector).length > 0 ? { selector } : {};
}

export type Labels = ReadonlyMap<string, string>;

const isWellFormed = ({ operator, values }: Requirement) =>
  ['In', 'NotIn'].includes(operator) === Boolean(values?.length);

/** Absent admits none and `{}` all. Gives a test if the answer rests on the namespace's labels. */
export function admits(
  allowed: z.infer<typeof allowedNamespacesSchema>,
  namespace: string,
  { emptySelectorAllowsAll }: { emptySelectorAllowsAll: boolean },
): boolean | ((labels: Labels) => boolean) {
  if (!allowed) return false;
  const { list, selector } = allowed;
  if (list?.includes(namespace)) return true;
  const requirements = requirementsOf(selector);
  if (requirements.length === 0) {
    // `matchLabels: {}` is a selector that was written and names nobody.
    const isBlank = !selector?.matchLabels && !selector?.matchExpressions;
    return !list && (!selector || (emptySelectorAllowsAll && isBlank));
  }
  // The providers let a malformed selector match nothing, where `NotIn: []` would match all.
  if (!requirements.every(isWellFormed)) return false;
  return (labels) => meetsAll(requirements, (key) => labels.get(key));
}
