import { createServer } from 'node:http';
import { connect } from 'node:net';
import {
  LOOPBACK,
  matchesLoadedBy,
  runProgram,
  scrape,
  serveOnLoopback,
  startProgram,
  waitFor,
} from '@bellwether/testkit';
import { describe, expect, test } from 'vitest';
import { useWorkers } from '../agent/actions.ts';
import { main } from '../agent/harness.ts';
import { startReceiver } from './receiver.ts';

// Each coordinator tells of every test's nodes, so a test looks for its own.
const worker = useWorkers();
const longWait = { timeoutMs: 60_000 };

async function startCoordinator(plane, context, flags, env, until = 'Watching for notices') {
  const args = ['coordinator', `--kubeconfig=${plane.kubeconfig}`, '--listen=127.0.0.1:0'];
  const program = startProgram(main, [...args, '--log-level=debug', ...flags], { env });
  context.onTestFinished(program.stop);
  await waitFor(until, () => program.logs().some(({ msg }) => msg === until), longWait);
  return program;
}

describe.concurrent('the coordinator', () => {
  test("tells Slack of an agent's notice and drain", async (context) => {
    const [node, receiver] = await Promise.all([worker(context), startReceiver(context)]);
    const flags = [`--notify-url=${receiver.url}`, '--cluster-name=prod'];
    await Promise.all([startCoordinator(node.plane, context, flags), node.start('--action=drain')]);
    node.metadata.interrupt();

    const text = () => receiver.requests.map(({ body }) => JSON.parse(body).text).join('\n');
    await context.expect.poll(text, { timeout: 60_000 }).toContain(`${node.name} (PodsEvicted)`);
    context.expect(text()).toContain('[prod] Node terminating');
    context.expect(text()).toContain(`${node.name} (TerminationRequested): EC2 will terminate`);
    context.expect(receiver.requests[0].headers).not.toHaveProperty('webhook-signature');
  });

  test('signs, retries and logs no secret, with both from the environment', async (context) => {
    const receiver = await startReceiver(context, (response, nth) =>
      response.writeHead(nth === 1 ? 429 : 200, { 'retry-after': '1' }).end(receiver.url),
    );
    const node = await worker(context);
    await Promise.all([node.pod('db'), node.budget('db')]);
    const [coordinator] = await Promise.all([
      startCoordinator(node.plane, context, [], receiver.env),
      node.start('--action=drain'),
    ]);
    node.interruptIn(5);

    context.expect((await receiver.hears('drain.failed', node.name)).message).toContain('/db');
    const [first, second] = receiver.requests;
    context.expect(first.path).toBe(`/${receiver.token}`);
    context.expect(second.headers['webhook-id']).toBe(first.headers['webhook-id']);
    context.expect(() => receiver.verify({ ...first, body: '{}' })).toThrow('signature');
    const metrics = await scrape(coordinator);
    for (const result of ['retried', 'delivered']) {
      const series = `bellwether_notifications_total{result="${result}"}`;
      context.expect(metrics[series]).toBeGreaterThan(0);
    }
    context.expect(coordinator.stderr()).toContain('answered 429');
    context.expect(coordinator.stderr()).not.toContain(receiver.token);
    context.expect(coordinator.stderr()).not.toContain(receiver.key);
  });

  test('sends through HTTP_PROXY', async (context) => {
    const [node, receiver] = await Promise.all([worker(context), startReceiver(context)]);
    const tunnels = [];
    const proxy = await serveOnLoopback(
      createServer().on('connect', (request, socket) => {
        tunnels.push(request.url);
        const onward = connect(receiver.port, LOOPBACK).on('error', () => socket.destroy());
        socket.on('error', () => onward.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
        socket.pipe(onward).pipe(socket);
      }),
    );
    context.onTestFinished(proxy.close);
    const env = { ...receiver.env, HTTP_PROXY: proxy.url };
    await Promise.all([startCoordinator(node.plane, context, [], env), node.start()]);
    node.metadata.interrupt();

    await receiver.hears('node.terminating', node.name);
    context.expect(new Set(tunnels)).toEqual(new Set([`${LOOPBACK}:${receiver.port}`]));
  });

  test('tells once, beside a standby and a dry run and through a change of leader', async (context) => {
    const [node, receiver] = await Promise.all([worker(context), startReceiver(context)]);
    const start = (flags, until) =>
      startCoordinator(node.plane, context, flags, receiver.env, until);
    const elect = ['--leader-elect', `--leader-elect-namespace=${node.namespace}`];
    const leader = await start(elect, 'Leading');
    const [standby, dryRun] = await Promise.all([start(elect), start(['--dry-run']), node.start()]);
    node.metadata.interrupt();
    await receiver.hears('node.terminating', node.name);

    await leader.stop();
    await waitFor('the Lease', () => standby.logs().some(({ msg }) => msg === 'Leading'), longWait);
    node.metadata.withdraw();
    await receiver.hears('node.withdrawn', node.name);
    // A shutdown sends whatever is still queued.
    await Promise.all([standby.stop(), dryRun.stop()]);
    context
      .expect(receiver.items().filter(({ name }) => name === node.name))
      .toMatchObject([{ type: 'node.terminating' }, { type: 'node.withdrawn' }]);
  });

  test('gives turns, and exits, while its receiver hangs', async (context) => {
    const node = await worker(context);
    const receiver = await startReceiver(context, () => undefined);
    const [coordinator] = await Promise.all([
      startCoordinator(node.plane, context, ['--max-draining=100%'], receiver.env),
      node.start('--on-rebalance=drain', '--wait-for-turn'),
    ]);
    node.metadata.interrupt();
    await waitFor('a request', () => receiver.requests.length > 0, longWait);

    node.metadata.instance.rebalanceRecommendedAt = new Date();
    await node.becomes('True', 'Drained');
    context.expect(await coordinator.stop()).toMatchObject({ code: 0 });
  });
});

test("a node's agent loads none of the code that sends", async (context) => {
  const node = await worker(context);
  const loadedBy = (start) =>
    matchesLoadedBy(/webhook-signature|AdaptiveCard/g, async ({ env }) =>
      (await start(env)).stop(),
    );
  expect(await loadedBy((env) => startCoordinator(node.plane, context, [], env))).toHaveLength(2);
  const startAgent = async (env) => {
    const agent = node.launch([], env);
    await node.polled();
    return agent;
  };
  expect(await loadedBy(startAgent)).toEqual([]);
});

test.for([
  [['coordinator', '--notify-url=hooks.example/s3cr3t'], {}, '--notify-url must be an http'],
  [['controller'], { BELLWETHER_NOTIFY_URL: 'ftp://s3cr3t' }, 'BELLWETHER_NOTIFY_URL must be'],
  [['coordinator', '--notify-secret=s3cr3t!'], {}, '--notify-secret must be 24 to 64'],
  [['controller', '--notify-secret=whsec_s3cr3tAA'], {}, '--notify-secret must be 24 to 64'],
  [['coordinator', '--notify-uri=http://127.0.0.1/s3cr3t'], {}, "unknown option '--notify-uri'"],
])('%j with %j is refused without its value', async ([args, env, message]) => {
  const { code, stderr } = await runProgram(main, args, { env });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain('s3cr3t');
});
