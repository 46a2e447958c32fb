import * as openstack from '@bellwether/openstack/simulator';
import {
  ClusterApiObjects,
  keepWatching,
  owned,
  runProgram,
  startProgram,
  waitFor,
} from '@bellwether/testkit';
import { mainOf } from '../setup/apps.js';
import type { Bench } from './figure.ts';
import { inParallel } from './site.ts';
import { cpuMs, leaseLosses, memoryMiB } from './usage.ts';

const kind = 'OpenStackCluster';

/** Cold starts over owned clusters of one namespace: `count` of them, and then ten times as many. */
export async function boundClusters(
  { plane, report, onCleanup }: Bench,
  count = 1000,
): Promise<void> {
  const cloud = await openstack.startOpenStackSimulator({ keep: 'counts' });
  onCleanup(cloud.stop);
  const account = cloud.addAccount();
  const objects = new ClusterApiObjects(plane);
  await objects.install(['Cluster', kind]);
  await plane.apply((await runProgram(mainOf('openstack'), ['crds'])).stdout);

  async function coldStart(namespace: string, size: number): Promise<number> {
    const secret = openstack.secretFor(account, namespace);
    await plane.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
      secret,
    ]);
    await inParallel(size, async (index) => {
      const id = `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`;
      account.networks.set(id, { status: 'ACTIVE' });
      const metadata = { namespace, name: `cluster-${index}`, ...owned };
      await objects.putCluster(metadata.name, { kind, metadata });
      await objects.put(kind, metadata, {
        identityRef: { name: secret.metadata.name, cloudName: 'openstack' },
        network: { id },
        controlPlaneEndpoint: { host: `api.${metadata.name}.example`, port: 6443 },
      });
    });
    const readyAt = new Map<string, number>();
    const collection = objects.pathOf({ kind, metadata: { namespace, name: '' } }).slice(0, -1);
    onCleanup(
      await keepWatching(plane, collection, ({ object: { metadata, status } }) => {
        if (status?.ready && !readyAt.has(metadata.name))
          readyAt.set(metadata.name, performance.now());
      }),
    );

    const startedAt = performance.now();
    const scope = [`--kubeconfig=${plane.kubeconfig}`, `--namespace=${namespace}`];
    const flags = ['--cluster-api', '--leader-elect', '--cloud-qps=100000', ...cloud.flags];
    const controller = startProgram(mainOf('openstack'), ['controller', ...scope, ...flags], cloud);
    onCleanup(controller.stop);
    await waitFor(`${size} ready clusters`, () => readyAt.size >= size, { timeoutMs: 1_800_000 });
    const seconds = (Math.max(...readyAt.values()) - startedAt) / 1000;
    const clusters = `${size.toLocaleString('en')} clusters`;
    report({ what: `${clusters}, start to all ready`, value: seconds, unit: 's' });
    report({
      what: "the controller's own time on a core",
      value: cpuMs(controller) / 1000,
      unit: 's',
    });
    report({ what: 'peak resident', value: memoryMiB(controller).peak, unit: 'MiB' });
    report({ what: 'Leases lost', value: leaseLosses(controller), unit: '', atMost: 0 });
    await controller.stop();
    return seconds;
  }

  const small = await coldStart('small', count);
  const large = await coldStart('large', 10 * count);
  report({
    what: 'the second start, in times of the first',
    value: large / small,
    unit: '×',
    atMost: 12,
  });
}
