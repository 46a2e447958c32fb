import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
// The package's index would load every generated API class, some 70 MiB.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { getProxyForUrl } from 'proxy-from-env';
import * as z from 'zod';
import { messageOf } from '../util/text.ts';
import { UsageError } from '../util/usage-error.ts';
import type { KubeConfigLike } from './kube-config-like.ts';

const serviceAccountToken = '/var/run/secrets/kubernetes.io/serviceaccount/token';

export type KubeconfigSource = { files: readonly string[] } | { config: KubeConfigLike };

export interface Kubeconfig {
  config: KubeConfigLike;
  /** The files' text, to tell when they change. */
  text: string;
  server: string;
  namespace: string;
  /** The library ignores `tokenFile`, and holds a service account's token past a rotation. */
  tokenFile: string | undefined;
}

/** The files to read, the first taking precedence. None means the pod's service account. */
export function kubeconfigFiles(flag: string | undefined, env = process.env): string[] {
  if (flag) return [flag];
  const listed = env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const present = listed.filter((file) => existsSync(file));
  if (listed.length > 0) return present.length > 0 ? present : listed;
  if (env.KUBERNETES_SERVICE_HOST) return [];
  const usual = join(homedir(), '.kube', 'config');
  if (existsSync(usual)) return [usual];
  throw new UsageError('There is no kubeconfig. Pass --kubeconfig FILE, or set KUBECONFIG.');
}

/** A caller's KubeConfig is copied, so that switching its context moves no client to another cluster. */
export function kubeconfigSource(given: string | KubeConfigLike | undefined): KubeconfigSource {
  if (typeof given !== 'object') return { files: kubeconfigFiles(given) };
  const copy = Object.create(Object.getPrototypeOf(given) as object) as object;
  return { config: Object.assign(copy, given) };
}

export async function loadKubeconfig(source: KubeconfigSource): Promise<Kubeconfig> {
  if ('files' in source) return readKubeconfig(source.files);
  const { config } = source;
  const { cluster, namespace } = currentContextOf(config);
  return { config, text: '', server: cluster.server, namespace, tokenFile: undefined };
}

async function readKubeconfig(files: readonly string[]): Promise<Kubeconfig> {
  const parts = await Promise.all(files.map(readPart));
  const config = new KubeConfig();
  if (parts.length === 0) config.loadFromCluster();
  else {
    config.loadFromOptions({
      clusters: parts.flatMap((part) => part.config.clusters),
      users: parts.flatMap((part) => part.config.users),
      contexts: parts.flatMap((part) => part.config.contexts),
      currentContext: parts.map((part) => part.config.currentContext).find(Boolean),
    });
  }

  const { cluster, user, namespace } = currentContextOf(config);
  Object.assign(cluster, { proxyUrl: cluster.proxyUrl ?? proxyFor(cluster.server) });

  const tokenFiles = parts.map((part) => part.tokenFiles.get(user));
  return {
    config,
    text: parts.map((part) => part.text).join('\n'),
    server: cluster.server,
    namespace,
    tokenFile: parts.length === 0 ? serviceAccountToken : tokenFiles.find(Boolean),
  };
}

function currentContextOf(config: KubeConfigLike) {
  const context = config.getContextObject(config.getCurrentContext());
  const cluster = config.getCurrentCluster();
  if (!context) throw new Error('it has no current context; run "kubectl config use-context"');
  if (!cluster) throw new Error(`it has no cluster named ${context.cluster}`);
  if (!URL.canParse(cluster.server)) throw new Error(`server ${cluster.server} is not a URL`);
  if (context.user && !config.getCurrentUser()) {
    throw new Error(`it has no user named ${context.user}`);
  }
  return { cluster, user: context.user, namespace: context.namespace?.trim() ?? 'default' };
}

export function unusableKubeconfig(source: KubeconfigSource, error: unknown): UsageError {
  // After its first line, a YAML error quotes the file, which holds keys.
  const [cause] = messageOf(error).split('\n');
  if ('config' in source) return new UsageError(`Cannot use the given KubeConfig: ${cause ?? ''}.`);
  const { files } = source;
  const what =
    files.length > 0 ? `the kubeconfig ${files.join(', ')}` : "the pod's service account";
  return new UsageError(
    `Cannot use ${what}: ${cause ?? ''}. Fix it, or pass another --kubeconfig.`,
  );
}

async function readPart(file: string) {
  const text = await readFile(file, 'utf8');
  if (text.trim() === '') throw new Error('it is empty');
  const config = new KubeConfig();
  config.loadFromString(text);
  config.makePathsAbsolute(dirname(file));
  return { config, text, tokenFiles: await tokenFilesByUser(file, text) };
}

async function tokenFilesByUser(file: string, text: string): Promise<Map<string, string>> {
  if (!text.includes('tokenFile')) return new Map();
  const { parse } = await import('yaml');
  const user = z.object({ tokenFile: z.string().optional() }).nullish();
  const users = z.object({ users: z.array(z.object({ name: z.string(), user })).nullish() });
  return new Map(
    users
      .parse(parse(text))
      .users?.flatMap(({ name, user }) =>
        user?.tokenFile ? [[name, resolve(dirname(file), user.tokenFile)] as const] : [],
      ),
  );
}

/** As in kubectl, loopback never goes through a proxy. */
function proxyFor(server: string): string | undefined {
  if (/^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(server).hostname)) return undefined;
  return getProxyForUrl(server) || undefined;
}
