// Azure reboots a whole pool in one window, on the real scheduler.
import { setTimeout as sleep } from 'node:timers/promises';
import { startMetadataSimulator } from '@bellwether/azure/simulator';
import {
  giveCapacity,
  judgeEndpoints,
  serviceManifests,
  startProgram,
  startStandInKubelet,
  waitFor,
  type StoredPod,
} from '@bellwether/testkit';
import { untilLogged } from '../../agents/pool.ts';
import { total } from '../../agents/shop.ts';
import { mainOf } from '../../setup/apps.js';
import type { Bench } from '../figure.ts';

const NOTICE_MS = 900_000;
const REBOOT_MS = 2000;
const START_MS = 2000;
const REPLICAS = 4;
const longWait = { timeoutMs: 2 * NOTICE_MS };

/**
 * Each node has room for one pod, and runs one. Each Deployment has four replicas and the default
 * strategy. With room, a fifth as many nodes again stand empty. A node reboots as soon as its agent
 * acknowledges, or else at the end of Azure's 15 minutes.
 */
export async function oneWindow(bench: Bench, { hasRoom }: { hasRoom: boolean }): Promise<void> {
  const { plane, report, onCleanup } = bench;
  const services = Array.from({ length: bench.sized(5) }, (_, index) => `service-${index}`);
  const names = Array.from({ length: services.length * REPLICAS }, (_, index) => `pool-${index}`);
  const namespace = await plane.createNamespace();
  async function addNode(name: string) {
    await plane.createNode(name);
    await giveCapacity(plane, name, '1');
  }
  async function start(...args: string[]) {
    const program = startProgram(mainOf('azure'), args);
    onCleanup(program.stop);
    await untilLogged(program, 'Watching for notices');
  }

  const nodes = [];
  for (const name of names) {
    await addNode(name);
    const metadata = await startMetadataSimulator();
    onCleanup(metadata.close);
    await start(
      ...['agent', `--node-name=${name}`, `--metadata-url=${metadata.url}`],
      `--kubeconfig=${await plane.nodeKubeconfig(name)}`,
      ...['--action=drain', '--acknowledge', '--wait-for-turn'],
    );
    nodes.push({ name, metadata });
  }
  await start('coordinator', `--kubeconfig=${plane.kubeconfig}`, '--max-draining=2');
  onCleanup(await startStandInKubelet(plane, { namespace, startMs: START_MS }));
  const judge = await judgeEndpoints(plane, namespace);
  onCleanup(judge.stop);
  await plane.apply(
    services.flatMap((name) =>
      serviceManifests({ namespace, name, replicas: REPLICAS, cpu: '600m' }),
    ),
  );
  const isWhole = () => services.every((name) => judge.ready(name) === REPLICAS);
  await waitFor('the Services', isWhole, longWait);
  if (hasRoom) for (const name of services) await addNode(`spare-${name}`);

  const beganAt = Date.now();
  const notBefore = new Date(beganAt + NOTICE_MS);
  const pods = `/api/v1/namespaces/${namespace}/pods`;
  let [unasked, underReboot, fewest] = [0, 0, REPLICAS];
  const sampler = setInterval(() => {
    fewest = Math.min(fewest, ...services.map(judge.ready));
  }, 50);
  onCleanup(() => clearInterval(sampler));
  await Promise.all(
    nodes.map(async ({ name, metadata }) => {
      metadata.schedule('Reboot', { notBefore });
      const isDue = () => metadata.acknowledged.length > 0 || Date.now() > notBefore.getTime();
      await waitFor(`the reboot of ${name}`, isDue, longWait);
      if (metadata.acknowledged.length === 0) unasked += 1;
      const onNode = `${pods}?fieldSelector=spec.nodeName=${name}`;
      const { items } = await plane.delete<{ items: StoredPod[] | null }>(onNode);
      underReboot += items?.length ?? 0;
      await sleep(REBOOT_MS);
      metadata.withdraw();
    }),
  );
  const seconds = (Date.now() - beganAt) / 1000;
  await waitFor('the Services', isWhole, longWait);

  const what = `${names.length} nodes, ${hasRoom ? 'with' : 'no'} room`;
  const dark = total(judge.darkSeconds());
  report({ what: `${what}: no ready endpoint`, value: dark, unit: 's', atMost: 0 });
  report({ what: `${what}: a Service's fewest endpoints of 4`, value: fewest, unit: '' });
  report({ what: `${what}: caught by a reboot`, value: underReboot, unit: 'pods', atMost: 0 });
  report({ what: `${what}: not drained in time`, value: unasked, unit: 'nodes', atMost: 0 });
  report({ what: `${what}: notice to last reboot`, value: seconds, unit: 's' });
}
