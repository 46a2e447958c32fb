// Simulated machines with their Nodes, and the agents that watch them.
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startMetadataSimulator as startAwsMetadata } from '@bellwether/aws/simulator';
import { startMetadataSimulator as startAzureMetadata } from '@bellwether/azure/simulator';
import { startOpenStackSimulator } from '@bellwether/openstack/simulator';
import type { ControlPlane, MetadataFault } from '@bellwether/testkit';
import type { ContractFault } from '@bellwether/testkit/contract';
import type { Patience } from './patience.ts';
import type { ReplicaSpec } from './replica.ts';

const SERVERS_PER_PROJECT = 5;

export interface Machine {
  nodeName: string;
  setNotice: (stands: boolean) => void;
  /** Returns the clear. */
  fail: (fault: ContractFault) => () => void;
}

export interface Yard {
  plane: ControlPlane;
  patience: Patience;
  /** A kubeconfig's copy that goes through the faulty network. */
  viaProxy: (kubeconfig: string) => Promise<string>;
  start: (replica: ReplicaSpec) => void;
  onCleanup: (cleanup: () => unknown) => void;
}

function asMetadataFault(fault: ContractFault): MetadataFault {
  if (fault.kind === 'status') return fault.status;
  if (fault.kind === 'foreignRedirect') return 307;
  return fault.kind === 'endlessPaging' ? 'empty' : fault.kind;
}

const metadataOf = {
  async aws() {
    const metadata = await startAwsMetadata();
    return { ...metadata, give: () => metadata.interrupt() };
  },
  async azure() {
    const metadata = await startAzureMetadata();
    return { ...metadata, give: () => metadata.schedule('Terminate') };
  },
};

async function nodeWithAgent(yard: Yard, app: keyof typeof metadataOf, spared: boolean) {
  const nodeName = `${app}-${spared ? 'spared' : 'hit'}`;
  const metadata = await metadataOf[app]();
  yard.onCleanup(metadata.close);
  await yard.plane.createNode(nodeName);
  const kubeconfig = await yard.viaProxy(await yard.plane.nodeKubeconfig(nodeName));
  const target = [`--node-name=${nodeName}`, `--metadata-url=${metadata.url}`];
  const args = ['agent', ...target, `--kubeconfig=${kubeconfig}`, '--action=drain'];
  yard.start({ name: `agent ${nodeName}`, app, args, spared });
  return {
    nodeName,
    setNotice: (stands) => (stands ? metadata.give() : metadata.withdraw()),
    fail(fault) {
      metadata.fail('all', asMetadataFault(fault));
      return metadata.clearFaults;
    },
  } satisfies Machine;
}

/** A project whose agent is either one that is spared, or two that share a Lease. */
async function projectWithAgents(yard: Yard, spared: boolean): Promise<Machine[]> {
  const name = `openstack-${spared ? 'spared' : 'hit'}`;
  const cloud = await startOpenStackSimulator({ keep: 'counts', pageSize: 2 });
  yard.onCleanup(cloud.stop);
  const account = cloud.addAccount();
  const machines: Machine[] = [];
  for (let index = 0; index < SERVERS_PER_PROJECT; index++) {
    const [id, nodeName] = [randomUUID(), `${name}-${index}`];
    account.servers.set(id, {});
    await yard.plane.createNode(nodeName, { providerID: `openstack:///${id}` });
    machines.push({
      nodeName,
      setNotice: (stands) => account.servers.set(id, stands ? { taskState: 'powering-off' } : {}),
      fail: (fault) => cloud.inject({ service: 'compute' }, fault),
    });
  }

  const file = join(yard.plane.dir, `${name}.yaml`);
  await writeFile(file, account.cloudsYaml());
  const args = [
    ...['agent', '--os-cloud=openstack', `--clouds-file=${file}`, '--action=drain'],
    ...['--poll-interval=1s', '--cloud-timeout=3s', `--leader-elect=${String(!spared)}`],
    `--kubeconfig=${await yard.viaProxy(yard.plane.kubeconfig)}`,
  ];
  for (let replicas = spared ? 1 : 2; replicas > 0; replicas--) {
    yard.start({ name: `agent ${name}`, app: 'openstack', args, env: cloud.env, spared });
  }
  return machines;
}

export async function startMachines(yard: Yard): Promise<Machine[]> {
  const machines: Machine[] = [];
  for (const spared of [true, false]) {
    machines.push(await nodeWithAgent(yard, 'aws', spared));
    machines.push(await nodeWithAgent(yard, 'azure', spared));
    machines.push(...(await projectWithAgents(yard, spared)));
  }
  return machines;
}
