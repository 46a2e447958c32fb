// Connection pools to a cloud that outlive the SDKs' clients.
import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';
import { proxyFor } from '../util/proxy.ts';

// Idle connections close before a cloud's load balancers would drop them without a word.
const pooling = { keepAlive: true, timeout: 60_000 };
const pools = new Map<string, HttpAgent>();

/** The pool for a URL. It follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export function agentFor(url: string): HttpAgent {
  const proxy = proxyFor(new URL(url));
  const isSecure = url.startsWith('https:');
  const key = JSON.stringify([isSecure, proxy]);
  const pool = pools.get(key) ?? createPool(isSecure, proxy);
  pools.set(key, pool);
  return pool;
}

function createPool(isSecure: boolean, proxy: string | undefined): HttpAgent {
  if (proxy) return new (isSecure ? HttpsProxyAgent : HttpProxyAgent)({ ...pooling, proxy });
  return new (isSecure ? HttpsAgent : HttpAgent)(pooling);
}
