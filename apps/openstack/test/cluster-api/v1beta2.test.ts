import { ClusterApiObjects, conditionOf, owned, waitFor } from '@bellwether/testkit';
import { launchController, useCluster } from '@bellwether/testkit/contract';
import { expect, it, onTestFinished } from 'vitest';
import { CLOUD_NAME } from '../../simulator/account.ts';
import { openStackAdapter } from '../../simulator/contract-adapter.ts';
import { secretFor } from '../../simulator/index.ts';
import { idOf } from '../readiness/harness.ts';

const fixture = useCluster(openStackAdapter);
const namespace = 'default';

it('after an upgrade, a v1beta2 cluster with a ClusterIdentity is owned in that version', async () => {
  const { plane, cloud } = fixture;
  const objects = new ClusterApiObjects(plane);
  await objects.install(['OpenStackCluster', 'OpenStackClusterIdentity']);
  const controller = launchController(fixture, ['--cluster-api']);
  onTestFinished(() => controller.stop());
  const hasStarted = () => controller.logs().some(({ msg }) => msg === 'Watching OpenStackCluster');
  await waitFor('the first watch', hasStarted, { timeoutMs: 60_000 });
  await objects.upgradeOpenStackCluster();

  const account = cloud.addAccount();
  account.loadBalancers.set(idOf(1), { name: `k8s-clusterapi-cluster-${namespace}-prod-kubeapi` });
  const secret = secretFor(account, 'kube-system');
  await plane.apply(secret);
  const secretRef = { namespace: 'kube-system', name: secret.metadata.name };
  await objects.put('OpenStackClusterIdentity', { name: 'shared' }, { secretRef });
  const spec = {
    identityRef: { type: 'ClusterIdentity', name: 'shared', cloudName: CLOUD_NAME },
    apiServer: { managedLoadBalancer: {} },
    controlPlaneEndpoint: { host: 'api.prod.example', port: 6443 },
  };
  const object = await waitFor('v1beta2 to be served', () =>
    objects.put('OpenStackCluster', { namespace, name: 'prod', ...owned }, spec),
  );

  await expect
    .poll(async () => (await objects.get(object)).status?.initialization)
    .toEqual({ provisioned: true });
  expect(conditionOf(await objects.get(object), 'LoadBalancerReady')).toMatchObject({
    status: 'True',
    observedGeneration: 1,
  });
  const written = (await plane.writes({ namespace, name: 'prod', subresource: 'status' })).map(
    ({ uri }) => uri,
  );
  expect(new Set(written)).toEqual(new Set([`${objects.pathOf(object)}/status`]));
});
