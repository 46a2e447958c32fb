import { test } from 'vitest';
import { eventsOfNode } from '../../control-plane/workloads.ts';
import { agentNode } from './agent-node.ts';
import type { NoticeFixture } from './suite.ts';

export function markClauses(fixture: NoticeFixture): void {
  test('a notice marks in one write, and its withdrawal clears in one', async (context) => {
    const { expect } = context;
    const node = await agentNode(fixture, context);
    const foreign = { type: 'KernelDeadlock', status: 'True', reason: 'DockerHung' };
    const status = { conditions: [foreign] };
    const before = await fixture.plane.patch(`${node.path}/status`, { status }, 'strategic');
    await node.start();

    node.machine.terminate();
    const mark = await node.becomes('True');
    expect(mark.reason).toBe('TerminationRequested');
    expect(Date.parse(mark.lastTransitionTime ?? '')).toBeGreaterThan(Date.now() - 60_000);
    await node.polled();
    expect(await node.writes({ resource: 'nodes' })).toMatchObject([
      { subresource: 'status', code: 200 },
    ]);

    node.machine.withdraw();
    await node.becomes('False');
    await node.polled();
    expect(await node.writes({ resource: 'nodes' })).toHaveLength(2);

    const after = await fixture.plane.get(node.path);
    expect(after.spec).toEqual(before.spec);
    const others = after.status?.conditions?.filter(({ type }) => type !== 'Terminating');
    expect(others).toEqual(before.status?.conditions);
    const events = async () =>
      (await eventsOfNode(fixture.plane, node.name)).map((e) => `${e.type} ${e.reason}`).sort();
    await expect.poll(events).toEqual(['Normal NoticeWithdrawn', 'Warning TerminationRequested']);
  });

  test('a quiet node gets no writes, and SIGTERM ends the agent with 0', async (context) => {
    const node = await agentNode(fixture, context);
    const agent = await node.start(['--action=drain', '--on-maintenance=drain']);
    await node.polled();

    context.expect(await agent.stop()).toEqual({ code: 0, signal: null });
    context.expect(await node.writes()).toEqual([]);
  });

  test('a restart keeps a mark, and clears one that was withdrawn meanwhile', async (context) => {
    const node = await agentNode(fixture, context);
    node.machine.terminate();
    const first = node.launch();
    const mark = await node.becomes('True');
    await first.stop();

    const second = await node.start();
    await node.polled();
    await second.stop();
    context.expect(await node.condition()).toEqual(mark);
    context.expect(await node.writes({ resource: 'nodes' })).toHaveLength(1);

    node.machine.withdraw();
    node.launch();
    await node.becomes('False');
  });

  test('maintenance sets its own condition and never Terminating', async (context) => {
    const node = await agentNode(fixture, context);
    node.machine.announceMaintenance();
    node.launch(['--action=drain', '--on-maintenance=drain']);
    const mark = await node.becomes('True', 'MaintenanceScheduled');
    context.expect(mark.reason).toMatch(/^[A-Z][A-Za-z]+$/);
    await node.polled();

    node.machine.withdraw();
    await node.becomes('False', 'MaintenanceScheduled');
    await node.polled();
    context.expect(await node.condition('Terminating')).toBeUndefined();
    const onStatus = { subresource: 'status' };
    context.expect(await node.writes({ resource: 'nodes' })).toMatchObject([onStatus, onStatus]);
  });

  test('a mark that someone wipes or flips comes back', async (context) => {
    const node = await agentNode(fixture, context);
    node.machine.terminate();
    node.launch();
    const { reason, message } = await node.becomes('True');

    for (const change of [{ $patch: 'delete' }, { status: 'False' }]) {
      const conditions = [{ type: 'Terminating', ...change }];
      await fixture.plane.patch(`${node.path}/status`, { status: { conditions } }, 'strategic');
      context.expect(await node.becomes('True')).toMatchObject({ reason, message });
    }
  });

  test('a Node that registers late, or again, is marked on arrival', async (context) => {
    const node = await agentNode(fixture, context, { register: false });
    node.machine.terminate();
    await node.start();

    await node.create();
    await node.becomes('True');
    await fixture.plane.delete(node.path);
    await node.create();
    context.expect((await node.becomes('True')).reason).toBe('TerminationRequested');
  });

  test('--dry-run says what it would do, and writes nothing at all', async (context) => {
    const node = await agentNode(fixture, context);
    node.machine.terminate();
    const election = fixture.adapter.agentOf === 'cluster' ? ['--leader-elect'] : [];
    const agent = await node.start(['--dry-run', '--action=drain', ...election]);

    await context.expect.poll(agent.stderr).toContain('Would set Terminating=True');
    await context.expect.poll(agent.stderr).toContain('Would cordon for Terminating');
    await agent.stop();
    context.expect(await node.writes()).toEqual([]);
  });
}
