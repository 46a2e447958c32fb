import { randomUUID } from 'node:crypto';
import { waitFor } from '@bellwether/testkit';
import { test } from 'vitest';
import { useFleets } from './harness.ts';

const delays = new Map();
const fleetOf = useFleets({ delayMs: ({ scope }, url) => delays.get(scope)?.(url) ?? 0 });

function addOthers({ account }, count) {
  for (let n = 0; n < count; n++) account.servers.set(randomUUID(), { updatedAt: 0 });
}

test("asks only for changes, by Nova's clock", async (context) => {
  const fleet = await fleetOf(context);
  fleet.account.clockAheadMs = -3_600_000;
  addOthers(fleet, 12_000);
  const [stopped, deleted] = [
    await fleet.addNode({ updatedAt: 0 }),
    await fleet.addNode({ updatedAt: 0 }),
  ];
  fleet.launch('--poll-interval=1s');
  await waitFor('a list of changes', () =>
    fleet.calls('listServers').some(({ url }) => url.includes('changes-since')),
  );

  const updatedAt = Date.now() + fleet.account.clockAheadMs;
  stopped.set({ taskState: 'powering-off', updatedAt });
  deleted.set({ status: 'DELETED', updatedAt });
  await Promise.all([stopped.becomes('True'), deleted.becomes('True')]);
  stopped.set({ updatedAt });
  await stopped.becomes('False');
  context.expect(fleet.polls()).toHaveLength(1);
});

test('marks from the first page, and from changes, while the second does not come', async (context) => {
  const fleet = await fleetOf(context);
  const first = await fleet.addNode({ status: 'SHUTOFF', updatedAt: 0 });
  addOthers(fleet, 1000);
  const last = await fleet.addNode({ updatedAt: 0 });
  delays.set(fleet.account.projectId, (url) => (url.searchParams.has('marker') ? 600_000 : 0));
  fleet.launch('--cloud-timeout=5m');
  await first.becomes('True');
  last.set({ taskState: 'deleting' });
  context.expect((await last.becomes('True')).message).toContain('is deleted');
});

test('does not mark a Node from a reply that was on its way when it registered', async (context) => {
  const fleet = await fleetOf(context);
  const node = await fleet.addNode({ status: 'SHUTOFF' }, { register: false });
  delays.set(fleet.account.projectId, () => 3000);
  fleet.launch();
  await fleet.polled(fleet.account, 1);
  node.set({});
  await node.register();
  await fleet.polled();
  context.expect(await fleet.writes({ name: node.id })).toEqual([]);
});
