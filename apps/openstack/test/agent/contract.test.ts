import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scratchDirectory } from '@bellwether/testkit';
import { describeNoticeContract } from '@bellwether/testkit/contract';
import { main, useOpenStack } from '../readiness/harness.ts';

const fixture = useOpenStack();

describeNoticeContract({
  main,
  agentOf: 'cluster',
  faults: {
    ...Object.fromEntries(
      ['hang', 'reset', 'garbage', 'truncated'].map((kind) => [kind, { kind }]),
    ),
    ...Object.fromEntries([401, 404, 503].map((status) => [status, { kind: 'status', status }])),
    'no list': { kind: 'garbage', body: '{}' },
    'an empty list': { kind: 'garbage', body: '{"servers":[]}' },
  },
  async startMachine() {
    const { cloud } = fixture;
    const [account, id, folder] = [cloud.addAccount(), randomUUID(), scratchDirectory()];
    const file = join(folder.path, 'clouds.yaml');
    await writeFile(file, account.cloudsYaml());
    const nova = { service: 'compute', scope: account.projectId };
    const set = (server) => account.servers.set(id, server);
    set({});
    return {
      providerID: `openstack:///${id}`,
      flags: () => [
        '--os-cloud=openstack',
        `--clouds-file=${file}`,
        '--poll-interval=200ms',
        '--cloud-timeout=3s',
      ],
      env: cloud.env,
      terminate: () => set({ taskState: 'powering-off' }),
      announceMaintenance: () => set({ status: 'MIGRATING', taskState: 'migrating' }),
      withdraw: () => set({}),
      fail: (fault) => cloud.inject(nova, fault),
      polls: () => [cloud.calls.list(nova).filter(({ url }) => url.endsWith('/detail')).length],
      close: folder.remove,
    };
  },
});
