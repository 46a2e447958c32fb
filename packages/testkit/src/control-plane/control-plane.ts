import { createAuthority, type KeyPair } from '../certificates.ts';
import { freePort, LOOPBACK } from '../loopback.ts';
import type { KubeObject } from '../objects.ts';
import { scratchDirectory, startChild, type Child } from '../process.ts';
import { connect, type ApiClient } from './api-client.ts';
import { apply, type Manifests } from './apply.ts';
import {
  flushAuditLog,
  prepareAuditLog,
  readAuditLog,
  WRITE_VERBS,
  type AuditEntry,
  type AuditFilter,
} from './audit-log.ts';
import { CONTROLLERS, startController, untilPodsAdmitted } from './controllers.ts';
import { prepareServerKeys, writeKubeconfig, type Identity } from './credentials.ts';
import { createNamespace, createNode, type NodeOptions } from './fixtures.ts';
import { killServer, locate, retryOnTakenPort, startApiServer, startEtcd } from './servers.ts';

export interface ControlPlaneOptions {
  /** False spares a benchmark the audit log; `requests` and `writes` then throw. */
  audit?: boolean;
  /** Also runs the real kube-controller-manager and kube-scheduler, each as a user of that name. */
  controllers?: boolean;
  /** The API server's; else a free one. */
  port?: number;
}

/** A real etcd and kube-apiserver. Its own calls are those of the user `admin`. */
export interface ControlPlane extends ApiClient {
  url: string;
  etcdUrl: string;
  /** A scratch directory that goes with the control plane. */
  dir: string;
  /** The path of the admin's kubeconfig. */
  kubeconfig: string;
  kubectlPath: string;
  /** The path of a new kubeconfig, which names `client.crt` and `client.key` beside it. */
  kubeconfigFor: (identity: Identity) => Promise<string>;
  nodeKubeconfig: (name: string) => Promise<string>;
  /** Calls as another user, on connections of its own. */
  clientFor: (identity: Identity) => Promise<ApiClient>;
  issueCertificate: (identity: Identity) => Promise<KeyPair>;
  /** Resolves with standard output; throws when kubectl fails. */
  kubectl: (args: readonly string[], options?: { input?: string }) => Promise<string>;
  /** Server-side apply, in order. Waits until each CRD is served. */
  apply: (manifests: Manifests) => Promise<KubeObject[]>;
  /** Without a name, it gets a new one. */
  createNamespace: (name?: string) => Promise<string>;
  createNode: (name: string, options?: NodeOptions) => Promise<KubeObject>;
  /** Every request so far, from the audit log. */
  requests: (filter?: AuditFilter) => Promise<AuditEntry[]>;
  /** Every mutating request so far, refused and no-op ones too. */
  writes: (filter?: AuditFilter) => Promise<AuditEntry[]>;
  stopApiServer: () => Promise<void>;
  /** Brings the API server back, with the same port and data. */
  startApiServer: () => Promise<void>;
  stop: () => Promise<void>;
}

export async function startControlPlane({
  audit = true,
  controllers = false,
  port: wantedPort,
}: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const kubectlPath = locate('kubectl');
  const { path: dir, remove } = scratchDirectory();
  let etcd: Child | undefined;
  let apiServer: Child | undefined;
  const others: Child[] = [];
  const stop = async () => {
    await Promise.all([...others, apiServer, etcd].map(killServer));
    await remove();
  };

  try {
    const authority = await createAuthority();
    const issueCertificate = ({ user, groups = [], validForMs }: Identity) =>
      authority.issueClient(user, groups, validForMs);
    const admin = await issueCertificate({ user: 'admin', groups: ['system:masters'] });

    const { url: etcdUrl, server } = await retryOnTakenPort(() => startEtcd(dir));
    etcd = server;
    const flags = [
      `--etcd-servers=${etcdUrl}`,
      ...(await prepareServerKeys(dir, authority)),
      ...(audit ? await prepareAuditLog(dir) : []),
      // It takes a controller manager to make service accounts and to lift a new node's taint.
      ...(controllers ? [] : ['--disable-admission-plugins=ServiceAccount,TaintNodesByCondition']),
    ];
    const { url, api, dropConnections, launch } = await retryOnTakenPort(async () => {
      const port = wantedPort ?? (await freePort());
      const url = `https://${LOOPBACK}:${port}`;
      const { getText, ...client } = connect(url, { ca: authority.ca, ...admin });
      const isReady = async () =>
        (await getText('/readyz')) === 'ok' && !!(await getText('/api/v1/namespaces/default'));
      const launch = async () => {
        apiServer ??= await startApiServer(port, flags, isReady);
      };
      await launch();
      return { url, launch, ...client };
    });

    const kubeconfig = await writeKubeconfig(dir, url, admin);
    const kubeconfigFor = async (identity: Identity) =>
      writeKubeconfig(dir, url, await issueCertificate(identity));
    const requests = async (filter: AuditFilter = {}) => {
      if (!audit) throw new Error('This control plane was started with `audit: false`');
      if (apiServer) await flushAuditLog(dir, api);
      return readAuditLog(dir, filter);
    };

    if (controllers) {
      for (const name of CONTROLLERS) {
        const own = await kubeconfigFor({ user: name, groups: ['system:masters'] });
        const tls = { ca: authority.ca, ...admin };
        others.push(await startController(name, { dir, kubeconfig: own, tls }));
      }
      await untilPodsAdmitted(api, 'default');
    }

    return {
      ...api,
      url,
      etcdUrl,
      dir,
      kubeconfig,
      kubectlPath,
      kubeconfigFor,
      issueCertificate,
      clientFor: async (identity) =>
        connect(url, { ca: authority.ca, ...(await issueCertificate(identity)) }).api,
      nodeKubeconfig: (name) =>
        kubeconfigFor({ user: `system:node:${name}`, groups: ['system:nodes'] }),
      async kubectl(args, { input } = {}) {
        const env = { HOME: dir, KUBECONFIG: kubeconfig };
        const kubectl = startChild(kubectlPath, args, { env, input });
        if ((await kubectl.exited).code === 0) return kubectl.stdout();
        throw new Error(`kubectl ${args.join(' ')} failed: ${kubectl.stderr()}`);
      },
      apply: (manifests) => apply(api, manifests),
      async createNamespace(name) {
        const namespace = await createNamespace(api, name);
        if (controllers) await untilPodsAdmitted(api, namespace);
        return namespace;
      },
      createNode: (name, options) => createNode(api, name, options),
      requests,
      writes: async (filter) =>
        (await requests(filter)).filter(({ verb }) => WRITE_VERBS.includes(verb)),
      async stopApiServer() {
        if (audit && apiServer) await flushAuditLog(dir, api);
        await killServer(apiServer);
        apiServer = undefined;
        dropConnections();
      },
      startApiServer: launch,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
