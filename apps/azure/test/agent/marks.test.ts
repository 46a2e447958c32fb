import { join } from 'node:path';
import { bytesLoaded, runProgram, startControlPlane } from '@bellwether/testkit';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { azureNode, main } from './harness.ts';

let plane;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane?.stop());

describe.concurrent('the agent', () => {
  test('does nothing about a Preempt for other VMs of the scale set', async (context) => {
    const node = await azureNode(plane, context);
    node.metadata.schedule('Preempt', { resources: ['pool_30', 'pool_4', node.name] });
    await node.start(['--action=drain', '--acknowledge']);
    await node.polled();
    context.expect(await node.writes()).toEqual([]);
    context.expect(node.metadata.calls('acknowledge')).toEqual([]);

    const { id } = node.metadata.schedule('Preempt', { resources: ['Pool_3'] });
    context.expect((await node.becomes('True')).message).toContain(id);
  });

  test('outlives a first answer that takes longer than a poll may', async (context) => {
    let enable;
    const enabled = new Promise((resolve) => (enable = resolve));
    const node = await azureNode(plane, context, { enabled });
    const agent = node.launch();
    await node.polled(2);
    await context.expect.poll(agent.stderr).toContain('no answer within 5s');
    context.expect(await node.writes()).toEqual([]);

    enable();
    await node.polled();
    context.expect(await node.writes()).toEqual([]);
    node.metadata.schedule('Terminate');
    await node.becomes('True');
    context.expect(await agent.stop()).toEqual({ code: 0, signal: null });
  });

  test('keeps a mark through faults and unreadable events, after a restart', async (context) => {
    const node = await azureNode(plane, context);
    node.metadata.schedule('Preempt');
    const first = node.launch();
    const mark = await node.becomes('True');
    await first.stop();

    const freeze = { EventType: 'Freeze', Resources: ['pool_3'] };
    node.metadata.fail('events', { status: 200, body: JSON.stringify({ Events: [{}, freeze] }) });
    node.launch();
    await node.becomes('True', 'MaintenanceScheduled');
    for (const fault of [410, 429, 'empty']) {
      node.metadata.fail('events', fault);
      await node.polled();
    }
    context.expect(await node.condition('Terminating')).toEqual(mark);

    node.metadata.withdraw();
    node.metadata.clearFaults();
    await node.becomes('False');
  });

  test.for([true, false])('hears of a rebalance if rolled out: %s', async (rolledOut, context) => {
    const node = await azureNode(plane, context, { rebalanceRolledOut: rolledOut });
    node.metadata.schedule('SpotRebalanceRecommendation');
    node.metadata.schedule('Preempt');
    node.launch();
    await node.becomes('True');
    const rebalance = await node.condition('RebalanceRecommended');
    context.expect(rebalance?.status).toBe(rolledOut ? 'True' : undefined);
  });

  // Every node holds this in memory. A cloud SDK does not fit.
  test('loads under 1 MiB of code', async (context) => {
    const node = await azureNode(plane, context);
    const folder = join(plane.dir, node.name);
    await (await node.start([], { NODE_V8_COVERAGE: folder })).stop();
    context.expect(bytesLoaded(folder)).toBeGreaterThan(100_000);
    context.expect(bytesLoaded(folder)).toBeLessThan(1024 * 1024);
  });

  test('polls once a second by default', async ({ expect }) => {
    const { stdout } = await runProgram(main, ['agent', '--help']);
    expect(stdout.replace(/\s+/g, ' ')).toMatch(/--poll-interval [^(]*\(default: 1s,/);
  });

  test('refuses --acknowledge when nothing that it could follow is drained', async (context) => {
    const node = await azureNode(plane, context);
    const agent = node.launch(['--acknowledge', '--action=cordon', '--on-rebalance=drain']);
    context.expect((await agent.exited).code).toBe(2);
    context.expect(agent.stderr()).toMatch(/^bellwether-azure: --acknowledge .*--action drain/);
    context.expect(node.metadata.calls()).toEqual([]);
  });
});
