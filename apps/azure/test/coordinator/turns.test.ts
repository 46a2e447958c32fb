import { readFile, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { runProgram, scrape, startControlPlane, startTcpProxy } from '@bellwether/testkit';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { clusterOn, until } from './harness.ts';

vi.setConfig({ testTimeout: 180_000 });
let plane;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane?.stop());

const cli = fileURLToPath(new URL('../../../cli/dist/main.js', import.meta.url));
const taint = 'bellwether.dev/maintenance:PreferNoSchedule';
const leads = (program) => program.stderr().includes('"msg":"Leading"');

/** Nodes with one pod each, which wait for a turn before a reboot in so many minutes. */
function waitingNodes(cluster, minutesByLabel) {
  return Promise.all(
    Object.entries(minutesByLabel).map(async ([label, minutes]) => {
      const node = await cluster.addNode(label);
      const pod = await node.addPod();
      node.reboot(minutes);
      await node.shows('WaitingForTurn');
      return { ...node, pod };
    }),
  );
}

test('turns go by deadline, within the limit, past a change of leader and a dead node', async (context) => {
  const cluster = await clusterOn(plane, context);
  const [late, middle, soon] = await waitingNodes(cluster, { a: 10, b: 9, c: 8 });
  const flags = [
    '--max-draining=1',
    '--leader-elect',
    `--leader-elect-namespace=${cluster.namespace}`,
  ];
  const first = cluster.coordinator(...flags);
  await soon.pod.stopping();
  const second = cluster.coordinator(...flags);

  await expect
    .poll(() => [soon, middle, late].map((node) => node.taints()))
    .toEqual([[], [taint], [taint]]);
  expect([soon, middle, late].map((node) => node.isCordoned())).toEqual([true, false, false]);
  expect(await scrape(first)).toMatchObject({
    'bellwether_turns{state="waiting"}': 2,
    'bellwether_turns{state="granted"}': 1,
  });

  await first.stop();
  await until('the standby to lead', () => leads(second));
  await sleep(3000);
  expect(cluster.holders()).toEqual([soon.name]);
  await soon.pod.finish();
  await soon.event('TurnEnded');

  await middle.pod.stopping();
  middle.agent.kill('SIGKILL');
  const conditions = [{ type: 'Ready', status: 'Unknown' }];
  await plane.patch(`${middle.path}/status`, { status: { conditions } }, 'strategic');
  await late.pod.stopping();

  late.metadata.withdraw();
  await expect.poll(() => [cluster.holders(), late.isCordoned()]).toEqual([[], false]);
  expect(cluster.turns).toEqual({ granted: [soon.name, middle.name, late.name], most: 1 });
});

test('a termination does not wait, nor does a node whose time runs short', async (context) => {
  const cluster = await clusterOn(plane, context);
  cluster.coordinator('--max-draining=1');
  const [holder] = await waitingNodes(cluster, { holder: 9 });
  await holder.pod.stopping();

  const [evicted, short] = await Promise.all([cluster.addNode('spot'), cluster.addNode('short')]);
  const pods = await Promise.all([evicted.addPod(), short.addPod()]);
  evicted.reboot();
  await evicted.shows('WaitingForTurn');
  evicted.metadata.schedule('Terminate');
  await pods[0].stopping();
  await expect.poll(evicted.taints).toEqual([]);

  // Its pod's last safe moment is 35 seconds before the reboot.
  const { notBefore } = short.reboot(0.7);
  expect(await pods[1].stopping()).toBe(30);
  expect(Date.now()).toBeGreaterThan(notBefore - 36_000);
  expect((await short.event('DrainForced')).type).toBe('Warning');
  expect([await evicted.events('DrainForced'), await short.events('TurnGranted')]).toEqual([
    [],
    [],
  ]);
});

test('a dry run grants no turn, and cleanup takes one off', async (context) => {
  const cluster = await clusterOn(plane, context);
  const [first, second] = await waitingNodes(cluster, { a: 9, b: 10 });
  const rehearsal = cluster.coordinator('--dry-run', '--leader-elect');

  await until('the dry run', () => rehearsal.stderr().includes('Watching for notices'));
  await sleep(3000);
  await rehearsal.stop();
  expect(await cluster.coordinatorWrites()).toEqual([]);
  expect(await first.pod.state()).toBe('running');

  const coordinator = cluster.coordinator();
  await first.pod.stopping();
  await expect.poll(second.taints).toEqual([taint]);
  await Promise.all([coordinator, first.agent, second.agent].map((program) => program.stop()));
  expect((await runProgram(cli, ['cleanup', `--kubeconfig=${plane.kubeconfig}`])).code).toBe(0);
  for (const { path } of [first, second]) {
    const { metadata, spec, status } = await plane.get(path);
    const left = JSON.stringify([metadata.labels, metadata.annotations, spec, status]);
    expect(left).not.toMatch(/bellwether|unschedulable|Drain|Maintenance/);
  }
});

test("a new leader whose watch has fallen behind counts the last leader's turns", async (context) => {
  const cluster = await clusterOn(plane, context);
  const { namespace } = cluster;
  const [first, second, unseen] = await waitingNodes(cluster, { a: 8, b: 9, c: 10 });
  const { port } = new URL(plane.url);
  const proxy = await startTcpProxy(Number(port));
  context.onTestFinished(proxy.close);
  const kubeconfig = `${cluster.kubeconfig}-proxied`;
  const text = await readFile(cluster.kubeconfig, 'utf8');
  await writeFile(kubeconfig, text.replace(plane.url, plane.url.replace(port, proxy.port)));

  const leases = `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;
  const name = 'bellwether-coordinator-azure';
  const spec = { holderIdentity: 'last', leaseDurationSeconds: 600 };
  await plane.create(leases, { metadata: { name }, spec });
  const standby = cluster.coordinator(
    ...[`--kubeconfig=${kubeconfig}`, '--max-draining=2'],
    ...['--leader-elect', `--leader-elect-namespace=${namespace}`],
  );
  const watches = () => plane.requests({ user: namespace, verb: 'watch' });
  // Of Nodes, pods, the pause and five kinds of workload. A list that met the silence would hang.
  const kinds = async () => new Set((await watches()).map(({ resource }) => resource));
  await until('its watches', async () => (await kinds()).size >= 8);
  proxy.silence();
  const [{ id }] = JSON.parse(
    (await plane.get(unseen.path)).metadata.annotations['notices.bellwether.dev/scheduled-events'],
  );
  const begun = {
    drainer: 'coordinator',
    kind: 'planned',
    notices: [`scheduled-events/${id}`],
    since: Date.now(),
  };
  const record = { ...begun, progress: { at: begun.since, steps: 0 }, moved: [], cutShort: [] };
  const annotations = { 'bellwether.dev/drain-state': JSON.stringify(record) };
  await plane.patch(unseen.path, { metadata: { annotations } });
  await plane.patch(`${leases}/${name}`, { spec: { holderIdentity: '' } });

  await until('the standby to lead', () => leads(standby));
  await first.pod.stopping();
  await sleep(1000);
  expect(cluster.turns.granted.toSorted()).toEqual([first.name, unseen.name]);
  expect(await second.pod.state()).toBe('running');
});

test('a Node whose cordon keeps failing does not stop the rest', async (context) => {
  const cluster = await clusterOn(plane, context);
  const [broken, next] = await waitingNodes(cluster, { a: 9, b: 10 });
  const webhooks = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
  const webhook = {
    name: 'broken.example.com',
    // It speaks no TLS, so the API server answers 500.
    clientConfig: { url: broken.metadata.url.replace('http:', 'https:') },
    rules: [{ operations: ['UPDATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['nodes'] }],
    objectSelector: { matchLabels: { 'kubernetes.io/hostname': broken.name } },
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  };
  await plane.create(webhooks, { metadata: { name: 'broken' }, webhooks: [webhook] });
  context.onTestFinished(() => plane.delete(`${webhooks}/broken`));
  const statusOfWrite = () => plane.patch(broken.path, {}).catch(({ status }) => status);
  await expect.poll(statusOfWrite).toBe(500);

  cluster.coordinator('--max-draining=1');
  await next.pod.stopping();
  expect([broken.isCordoned(), next.isCordoned()]).toEqual([false, true]);
});
