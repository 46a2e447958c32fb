import { startControlPlane } from '@bellwether/testkit';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { fast, spotNode } from './harness.ts';

let plane;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane?.stop());

const noTime = { status: 200, body: 'none' };

describe.concurrent('the agent', () => {
  test('does not clear after a restart while instance-action is unreadable', async (context) => {
    const node = await spotNode(plane, context);
    node.metadata.interrupt('stop');
    const first = node.launch(fast);
    const mark = await node.becomes('True');
    await first.stop();

    node.metadata.fail('spot/instance-action', 'garbage');
    await node.start(fast);
    await node.polled();
    context.expect(await node.terminating()).toEqual(mark);

    node.metadata.withdraw();
    node.metadata.clearFaults();
    await node.becomes('False');
  });

  test('gets a new token when its own expires', async (context) => {
    const node = await spotNode(plane, context);
    await node.start(fast);
    const tokensBefore = node.metadata.calls('token').length;

    node.metadata.expireTokens();
    node.metadata.interrupt();
    await node.becomes('True');
    await node.polled();
    context.expect(node.metadata.calls('token')).toHaveLength(tokensBefore + 1);
  });

  test.for(['hang', 403, 'garbage'])(
    'marks without a token when asking for one meets the fault %s',
    async (fault, context) => {
      const node = await spotNode(plane, context, { tokens: 'optional' });
      node.metadata.fail('token', fault);
      await node.start(fast);

      node.metadata.interrupt();
      await node.becomes('True');
      context.expect(node.metadata.calls('token')).toHaveLength(1);
    },
  );

  test('names the hop limit when a required token never arrives', async (context) => {
    const node = await spotNode(plane, context);
    node.metadata.fail('token', 'hang');
    node.metadata.interrupt();
    const agent = node.launch(fast);
    await context.expect.poll(agent.stderr).toContain('hop limit');

    node.metadata.clearFaults();
    await node.becomes('True');
  });

  test('marks from termination-time while instance-action hangs', async (context) => {
    const node = await spotNode(plane, context);
    await node.start();
    node.metadata.fail('spot/instance-action', 'hang');
    node.metadata.interrupt();
    context.expect(await node.becomes('True')).toMatchObject({ reason: 'TerminationRequested' });
  });

  test('does not mark for the time of a termination that failed', async (context) => {
    const node = await spotNode(plane, context);
    node.metadata.instance.failedTermination = new Date(Date.now() - 3_600_000);
    await node.start(fast);
    await node.polled();
    context.expect(await node.writes()).toEqual([]);
  });

  test('marks and clears beside a termination-time that holds no time', async (context) => {
    const node = await spotNode(plane, context);
    node.metadata.fail('spot/termination-time', noTime);
    await node.start(fast);
    context.expect(await node.writes()).toEqual([]);

    node.metadata.interrupt('stop');
    await node.becomes('True');
    node.metadata.withdraw();
    await node.becomes('False');
  });

  test('keeps a mark from termination-time when that stops holding a time', async (context) => {
    const node = await spotNode(plane, context);
    node.metadata.fail('spot/instance-action', 404);
    node.metadata.interrupt();
    node.launch(fast);
    const mark = await node.becomes('True');

    node.metadata.fail('spot/termination-time', noTime);
    await node.polled();
    context.expect(await node.terminating()).toEqual(mark);
  });
});
