// A cloud without Octavia: a failure that needs a person, and that clears once one has acted.
import assert from 'node:assert/strict';
import {
  checkFor,
  checkPath,
  secretFor,
  startOpenStackSimulator,
} from '@bellwether/openstack/simulator';
import { conditionOf, type KubeObject } from '@bellwether/testkit';
import type { Scene } from '../scene.ts';

const NAMESPACE = 'openstack-demo';
const ID = '3f1c9a52-7d1e-4b0a-9c55-0e6d2b8a41f7';

const hasReason = (reason: string) => (check: KubeObject) =>
  conditionOf(check, 'Ready')?.reason === reason;

export default {
  title: 'OpenStack: a service is missing from the catalog, and then it is not',
  async play({ plane, say, run, start, until, showCheck, onCleanup }) {
    const cloud = await startOpenStackSimulator();
    onCleanup(cloud.stop);
    const account = cloud.addAccount();
    account.networks.set(ID, { name: 'prod' });
    account.loadBalancers.set(ID, { name: 'api' });
    account.removeService('load-balancer');

    await plane.apply((await run('openstack', ['crds'])).stdout);
    start('openstack', ['controller', '--kubeconfig', plane.kubeconfig, '--namespace', NAMESPACE]);

    say("A check names a network and a load balancer, but Keystone's catalog has no Octavia.");
    const spec = { interval: '1s', network: { name: 'prod' }, loadBalancer: { name: 'api' } };
    await plane.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
      secretFor(account, NAMESPACE),
      checkFor(account, NAMESPACE, 'prod', spec),
    ]);
    const path = checkPath(NAMESPACE, 'prod');
    showCheck(await until('the failure', path, hasReason('LoadBalancerClientInitFailed')));

    say("The cloud's operator adds the service. Nobody touches the check, and the failure clears.");
    account.addService('load-balancer');
    const fixed = await until('the recovery', path, hasReason('Ready'));
    assert.equal(fixed.status?.failureReason, undefined);
    showCheck(fixed);
  },
} satisfies Scene;
