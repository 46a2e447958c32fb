import { createPod, startControlPlane } from '@bellwether/testkit';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { azureNode } from './harness.ts';

let plane;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane?.stop());

const fromNow = (ms) => new Date(Math.ceil((Date.now() + ms) / 1000) * 1000);
const acknowledging = ['--action=drain', '--on-maintenance=drain', '--acknowledge'];

describe.concurrent('the agent', () => {
  test('sees a Reboot through from Scheduled to gone, across a restart', async (context) => {
    const node = await azureNode(plane, context);
    const pod = await node.addPod('web');
    const first = await node.start(['--on-maintenance=drain', '--maintenance-lead=10m']);
    const leadTime = fromNow(4000);
    const reboot = node.metadata.schedule('Reboot', { notBefore: new Date(+leadTime + 600_000) });

    const mark = await node.becomes('True', 'MaintenanceScheduled');
    context.expect(mark.reason).toBe('Reboot');
    await pod.stopping();
    const [cordon] = await node.writes({ resource: 'nodes', subresource: '' });
    context.expect(Date.parse(cordon.receivedAt)).toBeGreaterThanOrEqual(+leadTime);
    await pod.finish();

    await first.stop();
    reboot.status = 'Started';
    node.launch(['--on-maintenance=drain']);
    await context.expect
      .poll(() => node.condition('MaintenanceScheduled'))
      .toMatchObject({
        message: context.expect.stringContaining('started'),
        lastTransitionTime: mark.lastTransitionTime,
      });
    await node.polled();
    context.expect(await node.isCordoned()).toBe(true);

    node.metadata.withdraw();
    await node.becomes('False', 'MaintenanceScheduled');
    await context.expect.poll(node.isCordoned).toBe(false);
    context.expect(await node.condition('Terminating')).toBeUndefined();
    context.expect(node.metadata.calls('acknowledge')).toEqual([]);
  });

  test('acknowledges once, when a lingering pod is gone', async (context) => {
    const node = await azureNode(plane, context);
    const pod = await node.addPod('web');
    const { id } = node.metadata.schedule('Terminate');
    await node.start(acknowledging);

    await pod.stopping();
    await node.polled(30);
    context.expect(node.metadata.calls('acknowledge')).toEqual([]);

    await pod.finish();
    await context.expect.poll(() => node.metadata.acknowledged).toEqual([id]);
    await node.polled(10);
    context.expect(node.metadata.calls('acknowledge')).toHaveLength(1);
  });

  test.for([
    ['are detached', 300_000],
    ['are not detached, but the time is nearly up', 12_000],
  ])('acknowledges when the volumes %s', async ([, noticeMs], context) => {
    const node = await azureNode(plane, context);
    const claiming = (claimName) => [{ name: 'data', persistentVolumeClaim: { claimName } }];
    const pod = await node.addPod('db', { volumes: claiming('db') });
    const namespace = await plane.createNamespace();
    const size = { accessModes: ['ReadWriteOnce'] };
    const [logs, csi] = [
      `logs-${namespace}`,
      (handle) => `kubernetes.io/csi/disk.csi.azure.com^${handle}`,
    ];
    await plane.create('/api/v1/persistentvolumes', {
      metadata: { name: logs },
      spec: {
        ...size,
        capacity: { storage: '1Gi' },
        claimRef: { namespace, name: 'logs' },
        csi: { driver: 'disk.csi.azure.com', volumeHandle: 'logs' },
      },
    });
    await plane.create(`/api/v1/namespaces/${namespace}/persistentvolumeclaims`, {
      metadata: { name: 'logs' },
      spec: { ...size, volumeName: logs, resources: { requests: { storage: '1Gi' } } },
    });
    await createPod(plane, 'logs', {
      namespace,
      nodeName: node.name,
      owner: 'DaemonSet',
      spec: { volumes: claiming('logs') },
    });
    const attach = (names) => {
      const volumesAttached = names.map((name) => ({ name: csi(name), devicePath: '' }));
      return plane.patch(`${node.path}/status`, { status: { volumesAttached } });
    };
    await attach(['db', 'logs']);
    await node.start(acknowledging);
    const { id, notBefore } = node.metadata.schedule('Terminate', { notBefore: fromNow(noticeMs) });
    await pod.stopping();
    await pod.finish();
    await node.becomes('True', 'Drained');

    const isLong = noticeMs > 60_000;
    if (isLong) await node.polled(10);
    const notUntil = isLong ? Date.now() : notBefore - 5000;
    if (isLong) await attach(['logs']);
    await context.expect.poll(() => node.metadata.acknowledged).toEqual([id]);
    const [{ at }] = node.metadata.calls('acknowledge');
    context.expect(performance.timeOrigin + at).toBeGreaterThanOrEqual(notUntil - 50);
  });

  test.for([-180_000, 180_000])(
    "keeps to a cloud's clock that is %i ms off",
    async (skewMs, context) => {
      const node = await azureNode(plane, context, { now: () => Date.now() + skewMs });
      const pod = await node.addPod('db', { terminationGracePeriodSeconds: 3600 });
      await node.start(['--action=drain']);
      node.metadata.schedule('Terminate');
      context.expect(await pod.stopping()).toSatisfy((s) => s > 270 && s < 305);
      await node.polled(20);
      context.expect(await node.writes({ subresource: 'eviction' })).toHaveLength(1);
    },
  );

  test("takes a Node's name in any case, as the kubelet does", async (context) => {
    const node = await azureNode(plane, context);
    node.metadata.schedule('Preempt');
    node.launch([`--node-name=${node.name.toUpperCase()}`]);
    context.expect((await node.becomes('True')).reason).toBe('TerminationRequested');
  });

  test('under --dry-run tells the order of a drain, and acknowledges nothing', async (context) => {
    const node = await azureNode(plane, context);
    await node.addPod('csi', { priorityClassName: 'system-node-critical' });
    await node.addPod('quick', { terminationGracePeriodSeconds: 5 });
    await node.addPod('slow', { terminationGracePeriodSeconds: 600 });
    const { id } = node.metadata.schedule('Terminate');
    const agent = node.launch([...acknowledging, '--dry-run']);

    await context.expect.poll(agent.stderr).toContain(`Would acknowledge event ${id}.`);
    const evicted = agent
      .logs()
      .flatMap(({ msg }) => /^Would evict .*\/(\w+)/.exec(msg)?.[1] ?? []);
    context.expect(evicted).toEqual(['slow', 'quick', 'csi']);
    await node.polled();
    context.expect(await node.writes()).toEqual([]);
    context.expect(node.metadata.calls('acknowledge')).toEqual([]);
  });

  test('never acknowledges an event for several VMs, or a Freeze', async (context) => {
    const node = await azureNode(plane, context);
    node.metadata.schedule('Redeploy', { resources: ['pool_3', 'pool_30'] });
    node.metadata.schedule('Freeze', { notBefore: fromNow(60_000) });
    const agent = node.launch(acknowledging);
    await context.expect.poll(agent.stderr, { timeout: 40_000 }).toContain('"step":"Drained"');

    // Acknowledgements go in the order of the list, so the others have had their turn.
    const { id } = node.metadata.schedule('Terminate');
    await context.expect.poll(() => node.metadata.acknowledged).toContain(id);
    context.expect(node.metadata.calls('acknowledge')).toHaveLength(1);
  });

  test('with 5 s left marks first, and cuts no grace period to 0', async (context) => {
    const node = await azureNode(plane, context);
    const pods = [
      await node.addPod('web'),
      await node.addPod('db', { terminationGracePeriodSeconds: 600 }),
    ];
    const agent = await node.start(['--action=drain', '--delete-at-deadline']);
    node.metadata.schedule('Preempt', { notBefore: fromNow(4000) });
    await context.expect.poll(agent.stderr).toContain('"step":"DrainIncomplete"');

    const writes = (await node.writes()).filter(({ resource }) => resource !== 'events');
    context.expect(writes.slice(0, 2)).toMatchObject([
      { resource: 'nodes', subresource: 'status', code: 200 },
      { resource: 'nodes', body: { spec: { unschedulable: true } } },
    ]);
    for (const pod of pods) {
      context.expect(await pod.stopping()).toBeOneOf([1, 2, 3, 4]);
    }
  });
});
