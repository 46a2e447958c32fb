import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { base64Text } from '../../checks/secret-store.ts';
import { apiVersionOf } from '../../kube/resource.ts';
import type { CheckKind, CheckSpec } from '../../provider/kind.ts';
import type { SecretData } from '../../provider/provider.ts';
import { listSome } from '../../status/summary.ts';
import { keyOf } from '../../util/object-key.ts';
import { documentsIn, YamlError, type PlacedDocument } from './yaml-documents.ts';
import { newTally } from './yaml-limits.ts';

export interface FileCheck<Spec> {
  metadata: z.infer<typeof metadataSchema>;
  spec: Spec;
}

export interface CheckFile<Spec> {
  checks: FileCheck<Spec>[];
  /** As under `kubectl apply -n`, an object with no namespace is taken to be in the other's. */
  secretFor(namespace: string | undefined, name: string): SecretData | undefined;
  /** The kinds in the files that are neither ours nor Secrets. */
  otherKinds: string[];
}

/** The rest of an object's metadata, as `kubectl get` prints it. It is passed on unread. */
const otherMetadata = `labels annotations generation generateName uid resourceVersion creationTimestamp
  deletionTimestamp deletionGracePeriodSeconds ownerReferences finalizers managedFields selfLink`;

// Strict, or a mistyped `namespace` would quietly pair a check with another Secret.
const metadataSchema = z.preprocess(
  withoutNulls,
  z.strictObject({
    name: z.string().min(1, 'must not be empty'),
    namespace: z.string().optional(),
    ...(Object.fromEntries(
      otherMetadata.split(/\s+/).map((field) => [field, z.unknown().optional()]),
    ) as { generation: z.ZodOptional<z.ZodUnknown> }),
  }),
);

const headSchema = z.object(
  { apiVersion: z.string(), kind: z.string() },
  { error: 'must be a Kubernetes object, with apiVersion and kind' },
);

const listSchema = z.object({ items: z.array(z.unknown()).nullish() });

// The API server reads base64 that is wrapped over lines, as the `base64` command leaves it.
const wrappedBase64 = z
  .string()
  .transform((text) => text.replace(/\s/g, ''))
  .pipe(base64Text);

/** The keys are judged first, and not named: in `{PASSWORD:hunter2}` the secret is part of the key. */
const secretValues = (value: z.ZodType<string, string>) =>
  z
    .record(z.string(), z.unknown())
    .refine(
      (values) => Object.keys(values).every((key) => /^[-.\w]+$/.test(key)),
      'needs keys of letters, digits, "-", "_" and ".", with a space after each colon',
    )
    .transform((values) => withoutNulls(values))
    .pipe(z.record(z.string(), value))
    .nullish();

const secretSchema = z.strictObject({
  apiVersion: z.literal('v1'),
  kind: z.literal('Secret', { error: 'must be Secret' }),
  metadata: metadataSchema,
  type: z.string().optional(),
  immutable: z.boolean().optional(),
  data: secretValues(wrappedBase64),
  stringData: secretValues(z.string()),
});

const valuesOf = ({ data, stringData }: z.infer<typeof secretSchema>) => ({
  ...data,
  ...stringData,
});

/** The `apiVersion` of any cloud's checks. */
const anyCloud = /\.bellwether\.dev(\/|$)/i;

interface Item {
  kind: string;
  apiVersion: string;
  value: unknown;
  document: PlacedDocument;
  path: PropertyKey[];
}

/** Reads checks and Secrets from YAML or JSON. Throws a YamlError that names the place. */
export function parseCheckFiles<Spec extends CheckSpec>(
  kind: CheckKind<Spec>,
  files: readonly { source: string; text: string }[],
  { strict = false } = {},
): CheckFile<Spec> {
  const apiVersion = apiVersionOf(kind.resource);
  const checkSchema = z.strictObject({
    apiVersion: z.literal(apiVersion, { error: `must be ${apiVersion}` }),
    kind: z.literal(kind.name, { error: `must be ${kind.name}` }),
    metadata: metadataSchema,
    spec: z.preprocess(withoutNulls, kind.spec),
    status: z.unknown().optional(),
  });
  const listKinds = ['List', 'SecretList', `${kind.name}List`];
  const tally = newTally();
  const items = files.flatMap(({ source, text }) =>
    [...documentsIn(source, text, { tally })].flatMap((document) =>
      itemsIn(listKinds, document, document.value, []),
    ),
  );
  const sources = listSome(files.map(({ source }) => source));
  const isOne = files.length === 1;
  // Either half is enough, so that a slip in the other is refused rather than passed over.
  const isCheck = (item: Item) =>
    item.kind.toLowerCase() === kind.name.toLowerCase() ||
    item.apiVersion.startsWith(`${kind.resource.group}/`);
  const isSecret = (item: Item) =>
    item.kind.toLowerCase() === 'secret' && !item.apiVersion.includes('/');

  const checks = parseUnique(items.filter(isCheck), checkSchema, () => 'stands twice');
  const secrets = parseUnique(items.filter(isSecret), secretSchema, (first, second) =>
    isDeepStrictEqual(valuesOf(first), valuesOf(second))
      ? undefined
      : 'stands twice with different values',
  );
  const others = items.filter((item) => !isCheck(item) && !isSecret(item));
  const unprobed = others.find((item) => anyCloud.test(item.apiVersion));
  if (strict && unprobed) {
    const problem = `--strict refuses ${unprobed.kind}, since ${kind.command} reads only ${kind.name}`;
    throw unprobed.document.errorAt([...unprobed.path, 'kind'], problem);
  }
  const otherKinds = [...new Set(others.map((item) => item.kind))];
  if (checks.size === 0) {
    const found = otherKinds.length > 0 ? `, only ${otherKinds.join(', ')}` : '';
    throw new YamlError(`${sources} ${isOne ? 'holds' : 'hold'} no ${kind.name}${found}`);
  }

  return {
    checks: [...checks.values()].map(({ metadata, spec }) => ({ metadata, spec })),
    otherKinds,
    secretFor(namespace, name) {
      const exact = secrets.get(keyOf({ namespace, name })) ?? secrets.get(name);
      const namesakes = () =>
        [...secrets.values()].filter(({ metadata }) => metadata.name === name);
      const [secret, rival] = exact ? [exact] : namespace === undefined ? namesakes() : [];
      if (rival) {
        throw new YamlError(
          `${sources} ${isOne ? 'has' : 'have'} a Secret ${name} in several namespaces, so its check needs a namespace`,
        );
      }
      return secret && valuesOf(secret);
    },
  };
}

function itemsIn(
  listKinds: string[],
  document: PlacedDocument,
  value: unknown,
  path: PropertyKey[],
): Item[] {
  const { kind, apiVersion } = document.parse(headSchema, value, path);
  if (!listKinds.includes(kind)) return [{ kind, apiVersion, value, document, path }];
  const { items } = document.parse(listSchema, value, path);
  return (items ?? []).flatMap((item, index) =>
    itemsIn(listKinds, document, item, [...path, 'items', index]),
  );
}

/** `conflict` says what is wrong with a second object of the same name, if anything is. */
function parseUnique<T extends { metadata: z.infer<typeof metadataSchema> }>(
  items: readonly Item[],
  schema: z.ZodType<T>,
  conflict: (first: T, second: T) => string | undefined,
): Map<string, T> {
  const byKey = new Map<string, { item: Item; object: T }>();
  const nameOf = ({ path }: Item) => [...path, 'metadata', 'name'];
  for (const item of items) {
    const object = item.document.parse(schema, item.value, item.path);
    const key = keyOf(object.metadata);
    const first = byKey.get(key);
    if (!first) byKey.set(key, { item, object });
    const problem = first && conflict(first.object, object);
    if (problem) {
      const other = first.item.document.placeOf(nameOf(first.item));
      throw item.document.errorAt(
        nameOf(item),
        `${item.kind} ${key} ${problem}, here and at ${other}`,
      );
    }
  }
  return new Map([...byKey].map(([key, { object }]) => [key, object]));
}

/** The API server drops a field that is left empty, as in `deployment:`. */
function withoutNulls(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => field !== null)
      .map(([name, field]) => [name, withoutNulls(field)]),
  );
}
