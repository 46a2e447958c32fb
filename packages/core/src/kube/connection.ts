import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent, type AgentOptions } from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';
import type { Route } from './kubeconfig/identity.ts';

// `timeout` closes idle sockets only, so a client that is dropped needs no closing.
const pooling = { keepAlive: true, maxSockets: 48, timeout: 30_000 };

type Transport = Pick<Route, 'server' | 'proxy' | 'tls'>;

/** One client's kept-alive sockets to the API server. It costs nothing until its first request. */
export class Connection {
  #pool: { transport: Transport; agent: HttpAgent } | undefined;

  async agentFor({ server, proxy, tls }: Route): Promise<HttpAgent> {
    const transport = { server, proxy, tls };
    const create = await agentFactory(transport);
    if (this.#pool && isDeepStrictEqual(this.#pool.transport, transport)) return this.#pool.agent;
    // Requests under way finish on the old identity; their sockets are then closed.
    if (this.#pool) Object.assign(this.#pool.agent, { keepAlive: false });
    this.dropIdleSockets();
    this.#pool = { transport, agent: create({ ...pooling, ...tls, ...nameCheck(tls.servername) }) };
    return this.#pool.agent;
  }

  /** When one pooled socket turns out to be dead, so as a rule are the others. */
  dropIdleSockets(): void {
    const idle = Object.values(this.#pool?.agent.freeSockets ?? {});
    for (const socket of idle.flat()) socket?.destroy();
  }
}

async function agentFactory({
  server,
  proxy,
}: Transport): Promise<(options: AgentOptions) => HttpAgent> {
  const isSecure = server.startsWith('https:');
  if (!proxy) return (options) => new (isSecure ? HttpsAgent : HttpAgent)(options);
  if (!proxy.startsWith('socks')) {
    return (options) => new (isSecure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
  }
  const { SocksProxyAgent } = await import('./kubeconfig/socks.ts');
  return (options) => {
    // Go leaves it to the proxy to resolve names. This agent's own `timeout` would cut a quiet watch.
    const agent = new SocksProxyAgent(proxy.replace(/^socks5:/, 'socks5h:'), options);
    return Object.assign(agent, { timeout: null });
  };
}

/** An address may be `tls-server-name`, but TLS can't carry it as a name. */
function nameCheck(name: string | undefined): AgentOptions {
  if (!name || !isIP(name)) return {};
  return { servername: '', checkServerIdentity: (_, cert) => checkServerIdentity(name, cert) };
}
