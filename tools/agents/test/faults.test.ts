// The agent and the coordinator together, when something around them goes wrong.
import { setTimeout as sleep } from 'node:timers/promises';
import { conditionOf, keepWatching, killMachine } from '@bellwether/testkit';
import { describe, test } from 'vitest';
import { interruptIn, scheduleReboot, untilLogged } from '../pool.ts';
import {
  clockOffBy,
  deploy,
  onEviction,
  refuseLabelsAndTaints,
  throughProxy,
  until,
  useCluster,
  waitsForTurn,
} from './harness.ts';

const MINUTE = 60_000;
const openPool = useCluster();
const range = (count) => Array.from({ length: count }, (_, index) => index);

/** A budget over the pods labelled `app: <name>`, once the controller manager has counted them. */
async function addBudget({ plane, namespace }, name, minAvailable, pods) {
  const budgets = `/apis/policy/v1/namespaces/${namespace}/poddisruptionbudgets`;
  const selector = { matchLabels: { app: name } };
  await plane.create(budgets, { metadata: { name }, spec: { minAvailable, selector } });
  const counted = async () => (await plane.get(`${budgets}/${name}`)).status.currentHealthy;
  await until(`the budget ${name}`, async () => (await counted()) === pods);
}

const allAreCordoned = ({ plane, namespace }, count) =>
  until(`${count} cordons`, async () => {
    const selectors = `labelSelector=pool=${namespace}&fieldSelector=spec.unschedulable=true`;
    return (await plane.get(`/api/v1/nodes?${selectors}`)).items.length === count;
  });

describe.concurrent('the coordinator', () => {
  test("that was cut off in a drain spares a new machine of the Node's name", async (context) => {
    const { expect } = context;
    const pool = await openPool(context);
    const [old, witness] = [await pool.addNode('reused'), await pool.addNode('witness')];
    await pool.addPod(old, 'held');
    await addBudget(pool, 'held', 1, 1);
    const { proxy, kubeconfig } = await throughProxy(pool);
    const coordinator = await pool.startCoordinator(pool.electionFlags, { kubeconfig });
    old.warn();
    await old.becomes('DrainInProgress');

    const mend = proxy.cutOff();
    await killMachine(pool.plane, old.name);
    const namesake = await pool.addNode('reused');
    const healthy = await pool.addPod(namesake, 'healthy');
    await pool.addPod(witness, 'leaving');
    await untilLogged(coordinator, 'Lost the Lease; standing by');
    mend();

    await untilLogged(coordinator, 'Leading', 2);
    witness.warn();
    await until('it to drain again', async () => (await pool.evictions()).length > 0);
    await witness.becomes('DrainInProgress');
    expect(await healthy.state()).toBe('running');
    expect((await pool.evictions()).map(({ name }) => name)).toEqual(['leaving']);
    expect(await namesake.isCordoned()).toBe(false);
  });

  // Beside the others, an eviction can take so long that the queue gives up waiting for it.
  test(
    'cordons a whole wave first, and keeps one eviction in flight for each budget',
    { concurrent: false },
    async (context) => {
      const { expect } = context;
      const pool = await openPool(context);
      const apps = ['a', 'b', 'c'];
      const nodes = await Promise.all(range(20).map((index) => pool.addNode(index)));
      await Promise.all(
        nodes.flatMap((node, index) =>
          apps.map((app) => pool.addPod(node, `${app}-${index}`, { labels: { app } })),
        ),
      );
      await Promise.all(apps.map((app) => addBudget(pool, app, 0, nodes.length)));

      // No eviction is answered until the last node is cordoned.
      let allCordoned;
      const inFlight = { a: 0, b: 0, c: 0 };
      let most = 0;
      let isClosed = false;
      await onEviction(pool, async ([app]) => {
        // One that is held for a second counts as hanging, and no longer keeps the next back.
        if (!isClosed) {
          await (allCordoned ??= allAreCordoned(pool, nodes.length));
          isClosed = true;
          return;
        }
        most = Math.max(most, ++inFlight[app]);
        await sleep(10);
        inFlight[app] -= 1;
      });
      const { user } = await pool.startCoordinator();
      for (const node of nodes) node.warn();

      await until('every eviction', async () =>
        (await pool.pods()).every(({ metadata }) => metadata.deletionTimestamp),
      );
      expect(most).toBe(1);
      expect(await pool.evictions()).toHaveLength(nodes.length * apps.length);
      const lists = await pool.plane.requests({ user, verb: 'list', resource: 'pods' });
      expect(lists.length).toBeLessThan(nodes.length / 2);
    },
  );

  test('is not held up by an eviction webhook that hangs in another namespace', async (context) => {
    const [pool, stuck] = [await openPool(context), await openPool(context)];
    const nodes = await Promise.all(range(50).map((index) => pool.addNode(index)));
    const other = await pool.addNode('other');
    const web = await pool.addPod(other, 'web');
    await Promise.all(nodes.map((node, index) => stuck.addPod(node, `stuck-${index}`)));
    let hanging = 0;
    await onEviction(stuck, () => new Promise(() => (hanging += 1)));
    await pool.startCoordinator();
    for (const node of nodes) node.warn();
    await until('evictions to hang', () => hanging > 0);
    await allAreCordoned(pool, nodes.length);

    other.warn();
    await web.stopping();
    context.expect(await other.isCordoned()).toBe(true);
    // The audit log has a request only once it has ended: none had to time out first.
    const ended = await pool.plane.writes({ namespace: stuck.namespace, subresource: 'eviction' });
    context.expect(ended.filter(({ name }) => name !== 'probe')).toEqual([]);
  });

  test('leaves the Nodes of another region to its own', async (context) => {
    const pools = [await openPool(context), await openPool(context)];
    const [served, unserved] = await Promise.all(
      pools.map(async (pool) => {
        const node = await pool.addNode('spot');
        const pod = await pool.addPod(node, 'web');
        const { user } = await pool.startCoordinator();
        node.warn();
        await pod.stopping();
        await pod.finish();
        await node.becomes('Drained');
        return { pool, node, user };
      }),
    );
    for (const [own, other] of [
      [served, unserved],
      [unserved, served],
    ]) {
      context.expect((await own.pool.evictions()).map(({ user }) => user)).toEqual([own.user]);
      const filter = { user: own.user, name: other.node.name };
      context.expect(await own.pool.plane.writes(filter)).toEqual([]);
    }
  });

  test('hands over when its own node is leaving, and its pod is evicted', async (context) => {
    const { expect } = context;
    const pool = await openPool(context);
    const node = await pool.addNode('spot');
    const pods = [await pool.addPod(node, 'first'), await pool.addPod(node, 'web')];
    const start = (pod) =>
      pool.startCoordinator([...pool.electionFlags, `--own-pod=${pool.namespace}/${pod}`]);
    const first = await start('first');
    await untilLogged(first, 'Leading');
    const second = await start('second');

    node.warn();
    await Promise.all(pods.map(({ stopping }) => stopping()));
    expect(await pool.evictions()).toContainEqual(
      expect.objectContaining({ name: 'first', user: second.user }),
    );
    await Promise.all(pods.map(({ finish }) => finish()));
    await node.becomes('Drained');
  });
});

describe.concurrent('an agent and the coordinator', () => {
  test('that both have a notice make one drain', async (context) => {
    const { expect } = context;
    const pool = await openPool(context);
    const node = await pool.addNode('spot');
    const pods = await Promise.all(range(3).map((index) => pool.addPod(node, `web-${index}`)));
    const drained = ['False'];
    pool.onCleanup(
      await keepWatching(pool.plane, node.path, ({ object }) => {
        const { status = 'False' } = conditionOf(object, 'Drained') ?? {};
        if (status !== drained.at(-1)) drained.push(status);
      }),
    );
    const [{ user }, { metadata, started }] = await Promise.all([
      pool.startCoordinator(),
      node.startAgent(['--wait-for-turn']),
    ]);
    await started();

    metadata.interrupt();
    node.warn();
    await Promise.all(pods.map(({ stopping }) => stopping()));
    await Promise.all(pods.map(({ finish }) => finish()));
    await node.becomes('Drained');
    // Past the time at which the agent would take over.
    await sleep(2000);
    const { annotations } = (await node.get()).metadata;
    expect(Object.keys(annotations).filter((key) => key.startsWith('notices.'))).toHaveLength(2);
    const evictions = await pool.plane.writes({
      namespace: pool.namespace,
      subresource: 'eviction',
    });
    expect(evictions.map((eviction) => eviction.user)).toEqual([user, user, user]);
    expect(drained).toEqual(['False', 'True']);
  });

  test('without the coordinator, the agent cordons at once and then takes over', async (context) => {
    const { expect } = context;
    const pool = await openPool(context);
    const node = await pool.addNode('spot');
    const web = await pool.addPod(node, 'web');
    const { metadata, started } = await node.startAgent(['--wait-for-turn']);
    await started();

    const noticedAt = Date.now();
    metadata.interrupt();
    await web.stopping();
    await web.finish();
    await node.becomes('Drained');
    const [eviction, ...more] = await pool.evictions();
    expect([eviction.user, more]).toEqual([node.user, []]);
    // A notice's time is stored in whole seconds.
    expect(Date.parse(eviction.receivedAt) - noticedAt).toBeGreaterThan(2000);
    const writes = await pool.plane.writes({ user: node.user, name: node.name });
    const cordon = writes.find(({ body }) => body.spec?.unschedulable);
    expect(Date.parse(eviction.receivedAt) - Date.parse(cordon.receivedAt)).toBeGreaterThan(500);
  });

  test("when the coordinator dies, the agent is there for a pod's last safe moment", async (context) => {
    const { expect } = context;
    const pool = await openPool(context);
    const node = await pool.addNode('spot');
    const web = await pool.addPod(node, 'web');
    const batch = await pool.addPod(node, 'batch', {
      annotations: { 'bellwether.dev/drain': 'wait' },
      spec: { terminationGracePeriodSeconds: 60 },
    });
    const [coordinator, { metadata, started }] = await Promise.all([
      pool.startCoordinator(),
      node.startAgent(['--wait-for-turn']),
    ]);
    await started();

    const lastSafeMoment = interruptIn(metadata, 73_000) - 65_000;
    await web.stopping();
    coordinator.kill('SIGKILL');
    expect(await batch.stopping()).toBe(60);
    const evictions = await pool.evictions();
    expect(evictions).toMatchObject([
      { name: 'web', user: coordinator.user },
      { name: 'batch', user: node.user },
    ]);
    expect(Date.parse(evictions[1].receivedAt)).toBeGreaterThan(lastSafeMoment - 1500);
  });
});

describe.concurrent('turns', () => {
  test.for([
    ["the coordinator's clock five minutes ahead", { offsetMs: 5 * MINUTE }],
    ["the coordinator's clock five minutes behind", { offsetMs: -5 * MINUTE }],
    ["a policy that refuses a Node's labels and taints", { hasPolicy: true }],
  ])('go one by one with %s', async ([, { offsetMs = 0, hasPolicy }], context) => {
    const pool = await openPool(context);
    const nodes = [await pool.addNode('a'), await pool.addNode('b')];
    const apart = { labelSelector: { matchLabels: { app: 'web' } } };
    const rule = { ...apart, topologyKey: 'kubernetes.io/hostname' };
    const affinity = {
      podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [rule] },
    };
    const strategy = { rollingUpdate: { maxUnavailable: '100%' } };
    const service = { name: 'web', replicas: 2, startMs: 500, stopMs: 2000 };
    const judge = await deploy(pool, { ...service, pod: { affinity }, spec: { strategy } });
    await Promise.all([pool.addNode('spare-a'), pool.addNode('spare-b')]);
    if (hasPolicy) await refuseLabelsAndTaints(pool, nodes[0]);
    const draining = new Set();
    let most = 0;
    pool.onCleanup(
      await keepWatching(pool.plane, '/api/v1/nodes', ({ object }) => {
        const { name, labels } = object.metadata;
        const isDraining = conditionOf(object, 'DrainInProgress')?.status === 'True';
        if (labels.pool === pool.namespace) draining[isDraining ? 'add' : 'delete'](name);
        most = Math.max(most, draining.size);
      }),
    );

    for (const node of nodes) {
      const { metadata } = await node.startAgent(['--wait-for-turn']);
      scheduleReboot(metadata, Date.now() + 30 * MINUTE);
    }
    await Promise.all(nodes.map(waitsForTurn));
    await pool.startCoordinator(['--max-draining=1'], { nodeFlags: clockOffBy(offsetMs) });
    await Promise.all(nodes.map((node) => node.becomes('Drained')));
    context.expect(most).toBe(1);
    context.expect(judge.darkSeconds()).toEqual({});
  });
});

describe.concurrent('a Node', () => {
  test('whose annotations are full is cordoned all the same', async (context) => {
    const pool = await openPool(context);
    const node = await pool.addNode('full');
    const used = await until("the controller manager's annotation", async () =>
      Object.entries((await node.get()).metadata.annotations ?? {})
        .flat()
        .join(''),
    );
    const filler = 'x'.repeat(256 * 1024 - used.length - 'filler'.length);
    await pool.plane.patch(node.path, { metadata: { annotations: { filler } } });
    const { metadata } = await node.startAgent();
    metadata.interrupt();
    await node.becomes('Terminating');
    await context.expect.poll(node.isCordoned).toBe(true);
  });

  test('whose turn label has 16 digits gets its line in `status`', async (context) => {
    const pool = await openPool(context);
    const node = await pool.addNode('odd');
    const labels = { 'node-restriction.kubernetes.io/bellwether-turn': '9'.repeat(16) };
    await pool.plane.patch(node.path, { metadata: { labels } });
    const { metadata } = await node.startAgent(['--wait-for-turn']);
    scheduleReboot(metadata, Date.now() + 30 * MINUTE);
    await node.becomes('MaintenanceScheduled');
    const { stdout, stderr } = await pool.cli('status');
    context.expect(stderr).toBe('');
    context.expect(stdout).toContain(node.name);
  });
});
