// The command line and a coordinator together, on the real scheduler and controller manager.
import {
  conditionOf,
  createPod,
  judgeEndpoints,
  runProgram,
  serviceManifests,
  startControlPlane,
  startProgram,
  startStandInKubelet,
  waitFor,
} from '@bellwether/testkit';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { mainOf } from '../setup/apps.js';
import { openPool, patience } from './pool.ts';

const cleanups = [];
let plane, pool, judge, a, b, c;

const argsOf = (args) => [...args, `--kubeconfig=${plane.kubeconfig}`];
async function run(...args) {
  const { code, stdout, stderr } = await runProgram(mainOf('cli'), argsOf(args));
  return { code, stdout, said: (stdout + stderr).replace(/[\s│]+/g, ' ') };
}
function start(...args) {
  const program = startProgram(mainOf('cli'), argsOf(args));
  onTestFinished(() => program.kill('SIGKILL'));
  return program;
}
const status = async () => JSON.parse((await run('status', '-o=json')).stdout);
const annotationsOf = async (node) => Object.keys((await node.get()).metadata.annotations ?? {});
async function isQuiet(node) {
  const stored = await node.get();
  const isMarked = conditionOf(stored, 'MaintenanceScheduled')?.status === 'True';
  const isOurs = (key) => key.includes('bellwether');
  return !isMarked && !stored.spec.unschedulable && !(await annotationsOf(node)).some(isOurs);
}

beforeAll(async () => {
  plane = await startControlPlane({ controllers: true, audit: false });
  cleanups.push(plane.stop, await startStandInKubelet(plane, { startMs: 500 }));
  pool = await openPool({ plane, onCleanup: (cleanup) => cleanups.push(cleanup) });
  a = await pool.addNode('a');
  judge = await judgeEndpoints(plane, pool.namespace);
  cleanups.push(judge.stop);
  await plane.apply(serviceManifests({ ...pool.where, name: 'web' }));
  await waitFor('web to be ready', () => judge.ready('web') === 1, patience);
  [b, c] = await Promise.all([pool.addNode('b'), pool.addNode('c')]);
});
afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

test('a request that nothing takes up leaves nothing behind', async () => {
  const { code, said } = await run('drain', a.name, '-y');
  expect([code, said]).toEqual([1, expect.stringContaining('Nothing drains here')]);
  expect(await isQuiet(a)).toBe(true);
});

test('a request waits out a pause, replaces first, and keeps its turn until the uncordon', async () => {
  await pool.startCoordinator(['--max-draining=1']);
  expect((await run('pause', '--for=1h', '--reason=freeze')).code).toBe(0);
  expect((await run('drain', a.name, '-y', '--wait=false', '--reason=patch')).code).toBe(0);
  await expect.poll(async () => (await status()).queue.waiting).toEqual([a.name]);
  expect((await run('status')).said).toMatch(/drain: patch.*The cluster: Paused until \S+: freeze/);
  expect(await a.isCordoned()).toBe(false);

  const draining = start('drain', a.name, '-y');
  await expect.poll(draining.stdout).toMatch(/saves 1 workload[^]*Paused until/);
  await run('resume');
  expect([(await draining.exited).code, judge.darkSeconds()]).toEqual([0, {}]);
  expect(draining.stdout()).toMatch(
    /No workload went without a ready pod. Workloads.*\n.*uncordon/,
  );

  await run('drain', b.name, '-y', '--wait=false');
  await expect.poll(async () => (await status()).queue.next).toEqual([b.name]);
  expect(await status()).toMatchObject({
    pause: null,
    queue: { awaitingUncordon: [a.name] },
    nodes: [{ verdict: { reason: 'Drained' } }, { verdict: null }],
  });
  expect((await run('drain', '--cancel', b.name)).said).toContain('Withdrawn');
  await expect.poll(() => isQuiet(b)).toBe(true);
});

test('Ctrl-C withdraws a request that still waits', async () => {
  const waiting = start('drain', c.name, '-y');
  await expect.poll(waiting.stdout).toContain('It is next.');
  waiting.kill('SIGINT');
  expect(await waiting.exited).toMatchObject({ code: 1 });
  expect(waiting.stdout()).toContain('The request is withdrawn.');
  await expect.poll(() => isQuiet(c)).toBe(true);
});

test('a drill waits for its turn, says why, and fails on the downtime that the coordinator saw', async () => {
  const pod = { nodeSelector: { 'kubernetes.io/hostname': c.name } };
  const db = { namespace: pool.namespace, name: 'db', kind: 'StatefulSet', pod } as const;
  await plane.apply(serviceManifests(db));
  await expect.poll(() => judge.ready('db')).toBe(1);
  await (await c.startAgent(['--wait-for-turn'])).started();
  const drill = start('drill', c.name, '-y', '--in=8s');
  await expect.poll(drill.stdout).toContain('the limit of nodes that drain at once is 1');
  expect(await c.isCordoned()).toBe(false);

  await plane.kubectl(['uncordon', a.name]);
  expect(await drill.exited).toMatchObject({ code: 1 });
  expect(drill.stdout()).toMatch(/No ready pod:[^.]*StatefulSet\s\S+\/db[^]*It caused downtime/);
  await expect.poll(() => isQuiet(a)).toBe(true);
});

test('a pod with no controller is a risk, and a drain wants --force for it', async () => {
  await createPod(plane, 'bare', { namespace: pool.namespace, nodeName: a.name });
  const assessed = await run('assess', a.name, '-o=json');
  expect([assessed.code, JSON.parse(assessed.stdout).risks]).toMatchObject([
    1,
    [{ workload: `Pod ${pool.namespace}/bare`, harm: 'lost' }],
  ]);
  const { code, said } = await run('drain', '-l', `kubernetes.io/hostname=${a.name}`, '-y');
  expect([code, said]).toEqual([2, expect.stringMatching(/\/bare .*--force/)]);
  expect(await isQuiet(a)).toBe(true);
});
