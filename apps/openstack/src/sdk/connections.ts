import { lookup } from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { createSecureContext, rootCertificates } from 'node:tls';
import { proxyFor } from '@bellwether/core/provider';
import { Agent, ProxyAgent, type Dispatcher } from 'undici';
import { assertSafeToProxy, guardedLookup, type Resolve } from './guard.ts';

export interface Trust {
  verify: boolean;
  /** PEM certificates to trust beside the usual ones. */
  ca?: string | undefined;
  /** A PEM certificate and its key, to show to the server. */
  client?: { cert: string; key: string } | undefined;
}

/** Each set of certificates has a pool, and they come and go with Secrets. */
const maxPools = 256;
// Idle connections close before a cloud's load balancers would drop them without a word.
const pooling = { keepAliveTimeout: 30_000, keepAliveMaxTimeout: 60_000 };

const resolve: Resolve = (host) => lookup(host, { all: true });
const pools = new Map<string, Dispatcher>();

/** The kept-alive pool for a URL. It follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export async function poolFor(url: URL, trust: Trust): Promise<Dispatcher> {
  const proxy = proxyFor(url);
  if (proxy) await assertSafeToProxy(url.hostname, resolve);

  const key = JSON.stringify([proxy, trust.verify, trust.ca, trust.client]);
  const pool = pools.get(key) ?? createPool(proxy, trust);
  // The map is in order of last use. A dropped pool's connections end when they fall idle.
  pools.delete(key);
  pools.set(key, pool);
  const [oldest] = pools.keys();
  if (oldest && pools.size > maxPools) pools.delete(oldest);
  return pool;
}

function createPool(proxy: string | undefined, { verify, ca, client }: Trust): Dispatcher {
  const certificates = { ...client, ...(ca && { ca: [...usualAuthorities(), ca] }) };
  const tls = {
    rejectUnauthorized: verify,
    ...((ca ?? client) && { secureContext: createSecureContext(certificates) }),
  };
  return proxy
    ? new ProxyAgent({ ...pooling, uri: proxy, requestTls: tls })
    : new Agent({ ...pooling, connect: { ...tls, lookup: guardedLookup(resolve) } });
}

/** Node drops these as soon as it is given a `ca`. */
function usualAuthorities(): readonly string[] {
  try {
    return [...rootCertificates, readFileSync(process.env.NODE_EXTRA_CA_CERTS ?? '', 'utf8')];
  } catch {
    // It is not set, or Node has warned of it at start.
    return rootCertificates;
  }
}
