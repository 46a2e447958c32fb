import { startControlPlane } from '@bellwether/testkit';
import { expect, onTestFinished, test } from 'vitest';
import { provideWholeCluster } from '../../setup/control-plane.js';

test("with its controllers, a control plane binds a Deployment's pod to a Node without a kubelet", async () => {
  await provideWholeCluster();
  const plane = await startControlPlane({ controllers: true });
  onTestFinished(plane.stop);
  await plane.createNode('worker');
  await plane.patch('/api/v1/nodes/worker/status', { status: { allocatable: { pods: '10' } } });
  const namespace = await plane.createNamespace();
  await plane.kubectl(['create', 'deployment', 'web', '--image=web', `--namespace=${namespace}`]);
  await expect
    .poll(async () => (await plane.get(`/api/v1/namespaces/${namespace}/pods`)).items, {
      timeout: 50_000,
    })
    .toMatchObject([{ spec: { nodeName: 'worker', serviceAccountName: 'default' } }]);
  await expect
    .poll(() => plane.writes({ user: 'kube-scheduler', subresource: 'binding' }))
    .toHaveLength(1);
});
