import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { startTcpProxy } from '../../tcp-proxy.ts';
import { agentNode } from './agent-node.ts';
import type { NoticeFixture } from './suite.ts';

export function faultClauses(fixture: NoticeFixture): void {
  test.for(Object.keys(fixture.adapter.faults))(
    'the fault %s is neither a notice nor an all-clear',
    async (name, context) => {
      const fault = fixture.adapter.faults[name];
      const node = await agentNode(fixture, context);
      const agent = await node.start();

      const clearFault = node.machine.fail(fault);
      await node.polled();
      context.expect(await node.writes()).toEqual([]);

      clearFault();
      node.machine.terminate();
      const mark = await node.becomes('True');

      node.machine.fail(fault);
      await node.polled();
      context.expect(await node.condition()).toEqual(mark);
      context.expect(await node.writes({ resource: 'nodes' })).toHaveLength(1);
      context.expect(await agent.stop()).toEqual({ code: 0, signal: null });
    },
  );

  test('a restart with no answer yet undoes neither mark nor cordon', async (context) => {
    const node = await agentNode(fixture, context);
    node.machine.terminate();
    const first = node.launch(['--action=cordon']);
    const isCordoned = async () => (await fixture.plane.get(node.path)).spec?.unschedulable;
    await context.expect.poll(isCordoned, { timeout: 40_000 }).toBe(true);
    await first.stop();

    const clearFault = node.machine.fail(fixture.adapter.faults.garbage);
    node.machine.withdraw();
    await node.start(['--action=cordon']);
    await node.polled();
    context.expect(await node.writes({ resource: 'nodes' })).toHaveLength(2);

    clearFault();
    await node.becomes('False');
    await context.expect.poll(isCordoned).toBeUndefined();
  });

  test('a notice is marked though the connections to the API server have gone silent', async (context) => {
    const { url } = fixture.plane;
    const node = await agentNode(fixture, context);
    const proxy = await startTcpProxy(Number(new URL(url).port));
    context.onTestFinished(proxy.close);
    const direct = await readFile(node.kubeconfig, 'utf8');
    await writeFile(node.kubeconfig, direct.replace(url, `https://127.0.0.1:${proxy.port}`));
    await node.start();

    proxy.silence();
    node.machine.terminate();
    context.expect((await node.becomes('True')).reason).toBe('TerminationRequested');
  });

  test('a notice is marked after the certificate is rotated and the first has expired', async (context) => {
    const node = await agentNode(fixture, context);
    async function install(validForMs?: number) {
      const { cert, key } = await fixture.plane.issueCertificate({ ...node.identity, validForMs });
      await writeFile(join(dirname(node.kubeconfig), 'client.crt'), cert);
      await writeFile(join(dirname(node.kubeconfig), 'client.key'), key);
    }
    await install(15_000);
    const expired = sleep(16_000);
    await node.start();

    await install();
    await expired;
    node.machine.terminate();
    context.expect((await node.becomes('True')).reason).toBe('TerminationRequested');
  });
}

/** It stops the API server, so nothing may run beside it. */
export function outageClause(fixture: NoticeFixture): void {
  test('a notice is marked once the API server is back, even if it was away from the start', async (context) => {
    const create = () => agentNode(fixture, context);
    const [running, starting, stopping] = await Promise.all([create(), create(), create()]);
    await running.start();

    await fixture.plane.stopApiServer();
    context.onTestFinished(fixture.plane.startApiServer);
    for (const node of [running, starting, stopping]) node.machine.terminate();
    const [waiting, doomed] = [starting.launch(), stopping.launch()];
    for (const { stderr } of [waiting, doomed])
      await context.expect.poll(stderr).toContain('Cannot list');
    await running.polled();
    context.expect(await doomed.stop()).toEqual({ code: 0, signal: null });
    await fixture.plane.startApiServer();

    for (const node of [running, starting]) await node.becomes('True');
  });
}
