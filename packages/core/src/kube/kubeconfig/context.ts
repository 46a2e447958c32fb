// client-go's loading rules: which files count, and which cluster and user they choose.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { messageOf } from '../../util/text.ts';
import { UsageError } from '../../util/usage-error.ts';
import { readKubeconfigFile, type Cluster, type User } from './file.ts';

const serviceAccount = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface KubeContext {
  cluster: Cluster;
  user: User;
  namespace: string;
}

export const noCurrentContext = 'it has no current context; run "kubectl config use-context"';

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

/** The first file that has an entry gives all of it. Entries that are not in use are not judged. */
export async function readContext(paths: readonly string[], wanted?: string): Promise<KubeContext> {
  if (paths.length === 0) return serviceAccountContext(wanted);
  const files = await Promise.all(
    paths.map((path) =>
      readKubeconfigFile(path).catch((error: unknown) => {
        throw paths.length > 1 ? new Error(`in ${path}, ${messageOf(error)}`) : error;
      }),
    ),
  );
  if (
    files.every((file) => !file.currentContext && file.contexts.size + file.clusters.size === 0)
  ) {
    throw new Error('it is empty');
  }
  const name = wanted ?? files.map((file) => file.currentContext).find(Boolean);
  if (!name) throw new Error(noCurrentContext);
  const context = files.map((file) => file.contexts.get(name)).find(Boolean);
  if (!context) throw new Error(`it has no context named ${name}`);
  const cluster = files.map((file) => file.clusters.get(context.cluster ?? '')).find(Boolean);
  if (!cluster) throw new Error(`it has no cluster named ${context.cluster ?? '""'}`);
  const user = files.map((file) => file.users.get(context.user ?? '')).find(Boolean);
  if (!user && context.user) throw new Error(`it has no user named ${context.user}`);
  return { cluster, user: user ?? {}, namespace: context.namespace ?? 'default' };
}

async function serviceAccountContext(wanted: string | undefined): Promise<KubeContext> {
  if (wanted) throw new Error(`it has no context named ${wanted}`);
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  const namespace = await readFile(`${serviceAccount}/namespace`, 'utf8').catch(() => 'default');
  return {
    cluster: {
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      'certificate-authority': `${serviceAccount}/ca.crt`,
    },
    user: { tokenFile: `${serviceAccount}/token` },
    namespace: namespace.trim(),
  };
}
