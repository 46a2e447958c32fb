import type { KubeClient } from '../kube/client.ts';
import type { KubeObject } from '../kube/resource.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import type { ClusterApi, IdentityKind, IdentityReader } from '../provider/binding.ts';
import type { CheckSpec } from '../provider/kind.ts';
import type { Context } from '../util/context.ts';
import { keyOf, type ObjectRef } from '../util/object-key.ts';
import { abortable } from '../util/timeout.ts';
import {
  ambientNotAllowed,
  missingSecret,
  readSecret,
  type CredentialSource,
} from './credentials.ts';
import { SecretStore } from './secret-store.ts';
import type { StoredCheck } from './stored-check.ts';

/** The identities that a `credentialsRef` may name in place of a Secret. */
export interface IdentitySource {
  /** Gives the identity's spec, if it admits the check's namespace. Rejects with a FindingError. */
  read<Spec>(
    check: { namespace: string; name: string },
    kind: IdentityKind<Spec>,
    ref: ObjectRef,
  ): Promise<Spec>;
  forget(checkKey: string): void;
  stopped(): Promise<void>;
}

/** `hasChanged` is false if only the object's metadata has. */
export type OnCredentials = (checkKeys: readonly string[], hasChanged: boolean) => void;

export interface SourceParts<Spec extends CheckSpec, Credentials> {
  client: KubeClient;
  secretStubs: Pick<WatchCache<KubeObject>, 'onChange'>;
  clusterApi: ClusterApi<Spec, Credentials>;
  watchIdentities(context: Context, onChange: OnCredentials): IdentitySource;
  /** With `--cluster-api`: whether the check is the one that Bellwether makes for an object. */
  isBound?: ((check: StoredCheck<Spec>) => Promise<boolean>) | undefined;
  flags: { namespace: string | undefined; ambientNamespaces: readonly string[] };
}

/** The trust rules in a cluster: what a check of a namespace may take its credentials from. */
export class CredentialSources<Spec extends CheckSpec, Credentials> {
  readonly #secrets: SecretStore;
  readonly #identities: IdentitySource;

  /** `onChange` tells of the checks whose credentials may have changed. */
  constructor(
    private readonly parts: SourceParts<Spec, Credentials>,
    context: Context,
    onChange: OnCredentials,
  ) {
    this.#secrets = new SecretStore({ client: parts.client, namespace: parts.flags.namespace });
    this.#identities = parts.watchIdentities(context, onChange);
    parts.secretStubs.onChange(context.signal, (key) => {
      void this.#secrets.refresh(key).then((change) => onChange(change.readers, change.hasChanged));
    });
  }

  for(
    stored: StoredCheck<Spec> & { spec: Spec },
    signal: AbortSignal,
  ): CredentialSource<Credentials> {
    const { flags, clusterApi, isBound } = this.parts;
    const { metadata: check, spec } = stored;
    const { namespace } = check;
    const allowsAmbient = flags.ambientNamespaces.includes(namespace);
    const reader: IdentityReader = {
      identity: (kind, ref) => abortable(this.#identities.read(check, kind, ref), signal),
      secret: async (ref, read) => {
        const name = keyOf(ref);
        const data =
          (await this.#secrets.read(keyOf(check), ref)) ?? missingSecret(name, 'Create it.');
        return readSecret(name, () => read(data));
      },
      // Whoever may make Cluster API's objects has the provider's own identity at work already.
      async assertMayUseAmbient() {
        if (allowsAmbient || (isBound && (await abortable(isBound(stored), signal)))) return;
        ambientNotAllowed(
          `${spec.credentialsRef?.kind ?? ''} ${spec.credentialsRef?.name ?? ''} has no Secret`,
        );
      },
    };
    const credentialsFrom = clusterApi.credentialsFrom?.bind(clusterApi);
    return {
      allowsAmbient,
      adviceIfMissing: `Create it in namespace ${namespace}.`,
      secret: (name) => this.#secrets.read(keyOf(check), { namespace, name }),
      identity:
        credentialsFrom &&
        (({ kind, name, ...ref }) =>
          credentialsFrom({ kind, name, namespace: ref.namespace ?? namespace }, spec, reader)),
    };
  }

  /** For a check that is gone, or that may now name other objects. */
  forget(checkKey: string): void {
    this.#secrets.forget(checkKey);
    this.#identities.forget(checkKey);
  }

  stopped(): Promise<void> {
    return this.#identities.stopped();
  }
}
