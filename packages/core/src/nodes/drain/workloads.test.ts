// A notice costs no downtime: what a drain does for each kind of pod, and what it says it cost.
import { describe, expect, it } from 'vitest';
import { exclusionLabel } from '../../../test/simulation/api-server.ts';
import { reboot, rebalance, spot, startCluster } from '../../../test/simulation/cluster.ts';
import { ApiError } from '../../kube/api-error.ts';

const web = { name: 'web', on: ['a'] };
const job = { name: 'job', kind: 'Job', on: ['a'], runs: 41 };
const policy = (value) => ({ annotations: { 'bellwether.dev/drain': value } });
const never = { name: 'web', maxUnavailable: 0 };
const isExcluded = ({ metadata }) => exclusionLabel in metadata.labels;
const detachments = (cluster) => cluster.told(['PodDetached']).length;

/** Runs until the given second, or else until the verdict or the deadline. */
async function drain(given, notice = spot(120), until?) {
  const cluster = await startCluster(given);
  given.prepare?.(cluster);
  cluster.notify('a', notice);
  await cluster.until(until ?? 0);
  while (!until && cluster.time.seconds < 119 && cluster.verdicts().length === 0)
    await cluster.until(cluster.time.seconds + 7);
  return cluster;
}
const noRoom = (cluster) => cluster.setRoom(false);
const claim = (mode) => (cluster) =>
  cluster.api.create('persistentvolumeclaims', {
    metadata: { namespace: 'shop', name: 'data' },
    spec: { accessModes: [mode] },
  });

describe('the replacement', () => {
  it.each([
    ['a sole replica', { workloads: [web] }, { 'web-0': 5 }],
    [
      'two replicas on the node',
      { workloads: [{ ...web, on: ['a', 'a'] }] },
      { 'web-0': 5, 'web-1': 10 },
    ],
    ['a budget that never allows', { workloads: [web], budgets: [never] }, { 'web-0': 5 }],
    [
      'a budget of one pod',
      { workloads: [web], budgets: [{ name: 'web', minAvailable: 1 }] },
      { 'web-0': 5 },
    ],
    [
      'a claim that nodes share',
      { workloads: [{ ...web, claim: 'data' }], prepare: claim('ReadWriteMany') },
      { 'web-0': 5 },
    ],
  ])('is ready first for %s, and no Deployment is written', async (_, given, evictedAt) => {
    const cluster = await drain(given);
    expect([cluster.evictedAt, cluster.dark, cluster.pastBudget]).toEqual([evictedAt, {}, []]);
    expect(cluster.requests.filter((one) => one.plural === 'deployments' && one.body)).toEqual([]);
    expect(cluster.verdicts()).toMatchObject([{ reason: 'Drained' }]);
  });

  it('is not waited for within maxUnavailable', async () => {
    const cluster = await drain({ workloads: [{ ...web, on: ['a', 'b', 'b', 'b'] }] });
    expect([cluster.evictedAt, detachments(cluster)]).toEqual([{ 'web-0': 0 }, 0]);
  });

  const service = (cluster) =>
    cluster.api.create('services', {
      metadata: { namespace: 'shop', name: 'web' },
      spec: { selector: { 'pod-template-hash': 'abc' } },
    });
  it.each([
    ['Recreate', { strategy: { type: 'Recreate' } }, {}],
    ['a maxSurge of 0', { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } }, {}],
    ['a ReadWriteOnce claim', { claim: 'data' }, { prepare: claim('ReadWriteOnce') }],
    ['a Service that would lose the pod', {}, { prepare: service }],
    ['--replace-pods=false', {}, { coordinator: { replacePods: false } }],
  ])('never starts first for %s', async (_, traits, given) => {
    const cluster = await drain({ workloads: [{ ...web, ...traits }], ...given });
    expect([cluster.evictedAt, detachments(cluster)]).toEqual([{ 'web-0': 0 }, 0]);
  });

  it('is waited for until the last safe moment, which leaves the whole grace period', async () => {
    const cluster = await drain({ workloads: [web], prepare: noRoom });
    expect(cluster.evictions).toMatchObject([{ grace: 30, at: expect.closeTo(85, 0) }]);
  });

  it('that is never made loosens no budget', async () => {
    const workloads = [
      { ...web, quota: 1 },
      { name: 'api', on: ['b'] },
    ];
    const cluster = await drain({ workloads, budgets: [{ ...never, of: ['web', 'api'] }] });
    expect([cluster.evicted, cluster.detached, detachments(cluster)]).toEqual([[], [], 1]);
  });

  it('that is never made lets no other workload under the budget go', async () => {
    const workloads = [
      { ...web, quota: 1 },
      { name: 'db', kind: 'StatefulSet', on: ['a', 'b'] },
    ];
    const cluster = await drain({ workloads, budgets: [{ ...never, of: ['web', 'db'] }] });
    expect(cluster.evicted).toEqual([]);
  });

  it.each([
    ['is ready, though not for minReadySeconds', { start: 5 }, 100, 85],
    ['is still starting at the last safe moment', { start: 95 }, 0, 95],
  ])('is kept if it %s, and frees the budget', async (_, traits, minReadySeconds, second) => {
    const prepare = (cluster) => {
      cluster.api.patch(
        'deployments',
        { namespace: 'shop', name: 'web' },
        { spec: { minReadySeconds } },
      );
      cluster.admit = ({ verb }) => (verb === 'evict' ? 100 : 5);
    };
    const cluster = await drain({ workloads: [{ ...web, ...traits }], budgets: [never], prepare });
    expect([cluster.evictedAt, cluster.dark, cluster.pastBudget]).toEqual([
      { 'web-0': second },
      {},
      [],
    ]);
  });

  it('is not given up on while the API server is in trouble', async () => {
    const prepare = (cluster) => {
      cluster.admit = ({ plural, body, at }) => {
        if (plural === 'pods' && body && at < 20) throw new ApiError(503, 'etcd has no leader');
      };
    };
    const cluster = await drain({ workloads: [web], prepare }, spot(120), 40);
    expect([cluster.evicted, cluster.dark]).toEqual([['web-0'], {}]);
  });

  it('is started for a Deployment that its watch shows late', async () => {
    const cluster = await startCluster();
    cluster.holdWatches('deployments', 20);
    cluster.controllers.add({ name: 'web', on: [], replicas: 1 });
    await cluster.until(10);
    cluster.notify(cluster.api.list('pods')[0].spec.nodeName, spot(120));
    await cluster.until(40);
    expect([cluster.evicted.length, cluster.dark.web]).toEqual([1, expect.closeTo(5, 0)]);
  });

  it('that a policy forbids leaves the pod to a plain eviction, soon', async () => {
    const prepare = (cluster) => {
      cluster.admit = ({ verb, plural }) => {
        if (verb === 'patch' && plural === 'pods') throw new ApiError(403, 'denied');
      };
    };
    const cluster = await drain({ workloads: [web], prepare });
    expect(cluster.evictedAt['web-0']).toBeLessThan(10);
  });
});

describe('no pod stays detached after', () => {
  const withdraw = (cluster) => cluster.notify('a', []);
  it.each([
    ['a withdrawn notice', withdraw],
    ['an uncordon', (cluster) => cluster.uncordon('a')],
    [
      'a crash, in which the notice is withdrawn',
      async (cluster) => {
        cluster.coordinator.crash();
        withdraw(cluster);
        await cluster.until(20);
        cluster.startCoordinator({ replacePods: false });
      },
    ],
  ])('%s', async (_, act) => {
    const cluster = await drain({ workloads: [web], prepare: noRoom }, reboot(1800), 10);
    expect(cluster.detached).toEqual(['web-0']);
    await act(cluster);
    await cluster.until(30);
    expect([cluster.detached, cluster.evicted, cluster.cordoned]).toEqual([[], [], []]);
    expect(cluster.api.list('pods').map(({ metadata }) => metadata.name)).toEqual(['web-0']);
  });

  it('its Deployment is scaled to zero', async () => {
    const budgets = [{ name: 'web', minAvailable: 1 }];
    const cluster = await drain({ workloads: [{ ...web, start: 20 }], budgets }, rebalance(), 6);
    cluster.controllers.resize('web', 0);
    await cluster.until(20);
    expect([cluster.api.list('pods'), cluster.shown().reason]).toEqual([[], 'PodsEvicted']);
  });

  it('its Deployment is deleted, which owns it meanwhile', async () => {
    const cluster = await drain({ workloads: [web] }, spot(120), 1);
    const [{ metadata }] = cluster.api.list('deployments');
    expect(cluster.podsOn('a')[0].metadata.ownerReferences).toEqual([
      { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid: metadata.uid },
    ]);
  });
});

describe('a StatefulSet', () => {
  const db = { name: 'db', kind: 'StatefulSet', on: ['a', 'a', 'b'] };
  it.each([
    ['one ready pod at a time, over all nodes', [], [0, 7, 14]],
    ['as its budget allows', [{ name: 'db', maxUnavailable: 2 }], [0, 0, 7]],
  ])('goes %s', async (_, budgets, times) => {
    const prepare = (cluster) => cluster.notify('b', spot(120));
    const cluster = await drain({ nodes: ['a', 'b', 'c'], workloads: [db], budgets, prepare });
    expect([Object.values(cluster.evictedAt).sort((a, b) => a - b), cluster.dark]).toEqual([
      times,
      {},
    ]);
  });

  it('keeps a pod whose notice comes while another is already stopping', async () => {
    const given = { nodes: ['c', 'a', 'b'], workloads: [{ ...db, on: ['a', 'b'], stop: 2.2 }] };
    const cluster = await drain(given, spot(120), 1);
    cluster.notify('b', spot(120));
    await cluster.until(10);
    expect([cluster.evictedAt, cluster.dark]).toEqual([{ 'db-0': 0, 'db-1': 7 }, {}]);
  });

  it('does not wait for a pod that it has been scaled down by', async () => {
    const cluster = await drain({ workloads: [db] }, rebalance(), 4);
    cluster.controllers.resize('db', 2);
    await cluster.until(30);
    expect([cluster.evictedAt, cluster.dark]).toEqual([{ 'db-0': 2, 'db-1': 9 }, {}]);
  });

  it('waits for a pod that it wants and cannot make', async () => {
    const cluster = await drain({ workloads: [{ ...db, quota: 2 }] }, rebalance(), 600);
    expect(cluster.evicted).toEqual(['db-0']);
  });

  it('has had no downtime if it is scaled to zero', async () => {
    const cluster = await drain({ workloads: [db] }, spot(120), 1);
    cluster.controllers.resize('db', 0);
    await cluster.until(90);
    expect(cluster.verdicts()).toMatchObject([{ reason: 'Drained' }]);
  });
});

describe('work that can finish', () => {
  const canEnd = { name: 'job', kind: 'Pod', on: ['a'], runs: 41 };
  const soon = reboot(900, { acknowledgeable: true, forGood: true });
  it.each([
    ['of a Job', job],
    ['of a Job that is to be skipped', { ...job, labels: { 'cluster.x-k8s.io/drain': 'skip' } }],
    [
      'that Karpenter may not disrupt',
      { ...canEnd, annotations: { 'karpenter.sh/do-not-disrupt': 'true' } },
    ],
    [
      'that is not safe to evict',
      { ...canEnd, annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' } },
    ],
    [
      'that Cluster API waits for',
      { ...canEnd, labels: { 'cluster.x-k8s.io/drain': 'wait-completed' } },
    ],
    ['that says wait', { ...canEnd, ...policy('wait') }],
  ])('%s ends before the event is acknowledged', async (_, work) => {
    const cluster = await drain({ workloads: [work] }, soon, 60);
    expect([cluster.evicted, cluster.acknowledged]).toMatchObject([
      [],
      [{ at: expect.closeTo(40, 0) }],
    ]);
  });

  it.each([
    ['at its last safe moment', { ...job, runs: 600 }, spot(120), 85],
    ['at once if the machine is going at no known time', job, spot(), 0],
    ['at once if it says evict', { ...job, ...policy('evict') }, spot(120), 0],
    [
      'as any other if it cannot end',
      {
        ...web,
        on: ['a', 'b', 'b', 'b'],
        name: 'job',
        annotations: { 'karpenter.sh/do-not-disrupt': 'true' },
      },
      spot(120),
      0,
    ],
  ])('is evicted %s', async (_, work, notice, second) => {
    expect((await drain({ workloads: [work] }, notice)).evictedAt).toEqual({ 'job-0': second });
  });

  it('has all the time if nobody forces the drain, and people are told', async () => {
    const cluster = await drain({ workloads: [{ ...job, runs: 600 }] }, rebalance(), 130);
    expect([cluster.evicted, cluster.told(['DrainBlocked']).length]).toEqual([[], 1]);
  });
});

describe("a pod's annotation", () => {
  it.each([
    ['evict', { 'web-0': 0 }],
    ['wait', { 'web-0': 85 }],
    ['skip', {}],
    ['later', { 'web-0': 5 }],
  ])('%s', async (value, evictedAt) => {
    const cluster = await drain({ workloads: [{ ...web, ...policy(value) }] });
    expect([cluster.evictedAt, cluster.shown().reason]).toEqual([evictedAt, 'PodsEvicted']);
    const warnings = cluster.told(['InvalidDrainAnnotation'], 'web-0');
    expect(warnings).toMatchObject(value === 'later' ? [{ type: 'Warning' }] : []);
  });
});

describe('a pod with no controller', () => {
  const bare = { name: 'bare', kind: 'Pod', on: ['a'] };
  it.each([
    ['stays for a reboot', bare, reboot(900), []],
    ['stays for a rebalance', bare, rebalance(), []],
    ['goes if it says so', { ...bare, ...policy('evict') }, reboot(900), ['bare-0']],
    ['goes for a retirement', bare, reboot(900, { forGood: true }), ['bare-0']],
    ['goes for a termination', bare, spot(120), ['bare-0']],
  ])('%s', async (_, pod, notice, evicted) => {
    const cluster = await drain({ workloads: [pod] }, notice, 20);
    expect([cluster.evicted, cluster.shown().reason]).toEqual([evicted, 'PodsEvicted']);
  });
});

describe('--delete-at-deadline', () => {
  const held = (grace) => ({
    workloads: [{ ...web, kind: 'StatefulSet', grace }],
    budgets: [never],
    agent: { deleteAtDeadline: true },
  });
  it.each([
    ['at the last safe moment', 30, { at: expect.closeTo(85, 0), grace: 30 }],
    [
      'not in the first half of the notice',
      300,
      { at: expect.closeTo(60, 0), grace: expect.closeTo(60, -1) },
    ],
  ])('deletes %s', async (_, grace, deletion) => {
    expect((await drain(held(grace))).evictions).toMatchObject([{ verb: 'delete', ...deletion }]);
  });

  it('deletes where evictions get no answer', async () => {
    const prepare = (cluster) => (cluster.admit = ({ verb }) => (verb === 'evict' ? Infinity : 5));
    const cluster = await drain({ ...held(30), budgets: [], prepare });
    expect(cluster.evictions).toMatchObject([{ verb: 'delete', at: expect.closeTo(85, 0) }]);
  });

  it('never deletes for a rebalance', async () => {
    const agent = { deleteAtDeadline: true, drainTimeout: 60_000 };
    expect((await drain({ ...held(30), agent }, rebalance())).evicted).toEqual([]);
  });
});

describe('a node leaves its load balancers', () => {
  it.each([
    ['for a termination, once no pod waits for a replacement', {}, spot(120), 5, 5],
    ['and --drain-delay counts from then', { drainDelay: 20_000 }, spot(120), 5, 25],
    ['for a reboot only under --drain-delay', {}, reboot(900), undefined, 7],
  ])('%s', async (_, agent, notice, excludedAt, evictedAt) => {
    const cluster = await drain({ workloads: [web], agent }, notice);
    expect([cluster.when('a', isExcluded), cluster.evictedAt['web-0']]).toEqual([
      excludedAt,
      evictedAt,
    ]);
  });

  it('and comes back when the notice is withdrawn', async () => {
    const cluster = await drain({ workloads: [web] }, spot(120), 20);
    cluster.notify('a', []);
    await cluster.until(25);
    expect([isExcluded(cluster.node('a')), cluster.cordoned]).toEqual([false, []]);
    expect(cluster.node('a').metadata.annotations).toEqual({});
  });
});

describe('the one verdict', () => {
  const db = { name: 'db', kind: 'StatefulSet', on: ['a'] };
  const held = { workloads: [db], budgets: [{ name: 'db', maxUnavailable: 0 }] };
  const counter = async ({ coordinator }, name) =>
    (await coordinator.metrics.registry.getSingleMetric(`bellwether_${name}`).get()).values;

  it('says which workload had no ready pod, and for how long', async () => {
    const cluster = await drain({ workloads: [db, web] });
    const message = expect.stringContaining('No ready pod: StatefulSet shop/db for 7s.');
    expect(cluster.verdicts()).toMatchObject([{ reason: 'DrainCausedDowntime', message }]);
    expect(cluster.logs.filter((line) => line.message.includes('No ready pod'))).toHaveLength(1);
    expect(await counter(cluster, 'drain_downtime_seconds_total')).toMatchObject([
      { value: expect.closeTo(cluster.dark.db, 1) },
    ]);
  });

  it('tells of downtime though the notice is withdrawn before the drain has ended', async () => {
    const workloads = [{ name: 'db', kind: 'StatefulSet', on: ['a'], start: 100 }];
    const cluster = await startCluster({ workloads });
    cluster.notify('a', spot(120));
    await cluster.until(20);
    cluster.notify('a', []);
    await cluster.until(200);
    expect(cluster.verdicts()).toMatchObject([
      { reason: 'DrainCausedDowntime', message: expect.stringContaining('shop/db for 20s so far') },
    ]);
  });

  it('says which pods were cut short', async () => {
    const cluster = await drain({ workloads: [{ ...job, grace: 300, stop: 200 }] }, spot(120), 125);
    expect(cluster.controllers.killed).toEqual(['job-0']);
    const message = expect.stringContaining('Cut short by the deadline: shop/job-0.');
    expect(cluster.verdicts()).toMatchObject([{ message }]);
  });

  it.each([
    [
      'a job that had not finished',
      { ...job, runs: 600 },
      'Cut short by the deadline: shop/job-0.',
    ],
    [
      'a pod that is skipped',
      { ...web, ...policy('skip') },
      'Left to go with the machine: shop/web-0.',
    ],
    [
      'a pod that has come back',
      { ...db, nodeName: 'a' },
      'Left to go with the machine: shop/db-0.',
    ],
  ])('names %s', async (_, workload, sentence) => {
    const cluster = await drain({ workloads: [workload] });
    expect(cluster.verdicts()).toMatchObject([{ message: expect.stringContaining(sentence) }]);
  });

  it('names no job that has finished, no DaemonSet, and no pod that outlives a reboot', async () => {
    const daemon = { name: 'logs', kind: 'DaemonSet', on: ['a'] };
    const clusters = [
      await drain({ workloads: [job, daemon] }),
      await drain({ workloads: [{ ...web, ...policy('skip') }] }, reboot(900)),
    ];
    expect(clusters.flatMap((cluster) => cluster.verdicts())).toMatchObject(
      Array(2).fill({ message: expect.not.stringMatching(/Cut short|Left to go/) }),
    );
  });

  it('stays a failure when the pod leaves after the deadline', async () => {
    const cluster = await drain(held, spot(120), 125);
    cluster.api.remove('poddisruptionbudgets', { namespace: 'shop', name: 'db' });
    await cluster.until(200);
    expect(cluster.evicted).toEqual(['db-0']);
    expect(cluster.verdicts()).toMatchObject([{ reason: 'DrainIncomplete' }]);
  });

  it.each([
    ['whose Node is deleted', {}, 'removeNode'],
    ['that is switched off', {}, 'switchOff'],
    ['whose agent drained it alone', { waitForTurn: false }, 'switchOff'],
  ])('names the pods that died with a machine %s', async (_, agent, end) => {
    const cluster = await drain({ ...held, agent }, spot(120), 100);
    cluster[end]('a');
    await cluster.until(250);
    const message = expect.stringContaining('Died with the machine: shop/db-0.');
    expect(cluster.verdicts()).toMatchObject([{ reason: 'DrainIncomplete', message }]);
    expect(await counter(cluster, 'drain_pods_total')).toContainEqual({
      labels: { fate: 'lost' },
      value: 1,
    });
  });
});
