// Drains on the real scheduler and controller manager, with the chart's own values and rights.
import { startMetadataSimulator } from '@bellwether/aws/simulator';
import { eventsOfNode, runProgram, startControlPlane } from '@bellwether/testkit';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openPool } from '../../agents/pool.ts';
import { openShop } from '../../agents/shop.ts';
import { deploy, tracesOn, until } from '../../agents/test/harness.ts';
import { provideWholeCluster } from '../../setup/control-plane.js';
import { newRelease, runPod, untilProbesPass } from './cluster.ts';
import { mainOf } from './helm.ts';

const DETACHED = 'bellwether.dev/detached';

let plane;
beforeAll(async () => {
  await provideWholeCluster();
  plane = await startControlPlane({ controllers: true });
});
afterAll(() => plane?.stop());

/** A spot node with the chart's agent, and the chart's coordinator, which runs on no node. */
async function protectedNode(context) {
  const { onTestFinished } = context;
  const pool = await openPool({ plane, onCleanup: onTestFinished });
  const spot = await pool.addNode('spot');
  onTestFinished(() => plane.delete('/api/v1/nodes'));
  const metadata = await startMetadataSimulator();
  onTestFinished(metadata.close);
  const release = await newRelease(plane, 'aws', context, 'privileged');
  await release.install({
    controller: { enabled: false },
    agent: { metadataUrl: metadata.url, nodeSelector: { 'kubernetes.io/hostname': spot.name } },
    coordinator: { nodeSelector: { pool: 'none' } },
  });
  const podsIn = async (namespace) =>
    (await plane.get(`/api/v1/namespaces/${namespace}/pods`)).items;
  const pod = await until("the agent's pod", async () =>
    (await podsIn(release.namespace)).find(({ spec }) => spec.nodeName),
  );
  const agent = await runPod(plane, mainOf('aws'), pod);
  onTestFinished(agent.stop);
  const coordinator = await release.start('coordinator');
  await untilProbesPass(pod, agent);
  return { pool, spot, metadata, release, agent, coordinator, pods: () => podsIn(pool.namespace) };
}

/** A detach can come before the policy has seen the cordon. That alone may be refused. */
async function expectNoRefusals(release) {
  const isEarly = (refusal) => /^patch .*\/pods\//.test(refusal);
  expect((await release.refusals('coordinator')).filter((one) => !isEarly(one))).toEqual([]);
  expect(await release.refusals('agent')).toEqual([]);
}

test('a spot notice costs six services no second, no pod and no Job', async (context) => {
  const { pool, spot, metadata, release, pods } = await protectedNode(context);
  const shop = await openShop(pool, { speed: 8 });
  await pool.addNode('spare');

  metadata.interrupt();
  await spot.becomes('Drained');
  const verdicts = async () =>
    (await eventsOfNode(plane, spot.name))
      .map(({ reason }) => reason)
      .filter((reason) => /^Drain(ed|Incomplete|CausedDowntime)$/.test(reason));
  await expect.poll(verdicts).toEqual(['Drained']);
  expect(await shop.lose([spot])).toEqual({ darkSeconds: {}, died: [], jobsKilled: [] });

  expect((await pods()).filter(({ metadata }) => metadata.annotations[DETACHED])).toEqual([]);
  // Neither the drain nor the autoscaler has written a Deployment.
  const { items } = await plane.get(`/apis/apps/v1/namespaces/${pool.namespace}/deployments`);
  expect(items.map(({ metadata }) => metadata.generation)).toEqual([1, 1, 1, 1, 1]);
  await expectNoRefusals(release);
});

/** The same, once its sole replica is detached and the replacement waits for room. */
async function withDetachedPod(context) {
  const site = await protectedNode(context);
  const judge = await deploy(site.pool, { name: 'web', startMs: 2000 });
  const [original] = await site.pods();
  site.metadata.interrupt();
  await until('a replacement', async () => (await site.pods()).length === 2);
  const annotated = (await site.pods()).filter(({ metadata }) => metadata.annotations[DETACHED]);
  expect(annotated).toHaveLength(1);
  return { ...site, judge, original };
}

test.for([
  ['a withdrawn notice', ({ metadata }) => metadata.withdraw()],
  [
    'a crash of the coordinator, and a notice that is withdrawn meanwhile',
    async ({ coordinator, metadata, release, spot }) => {
      coordinator.kill('SIGKILL');
      metadata.withdraw();
      await spot.becomes('Terminating', 'False');
      // This spares the test the wait for the Lease to run out.
      await plane.delete(`/apis/coordination.k8s.io/v1/namespaces/${release.namespace}/leases`);
      await release.start('coordinator');
    },
  ],
  [
    '`bellwether cleanup`',
    async ({ agent, coordinator }) => {
      await Promise.all([agent.stop(), coordinator.stop()]);
      const args = ['cleanup', `--kubeconfig=${plane.kubeconfig}`];
      expect(await runProgram(mainOf('cli'), args)).toMatchObject({ code: 0 });
    },
  ],
])('nothing is left behind by %s', async ([, end], context) => {
  const site = await withDetachedPod(context);
  await end(site);

  const traitsOf = ({ metadata: { labels, annotations, ownerReferences } }) => ({
    labels,
    annotations,
    owners: ownerReferences.map(({ uid, controller }) => ({ uid, controller })),
  });
  await expect
    .poll(async () => (await site.pods()).map(traitsOf))
    .toEqual([traitsOf(site.original)]);
  await expect.poll(() => tracesOn(site.spot)).toEqual([]);
  expect(site.judge.darkSeconds()).toEqual({});
  await expectNoRefusals(site.release);
});

test('a detached pod goes with its Deployment, with no coordinator to see to it', async (context) => {
  const { pool, coordinator, pods } = await withDetachedPod(context);
  coordinator.kill('SIGKILL');
  await plane.delete(`/apis/apps/v1/namespaces/${pool.namespace}/deployments/web`);
  await expect.poll(pods).toEqual([]);
});
