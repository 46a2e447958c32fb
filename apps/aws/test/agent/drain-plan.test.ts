import { describe, test } from 'vitest';
import { useWorkers } from './actions.ts';

const worker = useWorkers();
const NOTICES = 'notices.bellwether.dev/ec2-metadata';
const begun = { Cordoned: 1, DrainStarted: 1, ExcludedFromLoadBalancers: 1 };

describe.concurrent('a drain', () => {
  test('shows on the Node, from its notice to its withdrawal', async (context) => {
    const node = await worker(context);
    const [db, budget] = [await node.pod('db'), await node.budget('db')];
    await node.start('--action=drain');
    const deadline = node.interruptIn(120);

    await node.shows('EvictingPods', { inProgress: 'True', drained: 'False' });
    await context.expect
      .poll(async () => (await node.condition('Drained')).message)
      .toMatch(
        new RegExp(`Held by disruption budget ${node.namespace}/db-\\w+: ${node.namespace}/db\\.`),
      );
    const [{ body: mark }] = await node.writes({ resource: 'nodes' });
    context.expect(mark.status.conditions).toMatchObject([{ type: 'Terminating', status: 'True' }]);
    const [notice, ...others] = JSON.parse(mark.metadata.annotations[NOTICES]);
    context.expect(notice).toMatchObject({ kind: 'termination', action: 'drain' });
    context.expect([Date.parse(notice.deadline), others]).toEqual([deadline, []]);

    await budget.allow(1);
    await db.stopping();
    await db.finish();
    await node.shows('PodsEvicted', { inProgress: 'False', drained: 'True' });
    await node.plane.kubectl(['wait', `node/${node.name}`, '--for=condition=Drained']);

    node.metadata.withdraw();
    await node.shows('NoticeWithdrawn', { inProgress: 'False', drained: 'False' });
    await node.becomes('False');
    context
      .expect((await node.plane.get(node.path)).metadata.annotations?.[NOTICES])
      .toBeUndefined();
    await context.expect
      .poll(async () => new Set(await node.podEvents()))
      .toEqual(new Set(['db EvictionRefused', 'db PodEvicted']));
  });

  test('moves critical pods last, and none that is labelled to be skipped', async (context) => {
    const node = await worker(context);
    const storage = await node.pod('storage', {
      spec: { priorityClassName: 'system-node-critical' },
    });
    const web = await node.pod('web');
    const kept = await node.pod('kept', { labels: { 'cluster.x-k8s.io/drain': 'skip' } });
    await node.start('--action=drain');
    node.interruptIn(300);

    await web.stopping();
    await context.expect
      .poll(async () => (await node.condition('Drained'))?.message)
      .toContain(`Critical, so last: ${node.namespace}/storage.`);
    context.expect(await storage.state()).toBe('running');
    await web.finish();
    await storage.stopping();
    await storage.finish();
    await node.becomes('True', 'Drained');
    context.expect(await kept.state()).toBe('running');
  });

  test('evicts a pod that is bound later, unless it may be there', async (context) => {
    const node = await worker(context);
    const agent = await node.start('--action=drain');
    node.interruptIn(300);
    await node.becomes('True', 'Drained');

    const key = 'node.kubernetes.io/unschedulable';
    const tolerating = (name, toleration) =>
      node.pod(name, { spec: { tolerations: [toleration] } });
    await tolerating('anything', { operator: 'Exists' });
    await tolerating('cordon', { key, effect: 'NoSchedule' });
    // An agent that is faster than admission's cache has to ask twice.
    agent.kill('SIGSTOP');
    const leaving = [await node.pod('late'), await tolerating('other-value', { key, value: 'x' })];
    await node.evictable('other-value').finally(() => agent.kill('SIGCONT'));
    for (const pod of leaving) await pod.stopping();
    await node.becomes('False', 'Drained');
    for (const pod of leaving) await pod.finish();
    await node.becomes('True', 'Drained');
    const evicted = (await node.evictions()).map(({ name }) => name);
    context.expect(evicted.sort()).toEqual(['late', 'other-value']);
  });

  test('of a scale-in ends at --drain-timeout, which a restart does not renew', async (context) => {
    const node = await worker(context);
    const [web, db] = [await node.pod('web'), await node.pod('db')];
    await node.budget('db');
    const flags = ['--action=drain', '--drain-timeout=6s', '--delete-at-deadline'];
    const first = await node.start(...flags);
    node.metadata.instance.targetLifecycleState = 'Terminated';

    context.expect(await web.stopping()).toBeLessThanOrEqual(6);
    context.expect(await db.stopping()).toBeOneOf([1, 2, 3]);
    await node.shows('DeadlineMissed', { inProgress: 'False', drained: 'False' });

    await first.stop();
    const late = await node.pod('late');
    await node.start(...flags);
    context.expect(await late.stopping()).toBe(1);
  });

  test('caps the longest grace period there is, of a pod that is stopping too', async (context) => {
    const node = await worker(context);
    // JavaScript has no such number.
    const longest = (name) =>
      node.plane.kubectl(['create', '-n', node.namespace, '-f', '-'], {
        input: `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "${name}"}, "spec": {
          "nodeName": "${node.name}", "terminationGracePeriodSeconds": 9223372036854775807,
          "containers": [{"name": "main", "image": "example.invalid/app"}]}}`,
      });
    const path = (name) => `/api/v1/namespaces/${node.namespace}/pods/${name}`;
    await Promise.all([longest('running'), longest('stopping'), node.pod('web')]);
    await node.plane.delete(path('stopping'));
    const agent = await node.start('--action=drain');
    node.interruptIn(120);

    await node.expectSteps(agent, { ...begun, PodEvicted: 3 });
    for (const name of ['running', 'stopping']) {
      const { metadata } = await node.plane.get(path(name));
      context.expect(metadata.deletionGracePeriodSeconds, name).toSatisfy((s) => s > 90 && s < 130);
    }
    await node.polled();
    context.expect(await node.evictions()).toHaveLength(3);
  });

  test.for([
    ['ahead', 180_000],
    ['behind', -180_000],
  ])("keeps the cloud's time on a node that is 3 minutes %s", async ([, skewMs], context) => {
    const node = await worker(context);
    const slow = await node.pod('slow', { spec: { terminationGracePeriodSeconds: 3600 } });
    const db = await node.pod('db');
    await node.budget('db');
    const skew = `const{now}=Date;Date.now=()=>now()+(${skewMs})`;
    node.interruptIn(120);
    node.launch(['--action=drain', '--delete-at-deadline'], {
      NODE_OPTIONS: `--import=data:text/javascript,${skew}`,
    });

    context.expect(await slow.stopping()).toSatisfy((s) => s > 80 && s < 125);
    await node.shows('EvictingPods', { inProgress: 'True', drained: 'False' });
    await context.expect.poll(async () => (await node.evictions('db')).length).toBeGreaterThan(1);
    context.expect(await db.state()).toBe('running');
    context.expect(await node.evictions('slow')).toHaveLength(1);
  });
});
