// The command line and an agent together.
import { startMetadataSimulator } from '@bellwether/aws/simulator';
import {
  createBudget,
  createPod,
  eventsOfNode,
  nodeUnderTest,
  runProgram,
  startControlPlane,
} from '@bellwether/testkit';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { mainOf } from '../setup/apps.js';

let plane;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane?.stop());

async function worker(context) {
  const metadata = await startMetadataSimulator();
  context.onTestFinished(metadata.close);
  const node = await nodeUnderTest(plane, context, {
    main: mainOf('aws'),
    flags: (name) => [`--node-name=${name}`, `--metadata-url=${metadata.url}`],
    polls: () => [metadata.calls('spot/instance-action').length],
  });
  const namespace = await plane.createNamespace();
  async function traces() {
    const { metadata, spec, status } = await plane.get(node.path);
    const raised = status.conditions.filter((one) => one.status === 'True' && one.type !== 'Ready');
    return [
      ...Object.keys({ ...metadata.annotations, ...spec }),
      ...raised.map(({ type }) => type),
    ];
  }
  return {
    ...node,
    metadata,
    namespace,
    traces,
    isUndone: () => context.expect.poll(traces, { timeout: 40_000 }).toEqual([]),
    pod: (name, spec, owner) =>
      createPod(plane, name, { namespace, nodeName: node.name, spec, owner }),
    async drill(args, input = '') {
      const all = ['drill', ...args, node.name, `--kubeconfig=${plane.kubeconfig}`];
      const result = await runProgram(mainOf('cli'), all, { input });
      return { ...result, said: (result.stdout + result.stderr).replace(/[\s│]+/g, ' ') };
    },
  };
}

describe.concurrent('a drill', () => {
  test('that fits gives each pod its time, exits 0, and is undone at the deadline', async (context) => {
    const node = await worker(context);
    const web = await node.pod('web', { terminationGracePeriodSeconds: 600 });
    await node.start(['--action=drain']);

    const drilling = node.drill(['--in=20s', '--force'], 'y\n');
    context.expect(await web.stopping()).toBe(600);
    context.expect(await node.condition('MaintenanceScheduled')).toMatchObject({ reason: 'Drill' });
    await web.finish();
    const { code, said } = await drilling;
    context
      .expect(said)
      .toMatch(/web evicted at [\d.]+s gone at [\d.]+s .*from 600s to \d+s.* It fits/);
    context.expect(code).toBe(0);

    await node.isUndone();
    context.expect(await node.condition('Terminating')).toBeUndefined();
  });

  test('overrides no budget, names it, and exits 1', async (context) => {
    const node = await worker(context);
    const db = await node.pod('db');
    await createBudget(plane, { namespace: node.namespace, app: 'db' });
    await node.start(['--action=drain', '--delete-at-deadline']);

    const { code, said } = await node.drill(['--in=12s', '--yes', '--force']);
    context
      .expect(said)
      .toMatch(/db not evicted still there Held: The disruption budget db-.* did not fit/);
    context.expect(code).toBe(1);
    await node.isUndone();
    context.expect(await db.state()).toBe('running');
    const reasons = (await eventsOfNode(plane, node.name)).map(({ reason }) => reason);
    context.expect(reasons).not.toContain('DrainIncomplete');
  });

  test('gives way to a real notice, which outlasts it', async (context) => {
    const node = await worker(context);
    const web = await node.pod('web', { terminationGracePeriodSeconds: 600 });
    await node.start(['--action=drain']);
    context.expect((await node.drill(['--in=12s', '--wait=false', '-y', '--force'])).code).toBe(0);
    await web.stopping();

    node.metadata.interrupt();
    await context.expect.poll(web.stopping).toBeLessThan(150);
    await node.becomes('False', 'MaintenanceScheduled');
    context.expect(await node.isCordoned()).toBe(true);
    context
      .expect(await node.drill(['-y']))
      .toMatchObject({ code: 2, said: context.expect.stringContaining('real notice') });
  });

  test('that a real notice takes over says so, and not that it fits', async (context) => {
    const node = await worker(context);
    const web = await node.pod('web');
    await node.start(['--action=drain']);
    const drilling = node.drill(['-y', '--force']);
    await web.stopping();

    node.metadata.interrupt();
    await node.becomes('True', 'Terminating');
    await web.finish();
    context
      .expect(await drilling)
      .toMatchObject({ code: 1, said: context.expect.stringContaining('has taken over') });
  });

  test('fails if a workload went dark, which an agent alone cannot see', async (context) => {
    const node = await worker(context);
    const db = await node.pod('db', {}, 'StatefulSet');
    await node.start(['--action=drain', '--on-maintenance=mark']);
    const drilling = node.drill(['--in=10s', '-y']);
    await db.stopping();
    await db.finish();
    const { code, said } = await drilling;
    context.expect(said).toMatch(/--on-maintenance is mark, so real maintenance would move no pod/);
    context
      .expect(said)
      .toMatch(/No ready pod: StatefulSet \S+\/db for \d+s so far.* caused downtime/);
    context.expect(code).toBe(1);
  });

  test('names what would be lost, and refuses without --force', async (context) => {
    const node = await worker(context);
    await node.pod('notes', { volumes: [{ name: 'scratch', emptyDir: {} }] });
    const { code, said } = await node.drill(['-y']);
    context.expect(said).toMatch(/notes, with the data in emptyDir scratch .*--force/);
    context.expect([code, await node.traces()]).toEqual([2, []]);
  });

  test('says that an agent which only marks would move nothing', async (context) => {
    const node = await worker(context);
    await node.start();
    const { code, said } = await node.drill(['--in=10s', '-y']);
    context
      .expect([code, said])
      .toEqual([1, context.expect.stringMatching(/--action is mark.*agent\.action/)]);
    await node.isUndone();
  });

  test.for([
    ['no agent', ['--in=5s', '-y'], '', 1, 'No agent took up'],
    ['a no', [], 'n\n', 1, 'Nothing was done'],
    ['no answer', [], '', 2, '--yes'],
  ])('with %s leaves the Node as it was', async ([, args, input, exitCode, text], context) => {
    const node = await worker(context);
    const { code, said } = await node.drill(args, input);
    context.expect([code, said]).toEqual([exitCode, context.expect.stringContaining(text)]);
    context.expect(await node.traces()).toEqual([]);
  });
});
