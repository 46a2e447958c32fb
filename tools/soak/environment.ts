import { readFile, writeFile } from 'node:fs/promises';
import { awsAdapter } from '@bellwether/aws/contract-adapter';
import { azureAdapter } from '@bellwether/azure/contract-adapter';
import { openStackAdapter } from '@bellwether/openstack/contract-adapter';
import { runProgram, startControlPlane, startTcpProxy } from '@bellwether/testkit';
import type { Adapter } from '@bellwether/testkit/contract';
import { startHangingWebhook } from './admission.ts';
import { startMachines, type Machine, type Yard } from './machines.ts';
import { Patience } from './patience.ts';
import { MAX_DRAINING, Pool } from './pool.ts';
import { Replica } from './replica.ts';
import { ScaleIns } from './scale-ins.ts';
import { Services } from './services.ts';
import { StatusWebhook } from './status-webhook.ts';
import { shards, Tenant } from './tenant.ts';

const TENANTS_PER_CLOUD = 8;

export const adapters: Record<string, Adapter> = {
  aws: awsAdapter,
  azure: azureAdapter,
  openstack: openStackAdapter,
};

/** A machine, and the truth about it. */
export interface Watched extends Machine {
  hasNotice: boolean;
  /** Whether it has had one at any time since all was last seen to agree. */
  hasHadNotice: boolean;
}

export type Environment = Awaited<ReturnType<typeof startEnvironment>>;

/** All three clouds' controllers and agents, and a coordinator, on one control plane, behind a network that can fail. */
export async function startEnvironment(violation: (what: string) => void) {
  const plane = await startControlPlane({ audit: false });
  const port = new URL(plane.url).port;
  const proxy = await startTcpProxy(Number(port));
  const cleanups: (() => unknown)[] = [proxy.close, plane.stop];
  const replicas: Replica[] = [];
  let copies = 0;
  const yard: Yard = {
    plane,
    patience: new Patience(violation),
    onCleanup: (cleanup) => cleanups.unshift(cleanup),
    start: (spec) => replicas.push(new Replica(spec, violation)),
    async viaProxy(kubeconfig) {
      const text = await readFile(kubeconfig, 'utf8');
      const copy = `${kubeconfig}-${copies++}`;
      await writeFile(copy, text.replace(plane.url, plane.url.replace(port, String(proxy.port))));
      return copy;
    },
  };

  const statusWebhook = await StatusWebhook.start(yard, Object.values(adapters));
  const tenants: Tenant[] = [];
  for (const [app, adapter] of Object.entries(adapters)) {
    tenants.push(...(await startCloud(yard, app, adapter)));
  }
  const machines = (await startMachines(yard)).map((machine): Watched => ({
    ...machine,
    hasNotice: false,
    hasHadNotice: false,
  }));
  const services = await Services.start(yard, violation);
  const scaleIns = await ScaleIns.start(yard, services, violation);
  const pool = await Pool.start(yard, services, scaleIns);
  const obstruct = await startHangingWebhook(yard);
  await startCoordinators(yard, scaleIns);
  return {
    statusWebhook,
    obstruct,
    pool,
    scaleIns,
    plane,
    proxy,
    replicas,
    tenants,
    machines,
    async stop() {
      yard.patience.stop();
      await Promise.all(replicas.map((replica) => replica.end('SIGKILL')));
      for (const cleanup of cleanups) await cleanup();
    },
  };
}

/** A leader and a standby. Turns are the same on every cloud. */
async function startCoordinators(yard: Yard, { coordinator }: ScaleIns): Promise<void> {
  const args = [
    ...['coordinator', '--leader-elect', `--max-draining=${MAX_DRAINING}`],
    ...coordinator.flags,
    `--kubeconfig=${await yard.viaProxy(yard.plane.kubeconfig)}`,
  ];
  const spec = { name: 'coordinator', app: 'aws', args, env: coordinator.env, spared: false };
  yard.start(spec);
  yard.start(spec);
}

/** Shard a has a leader and a standby, which are hit. Shard b has one replica, which is spared. */
async function startCloud(yard: Yard, app: string, adapter: Adapter): Promise<Tenant[]> {
  const { plane } = yard;
  const cloud = await adapter.start();
  yard.onCleanup(cloud.stop);
  await plane.apply((await runProgram(adapter.main, ['crds'])).stdout);

  const tenants: Tenant[] = [];
  while (tenants.length < TENANTS_PER_CLOUD) {
    const account = adapter.addAccount(cloud);
    const tenant = new Tenant(plane, adapter, account, await plane.createNamespace());
    await tenant.putSecret('right');
    for (const name of tenant.checkNames) await tenant.createCheck(name);
    tenants.push(tenant);
  }
  const [hit, spared] = shards;
  for (const shard of [hit, hit, spared]) {
    const args = [
      ...['controller', '--leader-elect', `--selector=shard=${shard}`, ...cloud.flags],
      ...['--grace=3s', '--cloud-timeout=3s'],
      `--kubeconfig=${await yard.viaProxy(plane.kubeconfig)}`,
    ];
    const name = `controller ${app}-${shard}`;
    yard.start({ name, app, args, env: cloud.env, spared: shard === spared });
  }
  return tenants;
}
