import * as z from 'zod';

const requirementSchema = z.object({
  key: z.string(),
  operator: z.string(),
  values: z.array(z.string()).nullish(),
});

export const selectorSchema = z
  .object({
    matchLabels: z.record(z.string(), z.string()).nullish(),
    matchExpressions: z.array(requirementSchema).nullish(),
  })
  .nullish();

export const allowedNamespacesSchema = z
  .object({ list: z.array(z.string()).nullish(), selector: selectorSchema })
  .nullish();

/** A plain label selector as `allowedNamespaces`: one that is absent or asks nothing admits all. */
export function allowedBy(
  selector: z.infer<typeof selectorSchema>,
): z.infer<typeof allowedNamespacesSchema> {
  const terms = [
    ...Object.keys(selector?.matchLabels ?? {}),
    ...(selector?.matchExpressions ?? []),
  ];
  return terms.length > 0 ? { selector } : {};
}

type Requirement = z.infer<typeof requirementSchema>;
export type Labels = ReadonlyMap<string, string>;

const operators = new Map<string, (value: string | undefined, values: string[]) => boolean>([
  ['In', (value, values) => value !== undefined && values.includes(value)],
  ['NotIn', (value, values) => value === undefined || !values.includes(value)],
  ['Exists', (value) => value !== undefined],
  ['DoesNotExist', (value) => value === undefined],
]);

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
  const requirements: Requirement[] = [
    ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({
      key,
      operator: 'In',
      values: [value],
    })),
    ...(selector?.matchExpressions ?? []),
  ];
  if (requirements.length === 0) {
    // `matchLabels: {}` is a selector that was written and names nobody.
    const isBlank = !selector?.matchLabels && !selector?.matchExpressions;
    return !list && (!selector || (emptySelectorAllowsAll && isBlank));
  }
  // The providers let a malformed selector match nothing, where `NotIn: []` would match all.
  if (!requirements.every(isWellFormed)) return false;
  return (labels) =>
    requirements.every(
      ({ key, operator, values }) =>
        operators.get(operator)?.(labels.get(key), values ?? []) ?? false,
    );
}
