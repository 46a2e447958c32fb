// Each cloud's simulators, and the values that point a chart at them.
import { randomUUID } from 'node:crypto';
import { awsAdapter } from '@bellwether/aws/contract-adapter';
import { startMetadataSimulator as startAwsMetadata } from '@bellwether/aws/simulator';
import { azureAdapter } from '@bellwether/azure/contract-adapter';
import { startMetadataSimulator as startAzureMetadata } from '@bellwether/azure/simulator';
import { openStackAdapter } from '@bellwether/openstack/contract-adapter';
import { conditionOf, waitFor } from '@bellwether/testkit';
import { uniqueName } from './cluster.ts';

const adapters = { aws: awsAdapter, azure: azureAdapter, openstack: openStackAdapter };

export const secret = (namespace, name, stringData) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace, name },
  stringData,
});

/** A simulated cloud, and the controller's values and variables for it. */
export async function startCloud(app, { onTestFinished }) {
  const adapter = adapters[app];
  const simulator = await adapter.start();
  onTestFinished(() => simulator.stop());
  const { armEndpoint, authorityHost, env } = simulator;

  /** A check on a resource that is ready, in an account of its own. */
  async function addCheck(plane, namespace, { spec, labels } = {}) {
    const { apiVersion, kind } = adapter;
    const account = adapter.addAccount(simulator);
    const name = uniqueName('check');
    await plane.apply([
      secret(namespace, name, account.secretData),
      {
        apiVersion,
        kind,
        metadata: { namespace, name, labels },
        spec: { credentialsRef: { name }, ...account.scope, ...account.section, ...spec },
      },
    ]);
    const path = `/apis/${apiVersion}/namespaces/${namespace}/${kind.toLowerCase()}s/${name}`;
    return { account, name, path };
  }
  return { simulator, env, values: { armEndpoint, authorityHost }, addCheck };
}

export const becomes = (plane, path, type, status = 'True') =>
  waitFor(
    `${type} of ${path} to be ${status}`,
    async () => conditionOf(await plane.get(path), type)?.status === status,
    { timeoutMs: 60_000 },
  );

const onMetadata = (start, terminate) => async (_plane, _namespace, context) => {
  const metadata = await start();
  context.onTestFinished(() => metadata.close());
  return {
    values: { metadataUrl: metadata.url },
    metadata,
    terminate: () => terminate(metadata),
    /** On Azure. */
    reboot: () => metadata.schedule('Reboot'),
    withdraw: () => metadata.withdraw(),
  };
};

const machines = {
  aws: onMetadata(startAwsMetadata, (metadata) => metadata.interrupt()),
  azure: onMetadata(startAzureMetadata, (metadata) => metadata.schedule('Terminate')),
  async openstack(plane, namespace, context) {
    const { simulator, env } = await startCloud('openstack', context);
    const [account, id] = [simulator.addAccount(), randomUUID()];
    account.servers.set(id, {});
    await plane.apply(secret(namespace, 'clouds', account.secretData));
    return {
      env,
      providerID: `openstack:///${id}`,
      values: { cloudsSecret: 'clouds' },
      terminate: () => account.servers.set(id, { taskState: 'deleting' }),
      withdraw: () => account.servers.set(id, {}),
    };
  },
};

/** A simulated machine with its Node, and the agent's values for it. */
export async function startMachine(plane, app, namespace, context, node = {}) {
  const { providerID, values, ...machine } = await machines[app](plane, namespace, context);
  const nodeName = uniqueName('node');
  await plane.createNode(nodeName, { providerID, ...node });
  const path = `/api/v1/nodes/${nodeName}`;
  return {
    ...machine,
    nodeName,
    path,
    values: { enabled: true, pollInterval: '250ms', ...values },
  };
}
