import { startMetadataSimulator } from '@bellwether/aws/simulator';
import { conditionOf, waitFor } from '@bellwether/testkit';
import type { Scene } from '../scene.ts';

const nodeName = 'ip-10-0-1-23.ec2.internal';
const nodePath = `/api/v1/nodes/${nodeName}`;
const user = `system:node:${nodeName}`;

export default {
  title: 'AWS: a Spot Instance is about to be terminated',
  async play({ plane, say, start, onCleanup, until, showNode }) {
    const metadata = await startMetadataSimulator();
    onCleanup(metadata.close);
    await plane.createNode(nodeName, { providerID: `aws:///us-east-1a/${metadata.instance.id}` });
    const polls = () => metadata.calls('spot/instance-action').length;
    const afterPolls = (count: number) => {
      const target = polls() + count;
      return waitFor('the agent to poll', () => polls() >= target);
    };
    const terminating = (status: string) =>
      until(
        `Terminating to be ${status}`,
        nodePath,
        (node) => conditionOf(node, 'Terminating')?.status === status,
      );

    say(`The agent runs as ${user}, with no RBAC of its own.`);
    start('aws', [
      'agent',
      `--node-name=${nodeName}`,
      `--kubeconfig=${await plane.nodeKubeconfig(nodeName)}`,
      `--metadata-url=${metadata.url}`,
    ]);
    await afterPolls(2);

    for (const fault of [503, 'garbage', 'reset'] as const) {
      metadata.fail('all', fault);
      await afterPolls(2);
    }
    metadata.clearFaults();
    await afterPolls(2);
    const writes = await plane.writes({ user });
    if (writes.length > 0) throw new Error('The agent wrote to a node that has no notice');
    say(
      `The metadata service answers 503, talks nonsense and drops connections. The audit log shows ${writes.length} writes.`,
    );

    const noticedAt = performance.now();
    metadata.interrupt('terminate');
    const marked = await terminating('True');
    const tookMs = Math.round(performance.now() - noticedAt);
    say(`EC2 gives its two-minute notice. ${tookMs} ms later the Node reads:`);
    showNode(marked);
  },
} satisfies Scene;
