// Cluster API never clears a failure that it has copied to a Cluster. Bellwether does.
import assert from 'node:assert/strict';
import { checkPath, secretFor, startOpenStackSimulator } from '@bellwether/openstack/simulator';
import { ClusterApiObjects, copiedFailure, owned, waitFor } from '@bellwether/testkit';
import type { Scene } from '../scene.ts';

const NAMESPACE = 'capi-demo';
const ID = '8c0d4e17-52b9-4f6a-a3d1-7e9b60c2f584';

export default {
  title: 'Cluster API: a Failed cluster comes back',
  async play({ plane, say, run, start, until, showCheck, onCleanup }) {
    const cloud = await startOpenStackSimulator();
    onCleanup(cloud.stop);
    const account = cloud.addAccount();
    account.networks.set(ID, { name: 'prod' });
    account.loadBalancers.set(ID, { name: `k8s-clusterapi-cluster-${NAMESPACE}-prod-kubeapi` });
    account.removeService('load-balancer');

    const capi = new ClusterApiObjects(plane);
    const secret = secretFor(account, NAMESPACE);
    const [crds] = await Promise.all([
      run('openstack', ['crds']),
      capi.install(['Cluster', 'OpenStackCluster']),
      plane.apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } }, secret]),
    ]);
    await plane.apply(crds.stdout);
    const flags = ['--kubeconfig', plane.kubeconfig, '--namespace', NAMESPACE];
    start('openstack', ['controller', '--cluster-api', ...flags]);

    say('An OpenStackCluster, managed by Bellwether, wants a load balancer. There is no Octavia.');
    const infra = await capi.put(
      'OpenStackCluster',
      { namespace: NAMESPACE, name: 'prod', ...owned },
      {
        identityRef: { name: secret.metadata.name, cloudName: 'openstack' },
        network: { id: ID },
        apiServerLoadBalancer: { enabled: true },
        controlPlaneEndpoint: { host: 'api.prod.example', port: 6443 },
      },
    );
    const cluster = await capi.putCluster('prod', infra);
    const path = capi.pathOf(infra);
    const failed = await until('the failure', path, ({ status }) => !!status?.failureReason);
    const { failureReason, failureMessage } = failed.status ?? {};
    const check = checkPath(NAMESPACE, 'prod-openstackcluster');
    showCheck(await plane.get(check));

    say(`The OpenStackCluster reads failureReason: ${String(failureReason)}.`);
    say('The demo copies that to the Cluster, as Cluster API would, which then never clears it.');
    await capi.plantFailure(cluster, copiedFailure(infra, String(failureMessage)));

    say("The cloud's operator adds the service.");
    account.addService('load-balancer');
    const fixed = await until('the recovery', path, ({ status }) => status?.ready === true);
    assert.equal(fixed.status?.failureReason, undefined);
    await waitFor(
      "the Cluster's recovery",
      async () => !(await capi.failureOf(cluster)).failureReason,
    );
    showCheck(await plane.get(check));
    say('The OpenStackCluster is ready, and the failure is gone from it and from the Cluster.');
  },
} satisfies Scene;
