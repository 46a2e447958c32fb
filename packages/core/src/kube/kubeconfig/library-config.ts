// Credentials from a `KubeConfig` of `@kubernetes/client-node`.
import type { RequestOptions } from 'node:https';
import type { KubeConfigLike } from '../kube-config-like.ts';
import { noCurrentContext } from './context.ts';
import type { Credential, Headers } from './credential-cache.ts';
import { serverUrl, type Settings } from './settings.ts';

/** The library tells no expiry, and keeps what is slow to get. */
const askAgainMs = 30_000;

/** A copy, so that switching the caller's context moves no client to another cluster. */
export function copyOf(config: KubeConfigLike): KubeConfigLike {
  return Object.assign(Object.create(Object.getPrototypeOf(config) as object) as object, config);
}

export function settingsIn(config: KubeConfigLike): Settings {
  const context = config.getContextObject(config.getCurrentContext());
  const cluster = config.getCurrentCluster();
  if (!context) throw new Error(noCurrentContext);
  if (!cluster) throw new Error(`it has no cluster named ${context.cluster}`);
  if (context.user && !config.getCurrentUser()) {
    throw new Error(`it has no user named ${context.user}`);
  }
  const server = serverUrl(cluster.server).href.replace(/\/+$/, '');
  const namespace = context.namespace?.trim() ?? 'default';
  return { server, namespace, proxy: cluster.proxyUrl, tls: {}, headers: {} };
}

export async function credentialIn(config: KubeConfigLike): Promise<Credential> {
  const options: RequestOptions & { headers: Headers } = { headers: {} };
  await config.applyToHTTPSOptions(options);
  const { headers, auth, ca, cert, key, rejectUnauthorized, servername } = options;
  if (auth) headers.Authorization ??= `Basic ${Buffer.from(auth).toString('base64')}`;
  const given = Object.entries({ ca, cert, key, rejectUnauthorized, servername });
  const tls = Object.fromEntries(given.filter(([, value]) => value !== undefined));
  return { headers, tls, lifetimeMs: () => askAgainMs };
}
