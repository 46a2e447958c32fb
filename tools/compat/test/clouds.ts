// Each cloud's simulator, as far as it takes to bring about what the release stored.
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { awsAdapter } from '@bellwether/aws/contract-adapter';
import { startMetadataSimulator as startEc2 } from '@bellwether/aws/simulator';
import { azureAdapter } from '@bellwether/azure/contract-adapter';
import { startMetadataSimulator as startAzureVm } from '@bellwether/azure/simulator';
import { openStackAdapter } from '@bellwether/openstack/contract-adapter';
import { nodeUnderTest } from '@bellwether/testkit';
import { fleetAgentIdentity } from '@bellwether/testkit/contract';

export const adapters = { aws: awsAdapter, azure: azureAdapter, openstack: openStackAdapter };

const ownNode = (url) => (name) => [`--node-name=${name}`, `--metadata-url=${url}`];

const machines = {
  async aws() {
    const metadata = await startEc2();
    const { instance } = metadata;
    const reboot = { id: 'instance-event-1', code: 'system-reboot', state: 'active' };
    return {
      providerID: `aws:///us-east-1a/${instance.id}`,
      flags: ownNode(metadata.url),
      Terminating: () => metadata.interrupt(),
      MaintenanceScheduled: () =>
        instance.scheduledEvents.push({
          ...reboot,
          description: 'scheduled reboot',
          notBefore: new Date(Date.now() + 300_000),
        }),
      withdraw() {
        metadata.withdraw();
        instance.scheduledEvents = [];
      },
      polls: () => [metadata.calls('events/maintenance/scheduled').length],
      close: metadata.close,
    };
  },
  async azure() {
    const metadata = await startAzureVm();
    return {
      providerID: `azure:///subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/pool/virtualMachines/3`,
      flags: ownNode(metadata.url),
      Terminating: () => metadata.schedule('Terminate'),
      MaintenanceScheduled: () => metadata.schedule('Redeploy'),
      withdraw: () => metadata.withdraw(),
      polls: () => [metadata.calls('events').length / 4],
      close: metadata.close,
    };
  },
  async openstack(plane) {
    const cloud = await openStackAdapter.start();
    const [account, id] = [cloud.addAccount(), '5f0c7f0e-3b5d-4a56-9c0e-7d1b2a3c4d5e'];
    const file = join(plane.dir, `${randomUUID()}.yaml`);
    await writeFile(file, account.cloudsYaml());
    const set = (server) => account.servers.set(id, server);
    set({});
    return {
      providerID: `openstack:///${id}`,
      identity: await fleetAgentIdentity(plane),
      flags: () => ['--os-cloud=openstack', `--clouds-file=${file}`, '--cloud-qps=1000'],
      env: cloud.env,
      Terminating: () => set({ status: 'SHUTOFF' }),
      MaintenanceScheduled: () => set({ status: 'REBOOT', taskState: 'rebooting' }),
      withdraw: () => set({}),
      polls: () => [cloud.calls.count({ operation: 'listServers' }) / 4],
      close: cloud.stop,
    };
  },
};

const agentFlags = [
  '--poll-interval=25ms',
  '--action=drain',
  '--drain-delay=100ms',
  '--on-maintenance=cordon',
  '--listen=127.0.0.1:0',
];

/** A machine, and the means to run its agent. The test creates the Node. */
export async function machineOf(cloud, plane, context) {
  const machine = await machines[cloud](plane);
  context.onTestFinished(() => machine.close());
  const node = await nodeUnderTest(plane, context, {
    ...machine,
    main: adapters[cloud].main,
    flags: (name) => [...machine.flags(name), ...agentFlags],
    register: false,
  });
  return { machine, node };
}

/** What the account is like for a check in each phase. A degraded one has been ready before. */
export const causes = {
  Provisioned: (team) => team.put('ready'),
  Provisioning: (team) => team.put('absent'),
  Degraded: (team) => team.put('absent'),
  Failed: (team) => team.setPermitted(false),
};

/** The one failure of the samples whose stored `cause` is the resource. */
export function hideOctavia({ secretData, putSecret }) {
  const file = JSON.parse(secretData['clouds.yaml']);
  file.clouds.openstack.load_balancer_service_type = 'absent';
  return putSecret({ ...secretData, 'clouds.yaml': JSON.stringify(file) });
}
