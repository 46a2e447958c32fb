import * as z from 'zod';
import { base64Text } from '../../checks/secret-store.ts';
import { apiVersionOf } from '../../kube/resource.ts';
import type { CheckKind, CheckSpec } from '../../provider/kind.ts';
import type { SecretData } from '../../provider/provider.ts';
import { keyOf } from '../../util/object-key.ts';
import { readYaml, YamlError, type YamlDocument } from './yaml-documents.ts';

export interface FileCheck<Spec> {
  metadata: z.infer<typeof metadataSchema>;
  spec: Spec;
}

export interface CheckFile<Spec> {
  checks: FileCheck<Spec>[];
  /** As under `kubectl apply -n`, an object with no namespace is taken to be in the other's. */
  secretFor(namespace: string | undefined, name: string): SecretData | undefined;
  /** The kinds in the file that are neither ours nor Secrets. */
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

/** An alias can make a List hold itself. */
const maxListDepth = 4;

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

interface Item {
  kind: string;
  apiVersion: string;
  value: unknown;
  document: YamlDocument;
  path: PropertyKey[];
}

/** Reads checks and Secrets from YAML or JSON. Throws a YamlError that names the place. */
export function parseCheckFile<Spec extends CheckSpec>(
  kind: CheckKind<Spec>,
  source: string,
  text: string,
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
  const items = readYaml(source, text).flatMap((document) =>
    itemsIn(listKinds, document, document.value, []),
  );
  // Either half is enough, so that a slip in the other is refused rather than passed over.
  const isCheck = (item: Item) =>
    item.kind.toLowerCase() === kind.name.toLowerCase() ||
    item.apiVersion.startsWith(`${kind.resource.group}/`);
  const isSecret = (item: Item) =>
    item.kind.toLowerCase() === 'secret' && !item.apiVersion.includes('/');

  const checks = parseUnique(items.filter(isCheck), checkSchema);
  const secrets = parseUnique(items.filter(isSecret), secretSchema);
  const others = items.filter((item) => !isCheck(item) && !isSecret(item));
  const otherKinds = [...new Set(others.map((item) => item.kind))];
  if (checks.size === 0) {
    const found = otherKinds.length > 0 ? `, only ${otherKinds.join(', ')}` : '';
    throw new YamlError(`${source} holds no ${kind.name}${found}`);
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
          `${source} has a Secret ${name} in several namespaces, so its check needs a namespace`,
        );
      }
      return secret && { ...secret.data, ...secret.stringData };
    },
  };
}

function itemsIn(
  listKinds: string[],
  document: YamlDocument,
  value: unknown,
  path: PropertyKey[],
): Item[] {
  const { kind, apiVersion } = document.parse(headSchema, value, path);
  if (!listKinds.includes(kind)) return [{ kind, apiVersion, value, document, path }];
  if (path.length / 2 >= maxListDepth) {
    throw document.errorAt(path, `Lists are nested more than ${maxListDepth} deep`);
  }
  const { items } = document.parse(listSchema, value, path);
  return (items ?? []).flatMap((item, index) =>
    itemsIn(listKinds, document, item, [...path, 'items', index]),
  );
}

function parseUnique<T extends { metadata: z.infer<typeof metadataSchema> }>(
  items: readonly Item[],
  schema: z.ZodType<T>,
): Map<string, T> {
  const byKey = new Map<string, T>();
  for (const { kind, document, value, path } of items) {
    const object = document.parse(schema, value, path);
    const key = keyOf(object.metadata);
    if (byKey.has(key)) {
      throw document.errorAt([...path, 'metadata', 'name'], `${kind} ${key} stands twice`);
    }
    byKey.set(key, object);
  }
  return byKey;
}

/** The API server drops a field that is left empty, as in `deployment:`. */
function withoutNulls(value: unknown, _context?: unknown, depth = 0): unknown {
  // No spec is this deep, and an alias can make a value hold itself.
  if (typeof value !== 'object' || value === null || Array.isArray(value) || depth > 4)
    return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => field !== null)
      .map(([name, field]) => [name, withoutNulls(field, undefined, depth + 1)]),
  );
}
