// OpenStack's agent, in a project that is far larger than its cluster.
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startOpenStackSimulator } from '@bellwether/openstack/simulator';
import { conditionOf, scrape, startProgram, waitFor } from '@bellwether/testkit';
import { mainOf } from '../../setup/apps.js';
import { median, type Bench } from '../figure.ts';
import { imageNode } from './image-node.ts';
import { inParallel } from '../site.ts';
import { memoryMiB } from '../usage.ts';

const SERVERS = 20_000;
const NODES = 5000;
/** Takes in one of the whole lists that recur. */
const POLLS = 130;
const INTERVAL = '250ms';

/** What the agent reads past. With it a server takes about 1.5 KB, as in Nova's API samples. */
function detailsOf(id: string, index: number): object {
  const link = (rel: string, path: string) => ({
    rel,
    href: `https://compute.cloud.example.com:8774/v2.1/${path}`,
  });
  const [image, address] = [randomUUID(), `10.1.${index >> 8}.${index & 255}`];
  const port = { 'OS-EXT-IPS:type': 'fixed', 'OS-EXT-IPS-MAC:mac_addr': 'fa:16:3e:00:00:01' };
  return {
    accessIPv4: '',
    accessIPv6: '',
    addresses: { cluster: [{ addr: address, version: 4, ...port }] },
    config_drive: '',
    created: '2026-01-01T00:00:00Z',
    flavor: { id: '42', links: [link('bookmark', 'flavors/42')] },
    hostId: id.replaceAll('-', '').padEnd(56, '0'),
    image: { id: image, links: [link('bookmark', `images/${image}`)] },
    key_name: 'operators',
    links: [link('self', `servers/${id}`), link('bookmark', `servers/${id}`)],
    metadata: { cluster: 'production', role: 'worker', pool: `general-${index % 20}` },
    progress: 0,
    security_groups: [{ name: 'default' }, { name: 'production-workers' }],
    user_id: id.replaceAll('-', ''),
    'OS-DCF:diskConfig': 'MANUAL',
    'OS-EXT-AZ:availability_zone': 'zone-a',
    'OS-EXT-STS:power_state': 1,
    'OS-EXT-STS:vm_state': 'active',
    'OS-SRV-USG:launched_at': '2026-01-01T00:00:30.000000',
    'OS-SRV-USG:terminated_at': null,
    'os-extended-volumes:volumes_attached': [{ id: randomUUID() }, { id: randomUUID() }],
  };
}

export async function largeProject({ plane, report, onCleanup }: Bench): Promise<void> {
  const cloud = await startOpenStackSimulator();
  onCleanup(cloud.stop);
  const account = cloud.addAccount();
  const ids = Array.from({ length: SERVERS }, () => randomUUID());
  for (const [index, id] of ids.entries()) {
    account.servers.set(id, {
      name: `server-${index}`,
      updatedAt: 0,
      details: detailsOf(id, index),
    });
  }
  const serverOf = (node: number) => ids[node * (SERVERS / NODES)] ?? '';
  await inParallel(NODES, (node) =>
    plane.createNode(`node-${node}`, { providerID: `openstack:///${serverOf(node)}` }),
  );

  const file = join(plane.dir, 'clouds.yaml');
  await writeFile(file, account.cloudsYaml());
  const flags = [
    '--os-cloud=openstack',
    `--clouds-file=${file}`,
    `--kubeconfig=${plane.kubeconfig}`,
    `--poll-interval=${INTERVAL}`,
    '--listen=127.0.0.1:0',
  ];
  const node = await imageNode();
  const agent = startProgram(mainOf('openstack'), ['agent', ...flags], { env: cloud.env, node });
  onCleanup(agent.stop);

  const calls = () => cloud.calls.list({ service: 'compute' });
  const changes = () => calls().filter(({ url }) => url.includes('changes-since'));
  const timeoutMs = 600_000;
  await waitFor(
    'every Node to be watched',
    async () => (await scrape(agent))['bellwether_unwatched_nodes{reason="MachineNotSeen"}'] === 0,
    { timeoutMs },
  );
  const polls = async () =>
    (await scrape(agent))['bellwether_polls_total{source="nova",result="ok"}'] ?? NaN;
  const before = { calls: calls().length, changes: changes().length, polls: await polls() };
  const resident: number[] = [];
  await waitFor(
    `${POLLS} polls`,
    () => {
      const done = changes().length - before.changes;
      resident[done] ??= memoryMiB(agent).resident;
      return done >= POLLS;
    },
    { timeoutMs },
  );
  const pollCount = (await polls()) - before.polls;
  const steady = calls().slice(before.calls);
  const callsOfPolls = steady.reduce<number[]>((counts, { url }) => {
    if (url.includes('changes-since') && !url.includes('marker')) counts.push(1);
    else counts.push((counts.pop() ?? 0) + 1);
    return counts;
  }, []);

  // An agent that had gone blind would be cheap too.
  account.servers.set(serverOf(0), { taskState: 'powering-off', updatedAt: Date.now() });
  await waitFor(
    'a mark',
    async () =>
      conditionOf(await plane.get('/api/v1/nodes/node-0'), 'Terminating')?.status === 'True',
  );

  report({ what: 'calls a poll, median', value: median(callsOfPolls), unit: '', atMost: 1 });
  report({ what: 'calls a poll, mean', value: steady.length / pollCount, unit: '' });
  report({ what: 'resident, median', value: median(resident.flat()), unit: 'MiB', atMost: 150 });
  report({ what: 'resident, peak', value: memoryMiB(agent).peak, unit: 'MiB', atMost: 150 });
}
