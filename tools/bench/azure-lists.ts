// Azure's checks share the lists of their resource group. All of this is at the default limiter.
import { setTimeout as sleep } from 'node:timers/promises';
import * as azure from '@bellwether/azure/simulator';
import { waitFor } from '@bellwether/testkit';
import type { Bench } from './figure.ts';
import { collectionOf, NAMESPACE, type Fleet } from './fleets.ts';
import { openSite } from './site.ts';

const CHECKS = 1000;
const GROUPS = 10;
const INTERVAL_S = 60;

async function startFleet(): Promise<Fleet> {
  const cloud = await azure.startAzureSimulator({ keep: 'counts' });
  const account = cloud.addAccount();
  return {
    ...cloud,
    secret: azure.secretFor(account, NAMESPACE),
    path: collectionOf(azure.checkPath(NAMESPACE, '')),
    addCheck(index, interval) {
      const [name, resourceGroup] = [`pool-${index}`, `group-${index % GROUPS}`];
      const group =
        account.subscription.groups.get(resourceGroup) ?? account.addGroup(resourceGroup);
      group.scaleSets.set(name, { state: 'Succeeded' });
      group.subnets.set(`vnet/${name}`, { state: 'Succeeded' });
      const sections = { scaleSet: { name }, subnet: { virtualNetwork: 'vnet', name } };
      const spec = { interval, resourceGroup, ...sections };
      return azure.checkFor(account, NAMESPACE, `check-${index}`, spec);
    },
    signIns: () => cloud.calls.count({ operation: 'token' }),
    reads: () => cloud.calls.count({ scope: account.subscriptionId }),
  };
}

export async function azureLists(bench: Bench): Promise<void> {
  const { report } = bench;
  const site = await openSite(bench, 'azure', startFleet);
  const { reads } = site.fleet;
  await site.addChecks(CHECKS, `${INTERVAL_S}s`);

  const startedAt = performance.now();
  const cold = site.startController();
  const seconds = ((await site.allReady(CHECKS)) - startedAt) / 1000;
  await cold.stop();
  const coldReads = reads();
  const what = '1,000 checks in 10 groups, start to all ready';
  report({ what, value: seconds, unit: 's', atMost: 30 });
  report({ what: 'cloud calls until then', value: coldReads, unit: '' });

  site.startController();
  await waitFor('the first resync', () => reads() > coldReads);
  await sleep(2 * INTERVAL_S * 1000);
  const calls = (reads() - coldReads) / 2;
  report({ what: 'cloud calls an interval', value: calls, unit: '', atMost: 100 });
}
