import { createPod, nodeUnderTest } from '@bellwether/testkit';
import { azureAdapter } from '../../simulator/contract-adapter.ts';
import { startMetadataSimulator } from '../../simulator/index.ts';

export const { main } = azureAdapter;

/** A Node on the VM `pool_3`, with its metadata service and the means to run its agent. */
export async function azureNode(plane, context, options = {}) {
  const metadata = await startMetadataSimulator(options);
  context.onTestFinished(metadata.close);
  const node = await nodeUnderTest(plane, context, {
    main,
    flags: (name) => [
      `--node-name=${name}`,
      `--metadata-url=${metadata.url}`,
      '--poll-interval=100ms',
    ],
    polls: () => [metadata.calls('events').length],
  });

  return {
    ...node,
    metadata,
    polled: (times = 3) => node.polled(times),
    /** No kubelet runs, so an evicted pod lingers until `finish`. */
    async addPod(name, spec = {}) {
      const namespace = await plane.createNamespace();
      return createPod(plane, name, { namespace, nodeName: node.name, owner: 'ReplicaSet', spec });
    },
  };
}
