import { describe, test } from 'vitest';
import { useWorkers } from './actions.ts';

const worker = useWorkers();
const begun = { Cordoned: 1, DrainStarted: 1, ExcludedFromLoadBalancers: 1 };
const timeOf = ({ receivedAt }) => Date.parse(receivedAt);

describe.concurrent('a drain', () => {
  test('retries what a budget refuses until the deadline, and moves the rest', async (context) => {
    const node = await worker(context);
    const [web, db] = [await node.pod('web'), await node.pod('db')];
    await node.budget('db');
    const agent = await node.start('--action=drain');

    const deadline = node.interruptIn(10);
    await web.stopping();
    await web.finish();
    context
      .expect((await node.event('DrainIncomplete')).message)
      .toContain(`${node.namespace}/db.`);
    const tries = await node.evictions('db');
    context.expect(new Set(tries.map(({ code }) => code))).toEqual(new Set([429]));
    context.expect(tries.length).toBeGreaterThan(2);
    context.expect(timeOf(tries.at(-1))).toBeGreaterThan(deadline - 2000);
    context.expect(await db.state()).toBe('running');
    await node.expectSteps(agent, {
      ...begun,
      PodEvicted: 1,
      EvictionRefused: 1,
      DrainIncomplete: 1,
    });
  });

  test.for([
    ['a budget', 1, 429],
    ['overlapping budgets', 2, 500],
  ])(
    'deletes a pod held by %s, under --delete-at-deadline only then',
    async ([, budgets, code], context) => {
      const node = await worker(context);
      const db = await node.pod('db');
      for (let made = 0; made < budgets; made++) await node.budget('db');
      const agent = await node.start('--action=drain', '--delete-at-deadline');

      const deadline = node.interruptIn(10);
      // Its last safe moment is long past, but the budget gets half of the notice.
      context.expect(await db.stopping()).toBeOneOf([3, 4, 5]);
      await node.event('DrainIncomplete');
      const deletions = await node.writes({ verb: 'delete' });
      context.expect(deletions).toMatchObject([{ name: 'db', code: 200 }]);
      context.expect(timeOf(deletions[0])).toBeGreaterThanOrEqual(deadline - 6000);
      context.expect((await node.evictions('db'))[0].code).toBe(code);
      await node.expectSteps(agent, {
        ...begun,
        EvictionRefused: 1,
        PodDeleted: 1,
        DrainIncomplete: 1,
      });
    },
  );

  test('skips DaemonSet, mirror and finished pods, itself and other nodes', async (context) => {
    const node = await worker(context);
    await Promise.all([
      node.pod('logs', { owner: 'DaemonSet' }),
      node.pod('static', { annotations: { 'kubernetes.io/config.mirror': 'hash' } }),
      node.pod('done', { phase: 'Succeeded' }),
      node.pod('crashed', { phase: 'Failed' }),
      node.pod('agent'),
      node.pod('neighbour', { nodeName: 'another' }),
    ]);
    const leaving = [await node.pod('web', { owner: 'ReplicaSet' }), await node.pod('bare')];
    const agent = await node.start('--action=drain', `--own-pod=${node.namespace}/agent`);

    node.metadata.interrupt();
    for (const pod of leaving) await pod.stopping();
    await node.polled();
    await node.expectSteps(agent, { ...begun, PodEvicted: 2 });

    for (const pod of leaving) await pod.finish();
    await node.expectSteps(agent, { ...begun, PodEvicted: 2, Drained: 1 });
    const writes = await node.writes({ resource: 'pods' });
    context.expect(writes.map(({ name }) => name).sort()).toEqual(['bare', 'web']);
  });

  test('caps each grace period to the time left, of a pod that is stopping too', async (context) => {
    const node = await worker(context);
    const lasting = (name, seconds) =>
      node.pod(name, { spec: { terminationGracePeriodSeconds: seconds } });
    const pods = [
      await lasting('quick', 10),
      await lasting('slow', 3600),
      await lasting('early', 3600),
    ];
    const agent = await node.start('--action=drain');
    await node.plane.delete(`/api/v1/namespaces/${node.namespace}/pods/early`);

    node.interruptIn(120);
    await node.expectSteps(agent, { ...begun, PodEvicted: 3 });
    const [quick, ...capped] = await Promise.all(pods.map((pod) => pod.stopping()));
    context.expect(quick).toBe(10);
    for (const seconds of capped) context.expect(seconds).toSatisfy((s) => s > 90 && s < 130);

    for (let round = 0; round < 3; round++) await node.polled();
    context.expect(await node.evictions()).toHaveLength(3);
  });

  test('with no time left comes after the mark, and still gives a second', async (context) => {
    const node = await worker(context);
    const pod = await node.pod('web');
    await node.start('--action=drain', '--drain-delay=5m');

    node.metadata.interrupt('hibernate');
    context.expect(await pod.stopping()).toBe(1);
    const writes = (await node.writes()).filter(({ resource }) => resource !== 'events');
    const order = writes.map(({ resource, subresource }) => subresource ?? resource);
    context.expect(order.slice(0, 2)).toEqual(['status', 'nodes']);
    context.expect(order).toContain('eviction');
  });

  test('takes the node out of load balancers, and waits for --drain-delay', async (context) => {
    const node = await worker(context);
    const pod = await node.pod('web');
    const agent = await node.start('--action=drain', '--drain-delay=3s');

    node.metadata.interrupt();
    await pod.stopping();
    const label = (await node.writes({ resource: 'nodes' })).find(
      ({ body }) => body.metadata.labels,
    );
    context
      .expect(timeOf((await node.evictions())[0]) - timeOf(label))
      .toBeGreaterThanOrEqual(3000);

    node.metadata.withdraw();
    await node.reaches({});
    const undone = { Uncordoned: 1, ReturnedToLoadBalancers: 1 };
    await node.expectSteps(agent, {
      ...begun,
      ExcludedFromLoadBalancers: 1,
      PodEvicted: 1,
      ...undone,
    });
  });

  test('goes on after a restart, and evicts as soon as the budget allows', async (context) => {
    const node = await worker(context);
    const [pod, budget] = [await node.pod('db'), await node.budget('db')];
    const first = await node.start('--action=drain');
    node.metadata.interrupt();
    await node.event('EvictionRefused');
    context.expect(await first.stop()).toEqual({ code: 0, signal: null });

    await node.start('--action=drain');
    await budget.allow(1);
    await pod.stopping();
    await pod.finish();
    await node.event('Drained');
    // Beside the drain's own conditions: one mark, one cordon and one label.
    const writes = await node.writes({ resource: 'nodes' });
    context
      .expect(
        writes.filter(({ body }) => !/DrainInProgress|drain-state/.test(JSON.stringify(body))),
      )
      .toHaveLength(3);
  });

  test('under --dry-run names the pods, and writes nothing at all', async (context) => {
    const node = await worker(context);
    await Promise.all([node.pod('web'), node.pod('logs', { owner: 'DaemonSet' })]);
    const agent = await node.start(
      '--dry-run',
      '--action=drain',
      '--drain-delay=1s',
      '--delete-at-deadline',
    );

    node.metadata.interrupt('hibernate');
    const said = () => agent.logs().flatMap(({ dryRun, msg }) => (dryRun ? msg : []));
    await context.expect
      .poll(said)
      .toEqual([
        context.expect.stringContaining('Would set Terminating=True'),
        'Would cordon for Terminating.',
        `Would evict pod ${node.namespace}/web.`,
      ]);
    await node.polled();
    await agent.stop();
    context.expect(await node.writes()).toEqual([]);
  });
});
