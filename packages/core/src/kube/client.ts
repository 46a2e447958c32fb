import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { createInterface } from 'node:readline';
import { json, text } from 'node:stream/consumers';
import { systemClock, type Clock } from '../util/clock.ts';
import { TimeoutError, withTimeout } from '../util/timeout.ts';
import { ApiError, hasStatus } from './api-error.ts';
import { Connection, type Route } from './connection.ts';
import type { KubeConfigLike } from './kube-config-like.ts';
import { kubeconfigSource, unusableKubeconfig } from './kubeconfig.ts';

/** The name under which `managedFields` records Bellwether's writes. */
export const fieldManager = 'bellwether';

const patchTypes = {
  json: 'application/json-patch+json',
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
};

export interface RequestOptions {
  query?: Record<string, string | undefined>;
  accept?: string | undefined;
  /** Leave it out of a write that a shutdown should let finish. */
  signal?: AbortSignal;
  timeoutMs?: number;
}

interface Request extends RequestOptions {
  method: string;
  path: string;
  body?: unknown;
  contentType?: string;
}

/** JSON calls to the API server. Replies are `unknown`: the caller parses what it needs. */
export class KubeClient {
  private constructor(
    private readonly connection: Connection,
    private readonly clock: Clock,
    readonly server: string,
    /** The pod's own namespace, or that of the kubeconfig's context. */
    readonly namespace: string,
  ) {}

  /**
   * Reads the kubeconfig and its keys, and opens no socket. Throws a UsageError if they are bad.
   * It takes a file's path, or a `KubeConfig` of `@kubernetes/client-node` in its current context.
   */
  static async connect(
    kubeconfig?: string | KubeConfigLike,
    clock: Clock = systemClock,
  ): Promise<KubeClient> {
    const connection = new Connection(kubeconfigSource(kubeconfig), clock);
    const { server, namespace } = await connection.route().catch((error: unknown) => {
      throw unusableKubeconfig(connection.source, error);
    });
    return new KubeClient(connection, clock, server, namespace);
  }

  /** A client whose requests never queue behind this one's. */
  withOwnSockets(): KubeClient {
    const connection = new Connection(this.connection.source, this.clock);
    return new KubeClient(connection, this.clock, this.server, this.namespace);
  }

  get(path: string, options?: RequestOptions): Promise<unknown> {
    return this.#call({ method: 'GET', path, ...options });
  }

  async getIfPresent(path: string, options?: RequestOptions): Promise<unknown> {
    return this.get(path, options).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
    });
  }

  create(path: string, body: object, options?: RequestOptions): Promise<unknown> {
    return this.#call({ method: 'POST', path, body, ...options });
  }

  patch(
    path: string,
    type: keyof typeof patchTypes,
    body: object,
    options?: RequestOptions,
  ): Promise<unknown> {
    return this.#call({ method: 'PATCH', path, body, contentType: patchTypes[type], ...options });
  }

  delete(path: string, body: object, options?: RequestOptions): Promise<unknown> {
    return this.#call({ method: 'DELETE', path, body, ...options });
  }

  /** Hands over each line of a watch until the server ends it, or `timeoutMs` has passed. */
  async stream(
    path: string,
    options: RequestOptions,
    onItem: (item: unknown) => void,
  ): Promise<void> {
    await this.#exchange({ method: 'GET', path, ...options }, async (input) => {
      try {
        for await (const line of createInterface({ input })) if (line) onItem(JSON.parse(line));
      } finally {
        if (!input.complete) input.destroy();
      }
    });
  }

  #call(request: Request): Promise<unknown> {
    return this.#exchange(request, json);
  }

  async #exchange<T>(request: Request, read: (reply: IncomingMessage) => Promise<T>): Promise<T> {
    const limits = { clock: this.clock, timeoutMs: 15_000, ...request };
    try {
      return await withTimeout(limits, async (signal) => read(await this.#open(request, signal)));
    } catch (error) {
      if (error instanceof TimeoutError) this.connection.dropIdleSockets();
      throw error;
    }
  }

  /** Tries a second time if the first met a stale socket, or an identity that has been replaced. */
  async #open(request: Request, signal: AbortSignal): Promise<IncomingMessage> {
    const route = await this.connection.route();
    try {
      return await send(route, request, signal);
    } catch (error) {
      if (signal.aborted || (error instanceof ApiError && !hasStatus(error, 401, 403))) throw error;
      if (error instanceof StaleSocketError) this.connection.dropIdleSockets();
      const fresh = await this.connection.reload({ rejected: hasStatus(error, 401) });
      if (fresh === route && !(error instanceof StaleSocketError)) throw error;
      return send(fresh, request, signal);
    }
  }
}

class StaleSocketError extends Error {}

async function send(route: Route, request: Request, signal: AbortSignal): Promise<IncomingMessage> {
  const { method, body } = request;
  const url = new URL(route.server + request.path);
  for (const [name, value] of Object.entries(request.query ?? {})) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  const payload = body === undefined ? undefined : JSON.stringify(body);
  const headers = {
    ...route.headers,
    // The API server takes the field manager's name from this.
    'User-Agent': fieldManager,
    Accept: request.accept ?? 'application/json',
    ...(payload && {
      'Content-Type': request.contentType ?? 'application/json',
      'Content-Length': Buffer.byteLength(payload),
    }),
  };

  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    const open = url.protocol === 'https:' ? httpsRequest : httpRequest;
    const { agent, auth } = route;
    const outgoing = open(url, { method, headers, agent, auth, signal }, resolve);
    outgoing.on('error', (error) => {
      reject(outgoing.reusedSocket ? new StaleSocketError(error.message) : error);
    });
    outgoing.end(payload);
  });
  const status = reply.statusCode ?? 0;
  if (status < 200 || status > 299) throw ApiError.fromBody(status, await text(reply));
  return reply;
}
