// What a provider implements to serve Cluster API.
import * as z from 'zod';
import type { ObjectRef } from '../util/object-key.ts';
import { describeIssue } from '../util/schema-issues.ts';
import type { CheckSpec } from './kind.ts';
import type { SecretData } from './provider.ts';

/** A kind of Cluster API's infrastructure group. */
export interface UpstreamKind {
  kind: string;
  /** The versions whose fields are known. If none is served, the stored one is read. */
  versions: readonly string[];
}

export interface InfraObject {
  metadata: { name: string; namespace: string; annotations: Readonly<Record<string, string>> };
  spec?: unknown;
  status?: unknown;
}

export interface BindingSubject {
  object: InfraObject;
  /** For a pool, its cluster's infrastructure object; else the object itself. */
  infraCluster: InfraObject;
  /** The name of the `Cluster`, from which providers derive their resources' names. */
  clusterName: string;
}

export interface Binding<Spec extends CheckSpec> extends UpstreamKind {
  /** Makes it a pool's binding, and names the kind of its cluster's infrastructure. */
  poolOf?: string;
  /** Set if objects of this kind can only be observed, as a sentence for those who ask for more. */
  whyNotOwned?: string | undefined;
  /** Ends the reason of `Ready` in ` @ /<name>`, as Cluster API's older summaries do. */
  namesItselfInReady?: boolean;
  /** The spec of the object's check. Pure. Throws CannotBind. */
  bind(subject: BindingSubject): Omit<Spec, 'interval' | 'suspend'>;
}

/** Its message says what the object lacks, and becomes an Event on it. */
export class CannotBind extends Error {}

/** What it lacks may yet come, when its provider writes its status. */
export class StatusMissing extends CannotBind {}

/** Parses the fields that a binding needs. `whose` names the object, if it is not the one bound. */
export function fieldsOf<T>(object: InfraObject, schema: z.ZodType<T>, whose?: string): T {
  const result = schema.safeParse(object);
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => describeIssue(issue).text).join('; ');
  throw new CannotBind(whose ? `in ${whose}, ${problems}` : problems);
}

/** Go writes an empty string for what it does not know yet. */
export const optionalText = z
  .string()
  .transform((text) => (text === '' ? undefined : text))
  .optional();

/** Whether the provider leaves the cluster alone: it then makes no resource and fills in no ID. */
export const isExternallyManaged = ({ metadata }: InfraObject): boolean =>
  'cluster.x-k8s.io/managed-by' in metadata.annotations;

export interface IdentityKind<Spec> extends UpstreamKind {
  scope: 'Cluster' | 'Namespaced';
  /** Providers differ on `allowedNamespaces: {selector: {}}`. */
  emptySelectorAllowsAll: boolean;
  /** For a kind that has a `namespaceSelector` in place of `allowedNamespaces`. Without one it admits all. */
  hasNamespaceSelector?: boolean;
  spec: z.ZodType<Spec>;
}

/** Reads for one check, which is probed again when any of it changes. Rejects with a FindingError. */
export interface IdentityReader {
  /** Gives an identity's spec only if it admits the check's namespace. */
  identity<Spec>(kind: IdentityKind<Spec>, ref: ObjectRef): Promise<Spec>;
  /** A Secret of any namespace, so it is for the ones that an admitted identity names. */
  secret<T>(ref: { namespace: string; name: string }, read: (data: SecretData) => T): Promise<T>;
  /** Call it before signing in with the controller's own credentials or token. */
  assertMayUseAmbient(): Promise<void>;
}

export interface ClusterApi<Spec extends CheckSpec, Credentials> {
  bindings: readonly Binding<Spec>[];
  /** For a `credentialsRef` of another kind than Secret. `ref.namespace` defaults to the check's. */
  credentialsFrom?(
    ref: { kind: string; namespace: string; name: string },
    spec: Spec,
    reader: IdentityReader,
  ): Promise<Credentials>;
}
