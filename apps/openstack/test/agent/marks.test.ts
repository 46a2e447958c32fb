import { drillNotice, nodeSchema, requestPatch } from '@bellwether/core/internal';
import { createBudget, createPod, eventsOfNode, waitFor } from '@bellwether/testkit';
import { describe, test } from 'vitest';
import { useFleets } from './harness.ts';

const fleetOf = useFleets({ pageSize: 20 });
const times = (length, make) => Promise.all(Array.from({ length }, make));

// Alone, since it is timed.
test("50 servers deleted at once are marked by one poll, though a node's drain is stuck", async (context) => {
  const fleet = await fleetOf(context);
  const { plane } = fleet;
  const stuck = await fleet.addNode({ taskState: 'powering-off' });
  const namespace = await plane.createNamespace();
  await createPod(plane, 'db', { namespace, nodeName: stuck.id });
  await createBudget(plane, { namespace, app: 'db' });
  const nodes = await times(50, () => fleet.addNode());
  const agent = await fleet.start('--action=drain', '--poll-interval=3s');
  await waitFor('a refusal', async () =>
    (await eventsOfNode(plane, stuck.id)).some((e) => e.reason === 'EvictionRefused'),
  );

  // Three pages a poll, whatever the number of Nodes.
  const pages = () => fleet.calls('listServers').length;
  await waitFor('the end of a poll', () => pages() === 3 * fleet.polls().length);
  const deletedAt = Date.now();
  for (const node of nodes) node.set({ status: 'DELETED' });
  await waitFor(
    '50 marks',
    () => agent.logs().filter(({ condition }) => condition === 'Terminating').length === 51,
  );
  await agent.stop();

  // The drains that follow write conditions too.
  const isMark = ({ body }) => body.status.conditions.some(({ type }) => type === 'Terminating');
  const marks = (await fleet.writes({ subresource: 'status' })).filter(
    (write) => write.name !== stuck.id && isMark(write),
  );
  context
    .expect(marks.map(({ name, code }) => `${name} ${code}`).sort())
    .toEqual(nodes.map(({ id }) => `${id} 200`).sort());
  const pollAt = fleet.polls().find(({ at }) => at >= deletedAt).at;
  const tookMs = Math.max(...marks.map(({ receivedAt }) => Date.parse(receivedAt))) - pollAt;
  await context.annotate(`The last mark reached the API server ${tookMs} ms after the poll began.`);
  // A busy machine stretches the second, so it is measured by the same writes from this process.
  const yardstickAt = Date.now();
  const status = { conditions: [{ type: 'Yardstick', status: 'True' }] };
  for (const { path } of nodes) await plane.patch(`${path}/status`, { status }, 'strategic');
  context.expect(tookMs).toBeLessThan(1000 + 5 * (Date.now() - yardstickAt));
  context.expect(fleet.calls('getServer')).toEqual([]);
  for (const { path } of [stuck, ...nodes]) await plane.delete(path);
});

// Alone, since the arrival of another test's Node would bring a poll forward.
test('marks a deletion that Nova is slow to confirm, without waiting for the next poll', async (context) => {
  const fleet = await fleetOf(context);
  const node = await fleet.addNode({ status: 'DELETED' });
  // The limiter holds the second list back for two seconds.
  fleet.launch('--poll-interval=1h', '--cloud-qps=0.5');
  await node.becomes('True');
  context.expect(fleet.polls()).toHaveLength(1);
});

describe.concurrent('the agent', () => {
  test('reads both forms of providerID, and leaves other regions and clouds alone', async (context) => {
    const fleet = await fleetOf(context);
    const off = { status: 'SHUTOFF' };
    const near = [await fleet.addNode(off), await fleet.addNode(off, { region: 'RegionOne' })];
    const far = await fleet.addNode(off, { region: 'RegionTwo' });
    const agent = await fleet.start();

    for (const node of near) await node.becomes('True');
    await fleet.polled();
    context.expect(await far.condition()).toBeUndefined();
    context.expect(await agent.metric('unwatched_nodes{reason="ForeignProviderID"}')).toBe(1);
  });

  test('keeps the mark of a server whose delete fails into ERROR', async (context) => {
    const fleet = await fleetOf(context);
    const node = await fleet.addNode({ taskState: 'deleting' });
    await fleet.start();
    await node.becomes('True');
    node.set({ status: 'ERROR' });
    await fleet.polled();
    await fleet.polled();
    context.expect((await node.condition()).status).toBe('True');
    node.set({});
    await node.becomes('False');
  });

  test('takes up a drill for a server that it has only ever seen in ERROR', async (context) => {
    const fleet = await fleetOf(context);
    const node = await fleet.addNode({ status: 'ERROR' });
    const agent = await fleet.start('--action=drain');
    const since = Date.now();
    const drill = drillNotice({ since, deadline: since + 60_000, forGood: false });
    const stored = nodeSchema.parse(await fleet.plane.get(node.path));
    await fleet.plane.patch(node.path, requestPatch(stored, drill));
    await context.expect
      .poll(async () => (await fleet.plane.get(node.path)).spec.unschedulable)
      .toBe(true);
    context.expect(await agent.metric('unwatched_nodes{reason="NoMachinesListed"}')).toBe(0);
  });

  test('asks in the region that --os-region-name gives', async (context) => {
    const fleet = await fleetOf(context);
    await fleet.saveClouds(fleet.account.cloudsYaml({ region_name: 'Nowhere' }));
    const node = await fleet.addNode({ status: 'SHELVED' }, { region: 'RegionOne' });
    fleet.launch('--os-region-name=RegionOne');
    context.expect((await node.becomes('True')).message).toContain(`Server ${node.id} is shelved`);
  });

  test('drains for a resize, never marks it Terminating, and only marks a live migration', async (context) => {
    const fleet = await fleetOf(context);
    const migrating = await fleet.addNode({ status: 'MIGRATING', taskState: 'migrating' });
    const node = await fleet.addNode({ status: 'RESIZE', taskState: 'resize_prep' });
    const namespace = await fleet.plane.createNamespace();
    const spec = { terminationGracePeriodSeconds: 3600 };
    const pod = await createPod(fleet.plane, 'web', {
      namespace,
      nodeName: node.id,
      owner: 'ReplicaSet',
      spec,
    });
    await fleet.start('--on-maintenance=drain', '--delete-at-deadline');

    context.expect((await node.becomes('True', 'MaintenanceScheduled')).reason).toBe('Resize');
    // With no deadline, nothing is capped.
    context.expect(await pod.stopping()).toBe(3600);
    for (const state of [
      { status: 'SHUTOFF', taskState: 'resize_finish' },
      { status: 'VERIFY_RESIZE' },
      {},
    ]) {
      node.set(state);
      await fleet.polled();
    }
    await node.becomes('False', 'MaintenanceScheduled');
    await context.expect
      .poll(async () => (await fleet.plane.get(node.path)).spec.unschedulable)
      .toBeUndefined();
    context.expect(await node.condition()).toBeUndefined();

    context
      .expect((await migrating.becomes('True', 'MaintenanceScheduled')).reason)
      .toBe('LiveMigration');
    context.expect(await fleet.writes({ name: migrating.id, subresource: '' })).toEqual([]);
  });

  test('marks a Node on arrival if its server is shutting down, but not if it has been started since', async (context) => {
    const fleet = await fleetOf(context);
    const stopping = await fleet.addNode({ taskState: 'powering-off' }, { register: false });
    const started = await fleet.addNode({ status: 'SHUTOFF' }, { register: false });
    const stoppingSince = await fleet.addNode({}, { register: false });
    const agent = fleet.launch('--poll-interval=1h');
    await context.expect
      .poll(() => agent.metric('polls_total{source="nova",result="ok"}'), { timeout: 40_000 })
      .toBe(1);

    started.set({});
    await started.register();
    await stopping.register();
    await stopping.becomes('True');
    context.expect(await fleet.writes({ name: started.id })).toEqual([]);

    stoppingSince.set({ taskState: 'powering-off' });
    await stoppingSince.register();
    await stoppingSince.becomes('True');
  });

  test('does not hand a mark on to a new server that takes the name of a Node', async (context) => {
    const fleet = await fleetOf(context);
    const node = await fleet.addNode({ taskState: 'deleting' });
    const successor = await fleet.addNode({}, { register: false });
    await fleet.start();
    await node.becomes('True');

    await fleet.plane.delete(node.path);
    await node.register(successor.id);
    await fleet.polled();
    context.expect(await node.condition()).toBeUndefined();
  });

  test('marks a server that was deleted before the start, and one that leaves only a 404', async (context) => {
    const fleet = await fleetOf(context);
    const [earlier, purged, neverSeen] = [
      await fleet.addNode({ status: 'DELETED' }),
      await fleet.addNode(),
      await fleet.addNode(),
    ];
    await fleet.addNode();
    fleet.account.servers.delete(neverSeen.id);
    await fleet.start();
    await earlier.becomes('True');

    fleet.account.servers.delete(purged.id);
    await purged.becomes('True');
    await fleet.polled();
    context.expect(await neverSeen.condition()).toBeUndefined();
    context.expect(fleet.calls('getServer')).toHaveLength(1);
  });

  test.for([
    ['slips out of the list', undefined],
    ['is in a cell that is down', { kind: 'status', status: 500 }],
    ['is in a cell that hangs', { kind: 'hang' }],
    ["meets a proxy's 404", { kind: 'garbage', status: 404 }],
  ])(
    'neither marks nor clears a server that %s, and goes on with the others',
    async ([, fault], context) => {
      const fleet = await fleetOf(context);
      const [healthy, stopped, other] = [
        await fleet.addNode(),
        await fleet.addNode({ status: 'SHUTOFF' }),
        await fleet.addNode(),
      ];
      await fleet.start('--cloud-timeout=5m');
      const mark = await stopped.becomes('True');

      if (fault)
        fleet.cloud.inject({ scope: fleet.account.projectId, operation: 'getServer' }, fault);
      for (const node of [healthy, stopped]) node.set({ unlisted: true });
      await waitFor('a question', () => fleet.calls('getServer').length >= 2);
      other.set({ taskState: 'deleting' });
      await other.becomes('True');
      await fleet.polled();
      context
        .expect([await healthy.condition(), await stopped.condition()])
        .toEqual([undefined, mark]);
    },
  );
});
