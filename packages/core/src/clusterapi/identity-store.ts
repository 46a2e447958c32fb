import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { IdentitySource, OnCredentials } from '../checks/credential-sources.ts';
import { DependencyIndex } from '../checks/dependency-index.ts';
import type { KubeClient } from '../kube/client.ts';
import { coreResource, metadataSchema } from '../kube/resource.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import type { IdentityKind } from '../provider/binding.ts';
import { FindingError, invalidCredentials, pending, terminal } from '../status/finding.ts';
import { selectorSchema } from '../kube/label-selector.ts';
import type { Context } from '../util/context.ts';
import { keyOf, type ObjectRef } from '../util/object-key.ts';
import { describeIssue } from '../util/schema-issues.ts';
import { messageOf } from '../util/text.ts';
import { admits, allowedBy, allowedNamespacesSchema, type Labels } from './allowed-namespaces.ts';
import { infrastructureGroup } from './definition.ts';
import { InstalledKind } from './installed-kind.ts';

const identitySchema = z.object({
  metadata: metadataSchema,
  spec: z
    .looseObject({ allowedNamespaces: allowedNamespacesSchema, namespaceSelector: selectorSchema })
    .default({}),
});

const namespaceSchema = z.object({
  metadata: metadataSchema.extend({ labels: z.record(z.string(), z.string()).default({}) }),
});

type Identity = z.infer<typeof identitySchema>;

/** Cluster API's identities. A kind is watched, and needs RBAC, only once a check names it. */
export class IdentityStore implements IdentitySource {
  readonly #readers = new DependencyIndex();
  readonly #kinds = new Map<string, InstalledKind<Identity>>();
  #namespaces: WatchCache<z.infer<typeof namespaceSchema>> | undefined;
  readonly #running: Promise<void>[] = [];
  readonly #client: KubeClient;

  constructor(
    private readonly scope: { client: KubeClient; namespace: string | undefined },
    private readonly context: Context,
    private readonly onChange: OnCredentials,
  ) {
    this.#client = scope.client.withOwnSockets();
  }

  async read<Spec>(
    check: { namespace: string; name: string },
    kind: IdentityKind<Spec>,
    { namespace, name }: ObjectRef,
  ): Promise<Spec> {
    const key = keyOf({ name, namespace: kind.scope === 'Cluster' ? undefined : namespace });
    const subject = `${kind.kind} ${key}`;
    const installed = this.#watch(kind);
    await installed.readable().catch(unreadable(subject));
    this.#readers.add(keyOf(check), subject);

    const identity = installed.objects?.get(key);
    if (!identity) {
      const within = kind.scope === 'Namespaced' && this.scope.namespace;
      const advice = within ? `Create it in ${within}, the one namespace watched.` : 'Create it.';
      throw new FindingError(pending('IdentityNotFound', `${subject} is not there`, { advice }));
    }
    const { allowedNamespaces, namespaceSelector } = identity.spec;
    const allowed = kind.hasNamespaceSelector ? allowedBy(namespaceSelector) : allowedNamespaces;
    const verdict = admits(allowed, check.namespace, kind);
    if (!(typeof verdict === 'boolean' ? verdict : verdict(await this.#labelsOf(check)))) {
      const message = `${subject} does not allow namespace ${check.namespace}`;
      const advice = kind.hasNamespaceSelector
        ? 'Label it to match the namespaceSelector, or use another identity.'
        : 'Add it to the allowedNamespaces, or use another identity.';
      throw new FindingError(
        terminal('IdentityNotAllowed', 'ERR_CONFIGURATION_PROBLEM', message, { advice }),
      );
    }
    const result = kind.spec.safeParse(identity.spec);
    if (result.success) return result.data;
    const problems = result.error.issues.map((issue) => describeIssue(issue, ['spec']).text);
    const message = `${subject} cannot be used: ${problems.join('; ')}`;
    throw new FindingError(invalidCredentials(message, { advice: 'Correct it, or use another.' }));
  }

  forget(checkKey: string): void {
    this.#readers.forget(checkKey);
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#running);
  }

  #watch(upstream: IdentityKind<unknown>): InstalledKind<Identity> {
    let installed = this.#kinds.get(upstream.kind);
    if (installed) return installed;
    installed = new InstalledKind(this.#client, {
      group: infrastructureGroup,
      upstream,
      namespace: upstream.scope === 'Cluster' ? undefined : this.scope.namespace,
      schema: identitySchema,
      onChange: (key, { before, after }) =>
        this.onChange(
          this.#readers.of(`${upstream.kind} ${key}`),
          !isDeepStrictEqual(before?.spec, after?.spec),
        ),
    });
    this.#kinds.set(upstream.kind, installed);
    this.#running.push(installed.run(this.context));
    return installed;
  }

  async #labelsOf(check: { namespace: string; name: string }): Promise<Labels> {
    if (!this.#namespaces) {
      const options = { resource: coreResource('namespaces'), metadataOnly: true };
      this.#namespaces = new WatchCache(this.#client, { ...options, schema: namespaceSchema });
      this.#namespaces.onChange(this.context.signal, (name, { before, after }) => {
        if (isDeepStrictEqual(before?.metadata.labels, after?.metadata.labels)) return;
        this.onChange(this.#readers.of(`Namespace ${name}`), true);
      });
      this.#running.push(this.#namespaces.run(this.context));
    }
    const subject = `Namespace ${check.namespace}`;
    await this.#namespaces.readable().catch(unreadable(subject));
    this.#readers.add(keyOf(check), subject);
    // With no labels to go by, a selector that only excludes would admit it.
    const namespace = this.#namespaces.get(check.namespace) ?? unreadable(subject)('not seen yet');
    return new Map(Object.entries(namespace.metadata.labels));
  }
}

const unreadable =
  (subject: string) =>
  (error: unknown): never => {
    const message = `Could not read ${subject}: ${messageOf(error)}`;
    throw new FindingError({ outcome: 'unreachable', reason: 'IdentityUnreadable', message });
  };
