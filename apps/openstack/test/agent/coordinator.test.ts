import { eventsOfNode, runProgram, startProgram } from '@bellwether/testkit';
import { expect, test } from 'vitest';
import { main } from '../readiness/harness.ts';
import { useFleets } from './harness.ts';

const newFleet = useFleets();
const slowly = { timeout: 60_000 };
const outOfService = {
  key: 'node.kubernetes.io/out-of-service',
  value: 'nodeshutdown',
  effect: 'NoExecute',
};

test('the coordinator takes over from the agent, on its Lease and with its marks', async (context) => {
  const fleet = await newFleet(context);
  const node = await fleet.addNode({ status: 'SHUTOFF' });
  const agent = await fleet.start('--leader-elect');
  await node.becomes('True');
  const coordinator = fleet.launchAs('coordinator', '--leader-elect');
  const leaseOf = (program) => program.logs().find(({ lease }) => lease)?.lease;
  await expect.poll(() => leaseOf(coordinator), slowly).toBe(leaseOf(agent));
  expect(leaseOf(agent)).toContain('bellwether-agent-nova');

  await agent.stop();
  node.set({});
  await node.becomes('False');
});

test('without --os-cloud the coordinator needs no credentials', async (context) => {
  const { kubeconfig } = await newFleet(context);
  const args = ['coordinator', `--kubeconfig=${kubeconfig}`];
  const coordinator = startProgram(main, args);
  context.onTestFinished(() => coordinator.kill('SIGKILL'));
  await expect.poll(coordinator.stderr, slowly).toContain('Watching for notices');
  expect((await coordinator.stop()).code).toBe(0);

  expect(await runProgram(main, [...args, '--out-of-service'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Give --os-cloud'),
  });
});

test('--out-of-service taints only a dead node whose server is off, until it starts', async (context) => {
  const fleet = await newFleet(context);
  const { plane } = fleet;
  const setReady = ({ path }, status) =>
    plane.patch(
      `${path}/status`,
      { status: { conditions: [{ type: 'Ready', status }] } },
      'strategic',
    );
  const taintsOf = async ({ path }) => (await plane.get(path)).spec.taints ?? [];
  async function addDead(server) {
    const node = await fleet.addNode(server);
    await setReady(node, 'Unknown');
    return node;
  }
  const spared = await Promise.all([
    fleet.addNode({ status: 'SHUTOFF' }),
    ...[{}, { taskState: 'powering-off' }, { status: 'SHUTOFF', taskState: 'resize_prep' }].map(
      addDead,
    ),
    ...[{ status: 'SHUTOFF', powerState: 1 }, { hostStatus: 'DOWN' }].map(addDead),
    ...['SUSPENDED', 'PAUSED', 'ERROR', 'DELETED'].map((status) => addDead({ status })),
  ]);
  const [stopped, shelved, byPerson] = await Promise.all(
    ['SHUTOFF', 'SHELVED_OFFLOADED', 'ACTIVE'].map((status) => addDead({ status })),
  );
  await plane.patch(byPerson.path, { spec: { taints: [outOfService] } });

  const rehearsal = fleet.launch('--out-of-service', '--dry-run');
  await expect.poll(rehearsal.stderr, slowly).toContain(`out-of-service of Node ${stopped.id}`);
  await rehearsal.stop();
  expect(await fleet.writes()).toEqual([]);

  fleet.launchAs('coordinator', '--out-of-service');
  const ofBoth = () => Promise.all([stopped, shelved].map(taintsOf));
  await expect.poll(ofBoth, slowly).toMatchObject([[outOfService], [outOfService]]);

  stopped.set({ status: 'SHUTOFF', taskState: 'powering-on' });
  await setReady(shelved, 'True');
  await expect.poll(ofBoth, slowly).toEqual([[], []]);
  await expect
    .poll(async () => (await eventsOfNode(plane, stopped.id)).map(({ reason }) => reason))
    .toEqual(expect.arrayContaining(['OutOfService', 'BackInService']));
  expect((await Promise.all(spared.map(taintsOf))).flat()).toEqual([]);
  expect(await taintsOf(byPerson)).toMatchObject([outOfService]);
});
