// Checks that each name an Auto Scaling group and a load balancer, at the default limiter.
import { setTimeout as sleep } from 'node:timers/promises';
import { checkFor, checkPath, secretFor, startAwsSimulator } from '@bellwether/aws/simulator';
import type { Bench } from './figure.ts';
import { collectionOf, NAMESPACE, type Fleet } from './fleets.ts';
import { openSite } from './site.ts';

const CHECKS = 1000;
const INTERVAL_S = 40;

async function startFleet(): Promise<Fleet> {
  const cloud = await startAwsSimulator({ keep: 'counts' });
  const account = cloud.addAccount();
  return {
    ...cloud,
    secret: secretFor(account, NAMESPACE),
    path: collectionOf(checkPath(NAMESPACE, '')),
    addCheck(index, interval) {
      const name = `pool-${index}`;
      account.autoScalingGroups.set(name, { desired: 3, instances: [{}, {}, {}] });
      account.loadBalancers.set(name, { state: 'active' });
      const spec = { interval, autoScalingGroup: { name }, loadBalancer: { name } };
      return checkFor(account, NAMESPACE, `check-${index}`, spec);
    },
    signIns: () => cloud.calls.count({ service: 'sts' }),
    reads: () => cloud.calls.count(),
  };
}

export async function awsNames(bench: Bench): Promise<void> {
  const { report } = bench;
  const site = await openSite(bench, 'aws', startFleet);
  const { fleet } = site;
  await site.addChecks(CHECKS, `${INTERVAL_S}s`);

  const startedAt = performance.now();
  site.startController();
  const seconds = ((await site.allReady(CHECKS)) - startedAt) / 1000;
  report({ what: '1,000 checks, start to all ready', value: seconds, unit: 's' });
  const before = fleet.reads();
  report({ what: 'cloud calls until then', value: before, unit: '' });

  await sleep(2 * INTERVAL_S * 1000);
  const calls = (fleet.reads() - before) / 2;
  report({ what: 'cloud calls an interval', value: calls, unit: '', atMost: 150 });
}
