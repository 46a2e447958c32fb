import { readFile } from 'node:fs/promises';
import type { Agent, OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '../util/clock.ts';
import { loadKubeconfig, type Kubeconfig, type KubeconfigSource } from './kubeconfig.ts';

const rereadAfterMs = 30_000;
const maxSockets = 48;

/** Where to send a request, and as whom. */
export interface Route {
  server: string;
  namespace: string;
  agent: Agent;
  headers: OutgoingHttpHeaders;
  auth: RequestOptions['auth'];
}

interface Loaded {
  route: Route;
  kubeconfig: Kubeconfig;
  /** What a pooled socket was made with. */
  transport: unknown;
  at: number;
}

/** Keeps sockets to the API server alive, and follows tokens and certificates as they are rotated. */
export class Connection {
  #loaded: Loaded | undefined;
  #loading: Promise<Route> | undefined;

  constructor(
    readonly source: KubeconfigSource,
    private readonly clock: Clock,
  ) {}

  async route(): Promise<Route> {
    const loaded = this.#loaded;
    if (loaded && this.clock.elapsed() - loaded.at < rereadAfterMs) return loaded.route;
    return this.reload();
  }

  /** Gives the same Route object if nothing has changed. `rejected` also reruns an exec plugin. */
  reload({ rejected = false } = {}): Promise<Route> {
    this.#loading ??= this.#load(rejected)
      .catch((error: unknown) => {
        // In the middle of a rotation a file may be missing, while the old identity still works.
        if (!this.#loaded) throw error;
        return this.#loaded.route;
      })
      .finally(() => (this.#loading = undefined));
    return this.#loading;
  }

  /** When one pooled socket turns out to be dead, so as a rule are the others. */
  dropIdleSockets(agent = this.#loaded?.route.agent): void {
    for (const socket of Object.values(agent?.freeSockets ?? {}).flat()) socket?.destroy();
  }

  async #load(rejected: boolean): Promise<Route> {
    const before = this.#loaded;
    const read = await loadKubeconfig(this.source);
    // The old instance holds an exec plugin's token, which is slow to get again.
    const kubeconfig =
      !rejected && before?.kubeconfig.text === read.text ? before.kubeconfig : read;

    const options: RequestOptions & { headers: OutgoingHttpHeaders } = { headers: {} };
    await kubeconfig.config.applyToHTTPSOptions(options);
    const { headers, auth, ca, cert, key } = options;
    if (kubeconfig.tokenFile) {
      headers.Authorization = `Bearer ${(await readFile(kubeconfig.tokenFile, 'utf8')).trim()}`;
    }

    const transport = { cluster: kubeconfig.config.getCurrentCluster(), ca, cert, key };
    const agent =
      before && isDeepStrictEqual(before.transport, transport)
        ? before.route.agent
        : this.#replaceAgent(options.agent as Agent);
    const unchanged =
      before?.route.agent === agent &&
      before.route.auth === auth &&
      isDeepStrictEqual(before.route.headers, headers);
    const { server, namespace } = kubeconfig;
    const route = unchanged ? before.route : { server, namespace, agent, headers, auth };
    this.#loaded = { route, kubeconfig, transport, at: this.clock.elapsed() };
    return route;
  }

  #replaceAgent(agent: Agent): Agent {
    const old = this.#loaded?.route.agent;
    // Requests under way finish on the old identity; their sockets are then closed.
    if (old) this.dropIdleSockets(Object.assign(old, { keepAlive: false }));
    // The library's agent knows proxies and TLS, but is made for one request.
    return Object.assign(agent, { keepAlive: true, maxSockets });
  }
}
