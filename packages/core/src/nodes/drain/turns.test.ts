// Maintenance on the team's terms: turns, pauses, windows, requests and drills.
import { describe, expect, it } from 'vitest';
import { stamp } from '../../../test/simulation/api-server.ts';
import { at, reboot, spot, startCluster } from '../../../test/simulation/cluster.ts';
import { ApiError } from '../../kube/api-error.ts';
import { weeklyWindow } from '../../util/weekly-window.ts';
import { pauseConfigMap, pauseData } from '../model/pause.ts';
import { drainRequestNotice, drillNotice } from '../model/requests.ts';

const on = (name, more) => ({ name: `on-${name}`, on: [name], ...more });
const nodes = ['a', 'b', 'c'];
const isCordoned = ({ spec }) => spec.unschedulable;

/** Nodes a and b have a reboot coming, a's first, and c has room. */
async function inLine(given, deadline = 1800) {
  const cluster = await startCluster({
    nodes,
    spare: 'c',
    workloads: [on('a'), on('b')],
    ...given,
  });
  cluster.notify('b', reboot(deadline + 1));
  cluster.notify('a', reboot(deadline));
  return cluster;
}

describe('a turn', () => {
  it.each([
    ['by default', {}],
    ["when the coordinator's clock is five minutes ahead", { coordinator: { skew: 300 } }],
    ['when it is five minutes behind', { coordinator: { skew: -300 } }],
    [
      'where a policy refuses labels and taints',
      {},
      ({ body }) => body?.metadata?.labels ?? body?.spec?.taints,
    ],
  ])(
    'goes to the earliest deadline, and on when its pods are back, %s',
    async (_, given, isRefused) => {
      const cluster = await inLine(given);
      cluster.admit = (request) => {
        if (request.plural === 'nodes' && isRefused?.(request)) throw new ApiError(403, 'denied');
      };
      await cluster.until(8);
      expect([cluster.cordoned, cluster.shown('b').message]).toEqual([
        ['a'],
        expect.stringContaining('It is next.'),
      ]);
      await cluster.until(25);
      expect([cluster.cordoned, cluster.dark]).toEqual([['a', 'b'], {}]);
      expect([cluster.shown('a').reason, cluster.shown('b').reason]).toEqual([
        'PodsEvicted',
        'PodsEvicted',
      ]);
    },
  );

  it('steers pods away from a node that waits, so that they move once', async () => {
    const cluster = await inLine();
    await cluster.until(25);
    expect([cluster.evicted, cluster.node('b').spec.taints]).toEqual([['on-a-0', 'on-b-0'], []]);
  });

  it('passes on from a node whose replacement never comes, while the next has time', async () => {
    const cluster = await inLine({ workloads: [on('a', { quota: 1 }), on('b')] });
    await cluster.until(290);
    expect(cluster.cordoned).toEqual(['a']);
    await cluster.until(330);
    expect([cluster.evicted, cluster.dark]).toEqual([['on-b-0'], {}]);
  });

  it('does not begin while moved pods cannot be scheduled, however long, and says why', async () => {
    const cluster = await inLine({ workloads: [on('a', { kind: 'StatefulSet' }), on('b')] });
    cluster.setRoom(false);
    await cluster.until(400);
    expect([cluster.cordoned, cluster.shown('b').message]).toEqual([
      ['a'],
      expect.stringContaining('Waiting for room'),
    ]);
    expect(cluster.told(['DrainBlocked'])).toMatchObject([
      { message: expect.stringContaining('Insufficient cpu') },
    ]);
    cluster.setRoom(true);
    await cluster.until(410);
    expect(cluster.cordoned).toEqual(['a', 'b']);
  });

  it('does not begin while moved pods cannot be scheduled, though their node has gone', async () => {
    const cluster = await inLine({ workloads: [on('a', { kind: 'StatefulSet' }), on('b')] });
    cluster.setRoom(false);
    await cluster.until(20);
    cluster.removeNode('a');
    await cluster.until(40);
    expect(cluster.cordoned).toEqual([]);
  });

  it.each([
    ['a job', [on('a', { kind: 'Job', runs: 600 })], []],
    [
      'a budget of its own',
      [on('a', { kind: 'StatefulSet' })],
      [{ name: 'on-a', maxUnavailable: 0 }],
    ],
  ])('goes on from a node that only waits for %s', async (_, workloads, budgets) => {
    const cluster = await inLine({ workloads: [...workloads, on('b')], budgets });
    await cluster.until(15);
    expect(cluster.evicted).toEqual(['on-b-0']);
  });

  it('lasts through an event that was acknowledged', async () => {
    const cluster = await inLine();
    cluster.notify('a', reboot(1800, { acknowledgeable: true }));
    await cluster.until(40);
    expect([cluster.cordoned, cluster.acknowledged.length]).toEqual([['a'], 1]);
    cluster.notify('a', []);
    await cluster.until(42);
    expect(cluster.cordoned).toEqual(['b']);
  });

  it('is not waited for by a termination, nor past a last safe moment', async () => {
    const cluster = await inLine({ workloads: [on('a'), on('b'), on('c')], spare: undefined }, 100);
    cluster.setRoom(false);
    await cluster.until(10);
    cluster.notify('c', spot(30));
    await cluster.until(80);
    expect(cluster.evictedAt).toEqual({ 'on-c-0': 10, 'on-a-0': 65, 'on-b-0': 66 });
  });

  it.each([
    ['a sole replica', on('b'), 147],
    ['two replicas', on('b', { on: ['b', 'b'] }), 147],
  ])('that does not come still leaves %s the time to be replaced', async (_, workload, second) => {
    const cluster = await startCluster({ nodes, spare: 'c', workloads: [on('a'), workload] });
    cluster.ask('a', drainRequestNotice({ since: at(0), forGood: false, ignoresWindows: false }));
    await cluster.until(15);
    cluster.notify('b', reboot(302));
    await cluster.until(170);
    expect([cluster.when('b', isCordoned), cluster.shown('b').reason, cluster.dark]).toEqual([
      second,
      'PodsEvicted',
      {},
    ]);
    expect(cluster.told(['DrainForced'], 'b')).toHaveLength(1);
  });

  it('that does not come lets no event start early, and cordons no empty node early', async () => {
    const cluster = await startCluster({
      nodes: ['d', ...nodes],
      spare: 'd',
      workloads: [on('b')],
    });
    cluster.ask('a', drainRequestNotice({ since: at(0), forGood: false, ignoresWindows: false }));
    await cluster.until(5);
    for (const name of ['b', 'c']) cluster.notify(name, reboot(100, { acknowledgeable: true }));
    await cluster.until(90);
    expect([cluster.cordoned, cluster.shown('b').reason, cluster.acknowledged]).toEqual([
      ['a', 'b'],
      'PodsEvicted',
      [],
    ]);
  });

  it('is not given to a dead node, and is over when its node dies', async () => {
    const cluster = await inLine({
      workloads: [on('a', { kind: 'StatefulSet', stop: 25 }), on('b')],
    });
    await cluster.until(5);
    cluster.switchOff('a');
    await cluster.until(7);
    expect(cluster.cordoned).toEqual(['a', 'b']);
  });

  it('is not given twice by a new leader', async () => {
    const cluster = await inLine({ workloads: [on('a', { start: 60 }), on('b')] });
    await cluster.until(5);
    cluster.coordinator.crash();
    cluster.startCoordinator();
    await cluster.until(20);
    expect(cluster.cordoned).toEqual(['a']);
  });
});

describe('a pause', () => {
  const data = (until) => pauseData({ until: at(until), reason: 'Black Friday' });
  const ofNode = (annotations) => (cluster) =>
    cluster.patchNode('a', { metadata: { annotations } });
  const ofCluster = (cluster, until = 30) =>
    cluster.api.create('configmaps', { metadata: pauseConfigMap, data: data(until) });
  const workloads = [{ name: 'db', kind: 'StatefulSet', on: ['a', 'a'] }];

  it.each([
    ['of the cluster', ofCluster],
    ['of the Node', ofNode({ 'bellwether.dev/pause': JSON.stringify(data(30)) })],
  ])('%s stops a running drain, outlasts a leader, and ends by itself', async (_, pause) => {
    const cluster = await startCluster({ workloads });
    cluster.notify('a', reboot(1800));
    await cluster.until(7);
    pause(cluster);
    await cluster.until(12);
    expect(cluster.shown().message).toContain(`Paused until ${stamp(at(30))}: Black Friday.`);
    cluster.coordinator.crash();
    cluster.startCoordinator();
    await cluster.until(35);
    expect(cluster.evictedAt).toEqual({ 'db-0': 2, 'db-1': 30 });
  });

  it.each([
    ['the coordinator', {}],
    ['an agent alone', { coordinator: false }],
  ])('holds %s until the last safe moment, and not for a termination', async (_, given) => {
    const cluster = await startCluster({
      nodes,
      workloads: [on('a', { kind: 'StatefulSet' }), on('b', { kind: 'StatefulSet' })],
      ...given,
    });
    ofCluster(cluster, 7200);
    cluster.notify('a', reboot(60));
    cluster.notify('b', spot(60));
    await cluster.until(40);
    expect(cluster.evictedAt).toEqual({ 'on-b-0': 0, 'on-a-0': 25 });
  });

  it("is what Karpenter's annotation on a Node means, and lets the next node go", async () => {
    const cluster = await inLine();
    ofNode({ 'karpenter.sh/do-not-disrupt': 'true' })(cluster);
    await cluster.until(20);
    expect([cluster.cordoned, cluster.shown().message]).toEqual([
      ['b'],
      expect.stringMatching(/^Paused/),
    ]);
  });
});

describe('a request', () => {
  const request = (more) =>
    drainRequestNotice({
      since: at(0),
      reason: 'kernel',
      forGood: false,
      ignoresWindows: false,
      ...more,
    });

  it('tells people when maintenance needs the turn that it keeps', async () => {
    const cluster = await startCluster({ nodes, spare: 'c', workloads: [on('a'), on('b')] });
    cluster.ask('a', request());
    await cluster.until(200);
    expect(cluster.told(['DrainBlocked'])).toEqual([]);
    cluster.notify('b', reboot(1800));
    await cluster.until(260);
    expect(cluster.told(['DrainBlocked'])).toMatchObject([
      { message: expect.stringContaining('Node b needs one') },
    ]);
  });

  it('drains with replacements first, and keeps its turn until an uncordon ends it', async () => {
    const cluster = await startCluster({ nodes, workloads: [on('a'), on('b')] });
    for (const name of ['a', 'b']) cluster.ask(name, request());
    await cluster.until(40);
    expect([cluster.cordoned, cluster.evicted, cluster.dark]).toEqual([['a'], ['on-a-0'], {}]);
    expect(cluster.node('a').status.conditions.map(({ type }) => type)).not.toContain(
      'Terminating',
    );
    cluster.uncordon('a');
    await cluster.until(50);
    expect([cluster.cordoned, cluster.node('a').metadata.annotations]).toEqual([['b'], {}]);
  });

  it.each([
    [false, 60],
    [true, 2],
  ])('with --now=%s begins after %i s', async (ignoresWindows, second) => {
    const cluster = await startCluster({
      coordinator: { window: [weeklyWindow.parse('Tue 12:01-13:00 UTC')] },
    });
    cluster.ask('a', request({ ignoresWindows }));
    await cluster.until(65);
    expect(cluster.when('a', isCordoned)).toBe(second);
  });

  it('is left as it is where nothing drains', async () => {
    const agent = { action: 'mark', onMaintenance: 'mark', onRebalance: 'mark' };
    const cluster = await startCluster({ coordinator: false, agent });
    cluster.ask('a', request());
    await cluster.until(10);
    expect(cluster.requests.filter(({ body }) => body)).toEqual([]);
  });
});

describe('a drill', () => {
  const drill = drillNotice({ since: at(0), deadline: at(50), forGood: false });

  it('takes a turn, has its time from then, and is undone', async () => {
    const cluster = await startCluster({
      nodes: ['c', 'a', 'b'],
      workloads: [on('a'), on('b', { start: 20 })],
    });
    cluster.notify('b', reboot(1800));
    await cluster.until(3);
    cluster.ask('a', drill);
    await cluster.until(70);
    expect([cluster.when('a', isCordoned), cluster.cordoned, cluster.dark]).toEqual([
      27,
      ['a', 'b'],
      {},
    ]);
    await cluster.until(80);
    expect([cluster.cordoned, cluster.node('a').metadata.annotations]).toEqual([['b'], {}]);
  });

  it('fails if a workload went dark', async () => {
    const cluster = await startCluster({ workloads: [on('a', { kind: 'StatefulSet' })] });
    cluster.ask('a', drill);
    await cluster.until(20);
    expect(cluster.verdicts()).toMatchObject([{ reason: 'DrainCausedDowntime' }]);
  });

  it.each([
    ['drains a node that a person has uncordoned to stop it', 'drain', true, ['a']],
    ['does not keep its cordon if it is only to be marked', 'mark', false, []],
  ])('gives way to real maintenance, which %s', async (_, onMaintenance, isStopped, cordoned) => {
    const cluster = await startCluster({ agent: { onMaintenance } });
    cluster.ask('a', drill);
    await cluster.until(10);
    cluster.notify('a', reboot(1800));
    if (isStopped) cluster.uncordon('a');
    await cluster.until(60);
    expect(cluster.cordoned).toEqual(cordoned);
  });
});

describe('people are told that a drain is blocked', () => {
  it('after a minute, with the budget and the words of the scheduler', async () => {
    const workloads = [{ name: 'db', kind: 'StatefulSet', on: ['a', 'a'] }];
    const cluster = await inLine({ workloads, budgets: [{ name: 'db', maxUnavailable: 1 }] });
    cluster.setRoom(false);
    await cluster.until(80);
    const message = expect.stringMatching(
      /budget shop\/db.*Pod shop\/db-0 cannot be scheduled: .*Insufficient cpu/,
    );
    expect(cluster.told(['DrainBlocked'])).toMatchObject([{ at: expect.closeTo(64, 0), message }]);
  });

  it('at once if it will not fit', async () => {
    const cluster = await startCluster({
      workloads: [on('a', { kind: 'StatefulSet' })],
      budgets: [{ name: 'on-a', maxUnavailable: 0 }],
    });
    cluster.notify('a', spot(120));
    await cluster.until(1);
    expect(cluster.told(['DrainBlocked'])).toMatchObject([
      { message: expect.stringContaining('allows none even with every pod ready') },
    ]);
  });
});
