// One agent for a whole cluster: it tells a deletion from a live migration and from a missing answer.
import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startOpenStackSimulator } from '@bellwether/openstack/simulator';
import { conditionOf, waitFor } from '@bellwether/testkit';
import type { Scene } from '../scene.ts';

const NODES = 12;
const nameOf = (n: number) => `openstack-worker-${n}`;
const idOf = (n: number) => `3f1c9a52-7d1e-4b0a-9c55-${String(n).padStart(12, '0')}`;

export default {
  title: 'OpenStack: one agent watches every server of a cluster',
  async play({ plane, say, start, until, showNode, onCleanup }) {
    const cloud = await startOpenStackSimulator();
    onCleanup(cloud.stop);
    const account = cloud.addAccount();
    for (let n = 0; n < NODES; n++) {
      account.servers.set(idOf(n), {});
      await plane.createNode(nameOf(n), { providerID: `openstack:///${idOf(n)}` });
    }
    const cloudsFile = join(plane.dir, 'fleet-clouds.yaml');
    await writeFile(cloudsFile, account.cloudsYaml());
    const user = 'openstack-agent';
    const kubeconfig = await plane.kubeconfigFor({ user, groups: ['system:masters'] });
    const afterLists = (count: number) => {
      const lists = () => cloud.calls.count({ operation: 'listServers' });
      const target = lists() + count;
      return waitFor('the agent to poll', () => lists() >= target, { timeoutMs: 45_000 });
    };
    const marked = (n: number, type: string) =>
      until(
        type,
        `/api/v1/nodes/${nameOf(n)}`,
        (node) => conditionOf(node, type)?.status === 'True',
      );

    say(
      `OpenStack's metadata gives no notice, so the agent asks Nova: one list for ${NODES} Nodes.`,
    );
    const flags = ['--os-cloud=openstack', `--clouds-file=${cloudsFile}`, '--poll-interval=250ms'];
    start('openstack', ['agent', `--kubeconfig=${kubeconfig}`, ...flags], cloud.env);
    await afterLists(2);

    const clearFault = cloud.inject(
      { service: 'compute' },
      { kind: 'garbage', body: '{"servers":[]}' },
    );
    await afterLists(4);
    clearFault();
    const writes = await plane.writes({ user });
    assert.deepEqual(writes, []);
    say(`Nova returns an empty list for a while. The audit log shows ${writes.length} writes.`);

    say(
      'One server is live-migrated. Another is being deleted, though its status is still ACTIVE.',
    );
    account.servers.set(idOf(1), { status: 'MIGRATING', taskState: 'migrating' });
    account.servers.set(idOf(2), { status: 'ACTIVE', taskState: 'deleting' });
    showNode(await marked(1, 'MaintenanceScheduled'));
    showNode(await marked(2, 'Terminating'));
  },
} satisfies Scene;
