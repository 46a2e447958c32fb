import { startMetadataSimulator } from '@bellwether/azure/simulator';
import { conditionOf, createPod, waitFor, type KubeObject } from '@bellwether/testkit';
import type { Scene } from '../scene.ts';

const namespace = 'search';
const minutesAhead = [9, 7, 8];

const reasonOf = (node: KubeObject) => conditionOf(node, 'DrainInProgress')?.reason;

export default {
  title: 'Three nodes share a reboot window, and take turns',
  async play({ plane, say, start, onCleanup, until, showNode }) {
    await plane.create('/api/v1/namespaces', { metadata: { name: namespace } });
    say('Azure will reboot three nodes, in 9, 7 and 8 minutes. This scene plays their kubelets.');
    say('The agents have --on-maintenance drain --acknowledge --wait-for-turn.');
    const nodes = await Promise.all(
      minutesAhead.map(async (minutes, index) => {
        const name = `search00000${index}`;
        const path = `/api/v1/nodes/${name}`;
        const metadata = await startMetadataSimulator({ name: `search_${index}` });
        onCleanup(metadata.close);
        await plane.createNode(name);
        const pod = await createPod(plane, `index-${index}`, { namespace, nodeName: name });
        metadata.schedule('Reboot', { notBefore: new Date(Date.now() + minutes * 60_000) });
        start('azure', [
          ...['agent', `--node-name=${name}`, `--metadata-url=${metadata.url}`],
          `--kubeconfig=${await plane.nodeKubeconfig(name)}`,
          ...['--on-maintenance=drain', '--acknowledge', '--wait-for-turn'],
        ]);
        await until(`${name} to wait`, path, (node) => reasonOf(node) === 'WaitingForTurn');
        return { name, path, minutes, metadata, pod };
      }),
    );

    say('A coordinator with --max-draining 1 lets the earliest deadline go first.');
    start('azure', ['coordinator', `--kubeconfig=${plane.kubeconfig}`, '--max-draining=1']);
    const queue = nodes.toSorted((a, b) => a.minutes - b.minutes);
    for (const [index, { name, path, metadata, pod }] of queue.entries()) {
      await until(`${name} to drain`, path, (node) => reasonOf(node) === 'EvictingPods');
      if (index === 0) for (const node of queue.slice(0, 2)) showNode(await plane.get(node.path));
      await pod.finish();
      await waitFor(`${name} to acknowledge`, () => metadata.acknowledged.length > 0);
      const others = await Promise.all(queue.slice(index + 1).map((node) => node.pod.state()));
      if (others.some((state) => state !== 'running')) throw new Error('Two nodes drained at once');
      metadata.withdraw();
      await until(`${name} to be uncordoned`, path, (node) => !node.spec?.unschedulable);
      say(`  ${name} was drained, rebooted and uncordoned. Still waiting: ${others.length}.`);
    }
  },
} satisfies Scene;
