// One simulated account of each cloud, with as many checks as a benchmark wants.
import * as aws from '@bellwether/aws/simulator';
import * as azure from '@bellwether/azure/simulator';
import * as openstack from '@bellwether/openstack/simulator';

export const NAMESPACE = 'default';
const MACHINES_PER_CHECK = 5;

export interface Fleet {
  flags: readonly string[];
  env: NodeJS.ProcessEnv;
  stop: () => Promise<void>;
  secret: object;
  /** The path of the checks' collection. */
  path: string;
  /** Makes the resources of check number `index`, ready, and gives the check. */
  addCheck: (index: number, interval: string) => { metadata: { name: string }; spec: object };
  signIns: () => number;
  reads: () => number;
}

export const collectionOf = (path: string) => path.replace(/\/$/, '');

const machinesOf = (index: number) =>
  Array.from({ length: MACHINES_PER_CHECK }, (_, offset) => index * MACHINES_PER_CHECK + offset);

export const fleets = {
  async aws(): Promise<Fleet> {
    const cloud = await aws.startAwsSimulator({ keep: 'counts' });
    const account = cloud.addAccount();
    const { arn: roleArn } = account.addRole('reader');
    const signIns = () => cloud.calls.count({ service: 'sts' });
    return {
      ...cloud,
      secret: aws.secretFor(account, NAMESPACE),
      path: collectionOf(aws.checkPath(NAMESPACE, '')),
      addCheck(index, interval) {
        const ids = machinesOf(index).map((machine) => aws.resourceId('i', machine));
        for (const id of ids) account.instances.set(id, { state: 'running' });
        const spec = { interval, roleArn, instances: { ids } };
        return aws.checkFor(account, NAMESPACE, `check-${index}`, spec);
      },
      signIns,
      reads: () => cloud.calls.count() - signIns(),
    };
  },

  async azure(): Promise<Fleet> {
    const cloud = await azure.startAzureSimulator({ keep: 'counts' });
    const account = cloud.addAccount();
    return {
      ...cloud,
      secret: azure.secretFor(account, NAMESPACE),
      path: collectionOf(azure.checkPath(NAMESPACE, '')),
      addCheck(index, interval) {
        const name = `pool-${index}`;
        account.group.scaleSets.set(name, { state: 'Succeeded' });
        account.group.subnets.set(`vnet/${name}`, { state: 'Succeeded' });
        const spec = { interval, scaleSet: { name }, subnet: { virtualNetwork: 'vnet', name } };
        return azure.checkFor(account, NAMESPACE, `check-${index}`, spec);
      },
      signIns: () => cloud.calls.count({ operation: 'token' }),
      reads: () => cloud.calls.count({ scope: account.subscriptionId }),
    };
  },

  async openstack(): Promise<Fleet> {
    const cloud = await openstack.startOpenStackSimulator({ keep: 'counts' });
    const account = cloud.addAccount();
    const idOf = (machine: number) =>
      `00000000-0000-4000-8000-${String(machine).padStart(12, '0')}`;
    return {
      ...cloud,
      secret: openstack.secretFor(account, NAMESPACE),
      path: collectionOf(openstack.checkPath(NAMESPACE, '')),
      addCheck(index, interval) {
        const ids = machinesOf(index).map(idOf);
        for (const id of ids) account.servers.set(id, {});
        const spec = { interval, servers: { ids } };
        return openstack.checkFor(account, NAMESPACE, `check-${index}`, spec);
      },
      signIns: () => cloud.calls.count({ service: 'identity' }),
      reads: () => cloud.calls.count({ service: 'compute' }),
    };
  },
};

export type Cloud = keyof typeof fleets;
export const clouds = Object.keys(fleets) as Cloud[];
