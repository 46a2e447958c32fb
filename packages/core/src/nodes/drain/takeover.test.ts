// Who drains when a program is away, and what it makes of a drain that another began.
import { describe, expect, it } from 'vitest';
import { stamp } from '../../../test/simulation/api-server.ts';
import { at, reboot, spot, startCluster } from '../../../test/simulation/cluster.ts';

const web = { name: 'web', on: ['a'] };
const db = { name: 'db', kind: 'StatefulSet', on: ['a'] };
const job = { name: 'job', kind: 'Job', on: ['a'], runs: 600 };
const held = { name: 'db', maxUnavailable: 0 };
const whoAndWhen = ({ evictions }) => evictions.map(({ by, at }) => [by, Math.floor(at)]);

describe('an agent', () => {
  it.each([
    ['a termination that nobody begins', db, spot(120), 0, 3],
    ['a reboot that gets no turn', db, reboot(100), 0, 68],
    ['a drain whose coordinator has gone', job, spot(120), 10, 88],
    ['a pod that was left detached', { ...web, start: 600 }, spot(120), 10, 88],
  ])('takes over %s, with the whole grace period', async (_, workload, notice, crashAt, second) => {
    const cluster = await startCluster({ workloads: [workload] });
    cluster.notify('a', notice);
    await cluster.until(crashAt);
    cluster.coordinator.crash();
    await cluster.until(99);
    expect([whoAndWhen(cluster), cluster.evictions[0].grace]).toEqual([[['agent a', second]], 30]);
    expect([cluster.cordoned, cluster.shown().reason]).toEqual([['a'], 'PodsEvicted']);
  });

  it('takes nothing from a coordinator that a budget holds past the last safe moment', async () => {
    const cluster = await startCluster({ workloads: [db], budgets: [held] });
    cluster.notify('a', spot(60));
    await cluster.until(100);
    expect(cluster.told(['DrainStarted'])).toMatchObject([{ by: 'coordinator 1' }]);
  });

  it('leaves a detached pod alone whose budget may count too few', async () => {
    const workloads = [
      { ...web, quota: 1 },
      { name: 'api', on: ['b'] },
    ];
    const cluster = await startCluster({ workloads, budgets: [{ ...held, of: ['web', 'api'] }] });
    cluster.notify('a', spot(60));
    await cluster.until(10);
    cluster.coordinator.crash();
    await cluster.until(40);
    cluster.startCoordinator();
    await cluster.until(59);
    expect([cluster.evicted, cluster.detached]).toEqual([[], []]);
  });

  it('gives the drain back to a coordinator that returns, which can free a budget', async () => {
    const cluster = await startCluster({ workloads: [web], budgets: [{ ...held, of: ['web'] }] });
    cluster.coordinator.crash();
    cluster.notify('a', spot(120));
    await cluster.until(20);
    cluster.startCoordinator();
    await cluster.until(40);
    expect([whoAndWhen(cluster), cluster.dark]).toEqual([[['coordinator 2', 25]], {}]);
  });

  it.each([
    ['counts the downtime that it finds', 20, 'DrainCausedDowntime'],
    ['does not deny the downtime that it has missed', 40, 'Drained'],
  ])('gives the drain back to a coordinator that %s', async (_, backAt, reason) => {
    const workloads = [
      { ...web, start: 30 },
      { ...job, runs: 60 },
      { ...db, on: ['a', 'b'] },
    ];
    const cluster = await startCluster({ workloads });
    cluster.coordinator.crash();
    cluster.notify('a', spot(120));
    await cluster.until(backAt);
    cluster.startCoordinator();
    await cluster.until(100);
    expect(cluster.verdicts()).toMatchObject([
      { reason, message: expect.not.stringContaining('No workload went without') },
    ]);
  });

  it('lifts no cordon before its withdrawal is stored, which the coordinator would undo', async () => {
    const cluster = await startCluster({ workloads: [web] });
    cluster.notify('a', reboot(900));
    await cluster.until(30);
    cluster.admit = ({ by, body }) => (by === 'agent a' && body?.status ? 1000 : undefined);
    cluster.notify('a', []);
    await cluster.until(40);
    expect([cluster.cordoned, cluster.told(['Cordoned']).length]).toEqual([[], 1]);
  });

  it('that runs alone keeps its Node from a coordinator, and spares its own pod', async () => {
    const agent = { waitForTurn: false, ownPod: 'shop/own-0' };
    const cluster = await startCluster({ workloads: [web, { ...db, name: 'own' }], agent });
    cluster.notify('a', reboot(900));
    await cluster.until(20);
    expect([whoAndWhen(cluster), cluster.shown().reason]).toEqual([
      [['agent a', 0]],
      'PodsEvicted',
    ]);
  });

  it('that goes back to mark undoes its cordon', async () => {
    const cluster = await startCluster({ coordinator: false });
    cluster.notify('a', reboot(900));
    await cluster.until(10);
    cluster.agents.a.crash();
    cluster.startAgent('a', { action: 'mark', onMaintenance: 'mark' });
    await cluster.until(15);
    expect([cluster.cordoned, cluster.shown().reason]).toEqual([[], 'NoticeWithdrawn']);
  });
});

describe('a leader whose own node is leaving', () => {
  const coordinator = { leaderElect: true, ownPod: 'shop/own-0' };
  const workloads = [{ ...db, name: 'own' }, web];
  it.each([
    ['hands over, and is evicted like any other', true, 'coordinator 2'],
    ['drains it itself if there is no standby, and goes last', false, 'coordinator 1'],
  ])('%s', async (_, hasStandby, by) => {
    const cluster = await startCluster({ workloads, coordinator });
    if (hasStandby) cluster.startCoordinator({ leaderElect: true });
    await cluster.until(1);
    cluster.notify('a', spot(120));
    await cluster.until(30);
    expect(cluster.evictions).toMatchObject([{ by }, { by }]);
    expect([cluster.evicted.at(-1), cluster.dark.web]).toEqual([
      hasStandby ? 'web-0' : 'own-0',
      undefined,
    ]);
  });
});

it('evicts nothing on a read of the Node that comes back after a shutdown has begun', async () => {
  const cluster = await startCluster({ workloads: [db] });
  cluster.admit = ({ verb, by }) => (verb === 'get' && by === cluster.coordinator.name ? 1000 : 5);
  cluster.notify('a', spot(120));
  await cluster.until(0.5);
  cluster.coordinator.stop();
  cluster.notify('a', []);
  await cluster.until(5);
  expect(cluster.evicted).toEqual([]);
});

describe('a new leader', () => {
  async function restartAt(cluster, second) {
    await cluster.until(second);
    cluster.coordinator.crash();
    cluster.startCoordinator({ drainTimeout: 60_000, drainDelay: 20_000 });
  }
  const coordinator = { drainTimeout: 60_000, drainDelay: 20_000 };

  it('waits for a pod that was already stopping when it began', async () => {
    const workloads = [{ ...db, on: ['a', 'b'], stop: 2.2 }];
    const cluster = await startCluster({ workloads });
    cluster.api.deletePod({ namespace: 'shop', name: 'db-1' });
    await cluster.until(1);
    cluster.notify('a', spot(120));
    await cluster.until(10);
    expect([cluster.evictedAt, cluster.dark]).toEqual([{ 'db-0': 7 }, {}]);
  });

  it('does not begin --drain-timeout again', async () => {
    const cluster = await startCluster({
      workloads: [db],
      budgets: [held],
      coordinator,
      agent: false,
    });
    cluster.notify('a', spot(), 'queue');
    await restartAt(cluster, 40);
    await cluster.until(59);
    expect(cluster.shown().reason).toBe('EvictingPods');
    await cluster.until(61);
    expect(cluster.shown().reason).toBe('DeadlineMissed');
  });

  it('writes nothing to a Node that is drained, whatever --drain-delay says', async () => {
    const cluster = await startCluster({ workloads: [db], coordinator, agent: false });
    cluster.notify('a', spot(120), 'queue');
    await restartAt(cluster, 40);
    await cluster.until(50);
    expect(cluster.requests.filter(({ body, at }) => body && at >= 40)).toEqual([]);
    expect([cluster.shown().reason, cluster.verdicts().length]).toEqual(['PodsEvicted', 1]);
  });
});

describe('a Node as 0.1.0 left it', () => {
  const stored = ({ deadline, ...notice }, source, more) =>
    JSON.stringify([
      {
        source,
        ...notice,
        deadline: stamp(deadline),
        action: 'drain',
        since: stamp(at(-20)),
        expires: stamp(at(4000)),
        ...more,
      },
    ]);
  const condition = (type, status, reason) => ({
    type,
    status,
    reason,
    message: 'Earlier.',
    lastTransitionTime: stamp(at(-20)),
  });
  const evicting = [
    condition('DrainInProgress', 'True', 'EvictingPods'),
    condition('Drained', 'False', 'EvictingPods'),
  ];
  const waiting = evicting.map(({ type }) => condition(type, 'False', 'WaitingForTurn'));
  const turn = { 'node-restriction.kubernetes.io/bellwether-turn': '1234567890123456' };
  const maintenance = {
    'notices.bellwether.dev/metadata': stored(reboot(900), 'metadata', {
      actionAt: stamp(at(-20)),
      waitsForTurn: true,
    }),
  };
  const cordonedFor = (type) => ({ 'bellwether.dev/cordoned-for': type });
  const termination = {
    'notices.bellwether.dev/metadata': stored(spot(100), 'metadata'),
    ...cordonedFor('Terminating'),
  };

  it.each([
    ['in mid-drain', spot(100), {}, termination, evicting],
    [
      "with two owners' notices",
      spot(100),
      {},
      { ...termination, 'notices.bellwether.dev/queue': stored(spot(100), 'queue') },
      evicting,
    ],
    [
      'with a turn that has just begun',
      reboot(900),
      turn,
      { ...maintenance, 'bellwether.dev/turn': '{}' },
      waiting,
    ],
    [
      'in a drain that has outlasted its turn',
      reboot(900),
      {},
      { ...maintenance, ...cordonedFor('MaintenanceScheduled') },
      evicting,
    ],
  ])(
    '%s is drained ahead of others, and undone whole',
    async (_, notice, labels, annotations, conditions) => {
      const workloads = [db, { ...db, name: 'other', on: ['b'] }];
      const cluster = await startCluster({
        nodes: ['a', 'b', 'c'],
        workloads,
        agent: false,
        coordinator: false,
      });
      const spec = { unschedulable: conditions === evicting || undefined };
      cluster.patchNode(
        'a',
        { metadata: { labels, annotations }, spec, status: { conditions } },
        'bellwether',
      );
      cluster.notify('a', notice);
      cluster.notify('a', 'notices.bellwether.dev/queue' in annotations ? notice : [], 'queue');
      if (notice.kind === 'maintenance') cluster.notify('b', reboot(800));
      for (const name of ['a', 'b']) cluster.startAgent(name, { waitForTurn: true });
      cluster.startCoordinator();
      await cluster.until(6);
      // An eviction that is in flight as the drain changes hands may be sent again.
      expect([[...new Set(cluster.evicted)], cluster.cordoned]).toEqual([['db-0'], ['a']]);
      await cluster.until(15);
      expect([cluster.shown().reason, cluster.verdicts().length]).toEqual(['PodsEvicted', 1]);

      for (const source of ['metadata', 'queue']) cluster.notify('a', [], source);
      await cluster.until(25);
      const { metadata, spec: after } = cluster.node('a');
      expect([metadata.labels, metadata.annotations, after.unschedulable]).toEqual([
        {},
        {},
        undefined,
      ]);
    },
  );
});
