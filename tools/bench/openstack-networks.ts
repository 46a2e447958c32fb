// Checks that each name a network by its ID, at the default limiter.
import { randomUUID } from 'node:crypto';
import {
  checkFor,
  checkPath,
  secretFor,
  startOpenStackSimulator,
} from '@bellwether/openstack/simulator';
import type { Bench } from './figure.ts';
import { collectionOf, NAMESPACE, type Fleet } from './fleets.ts';
import { openSite } from './site.ts';

const CHECKS = 1000;

async function startFleet(): Promise<Fleet> {
  const cloud = await startOpenStackSimulator({ keep: 'counts' });
  const account = cloud.addAccount();
  return {
    ...cloud,
    secret: secretFor(account, NAMESPACE),
    path: collectionOf(checkPath(NAMESPACE, '')),
    addCheck(index, interval) {
      const id = randomUUID();
      account.networks.set(id, {});
      return checkFor(account, NAMESPACE, `check-${index}`, { interval, network: { id } });
    },
    signIns: () => cloud.calls.count({ service: 'identity' }),
    reads: () => cloud.calls.count(),
  };
}

export async function openStackNetworks(bench: Bench): Promise<void> {
  const { report } = bench;
  const site = await openSite(bench, 'openstack', startFleet);
  await site.addChecks(CHECKS, '5m');

  const startedAt = performance.now();
  site.startController();
  const seconds = ((await site.allReady(CHECKS)) - startedAt) / 1000;
  // The best time of the OpenStack Resource Controller for the same job.
  report({ what: '1,000 checks, start to all ready', value: seconds, unit: 's', atMost: 17 });
  report({ what: 'cloud calls until then', value: site.fleet.reads(), unit: '', atMost: 59 });
}
