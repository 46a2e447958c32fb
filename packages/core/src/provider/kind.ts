import * as z from 'zod';
import type { Resource } from '../kube/resource.ts';
import { durationHint, durationMs, durationPattern } from '../util/duration.ts';

const maxIdsPerSection = 1000;
const rulesKey = 'x-kubernetes-validations';

/** A rule that the API server enforces. Give the zod schema a `refine` that says the same. */
export function celRule(rule: string, message: string) {
  return { [rulesKey]: [{ rule, message }] };
}

/** Adds a rule to those that a schema has: `holds` for us, and the same in CEL for the API server. */
export function withRule<Schema extends z.ZodType>(
  schema: Schema,
  holds: (value: z.output<Schema>) => boolean,
  cel: string,
  message: string,
): Schema {
  // Metadata replaces that of the same name.
  const rules = [schema.meta()?.[rulesKey] ?? [], celRule(cel, message)[rulesKey]].flat();
  return schema.refine(holds, message).meta({ [rulesKey]: rules });
}

/** Takes `field` only beside `other`. */
export function needing<Section extends z.ZodObject>(
  section: Section,
  field: string,
  other: string,
  message = `takes ${field} only with ${other}`,
): Section {
  const has = (value: object, name: string) => Reflect.get(value, name) !== undefined;
  const holds = (value: object) => !has(value, field) || has(value, other);
  return withRule(section, holds, `!has(self.${field}) || has(self.${other})`, message);
}

/** The IDs or names of a section's resources. */
export function idList(id: z.ZodString) {
  return z
    .array(id)
    .min(1, 'must name at least one')
    .max(maxIdsPerSection, `must name at most ${maxIdsPerSection}; split the check`);
}

export const objectName = z
  .string()
  .max(253)
  .regex(
    /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
    'must be a Kubernetes name: lower-case letters, digits, "-" and "."',
  );

const namespaceRule = 'needs the kind of an identity to have a namespace; a Secret is always local';

function credentialsRef({ kinds = [], namespaced = false }: Identities): z.ZodType<CredentialsRef> {
  const fields = { kind: z.enum(['Secret', ...kinds]).optional(), name: objectName };
  if (!namespaced) return z.strictObject(fields);
  return z
    .strictObject({ ...fields, namespace: objectName.optional() })
    .refine(({ kind = 'Secret', namespace }) => !namespace || kind !== 'Secret', namespaceRule)
    .meta(
      celRule("!has(self.__namespace__) || has(self.kind) && self.kind != 'Secret'", namespaceRule),
    );
}

/** The kinds of Cluster API identity that `credentialsRef` may name. */
interface Identities {
  kinds?: readonly string[];
  namespaced?: boolean;
}

/** The fields that every kind's spec starts with. */
export function commonSpecFields(identities: Identities = {}) {
  return {
    credentialsRef: credentialsRef(identities)
      .optional()
      .describe(
        "A Secret in this namespace, unless kind says otherwise. Without one, the controller's identity, if allowed.",
      ),
    interval: z
      .string({ error: durationHint })
      .max(32)
      .regex(durationPattern, { error: durationHint, abort: true })
      .refine((text) => durationMs(text) >= 1000, 'must be at least 1s')
      .meta(celRule("duration(self) >= duration('1s')", 'must be at least 1s'))
      .default('5m')
      .describe('How often the cloud is asked about a ready check. Others are asked about sooner.'),
    suspend: z
      .boolean()
      .optional()
      .describe('Stops asking the cloud, and leaves the status as it is.'),
  };
}

export interface CredentialsRef {
  kind?: string | undefined;
  name: string;
  namespace?: string | undefined;
}

export interface CheckSpec {
  credentialsRef?: CredentialsRef | undefined;
  interval: string;
  suspend?: boolean | undefined;
}

/** A spec's sections are its fields that hold an object. */
export type SectionOf<Spec> = Exclude<
  { [K in keyof Spec]-?: NonNullable<Spec[K]> extends object ? K : never }[keyof Spec],
  keyof CheckSpec
>;

export interface CheckKind<Spec extends CheckSpec = CheckSpec> {
  /** Such as `AcmeCheck`. */
  name: string;
  resource: Resource;
  /** The program that serves this kind. */
  command: string;
  spec: z.ZodType<Spec>;
  /** Each section's condition type. */
  conditions: Readonly<Record<string, string>>;
}

/** `cloud` is written as in the kind's name: `Acme` gives `AcmeCheck` in `acme.bellwether.dev`. */
export function defineCheckKind<Spec extends CheckSpec>(definition: {
  cloud: string;
  spec: z.ZodType<Spec>;
  conditions: Record<SectionOf<Spec>, string>;
}): CheckKind<Spec> {
  const { cloud, conditions } = definition;
  const sections = Object.keys(conditions);
  const message = `needs at least one of ${sections.join(', ')}`;
  const rule = sections.map((section) => `has(self.${section})`).join(' || ');
  const hasSection = (value: Spec) => sections.some((section) => section in value);
  const spec = withRule(definition.spec, hasSection, rule, message);
  return {
    name: `${cloud}Check`,
    resource: checkResource(cloud),
    command: `bellwether-${cloud.toLowerCase()}`,
    spec,
    conditions,
  };
}

function checkResource(cloud: string): Resource {
  const name = cloud.toLowerCase();
  return { group: `${name}.bellwether.dev`, version: 'v1alpha1', plural: `${name}checks` };
}

/** The sections that a spec has, valid or not, each with its condition type. */
export function sectionsIn(kind: CheckKind, spec: unknown): [section: string, type: string][] {
  if (typeof spec !== 'object' || spec === null) return [];
  return Object.entries(kind.conditions).filter(([section]) => section in spec);
}
