import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '../../util/clock.ts';
import { messageOf, oneLine } from '../../util/text.ts';
import { UsageError } from '../../util/usage-error.ts';
import type { KubeConfigLike } from '../kube-config-like.ts';
import { kubeconfigFiles, readContext } from './context.ts';
import { CredentialCache, type Credential } from './credential-cache.ts';
import { locatePlugin, runPlugin } from './exec-plugin.ts';
import { copyOf, credentialIn, settingsIn } from './library-config.ts';
import { settingsOf, type Settings } from './settings.ts';

const rereadAfterMs = 30_000;

/** Where to send a request, and as whom. */
export interface Route extends Pick<Settings, 'server' | 'proxy' | 'tls' | 'headers'> {
  credential: Credential | undefined;
}

interface Loaded {
  settings: Settings;
  credentials: CredentialCache | undefined;
}

/** Follows a kubeconfig's tokens and certificates as they are rotated. Clients share one. */
export class Identity {
  #loadedAt: number;
  #loading: Promise<void> | undefined;

  private constructor(
    private loaded: Loaded,
    private readonly load: (before: Loaded) => Promise<Loaded>,
    private readonly clock: Clock,
  ) {
    this.#loadedAt = clock.elapsed();
  }

  /** Runs no exec plugin: one that is in trouble for a moment must not end or hold up a start. */
  static async fromFiles(
    flag: string | undefined,
    context: string | undefined,
    clock: Clock,
  ): Promise<Identity> {
    const files = kubeconfigFiles(flag);
    const load = async (before?: Loaded): Promise<Loaded> => {
      const settings = await settingsOf(await readContext(files, context));
      const isSame =
        before?.settings.server === settings.server &&
        isDeepStrictEqual(before.settings.issuer, settings.issuer);
      return {
        settings,
        credentials: isSame ? before.credentials : await cacheFor(settings, clock),
      };
    };
    try {
      return new Identity(await load(), load, clock);
    } catch (error) {
      const what =
        files.length > 0 ? `the kubeconfig ${files.join(', ')}` : "the pod's service account";
      const cause = oneLine(messageOf(error));
      throw new UsageError(`Cannot use ${what}: ${cause}. Fix it, or pass another --kubeconfig.`);
    }
  }

  static async fromLibrary(
    given: KubeConfigLike,
    context: string | undefined,
    clock: Clock,
  ): Promise<Identity> {
    const config = copyOf(given);
    if (context) Object.assign(config, { currentContext: context });
    try {
      const credentials = new CredentialCache('signing in', () => credentialIn(config), clock);
      const loaded = { settings: settingsIn(config), credentials };
      await credentials.get();
      return new Identity(loaded, () => Promise.resolve(loaded), clock);
    } catch (error) {
      throw new UsageError(`Cannot use the given KubeConfig: ${oneLine(messageOf(error))}.`);
    }
  }

  get settings(): Settings {
    return this.loaded.settings;
  }

  async route(): Promise<Route> {
    if (this.clock.elapsed() - this.#loadedAt >= rereadAfterMs) await this.#reload();
    const { settings, credentials } = this.loaded;
    return routeOf(settings, await credentials?.get());
  }

  /** Another route than the one that failed, if there is one. `rejected` also reruns a plugin. */
  async routeAfter(failed: Route, { rejected }: { rejected: boolean }): Promise<Route | undefined> {
    await this.#reload();
    const { settings, credentials } = this.loaded;
    const credential = await (rejected
      ? credentials?.replace(failed.credential)
      : credentials?.get());
    const route = routeOf(settings, credential);
    return isDeepStrictEqual({ ...route, credential: failed.credential }, failed)
      ? undefined
      : route;
  }

  #reload(): Promise<void> {
    return (this.#loading ??= this.load(this.loaded)
      .then((loaded) => {
        this.loaded = loaded;
      })
      .catch(() => {
        // In the middle of a rotation a file may be missing, while the old identity still works.
      })
      .finally(() => {
        this.#loadedAt = this.clock.elapsed();
        this.#loading = undefined;
      }));
  }
}

function routeOf(
  { server, proxy, tls, headers }: Settings,
  credential: Credential | undefined,
): Route {
  return {
    server,
    proxy,
    tls: { ...tls, ...credential?.tls },
    headers: { ...headers, ...credential?.headers },
    credential,
  };
}

async function cacheFor({ server, issuer }: Settings, clock: Clock) {
  if (!issuer) return undefined;
  if ('plugin' in issuer) {
    const { plugin } = issuer;
    // Waiting does not install it.
    locatePlugin(plugin);
    const name = `the exec plugin ${plugin.command}`;
    return new CredentialCache(name, (signal) => runPlugin(plugin, signal), clock);
  }
  const { configFor } = await import('./auth-provider.ts');
  const config = configFor(server, issuer.authProvider);
  return new CredentialCache('the auth-provider', () => credentialIn(config), clock);
}
