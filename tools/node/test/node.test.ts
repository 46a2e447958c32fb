// One boot serves all these tests, one after the other.
import { awsAdapter } from '@bellwether/aws/contract-adapter';
import { startMetadataSimulator } from '@bellwether/aws/simulator';
import { conditionOf, eventsOfNode } from '@bellwether/testkit';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { progress } from '../../setup/shell.js';
import { fromGuest } from '../machine.ts';
import { NAMESPACE, NODE, SPARE, SPARE_TAINT, startCluster } from './cluster.ts';
import { confinementOf } from './container.ts';
import { startService } from './service.ts';
import { startWorkload } from './workload.ts';

const CONFINED = {
  capabilities: 0,
  hasSeccompFilter: true,
  hasReadOnlyRoot: true,
  outOfMemoryKills: 0,
  restartCount: 0,
};

const on = (name) => ({ 'kubernetes.io/hostname': name });

const stops = [];
let cluster;
beforeAll(async () => {
  cluster = await startCluster((stop) => stops.unshift(stop));
});
afterEach(async ({ task }) => {
  if (task.result.state === 'fail') console.error(await cluster.describe());
});
afterAll(async () => {
  for (const stop of stops) await stop();
});

const isTrue = (object, type) => !!object && conditionOf(object, type)?.status === 'True';
const reread = ({ metadata: { namespace, name } }) =>
  cluster.plane.get(`/api/v1/namespaces/${namespace}/pods/${name}`);

test('the controller makes a check ready', async ({ onTestFinished }) => {
  const { plane, machine, until } = cluster;
  const cloud = await awsAdapter.start();
  onTestFinished(cloud.stop);
  const env = Object.entries(cloud.env).map(([name, value]) => ({ name, value: fromGuest(value) }));
  // The chart gives the controller no limit of its own.
  await cluster.install({
    controller: { env, resources: { limits: { memory: '256Mi' } } },
    agent: { enabled: false },
    coordinator: { enabled: false },
  });
  await until('the Node is ready', async () => isTrue(await cluster.node(), 'Ready'));
  const pod = await cluster.readyPod('controller');

  const { apiVersion, kind } = awsAdapter;
  const { secretData, scope, section } = awsAdapter.addAccount(cloud);
  const metadata = { namespace: 'default', name: 'instance' };
  await plane.apply([
    { apiVersion: 'v1', kind: 'Secret', metadata, stringData: secretData },
    {
      apiVersion,
      kind,
      metadata,
      spec: { credentialsRef: { name: 'instance' }, ...scope, ...section },
    },
  ]);
  const path = `/apis/${apiVersion}/namespaces/default/awschecks/instance`;
  await until('the check is ready', async () => isTrue(await plane.get(path), 'Ready'));

  expect(await confinementOf(machine, await reread(pod))).toEqual({
    ...CONFINED,
    user: 65532,
    memoryLimitMiB: 256,
  });
});

test.for([
  {
    credentials: 'serviceAccount',
    user: 65532,
    signsInAs: `system:serviceaccount:${NAMESPACE}:bellwether-aws-agent`,
  },
  { credentials: 'kubelet', user: 0, signsInAs: `system:node:${NODE}` },
])(
  'with $credentials credentials, a spot notice drains the node in time',
  async (mode, context) => {
    const { credentials, user, signsInAs } = mode;
    const { plane, machine, until, podsOf } = cluster;
    const metadata = await startMetadataSimulator();
    context.onTestFinished(metadata.close);
    const metadataUrl = fromGuest(metadata.url);
    await cluster.install({
      controller: { replicas: 0 },
      coordinator: { enabled: false },
      agent: { credentials, metadataUrl, nodeSelector: on(NODE) },
    });
    const { namespace, seen } = await startWorkload(plane, context);
    const agent = await cluster.readyPod('agent', ({ spec }) =>
      spec.containers[0].args.includes(`--metadata-url=${metadataUrl}`),
    );
    await until('the workload runs', () => seen.starts > 0);
    const [{ metadata: web }] = await podsOf(namespace);
    const refusals = async () =>
      (await plane.requests({ user: signsInAs })).filter(
        ({ code, resource, subresource, namespace: where }) =>
          [403, 422].includes(code) &&
          (resource === 'nodes' || (where === namespace && subresource === 'eviction')),
      );
    const refusedBefore = await refusals();

    const deadline = metadata.interrupt().getTime();
    const sigterm = await until('the workload has SIGTERM', () => seen.sigterm);
    expect(sigterm.at).toBeLessThan(deadline);
    const stopping = await reread({ metadata: web });
    expect(Date.parse(stopping.metadata.deletionTimestamp)).toBeLessThanOrEqual(deadline);

    // The pod still runs.
    const draining = await until('the drain shows', async () => {
      const node = await cluster.node();
      return isTrue(node, 'DrainInProgress') && node;
    });
    expect(draining.spec.unschedulable).toBe(true);
    expect([isTrue(draining, 'Terminating'), isTrue(draining, 'Drained')]).toEqual([true, false]);

    sigterm.letExit();
    await until('the Node is drained', async () => isTrue(await cluster.node(), 'Drained'));
    await until('the scheduler holds the replacement back', async () =>
      (await podsOf(namespace)).some(
        (pod) => conditionOf(pod, 'PodScheduled')?.reason === 'Unschedulable',
      ),
    );
    const running = (await podsOf(namespace)).filter(({ status }) => status.phase === 'Running');
    expect(running).toEqual([]);
    const evictions = await plane.writes({ namespace, subresource: 'eviction' });
    expect(evictions).toContainEqual(
      expect.objectContaining({ user: signsInAs, name: web.name, code: 201 }),
    );
    expect(await confinementOf(machine, await reread(agent))).toEqual({
      ...CONFINED,
      user,
      memoryLimitMiB: 128,
    });

    const startsBefore = seen.starts;
    metadata.withdraw();
    await until('the replacement runs', () => seen.starts > startsBefore);
    expect(await refusals()).toEqual(refusedBefore);
  },
);

test('no request fails while the coordinator moves a sole replica off a spot node', async (context) => {
  const { plane, until } = cluster;
  const metadata = await startMetadataSimulator();
  context.onTestFinished(metadata.close);
  const metadataUrl = fromGuest(metadata.url);
  await cluster.install({
    controller: { replicas: 0 },
    coordinator: { replicas: 1, nodeSelector: on(SPARE), tolerations: [SPARE_TAINT] },
    agent: { metadataUrl, nodeSelector: on(NODE) },
  });
  await cluster.readyPod('coordinator');
  await cluster.readyPod('agent', ({ spec }) =>
    spec.containers[0].args.includes(`--metadata-url=${metadataUrl}`),
  );
  await until('the spot node takes pods', async () => !(await cluster.node()).spec.taints);
  const service = await startService(cluster, context);
  await until('the service answers', service.answers);

  const requests = service.sendRequests();
  await until('requests reach the spot node', () => requests.answeredBy[NODE] > 0);
  const deadline = metadata.interrupt().getTime();
  await until('the Node is drained', async () => isTrue(await cluster.node(), 'Drained'));
  expect(Date.now()).toBeLessThan(deadline);
  await until('requests reach the spare node', () => requests.answeredBy[SPARE] > 0);
  await requests.stop();

  progress(`Answered: ${JSON.stringify(requests.answeredBy)}. Failed: ${requests.failures.length}`);
  expect(requests.failures).toEqual([]);
  const reasons = (await eventsOfNode(plane, NODE)).map(({ reason }) => reason);
  expect(reasons).toContain('PodDetached');
});
