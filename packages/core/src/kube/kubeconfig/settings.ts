// What a context means on the wire, with the files that it names read in.
import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import { proxyFor } from '../../util/proxy.ts';
import { messageOf } from '../../util/text.ts';
import type { KubeContext } from './context.ts';
import type { Headers, Tls } from './credential-cache.ts';
import { pluginOf, type Plugin } from './exec-plugin.ts';
import type { Cluster, User } from './file.ts';

export interface Settings {
  /** With its path, if any, and no slash at the end. */
  server: string;
  namespace: string;
  proxy: string | undefined;
  tls: Tls;
  headers: Headers;
  /** What hands out the credentials, where the files hold none. */
  issuer?: { plugin: Plugin } | { authProvider: NonNullable<User['auth-provider']> } | undefined;
}

export async function settingsOf({ cluster, user, namespace }: KubeContext): Promise<Settings> {
  const url = serverUrl(cluster.server);
  const server = url.origin + url.pathname.replace(/\/+$/, '');
  const common = { server, namespace, proxy: proxyOf(cluster, url), headers: impersonation(user) };
  // kubectl sends no credentials in the clear.
  if (url.protocol === 'http:') return { ...common, tls: {} };

  const tls = { ...(await trustOf(cluster)), ...(await keyPairOf(user)) };
  const Authorization = await authorizationOf(user);
  const { exec, 'auth-provider': authProvider } = user;
  if (exec && authProvider) throw new Error('its user has both exec and auth-provider');
  const plugin = exec && pluginOf(exec, cluster, tls.ca);
  // A token, a password or a certificate takes precedence over a plugin.
  const issuer =
    plugin && !Authorization && !tls.cert
      ? { plugin }
      : authProvider && !Authorization
        ? { authProvider }
        : undefined;
  const headers = { ...common.headers, ...(Authorization && { Authorization }) };
  return { ...common, tls, headers, issuer };
}

export function serverUrl(server: string | undefined): URL {
  if (!server) throw new Error('its cluster has no server');
  // As in kubectl, even where the cluster has a certificate authority.
  const url = server.includes('://') ? server : `http://${server}`;
  if (!/^https?:/i.test(url) || !URL.canParse(url))
    throw new Error(`server ${server} is not a URL`);
  return new URL(url);
}

function proxyOf(cluster: Cluster, server: URL): string | undefined {
  // As in kubectl, the environment's proxy is never used for loopback.
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(server.hostname);
  const proxy = cluster['proxy-url'] ?? (isLoopback ? undefined : proxyFor(server));
  if (proxy && !(/^(https?|socks\w*):\/\//i.test(proxy) && URL.canParse(proxy))) {
    const origin = cluster['proxy-url'] ? 'proxy-url' : "the environment's proxy";
    throw new Error(`${origin} is not an http, https or socks5 URL`);
  }
  return proxy;
}

async function trustOf(cluster: Cluster) {
  const ca = await inlineOrFile(cluster, 'certificate-authority');
  const rejectUnauthorized = !cluster['insecure-skip-tls-verify'];
  if (ca && !rejectUnauthorized) {
    throw new Error('it has both certificate-authority and insecure-skip-tls-verify');
  }
  if (ca !== undefined && !ca.includes('-----BEGIN CERTIFICATE-----')) {
    throw new Error('certificate-authority holds no PEM certificate');
  }
  return { ca, rejectUnauthorized, servername: cluster['tls-server-name'] };
}

async function keyPairOf(user: User): Promise<{ cert?: string; key?: string }> {
  const cert = await inlineOrFile(user, 'client-certificate');
  if (cert === undefined) return {};
  const key = await inlineOrFile(user, 'client-key');
  if (!cert || !key) throw new Error('client-certificate or client-key is missing or empty');
  try {
    createSecureContext({ cert, key, ca: [] });
  } catch (error) {
    const message = `client-certificate and client-key are not a PEM pair: ${messageOf(error)}`;
    throw new Error(message, { cause: error });
  }
  return { cert, key };
}

async function inlineOrFile<Field extends string>(
  entry: Partial<Record<NoInfer<Field | `${Field}-data`>, string | undefined>>,
  field: Field,
): Promise<string | undefined> {
  const [file, data] = [entry[field], entry[`${field}-data`]];
  if (file && data) throw new Error(`it has both ${field} and ${field}-data`);
  return file ? readFile(file, 'utf8') : data;
}

async function authorizationOf(user: User): Promise<string | undefined> {
  const token = await tokenOf(user);
  const { username, password = '' } = user;
  if (token && username) throw new Error('its user has both a token and a username');
  if (token) return `Bearer ${token}`;
  return username && `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

/** The file wins, and `token` stands in while the file can't be read. */
async function tokenOf({ token, tokenFile }: User): Promise<string | undefined> {
  if (!tokenFile) return token?.trim();
  try {
    const stored = (await readFile(tokenFile, 'utf8')).trim();
    if (!stored) throw new Error(`the tokenFile ${tokenFile} is empty`);
    return stored;
  } catch (error) {
    if (!token) throw error;
    return token.trim();
  }
}

function impersonation(user: User): Headers {
  const extra = Object.entries(user['as-user-extra'] ?? {}).map(([key, values]) => {
    return [`Extra-${encodeURIComponent(key)}`, values] as const;
  });
  const given = [['Uid', user['as-uid']], ['Group', user['as-groups']], ...extra] as const;
  const headers = [['User', user.as] as const, ...given].filter(([, value]) => value?.length);
  if (headers.length > 0 && !user.as) {
    throw new Error('as-uid, as-groups and as-user-extra need a user in "as"');
  }
  // Node writes a header's characters as single bytes, and the API server reads UTF-8.
  const utf8 = (value = '') => Buffer.from(value).toString('latin1');
  return Object.fromEntries(
    headers.map(([name, value]) => [`Impersonate-${name}`, [value].flat().map(utf8)]),
  );
}
