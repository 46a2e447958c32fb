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

export type Requirement = z.infer<typeof requirementSchema>;

export const requirementsOf = (selector: z.infer<typeof selectorSchema>): Requirement[] => [
  ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  })),
  ...(selector?.matchExpressions ?? []),
];

const operators = new Map<string, (value: string | undefined, values: string[]) => boolean>([
  ['In', (value, values) => value !== undefined && values.includes(value)],
  ['NotIn', (value, values) => value === undefined || !values.includes(value)],
  ['Exists', (value) => value !== undefined],
  ['DoesNotExist', (value) => value === undefined],
]);

export function meetsAll(
  requirements: readonly Requirement[],
  labelOf: (key: string) => string | undefined,
): boolean {
  return requirements.every(
    ({ key, operator, values }) => operators.get(operator)?.(labelOf(key), values ?? []) ?? false,
  );
}

/** For a key that a user chose, which may be one that every object has, such as `constructor`. */
export const labelIn = (labels: Readonly<Record<string, string>>, key: string) =>
  Object.hasOwn(labels, key) ? labels[key] : undefined;
