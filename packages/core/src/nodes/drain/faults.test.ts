// A drain in a cluster that is slow, shared with other tools, or not as it was last seen.
import { describe, expect, it } from 'vitest';
import { conditionOf } from '../../../test/simulation/api-server.ts';
import { reboot, rebalance, spot, startCluster } from '../../../test/simulation/cluster.ts';
import { ApiError } from '../../kube/api-error.ts';

const web = { name: 'web', on: ['a'] };
const db = { name: 'db', kind: 'StatefulSet', on: ['a'] };
const held = { name: 'db', maxUnavailable: 0 };
const lift = (cluster) =>
  cluster.api.remove('poddisruptionbudgets', { namespace: 'shop', name: 'db' });
const isDrained = (node) => conditionOf(node, 'Drained')?.status === 'True';
const drainers = [
  ['the coordinator', {}],
  ['an agent alone', { coordinator: false }],
];

describe('a healthy machine that has taken the name of a draining Node', () => {
  it.each([
    ['is cut off', ({ coordinator }) => coordinator.cutOff(40)],
    ['is frozen', ({ coordinator }) => (coordinator.freeze(40), coordinator.silenceWatches())],
    ['hears of pods, but not of Nodes', (cluster) => cluster.holdWatches('nodes', 50)],
  ])('loses no pod to a coordinator that %s', async (_, fault) => {
    const cluster = await startCluster({
      workloads: [db],
      budgets: [held],
      agent: false,
      coordinator: { leaderElect: true },
    });
    cluster.notify('a', spot(120), 'queue');
    await cluster.until(5);
    fault(cluster);
    cluster.removeNode('a');
    cluster.addNode('a');
    cluster.controllers.add(web);
    await cluster.until(130);
    expect([cluster.evicted, cluster.detached, cluster.cordoned]).toEqual([[], [], []]);
    expect(cluster.node('a').metadata.annotations).toEqual({});
  });
});

describe('a wave', () => {
  const names = Array.from({ length: 30 }, (_, index) => `node-${index}`);
  async function wave(admit) {
    const workloads = ['red', 'green', 'blue'].map((name) => ({
      name,
      kind: 'StatefulSet',
      on: names,
    }));
    const budgets = workloads.map(({ name }) => ({ name, minAvailable: 0 }));
    const cluster = await startCluster({
      nodes: [...names, 'b'],
      workloads,
      budgets,
      agent: false,
    });
    cluster.admit = admit;
    for (const name of names) cluster.notify(name, spot(120), 'queue');
    await cluster.until(10);
    return cluster;
  }
  const mostAtOnce = (requests) =>
    Math.max(
      ...requests.map(
        ({ at }) => requests.filter((one) => one.at <= at && !(one.answeredAt <= at)).length,
      ),
    );

  it('is evicted whole, after every cordon, with one request in flight for each budget', async () => {
    const cluster = await wave(() => 5);
    const lastCordon = cluster.events.findLast(({ reason }) => reason === 'Cordoned');
    expect([cluster.cordoned.length, cluster.evictions.length]).toEqual([30, 90]);
    expect(cluster.evictions[0].at).toBeGreaterThan(lastCordon.at);
    expect(cluster.evictions.at(-1).at).toBeLessThan(0.5);
    expect(
      mostAtOnce(
        cluster.requests.filter(({ verb, name }) => verb === 'evict' && name.startsWith('red')),
      ),
    ).toBe(1);
  });

  it('makes few lists of pods at once, and slow ones hold up no eviction', async () => {
    const cluster = await wave(({ verb }) => (verb === 'list' ? 3000 : 5));
    expect(cluster.evictions.filter(({ at }) => at < 0.5)).toHaveLength(90);
    expect(mostAtOnce(cluster.requests.filter(({ verb, at }) => verb === 'list' && at > 0))).toBe(
      2,
    );
  });
});

it('lets a webhook that hangs in one namespace delay no other node', async () => {
  const stuck = { name: 'stuck', kind: 'Pod', namespace: 'slow', on: Array(40).fill('a') };
  const cluster = await startCluster({
    nodes: ['a', 'b', 'c'],
    workloads: [stuck, { ...db, on: ['b'] }],
  });
  cluster.admit = ({ verb, namespace }) =>
    verb === 'evict' && namespace === 'slow' ? Infinity : 5;
  cluster.notify('a', spot(120));
  await cluster.until(20);
  cluster.notify('b', spot(140));
  await cluster.until(20.1);
  expect([cluster.cordoned, cluster.evicted]).toEqual([['a', 'b'], ['db-0']]);
});

it.each([true, false])(
  'makes one drain of two owners’ notices; waits for turns: %s',
  async (waitForTurn) => {
    const cluster = await startCluster({ workloads: [web, db], agent: { waitForTurn } });
    cluster.notify('a', spot(120));
    cluster.notify('a', spot(118), 'queue');
    await cluster.until(40);
    expect(cluster.evicted.sort()).toEqual(['db-0', 'web-0']);
    expect(cluster.verdicts()).toHaveLength(1);
    const states = cluster.api.changes.filter(({ object }) => object.metadata.name === 'a');
    expect(states.map(({ object }) => Number(isDrained(object))).join('')).toMatch(/^0+1+$/);
  },
);

describe.each(drainers)('%s', (_, given) => {
  async function drain(notice, more) {
    const cluster = await startCluster({ ...given, ...more });
    cluster.notify('a', notice);
    return cluster;
  }

  it('evicts with full grace a pod that its budget allows only after the date of maintenance', async () => {
    const cluster = await drain(reboot(40), { workloads: [db], budgets: [held] });
    await cluster.until(60);
    expect(cluster.shown().reason).toBe('DeadlineMissed');
    lift(cluster);
    await cluster.until(90);
    expect([cluster.evictions, cluster.shown().reason]).toMatchObject([
      [{ grace: 30 }],
      'PodsEvicted',
    ]);
  });

  it('lets a critical pod wait only for pods that are stopping', async () => {
    const dns = { ...db, name: 'dns', spec: { priority: 2e9 } };
    const workloads = [db, dns, { ...db, name: 'slow', stop: 10 }];
    const cluster = await drain(spot(), { workloads, budgets: [held] });
    await cluster.until(20);
    expect(cluster.evictedAt).toEqual({ 'slow-0': 0, 'dns-0': 10 });
  });

  it.each([
    ['is given the name of the node', { nodeName: 'a' }],
    ['tolerates the cordon', { spec: { tolerations: [{ operator: 'Exists' }] } }],
  ])('ends though a pod that %s comes back', async (_, traits) => {
    const cluster = await drain(spot(120), { workloads: [{ ...db, ...traits }] });
    await cluster.until(30);
    expect([cluster.evicted, cluster.verdicts().length, cluster.shown().reason]).toEqual([
      ['db-0'],
      1,
      'PodsEvicted',
    ]);
  });

  it('cordons again for a termination', async () => {
    const cluster = await drain(spot(120), { workloads: [db], budgets: [held] });
    await cluster.until(10);
    cluster.uncordon('a');
    await cluster.until(11);
    expect([cluster.cordoned, cluster.shown().reason]).toEqual([['a'], 'EvictingPods']);
  });

  it('puts any other drain off to the last safe moment after an uncordon, with a warning', async () => {
    const cluster = await drain(reboot(100), { workloads: [db], budgets: [held] });
    await cluster.until(10);
    cluster.uncordon('a');
    await cluster.until(11);
    lift(cluster);
    await cluster.until(64);
    expect([cluster.cordoned, cluster.told(['DrainPostponed'])]).toMatchObject([
      [],
      [{ type: 'Warning' }],
    ]);
    await cluster.until(80);
    expect([cluster.cordoned, cluster.evictedAt]).toEqual([['a'], { 'db-0': 65 }]);
  });

  it("keeps the cordon while another tool's sign stays", async () => {
    const cluster = await drain(spot(120));
    await cluster.until(5);
    cluster.patchNode('a', {
      spec: { taints: [{ key: 'karpenter.sh/disrupted', effect: 'NoSchedule' }] },
    });
    cluster.notify('a', []);
    await cluster.until(20);
    expect(cluster.cordoned).toEqual(['a']);
    cluster.patchNode('a', { spec: { taints: null } });
    await cluster.until(21);
    expect(cluster.cordoned).toEqual([]);
  });

  it("leaves another's cordon and another's MaintenanceScheduled alone", async () => {
    const cluster = await drain([]);
    const condition = {
      type: 'MaintenanceScheduled',
      status: 'True',
      reason: 'Ours',
      message: 'Ours',
    };
    cluster.patchNode('a', { spec: { unschedulable: true }, status: { conditions: [condition] } });
    for (const [index, notices] of [[], reboot(900), []].entries()) {
      cluster.notify('a', notices);
      await cluster.until(10 * (index + 1));
      expect([conditionOf(cluster.node('a'), condition.type), cluster.cordoned]).toEqual([
        condition,
        ['a'],
      ]);
    }
  });

  it('acknowledges for an empty node only after a pod that is bound late has left', async () => {
    const cluster = await drain(reboot(900, { acknowledgeable: true, isRequested: true }));
    await cluster.until(2);
    cluster.controllers.add(db);
    await cluster.until(20);
    expect([cluster.evictedAt, cluster.acknowledged]).toMatchObject([
      { 'db-0': 2 },
      [{ at: expect.closeTo(4, 0) }],
    ]);
  });

  it("waits for an evicted pod's disk, and not for a DaemonSet's", async () => {
    const daemon = (name) => ({ name, kind: 'DaemonSet', on: ['a'], claim: name });
    const workloads = [db, daemon('share'), daemon('logs')];
    const cluster = await drain(reboot(900, { acknowledgeable: true }), { workloads });
    for (const [name, spec] of Object.entries({
      share: { nfs: {} },
      logs: { csi: { volumeHandle: 'logs' } },
    })) {
      cluster.api.create('persistentvolumeclaims', {
        metadata: { namespace: 'shop', name },
        spec: { volumeName: name },
      });
      cluster.api.create('persistentvolumes', { metadata: { name }, spec });
    }
    const attach = (...ids) =>
      cluster.patchNode('a', {
        status: { volumesAttached: ids.map((id) => ({ name: `csi/ebs^${id}` })) },
      });
    attach('logs', 'db');
    await cluster.until(30);
    attach('logs');
    await cluster.until(35);
    expect(cluster.acknowledged).toMatchObject([{ at: expect.closeTo(30, 0) }]);
  });

  it.each([
    ['a termination', spot(120)],
    ['a reboot', reboot(900)],
  ])('cordons and drains for %s a Node whose annotations are full', async (_, notice) => {
    const cluster = await drain(notice, { workloads: [db] });
    cluster.admit = ({ plural, body }) => {
      if (plural === 'nodes' && Object.values(body?.metadata.annotations ?? {}).some(Boolean))
        throw new ApiError(422, 'metadata.annotations: Too long');
    };
    const soon = notice.kind === 'termination' || given.coordinator === false;
    await cluster.until(soon ? 10 : 880);
    expect([cluster.cordoned, cluster.evicted]).toEqual([['a'], ['db-0']]);
  });

  it('does not keep evicting newcomers from a node that cannot be cordoned', async () => {
    const cluster = await drain(spot(120), { workloads: [db] });
    cluster.admit = ({ body }) => {
      if (body?.spec?.unschedulable) throw new ApiError(403, 'denied');
    };
    await cluster.until(40);
    expect([cluster.evictions.map(({ at }) => Math.floor(at)), cluster.shown().reason]).toEqual([
      [0, 15],
      'PodsEvicted',
    ]);
  });

  it('evicts a pod that is bound after the end, unless it tolerates the cordon', async () => {
    const cluster = await drain(spot(120));
    await cluster.until(5);
    cluster.controllers.add({ ...db, name: 'late' });
    cluster.controllers.add({
      ...db,
      start: 600,
      nodeName: 'a',
      replicas: 1,
      on: [],
      spec: { tolerations: [{ operator: 'Exists' }] },
    });
    await cluster.until(6);
    expect(cluster.shown().reason).toBe('EvictingPods');
    await cluster.until(15);
    expect([cluster.evicted, cluster.shown().reason]).toEqual([['late-0'], 'PodsEvicted']);
  });

  it('evicts for a termination a pod that an earlier notice let stay', async () => {
    const cluster = await drain(rebalance(), { workloads: [{ ...db, nodeName: 'a' }] });
    await cluster.until(20);
    cluster.notify('a', [rebalance(), spot(140)]);
    await cluster.until(40);
    expect(cluster.evicted).toEqual(['db-0', 'db-0']);
  });

  it('gives every pod a second when no time is left, whatever --drain-delay says', async () => {
    const cluster = await drain(spot(-5), { workloads: [web, db], agent: { drainDelay: 60_000 } });
    await cluster.until(1);
    expect(cluster.evictions).toMatchObject([{ grace: 1 }, { grace: 1 }]);
  });

  it('caps the longest grace period that there is', async () => {
    const cluster = await drain(spot(120), { workloads: [{ ...db, grace: 2 ** 63 }] });
    await cluster.until(1);
    expect(cluster.evictions).toMatchObject([{ grace: 119 }]);
  });

  it('hurries a pod that is stopping already, only if it would outlast the deadline', async () => {
    const workloads = [
      { ...db, grace: 600, stop: 600 },
      { ...db, name: 'quick', stop: 20 },
    ];
    const cluster = await drain([], { workloads });
    for (const { metadata } of cluster.podsOn('a')) cluster.api.deletePod(metadata);
    cluster.notify('a', spot(120));
    await cluster.until(10);
    expect(cluster.evictions).toMatchObject([{ pod: 'db-0', grace: 120 }]);
  });

  it('names a pod that it cannot read, and moves the rest', async () => {
    const odd = { ...db, name: 'odd', spec: { tolerations: 'all' } };
    const cluster = await drain(spot(120), { workloads: [odd, db] });
    await cluster.until(1);
    expect(cluster.evicted).toEqual(['db-0']);
    expect(cluster.logs).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('shop/odd-0') }),
    );
  });

  it('asks again, with no warning, for a pod that admission has not seen yet', async () => {
    const cluster = await drain(spot(120), { workloads: [db] });
    cluster.admit = ({ verb, at }) => {
      if (verb === 'evict' && at < 0.2) throw new ApiError(404, 'not found');
    };
    await cluster.until(1);
    expect([cluster.evicted, cluster.told(['EvictionRefused'])]).toEqual([['db-0'], []]);
  });

  it('asks a budget that refuses with one pod at a time, and with all once it gives way', async () => {
    const workloads = [
      { ...db, on: Array(20).fill('a') },
      { ...db, name: 'free' },
    ];
    const cluster = await drain(spot(120), { workloads, budgets: [held] });
    await cluster.until(40);
    expect(cluster.requests.filter(({ verb }) => verb === 'evict').length).toBeLessThan(20 + 15);
    expect(cluster.shown().message).toMatch(
      /Pods left: 20\. Held by disruption budget shop\/db: shop\/db-0,/,
    );
    cluster.api.patch(
      'poddisruptionbudgets',
      { namespace: 'shop', name: 'db' },
      { spec: { maxUnavailable: 20 } },
    );
    await cluster.until(51);
    expect([cluster.evicted[0], cluster.evicted.length]).toEqual(['free-0', 21]);
  });

  it('has not missed the deadline of a notice that takes the place of one that it has missed', async () => {
    const cluster = await drain(spot(10), { workloads: [db], budgets: [held] });
    await cluster.until(11);
    expect(cluster.shown().reason).toBe('DeadlineMissed');
    cluster.notify('a', spot(130, { id: 'later' }));
    await cluster.until(12);
    expect(cluster.shown().reason).toBe('EvictingPods');
  });

  it('writes nothing to a quiet Node, nor to one that is drained', async () => {
    const cluster = await drain(spot(120), { workloads: [web] });
    await cluster.until(100);
    const writes = cluster.requests.filter(({ body }) => body);
    expect(writes.filter(({ name, at }) => name === 'b' || at > 15)).toEqual([]);
  });
});

it('does not count the pods of an unreachable Node once they are well past their grace', async () => {
  const cluster = await startCluster({ workloads: [db], agent: false });
  const { providerID } = cluster.node('a').spec;
  cluster.switchOff('a');
  cluster.notify('a', spot(3600), 'queue');
  await cluster.until(35);
  expect(cluster.coordinator.nodes.machine(providerID).drain).toBeUndefined();
  await cluster.until(45);
  expect(cluster.coordinator.nodes.machine(providerID).drain).toBe('drained');
});

it('keeps each coordinator to the Nodes of its own region', async () => {
  const cluster = await startCluster({
    nodes: [{ name: 'a', region: 'south' }, 'b'],
    workloads: [db],
  });
  cluster.notify('a', reboot(900));
  await cluster.until(10);
  expect(cluster.evicted).toEqual([]);
  const { name } = cluster.startCoordinator({ region: 'south' });
  await cluster.until(20);
  expect(cluster.evictions).toMatchObject([{ by: name }]);
});

it.each(['k3s://a', undefined])(
  'starts replacements first on a Node whose providerID is %s',
  async (providerID) => {
    const cluster = await startCluster({ workloads: [web], agent: false });
    cluster.patchNode('a', { spec: { providerID: providerID ?? null } });
    cluster.startAgent('a', { waitForTurn: true });
    cluster.notify('a', spot(120));
    await cluster.until(20);
    expect([cluster.evictedAt, cluster.dark]).toEqual([{ 'web-0': 5 }, {}]);
  },
);

describe('the evictions of an agent alone', () => {
  async function evict(pods, latencyMs, seconds) {
    const cluster = await startCluster({ workloads: pods, coordinator: false });
    cluster.admit = ({ verb }) => (verb === 'evict' ? latencyMs : 5);
    cluster.notify('a', spot(30));
    await cluster.until(seconds);
    const sent = cluster.requests.filter(({ verb }) => verb === 'evict');
    const atOnce = ({ at }) => sent.filter((one) => one.at <= at && !(one.answeredAt <= at)).length;
    return [cluster.evictions.length, Math.max(...sent.map(atOnce))];
  }
  const bare = (count) => [{ name: 'bare', kind: 'Pod', on: Array(count).fill('a') }];
  const spread = Array.from({ length: 40 }, (_, n) => ({
    ...bare(1)[0],
    name: `p${n}`,
    namespace: `n${n}`,
  }));
  it.each([
    ['go one at a time where that is fast', bare(60), 10, 1, [60, 1]],
    ['go side by side where answers are slow', bare(110), 200, 7, [110, 8]],
    ['are bounded across namespaces', spread, 10, 0.2, [40, 16]],
  ])('%s', async (_, pods, latencyMs, seconds, countAndWidth) => {
    expect(await evict(pods, latencyMs, seconds)).toEqual(countAndWidth);
  });
});
