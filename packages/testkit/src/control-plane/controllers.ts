import { join } from 'node:path';
import type { KeyPair } from '../certificates.ts';
import { freePort, LOOPBACK } from '../loopback.ts';
import type { Child } from '../process.ts';
import { waitFor } from '../wait.ts';
import { connect, type ApiClient } from './api-client.ts';
import { caFile, servingFlags } from './credentials.ts';
import { locate, retryOnTakenPort, startServer } from './servers.ts';

export const CONTROLLERS = ['kube-controller-manager', 'kube-scheduler'] as const;

const managerFlags = (dir: string) => [
  `--root-ca-file=${caFile(dir)}`,
  // It would create this folder under /usr.
  `--flex-volume-plugin-dir=${join(dir, 'volume-plugins')}`,
  // A test's Nodes send no heartbeats, and an emulated one's come late.
  '--node-monitor-grace-period=24h',
  '--horizontal-pod-autoscaler-sync-period=1s',
];

export function startController(
  name: (typeof CONTROLLERS)[number],
  { dir, kubeconfig, tls }: { dir: string; kubeconfig: string; tls: KeyPair & { ca: string } },
): Promise<Child> {
  const isManager = name === 'kube-controller-manager';
  return retryOnTakenPort(async () => {
    const port = await freePort();
    const { getText, dropConnections } = connect(`https://${LOOPBACK}:${port}`, tls);
    const flags = [
      `--kubeconfig=${kubeconfig}`,
      `--bind-address=${LOOPBACK}`,
      `--secure-port=${port}`,
      ...servingFlags(dir),
      // A leader would exit when a test stops the API server.
      '--leader-elect=false',
      // The controllers share one user here, and pods start in seconds: the usual limits would show.
      '--kube-api-qps=500',
      '--kube-api-burst=1000',
      ...(isManager ? managerFlags(dir) : []),
    ];
    const isReady = async () => (await getText(isManager ? '/healthz' : '/readyz')) === 'ok';
    return startServer(locate(name), flags, isReady).finally(dropConnections);
  });
}

/** A namespace refuses pods until the controller manager has made its service account. */
export async function untilPodsAdmitted(api: ApiClient, namespace: string): Promise<void> {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/default`;
  await waitFor(path, () => api.get(path), { timeoutMs: 90_000 });
}
