// Drains that can wait, on the real scheduler, and the commands that steer them.
import { setTimeout as sleep } from 'node:timers/promises';
import { conditionOf } from '@bellwether/testkit';
import { describe, test } from 'vitest';
import { scheduleReboot } from '../pool.ts';
import { deploy, tracesOn, until, useCluster, waitsForTurn } from './harness.ts';

/** Long enough for a drain that is free to go to have evicted. */
const QUIET_MS = 2500;
const openPool = useCluster();

/** A node with a sole replica that has room elsewhere, and a coordinator. */
async function servedNode(context) {
  const pool = await openPool(context);
  const node = await pool.addNode('worker');
  const [judge] = await Promise.all([
    deploy(pool, { name: 'web', startMs: 1000 }),
    pool.startCoordinator(),
  ]);
  await pool.addNode('spare');
  return { pool, node, judge };
}

async function succeeds({ expect }, command) {
  const { code, stdout, stderr } = await command;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

async function holdsUntilResumed(context, { pool, node, judge }, ...scope) {
  const { expect } = context;
  await succeeds(context, pool.cli('pause', ...scope, '--for=2h', '--reason=The sale is on'));
  const { metadata } = await node.startAgent(['--wait-for-turn', '--poll-interval=50ms']);
  scheduleReboot(metadata, Date.now() + 30 * 60_000);
  await node.becomes('MaintenanceScheduled');
  await sleep(QUIET_MS);
  expect((await pool.cli('status')).stdout.replace(/[\s│]+/g, ' ')).toContain('The sale is on');
  expect([await pool.evictions(), (await pool.pods()).length]).toEqual([[], 1]);

  await succeeds(context, pool.cli('resume', ...scope));
  await node.becomes('Drained');
  expect(judge.darkSeconds()).toEqual({});
}

describe.concurrent('maintenance', () => {
  test('of a full pool of four stops while moved pods have no room', async (context) => {
    const { expect } = context;
    const pool = await openPool(context);
    const addFour = (stem) => Promise.all([1, 2, 3, 4].map((n) => pool.addNode(stem + n, '1')));
    const nodes = await addFour('full-');
    const judge = await deploy(pool, { name: 'web', replicas: 4, cpu: '600m', startMs: 300 });
    const notBefore = Date.now() + 55 * 60_000;
    for (const node of nodes) {
      scheduleReboot((await node.startAgent(['--wait-for-turn'])).metadata, notBefore);
    }
    await Promise.all(nodes.map(waitsForTurn));
    await pool.startCoordinator(['--max-draining=2']);

    await until('a pod that has no room', async () =>
      (await pool.pods()).some((pod) => conditionOf(pod, 'PodScheduled')?.status === 'False'),
    );
    const cordoned = async () =>
      (await Promise.all(nodes.map(({ isCordoned }) => isCordoned()))).filter(Boolean).length;
    await Promise.any(nodes.map((node) => node.becomes('Drained')));
    await sleep(QUIET_MS);
    // The Deployment can spare one of four.
    expect([judge.ready('web'), await cordoned()]).toEqual([3, 2]);
    expect((await pool.cli('status')).stdout.replace(/[\s│]+/g, ' ')).toMatch(
      /Waiting for room: a pod of Deployment \S+\/web.* cannot be scheduled/,
    );

    await addFour('new-');
    await Promise.all(nodes.map((node) => node.becomes('Drained')));
    await expect.poll(() => judge.ready('web')).toBe(4);
    expect(judge.darkSeconds()).toEqual({});
  });

  test('of a paused node waits until it is resumed', async (context) => {
    const site = await servedNode(context);
    await holdsUntilResumed(context, site, site.node.name);
  });

  test('that `bellwether drain` asks for costs no downtime, and ends with an uncordon', async (context) => {
    const { expect } = context;
    const { pool, node, judge } = await servedNode(context);
    await succeeds(context, pool.cli('drain', node.name, '--reason=Kernel patch', '--yes'));
    const drained = await node.get();
    expect(conditionOf(drained, 'Drained').status).toBe('True');
    expect(conditionOf(drained, 'Terminating')).toBeUndefined();
    expect(judge.nodesOf('web')).toEqual([`${pool.namespace}-spare`]);
    expect(judge.darkSeconds()).toEqual({});

    await pool.plane.kubectl(['uncordon', node.name]);
    await expect.poll(() => tracesOn(node)).toEqual([]);
  });
});

// It would hold the other tests' drains too.
test('a pause of the cluster holds maintenance, and no termination', async (context) => {
  const site = await servedNode(context);
  const spot = await site.pool.addNode('spot');
  const elsewhere = await openPool(context);
  const pod = await elsewhere.addPod(spot, 'batch');
  await succeeds(context, site.pool.cli('pause', '--for=1h'));
  spot.warn();
  await pod.stopping();
  await pod.finish();
  await holdsUntilResumed(context, site);
});
