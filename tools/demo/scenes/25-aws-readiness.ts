// A fleet of 250 instances: one goes missing, a permission is lost, and a group cannot grow.
import {
  checkFor,
  checkPath,
  resourceId,
  secretFor,
  startAwsSimulator,
} from '@bellwether/aws/simulator';
import { conditionOf, type KubeObject } from '@bellwether/testkit';
import type { Scene } from '../scene.ts';

const NAMESPACE = 'aws-demo';

export default {
  title: 'AWS: a fleet, and what it takes to keep it ready',
  async play({ plane, say, run, start, until, showCheck, onCleanup }) {
    const aws = await startAwsSimulator();
    onCleanup(aws.stop);
    const account = aws.addAccount();
    const ids = Array.from({ length: 250 }, (_, index) => resourceId('i', index));
    const missing = resourceId('i', 137);
    for (const id of ids) if (id !== missing) account.instances.set(id, { state: 'running' });
    account.autoScalingGroups.set('workers', { desired: 1, instances: [{}] });
    account.loadBalancers.set('api', { state: 'active' });

    async function show(reason: string) {
      const holds = (check: KubeObject) => conditionOf(check, 'Ready')?.reason === reason;
      showCheck(await until(reason, checkPath(NAMESPACE, 'fleet'), holds));
    }

    say('An AWSCheck names 250 instances, a group and a load balancer. One instance is missing.');
    await plane.apply((await run('aws', ['crds'])).stdout);
    await plane.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
      secretFor(account, NAMESPACE),
      checkFor(account, NAMESPACE, 'fleet', {
        interval: '1s',
        instances: { ids },
        autoScalingGroup: { name: 'workers' },
        loadBalancer: { name: 'api' },
      }),
    ]);
    start(
      'aws',
      ['controller', '--kubeconfig', plane.kubeconfig, '--namespace', NAMESPACE],
      aws.env,
    );
    await show('InstanceNotFound');

    say('The instance appears, but an action is taken out of the IAM policy. That needs a person.');
    account.instances.set(missing, { state: 'running' });
    const allow = account.deny('elasticloadbalancing:DescribeLoadBalancers');
    await show('Unauthorized');

    say('The policy is fixed, and the failure clears itself.');
    allow();
    await show('Ready');

    say('The group tries to grow, and AWS has no capacity. That may heal, so no failure is set.');
    const message = 'There is no Spot capacity available that matches your request.';
    const activities = [{ status: 'Failed', message }];
    account.autoScalingGroups.set('workers', { desired: 3, instances: [{}], activities });
    await show('AutoScalingGroupScalingFailed');
  },
} satisfies Scene;
