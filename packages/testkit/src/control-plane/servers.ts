import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { basename, delimiter, join, resolve } from 'node:path';
import { freePort, LOOPBACK } from '../loopback.ts';
import { startChild, type Child } from '../process.ts';
import { waitFor } from '../wait.ts';

const START_TIMEOUT_MS = 90_000;
const PORT_ATTEMPTS = 5;

class PortTakenError extends Error {}

type Program = 'etcd' | 'kubectl' | `kube-${'apiserver' | 'controller-manager' | 'scheduler'}`;

export function locate(program: Program): string {
  const { KUBEBUILDER_ASSETS: assets, PATH = '' } = process.env;
  const path = (assets ? [assets] : PATH.split(delimiter))
    .map((folder) => resolve(folder, program))
    .find((candidate) => existsSync(candidate));
  if (path) return path;
  throw new Error(
    `${program} is not in ${assets ? `KUBEBUILDER_ASSETS (${assets})` : 'PATH'}. ` +
      '`npm test` and `npm start` install it when KUBEBUILDER_ASSETS is not set. ' +
      'For the scheduler and the controller manager they need micromamba or conda.',
  );
}

export async function killServer(server: Child | undefined): Promise<void> {
  server?.kill('SIGKILL');
  await server?.exited;
}

/** Resolves once the server is ready. If it exits or takes too long, the error holds its log. */
export async function startServer(
  path: string,
  flags: string[],
  isReady: (server: Child) => boolean | Promise<boolean>,
  timeoutMs = START_TIMEOUT_MS,
): Promise<Child> {
  const server = startChild(path, flags);
  const exit = new AbortController();
  void server.exited.then(() => exit.abort(new Error('it exited')));
  try {
    await waitFor('it to be ready', () => isReady(server), { timeoutMs, signal: exit.signal });
    return server;
  } catch (cause) {
    await killServer(server);
    const log = server.stderr();
    const Failure = /address already in use/i.test(log) ? PortTakenError : Error;
    throw new Failure(`${basename(path)} did not start. Its log ends:\n${log.slice(-2000)}`, {
      cause,
    });
  }
}

/** Another process can take a port between our finding it free and the server binding it. */
export async function retryOnTakenPort<T>(start: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await start();
    } catch (error) {
      if (!(error instanceof PortTakenError) || attempt === PORT_ATTEMPTS) throw error;
    }
  }
}

export async function startEtcd(dir: string): Promise<{ url: string; server: Child }> {
  const data = await mkdtemp(join(dir, 'etcd-'));
  const name = basename(data);
  const url = `http://${LOOPBACK}:${await freePort()}`;
  const peerUrl = `http://${LOOPBACK}:${await freePort()}`;
  const flags = [
    `--name=${name}`,
    `--data-dir=${data}`,
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=${name}=${peerUrl}`,
    '--unsafe-no-fsync',
    // A lone member waits out one election before it serves.
    '--heartbeat-interval=20',
    '--election-timeout=200',
  ];
  // The name tells our etcd from one that won the port.
  const server = await startServer(locate('etcd'), flags, async () => {
    const members = await fetch(`${url}/v3/cluster/member/list`, {
      method: 'POST',
      body: '{}',
      signal: AbortSignal.timeout(2000),
    });
    return (await members.text()).includes(name);
  });
  return { url, server };
}

export function startApiServer(port: number, flags: string[], isReady: () => Promise<boolean>) {
  return startServer(
    locate('kube-apiserver'),
    [
      ...flags,
      `--secure-port=${port}`,
      `--bind-address=${LOOPBACK}`,
      `--advertise-address=${LOOPBACK}`,
      '--endpoint-reconciler-type=none',
      '--service-account-issuer=https://kubernetes.default.svc',
      '--service-cluster-ip-range=10.0.0.0/24',
      '--authorization-mode=Node,RBAC',
      '--enable-admission-plugins=NodeRestriction',
      '--allow-privileged',
    ],
    isReady,
  );
}
