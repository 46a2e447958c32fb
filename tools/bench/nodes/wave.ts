// Many spot notices at once, and a cluster of thousands.
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  keepWatching,
  runProgram,
  startControlPlane,
  waitFor,
  type KubeObject,
} from '@bellwether/testkit';
import { openPool, untilLogged, type Pool, type Site } from '../../agents/pool.ts';
import { mainOf } from '../../setup/apps.js';
import type { Bench } from '../figure.ts';
import { leaseLosses, memoryMiB } from '../usage.ts';
import { imageNode } from './image-node.ts';
import { addNodes, addWorkloads, PODS_PER_NODE, type Machine } from './large-cluster.ts';

const BUDGETS = 10;
const NOTICE_MS = 120_000;
const SETTLE_MS = 20_000;
const CHART_NODE_FLAGS = ['--max-semi-space-size=8'];

/** When each object of a collection first passed a test. */
async function timesOf(
  { plane, onCleanup }: Site,
  path: string,
  test: (object: KubeObject) => unknown,
) {
  const times = new Map<string, number>();
  onCleanup(
    await keepWatching(plane, path, ({ object }) => {
      const { name } = object.metadata;
      if (test(object) && !times.has(name)) times.set(name, performance.now());
    }),
  );
  return times;
}

/** Times are from `begin` to the last, and NaN if some did not come within a spot notice. */
async function timeWave(site: Site, nodes: number, begin: () => unknown) {
  const pods = nodes * PODS_PER_NODE;
  const isEvicted = (pod: KubeObject) => 'deletionTimestamp' in pod.metadata;
  const evictedAt = await timesOf(site, '/api/v1/pods', isEvicted);
  const isCordoned = (node: KubeObject) => node.spec?.unschedulable;
  const cordonedAt = await timesOf(site, '/api/v1/nodes', isCordoned);
  // These watches begin with every object that there is.
  await sleep(SETTLE_MS / 2);

  const beganAt = performance.now();
  const begun = begin();
  const isOver = () => evictedAt.size === pods || performance.now() > beganAt + NOTICE_MS;
  await waitFor('the wave', isOver, { timeoutMs: 2 * NOTICE_MS });
  const lastOf = (times: Map<string, number>, count: number) =>
    times.size === count ? (Math.max(...times.values()) - beganAt) / 1000 : NaN;
  const [lastEviction, lastCordon] = [lastOf(evictedAt, pods), lastOf(cordonedAt, nodes)];
  const left = pods - evictedAt.size;
  await begun;
  return { left, lastEviction, lastCordon };
}

/** As the chart runs it, on the images' Node. */
async function startLeader(pool: Pool) {
  const flags = [...pool.electionFlags, '--listen=127.0.0.1:0'];
  const coordinator = await pool.startCoordinator(flags, {
    node: await imageNode(),
    nodeFlags: CHART_NODE_FLAGS,
  });
  await untilLogged(coordinator, 'Leading');
  await sleep(SETTLE_MS);
  return coordinator;
}

function coordinatorsWave(pool: Pool, nodes: readonly Machine[]) {
  return timeWave(pool, nodes.length, () => {
    for (const node of nodes) node.warn();
  });
}

/** It knows every pod, has its connections open, and does nothing but evict. */
async function bareWave(nodes: number): Promise<number> {
  const plane = await startControlPlane({ audit: false });
  const cleanups: (() => unknown)[] = [plane.stop];
  try {
    const pool = await openPool({ plane, onCleanup: (cleanup) => cleanups.unshift(cleanup) });
    const budgets = await addWorkloads(pool, await addNodes(pool, nodes), BUDGETS);
    async function evictInTurn(paths: readonly string[]) {
      for (const path of paths) {
        const metadata = { name: basename(path) };
        await plane.create(`${path}/eviction`, {
          apiVersion: 'policy/v1',
          kind: 'Eviction',
          metadata,
        });
      }
    }
    return (await timeWave(pool, nodes, () => Promise.all(budgets.map(evictInTurn)))).lastEviction;
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

/** Each contender has a new control plane, with the same objects. */
export async function wave(bench: Bench, fullSize: number): Promise<void> {
  const { report } = bench;
  const count = bench.sized(fullSize);
  const bare = await bareWave(count);
  const pool = await openPool(bench);
  const nodes = await addNodes(pool, count);
  await addWorkloads(pool, nodes, BUDGETS);
  const coordinator = await startLeader(pool);
  const { left, lastEviction, lastCordon } = await coordinatorsWave(pool, nodes);

  const what = `${count} nodes of ${PODS_PER_NODE} pods`;
  report({ what: `${what}, not evicted in 120 s`, value: left, unit: 'pods', atMost: 0 });
  report({ what: `${what}, notices to last cordon`, value: lastCordon, unit: 's' });
  report({ what: `${what}, notices to last eviction`, value: lastEviction, unit: 's' });
  report({ what: `${what}, a bare client`, value: bare, unit: 's' });
  const ratio = lastEviction / bare;
  report({ what: 'the last eviction, in bare clients', value: ratio, unit: '×', atMost: 1.3 });
  report({ what: 'Leases lost', value: leaseLosses(coordinator), unit: '', atMost: 0 });
}

export async function coordinatorMemory(bench: Bench): Promise<void> {
  const { report, sized } = bench;
  const pool = await openPool(bench);
  const nodes = await addNodes(pool, sized(5000));
  const spot = nodes.slice(0, sized(200));
  await addWorkloads(pool, spot, BUDGETS);
  const coordinator = await startLeader(pool);
  const atRest = memoryMiB(coordinator);
  const { left, lastEviction, lastCordon } = await coordinatorsWave(pool, spot);

  const what = `${nodes.length} Nodes, ${spot.length * PODS_PER_NODE} pods`;
  report({ what: `${what}, resident at rest`, value: atRest.resident, unit: 'MiB' });
  report({ what: `${what}, peak in the start`, value: atRest.peak, unit: 'MiB' });
  const { peak } = memoryMiB(coordinator);
  report({ what: `peak by the end of a wave of ${spot.length}`, value: peak, unit: 'MiB' });
  report({ what: 'notices to last cordon', value: lastCordon, unit: 's' });
  report({ what: 'notices to last eviction', value: lastEviction, unit: 's' });
  report({ what: 'not evicted in 120 s', value: left, unit: 'pods', atMost: 0 });
  report({ what: 'Leases lost', value: leaseLosses(coordinator), unit: '', atMost: 0 });
}

/** The cluster takes minutes to build, so the coordinator's memory is measured on it too. */
export async function assess(bench: Bench): Promise<void> {
  const { plane, report } = bench;
  const pool = await openPool(bench);
  const nodes = await addNodes(pool, bench.sized(1000));
  await addWorkloads(pool, nodes, nodes.length);
  const what = `${nodes.length} nodes, ${nodes.length * PODS_PER_NODE} pods`;

  const beganAt = performance.now();
  const args = ['assess', '-o', 'json', `--kubeconfig=${plane.kubeconfig}`];
  const { code, stdout, stderr } = await runProgram(mainOf('cli'), args);
  const value = (performance.now() - beganAt) / 1000;
  if (code !== 0 && code !== 1) throw new Error(`assess failed: ${stderr}`);
  // A crash also exits 1, with nothing to parse.
  JSON.parse(stdout);
  report({ what: `${what}, assess`, value, unit: 's', atMost: 30 });

  const { resident, peak } = memoryMiB(await startLeader(pool));
  report({ what: `${what}, the coordinator at rest`, value: resident, unit: 'MiB' });
  report({ what: `${what}, its peak in the start`, value: peak, unit: 'MiB' });
}
