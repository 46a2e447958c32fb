import * as z from 'zod';
import type { TerraformState } from '../../provider/discovery.ts';
import { parseJson } from '../../provider/notice-helpers.ts';
import { listSome } from '../../status/summary.ts';
import { describeIssue, plainWords } from '../../util/schema-issues.ts';
import { compareText, truncate } from '../../util/text.ts';
import { UsageError } from '../../util/usage-error.ts';
import { brokenJsonLimit } from '../files/json-limits.ts';

interface StateResource {
  address: string;
  type: string;
  /** Otherwise it is a data source. */
  isManaged: boolean;
  values: Record<string, unknown>;
  /** The attributes that are marked sensitive, wholly or in part. */
  sensitive: string[];
}

/** Not `z.record`, which would copy each. */
const attributesSchema = z
  .custom<Record<string, unknown>>((value) => typeof value === 'object' && value !== null)
  .catch({});

/** A list's items are parsed one by one, or a million wrong ones would give a million errors. */
const unread = z.array(z.unknown());

/** `sensitive_values` has the shape of the values, with `true` in place of each secret. */
const holdsMark = (marks: unknown): boolean =>
  typeof marks === 'object' && marks !== null
    ? Object.values(marks).some(holdsMark)
    : marks === true;

const shownModule = z.object({ resources: unread.default([]), child_modules: unread.default([]) });

const shownResource = z.object({
  address: z.string(),
  mode: z.string(),
  type: z.string(),
  deposed_key: z.string().optional(),
  values: attributesSchema,
  sensitive_values: attributesSchema,
});

function* shownResources(module: unknown): Generator<StateResource> {
  const { resources, child_modules: children } = shownModule.parse(module);
  for (const resource of resources) {
    const { address, mode, type, values, ...rest } = shownResource.parse(resource);
    const marks = rest.sensitive_values;
    const sensitive = Object.keys(marks).filter((name) => holdsMark(marks[name]));
    // A deposed object is the old half of a replacement, whose new half has the same address.
    if (!rest.deposed_key)
      yield { address, type, isManaged: mode === 'managed', values, sensitive };
  }
  for (const child of children) yield* shownResources(child);
}

const rawResource = z.object({
  module: z.string().optional(),
  mode: z.string(),
  type: z.string(),
  name: z.string(),
  instances: unread,
});

const rawInstance = z.object({
  index_key: z.union([z.string(), z.number()]).optional(),
  deposed: z.string().optional(),
  attributes: attributesSchema,
  sensitive_attributes: unread.nullish(),
});

/** Its first step is an attribute's name. */
const attributePath = z.tuple([z.object({ value: z.unknown() }).optional()], z.unknown());

function* rawResources(resources: unknown[]): Generator<StateResource> {
  for (const resource of resources) {
    const { module, mode, type, name, instances } = rawResource.parse(resource);
    const isManaged = mode === 'managed';
    const stem = [module, !isManaged && mode, type, name].filter(Boolean).join('.');
    for (const instance of instances) {
      const { index_key: index, attributes: values, ...rest } = rawInstance.parse(instance);
      const address = index === undefined ? stem : `${stem}[${JSON.stringify(index)}]`;
      const paths = rest.sensitive_attributes ?? [];
      const sensitive = paths.map((path) => String(attributePath.parse(path)[0]?.value));
      if (!rest.deposed) yield { address, type, isManaged, values, sensitive };
    }
  }
}

/** What `show -json` prints, where an empty state has no `values`; or the state itself. */
const stateSchema = z.union([
  z.object({
    format_version: z.string(),
    values: z.object({ root_module: z.unknown() }).optional(),
  }),
  z.object({ version: z.literal(4), resources: unread }),
]);

function resourcesIn(document: unknown): StateResource[] | undefined {
  try {
    const state = stateSchema.parse(document);
    if ('resources' in state) return [...rawResources(state.resources)];
    return [...shownResources(state.values?.root_module ?? {})];
  } catch (error) {
    if (error instanceof z.ZodError) return undefined;
    throw error;
  }
}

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
): TerraformState & { noteUnread(): void } {
  const limit = brokenJsonLimit(text);
  if (limit) throw new UsageError(`Cannot read ${source}: ${limit}.`);
  const refuse = (why: string) =>
    new UsageError(`Cannot use ${source}: ${why}. Give the output of "terraform show -json".`);
  const document = parseJson(text, z.record(z.string(), z.unknown()));
  if (!document) throw refuse(text.trim() === '' ? 'it is empty' : 'it is not a JSON object');
  const [, lookalike] = Object.entries(lookalikes).find(([field]) => field in document) ?? [];
  if (lookalike) throw refuse(lookalike);
  const all = resourcesIn(document);
  if (!all) throw refuse('it is neither that output nor a state of version 4');

  const asked = new Set<string>();
  return {
    resources(types, schema) {
      for (const type of types) asked.add(type);
      return all
        .filter(({ type, isManaged }) => isManaged && types.includes(type))
        .sort((a, b) => compareText(a.address, b.address))
        .flatMap((resource) => usablePart(resource, schema, note) ?? []);
    },
    noteUnread() {
      const sources = all.filter(({ type, isManaged }) => !isManaged && asked.has(type));
      if (sources.length > 0) {
        const addresses = listSome(sources.map(({ address }) => address));
        note(`Passing over data sources, which this state does not manage: ${addresses}.`);
      }
      const others = all.filter(({ type, isManaged }) => isManaged && !asked.has(type));
      const types = [...new Set(others.map(({ type }) => type))].sort(compareText);
      if (types.length > 0)
        note(`Passing over types that discover does not read: ${truncate(types.join(', '))}.`);
    },
  };
}

/** What `schema` keeps of the attributes that are not sensitive. */
function usablePart<T>(
  { address, values, sensitive }: StateResource,
  schema: z.ZodType<T>,
  note: (text: string) => void,
): (T & { address: string }) | undefined {
  const open = Object.entries(values).filter(([name]) => !sensitive.includes(name));
  const result = schema.safeParse(Object.fromEntries(open), { error: plainWords });
  if (!result.success) {
    const [first] = result.error.issues;
    // Of a union's alternatives, the last is the most general.
    const issue = first?.code === 'invalid_union' ? (first.errors.at(-1)?.[0] ?? first) : first;
    const field = String(issue?.path[0]);
    const isHeldBack = !issue || sensitive.includes(field);
    const why = isHeldBack ? `${field} is marked sensitive` : describeIssue(issue).text;
    note(`Passing over ${address}: its ${why}.`);
    return undefined;
  }
  const wanted = sensitive.length > 0 ? Object.keys(schema.safeParse(values).data ?? {}) : [];
  for (const field of wanted.filter((name) => sensitive.includes(name))) {
    note(`Passing over the ${field} of ${address}, which the state marks sensitive.`);
  }
  return { ...result.data, address };
}
