import { startControlPlane } from '@bellwether/testkit';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { fast, spotNode } from './harness.ts';

let plane;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane?.stop());

const maintenance = 'events/maintenance/scheduled';
const drainAll = [...fast, '--action=drain', '--on-maintenance=drain'];
const listing = (...events) => ({ status: 200, body: JSON.stringify(events) });

describe.concurrent('the agent', () => {
  test('only marks maintenance for a stop that is three weeks away', async (context) => {
    const node = await spotNode(plane, context);
    const notBefore = new Date(Date.now() + 21 * 86_400_000);
    const stop = { id: 'e-1', code: 'instance-stop', state: 'active', notBefore };
    node.metadata.instance.scheduledEvents = [{ ...stop, description: 'Degraded hardware' }];
    node.launch(drainAll);

    const { reason, message } = await node.becomes('True', 'MaintenanceScheduled');
    await node.polled([maintenance]);
    context.expect(reason).toBe('InstanceStop');
    context.expect(message).toContain(`Deadline: ${notBefore.toISOString().slice(0, 19)}Z`);
    context.expect(await node.terminating()).toBeUndefined();
    context
      .expect(await node.writes({ resource: 'nodes' }))
      .toMatchObject([{ subresource: 'status' }]);

    node.metadata.instance.scheduledEvents[0].state = 'canceled';
    await node.becomes('False', 'MaintenanceScheduled');
  });

  test("marks maintenance whose date can't be read, with no deadline", async (context) => {
    const node = await spotNode(plane, context);
    const event = { Code: 'system-reboot', State: 'active', NotBefore: 'week 1' };
    node.metadata.fail(maintenance, listing(event));
    node.launch(drainAll);

    const { reason, message } = await node.becomes('True', 'MaintenanceScheduled');
    await node.polled([maintenance]);
    context.expect([reason, message]).toEqual(['SystemReboot', 'EC2 has scheduled system-reboot.']);
    context.expect(await node.isCordoned()).toBe(false);
  });

  test('lets an unreadable event neither hide another nor clear a mark', async (context) => {
    const node = await spotNode(plane, context);
    node.metadata.fail(maintenance, listing(null, { Code: 'system-reboot' }));
    const agent = node.launch(fast);
    const mark = await node.becomes('True', 'MaintenanceScheduled');

    node.metadata.fail(maintenance, listing(null));
    await node.polled([maintenance]);
    context.expect(await node.condition('MaintenanceScheduled')).toEqual(mark);
    context.expect(agent.stderr()).toContain("1 of 2 listed events can't be read");

    node.metadata.clearFaults();
    await node.becomes('False', 'MaintenanceScheduled');
  });

  test('marks a rebalance, and then a scale-in, while maintenance hangs', async (context) => {
    const node = await spotNode(plane, context);
    node.metadata.fail(maintenance, 'hang');
    node.metadata.instance.targetLifecycleState = 'InService';
    node.metadata.instance.rebalanceRecommendedAt = new Date();
    node.launch(fast);
    await node.becomes('True', 'RebalanceRecommended');
    context.expect(await node.terminating()).toBeUndefined();

    node.metadata.instance.targetLifecycleState = 'Warmed:Stopped';
    context.expect((await node.becomes('True')).message).toContain('stop this instance');
    node.metadata.instance.targetLifecycleState = 'InService';
    await node.becomes('False');
  });
});
