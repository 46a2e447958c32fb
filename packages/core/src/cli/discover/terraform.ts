import * as z from 'zod';
import type { TerraformState } from '../../provider/discovery.ts';
import { parseJson } from '../../provider/notice-helpers.ts';
import { compareText } from '../../util/text.ts';
import { UsageError } from '../../util/usage-error.ts';

interface StateResource {
  address: string;
  type: string;
  values: Record<string, unknown>;
  /** The attributes that are marked sensitive, wholly or in part. */
  sensitive: string[];
}

const attributesSchema = z.record(z.string(), z.unknown()).catch({});

/** `sensitive_values` has the shape of the values, with `true` in place of each secret. */
const holdsMark = (marks: unknown): boolean =>
  typeof marks === 'object' && marks !== null
    ? Object.values(marks).some(holdsMark)
    : marks === true;

const shownModule = z.object({
  resources: z
    .array(
      z.object({
        address: z.string(),
        mode: z.string(),
        type: z.string(),
        deposed_key: z.string().optional(),
        values: attributesSchema,
        sensitive_values: attributesSchema,
      }),
    )
    .default([]),
  get child_modules() {
    return z.array(shownModule).optional();
  },
});

function shownResources(module: z.infer<typeof shownModule>): StateResource[] {
  return [
    ...module.resources
      .filter(({ mode, deposed_key }) => mode === 'managed' && !deposed_key)
      .map(({ address, type, values, sensitive_values: marks }) => {
        const sensitive = Object.keys(marks).filter((name) => holdsMark(marks[name]));
        return { address, type, values, sensitive };
      }),
    ...(module.child_modules ?? []).flatMap(shownResources),
  ];
}

/** What `show -json` prints. An empty state has no `values`. */
const shownSchema = z
  .object({ format_version: z.string(), values: z.object({ root_module: shownModule }).optional() })
  .transform(({ values }) => (values ? shownResources(values.root_module) : []));

const instanceSchema = z.object({
  index_key: z.union([z.string(), z.number()]).optional(),
  deposed: z.string().optional(),
  attributes: attributesSchema,
  /** Paths, whose first step is an attribute's name. */
  sensitive_attributes: z.array(z.array(z.object({ value: z.unknown() }))).nullish(),
});

/** The state itself. */
const rawSchema = z
  .object({
    version: z.literal(4),
    resources: z.array(
      z.object({
        module: z.string().optional(),
        mode: z.string(),
        type: z.string(),
        name: z.string(),
        instances: z.array(instanceSchema),
      }),
    ),
  })
  .transform(({ resources }) =>
    resources.flatMap(({ module, mode, type, name, instances }) =>
      instances
        .filter(({ deposed }) => mode === 'managed' && !deposed)
        .map(({ index_key: index, attributes, sensitive_attributes: paths }): StateResource => {
          const suffix = index === undefined ? '' : `[${JSON.stringify(index)}]`;
          const address = `${module ? `${module}.` : ''}${type}.${name}${suffix}`;
          const sensitive = (paths ?? []).map(([step]) => String(step?.value));
          return { address, type, values: attributes, sensitive };
        }),
    ),
  );

/** By the field that gives it away, what else a file may be. */
const lookalikes = {
  planned_values: 'it is a plan, whose resources may not exist yet',
  encrypted_data: 'it is encrypted',
  backend: 'it only names the backend that holds the state',
};

/** Throws a UsageError, which never quotes the text: a state holds secrets. */
export function readTerraformState(
  source: string,
  text: string,
  note: (text: string) => void,
): TerraformState {
  const refuse = (why: string) =>
    new UsageError(`Cannot use ${source}: ${why}. Give the output of "terraform show -json".`);
  const document = parseJson(text, z.record(z.string(), z.unknown()));
  if (!document) throw refuse(text.trim() === '' ? 'it is empty' : 'it is not a JSON object');
  const [, lookalike] = Object.entries(lookalikes).find(([field]) => field in document) ?? [];
  if (lookalike) throw refuse(lookalike);
  const all = shownSchema.or(rawSchema).safeParse(document).data;
  if (!all) throw refuse('it is neither that output nor a state of version 4');

  return {
    resources: (types, schema) =>
      all
        .filter(({ type }) => types.includes(type))
        .sort((a, b) => compareText(a.address, b.address))
        .flatMap((resource) => usablePart(resource, schema, note) ?? []),
  };
}

/** What `schema` keeps of the attributes that are not sensitive. */
function usablePart<T>(
  { address, values, sensitive }: StateResource,
  schema: z.ZodType<T>,
  note: (text: string) => void,
): (T & { address: string }) | undefined {
  const open = Object.entries(values).filter(([name]) => !sensitive.includes(name));
  const result = schema.safeParse(Object.fromEntries(open));
  if (!result.success) {
    const field = String(result.error.issues[0]?.path[0] ?? 'attributes');
    const why = sensitive.includes(field) ? 'is marked sensitive' : 'cannot be used';
    note(`Passing over ${address}: its ${field} ${why}.`);
    return undefined;
  }
  const wanted = sensitive.length > 0 ? Object.keys(schema.safeParse(values).data ?? {}) : [];
  for (const field of wanted.filter((name) => sensitive.includes(name))) {
    note(`Passing over the ${field} of ${address}, which the state marks sensitive.`);
  }
  return { ...result.data, address };
}
