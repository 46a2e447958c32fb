import { request as httpRequest, type Agent, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { createInterface } from 'node:readline';
import { json, text } from 'node:stream/consumers';
import { parseRetryAfter } from '../util/backoff.ts';
import { sleep, systemClock, type Clock } from '../util/clock.ts';
import { RemoteClock } from '../util/remote-clock.ts';
import { TimeoutError, withTimeout } from '../util/timeout.ts';
import { ApiError, hasStatus } from './api-error.ts';
import { Connection } from './connection.ts';
import type { KubeConfigLike } from './kube-config-like.ts';
import { Identity, type Route } from './kubeconfig/identity.ts';

/** The name under which `managedFields` records Bellwether's writes. */
export const fieldManager = 'bellwether';

const defaultTimeoutMs = 15_000;
/** As in client-go. */
const maxThrottledRetries = 10;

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
  readonly #connection = new Connection();

  private constructor(
    private readonly identity: Identity,
    private readonly clock: Clock,
    readonly server: string,
    /** The pod's own namespace, or that of the kubeconfig's context. */
    readonly namespace: string,
    /** The API server's time, on which the times in its objects are. */
    readonly serverClock: RemoteClock,
  ) {}

  /**
   * Reads the kubeconfig and its keys, and opens no socket. Throws a UsageError if they are bad.
   * It takes a file's path, or a `KubeConfig` of `@kubernetes/client-node`. Without `context`, it
   * uses the current one.
   */
  static async connect(
    kubeconfig?: string | KubeConfigLike,
    clock: Clock = systemClock,
    { context }: { context?: string | undefined } = {},
  ): Promise<KubeClient> {
    const identity = await (typeof kubeconfig === 'object'
      ? Identity.fromLibrary(kubeconfig, context, clock)
      : Identity.fromFiles(kubeconfig, context, clock));
    const { server, namespace } = identity.settings;
    return new KubeClient(identity, clock, server, namespace, new RemoteClock(clock));
  }

  /**
   * A client whose requests never queue behind this one's. It shares the credentials, and its idle
   * sockets close by themselves, so it is cheap to make one for a task and drop it.
   */
  withOwnSockets(): KubeClient {
    return new KubeClient(this.identity, this.clock, this.server, this.namespace, this.serverClock);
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
    const { clock } = this;
    const timeoutMs = request.timeoutMs ?? defaultTimeoutMs;
    const deadline = clock.elapsed() + timeoutMs;
    try {
      return await withTimeout({ ...request, clock, timeoutMs }, async (signal) =>
        read(await this.#openWhenAdmitted(request, deadline, signal)),
      );
    } catch (error) {
      if (error instanceof TimeoutError) this.#connection.dropIdleSockets();
      throw error;
    }
  }

  /** Waits out each `Retry-After` that ends before the call's own deadline. */
  async #openWhenAdmitted(
    request: Request,
    deadline: number,
    signal: AbortSignal,
  ): Promise<IncomingMessage> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.#open(request, signal);
      } catch (error) {
        if (!(error instanceof Throttled)) throw error;
        const delayMs = parseRetryAfter(error.retryAfter, this.clock.now()) ?? 0;
        const isInTime = this.clock.elapsed() + delayMs < deadline;
        if (!isInTime || retries === maxThrottledRetries) {
          throw Object.assign(error.refusal, { retryAfterMs: delayMs });
        }
        await sleep(this.clock, delayMs, signal);
        signal.throwIfAborted();
      }
    }
  }

  /** Tries a second time if the first met a stale socket, or an identity that has been replaced. */
  async #open(request: Request, signal: AbortSignal): Promise<IncomingMessage> {
    const sendBy = async (route: Route) => {
      const sentAt = this.clock.elapsed();
      const reply = await send(route, await this.#connection.agentFor(route), request, signal);
      this.serverClock.onReply(reply.headers.date, sentAt);
      return reply;
    };
    const route = await this.identity.route();
    try {
      return await sendBy(route);
    } catch (error) {
      if (signal.aborted || error instanceof Throttled) throw error;
      if (error instanceof ApiError && !hasStatus(error, 401, 403)) throw error;
      const isStale = error instanceof StaleSocketError;
      if (isStale) this.#connection.dropIdleSockets();
      const fresh = await this.identity.routeAfter(route, { rejected: hasStatus(error, 401) });
      if (!fresh && !isStale) throw error;
      return sendBy(fresh ?? route);
    }
  }
}

class StaleSocketError extends Error {}

/** A 429 that asks for the same request again later. */
class Throttled extends Error {
  constructor(
    readonly refusal: ApiError,
    readonly retryAfter: string,
  ) {
    super(refusal.message);
  }
}

async function send(
  route: Route,
  agent: Agent,
  request: Request,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  signal.throwIfAborted();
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
    const outgoing = open(url, { method, headers, agent, signal }, resolve);
    outgoing.on('error', (error) => {
      reject(outgoing.reusedSocket ? new StaleSocketError(error.message) : error);
    });
    outgoing.end(payload);
  });
  const status = reply.statusCode ?? 0;
  if (status >= 200 && status <= 299) return reply;

  const said = await text(reply);
  const refusal = ApiError.fromBody(status, said);
  const retryAfter = reply.headers['retry-after'];
  // A disruption budget refuses with a Status, and what to do then is for the drain to decide.
  // API Priority and Fairness refuses in plain text. Its headers tell nothing: every reply has them.
  const isBudgets = request.path.endsWith('/eviction') && said.trimStart().startsWith('{');
  throw status === 429 && retryAfter && !isBudgets ? new Throttled(refusal, retryAfter) : refusal;
}

export interface ClusterOptions {
  kubeconfig: string | undefined;
  context?: string | undefined;
}

/** The client for `--kubeconfig` and `--context`. */
export const connectTo = ({ kubeconfig, context }: ClusterOptions, clock: Clock) =>
  KubeClient.connect(kubeconfig, clock, { context });
