import { conditionOf, runProgram } from '@bellwether/testkit';
import { expect, test } from 'vitest';
import { main, reading } from '../readiness/harness.ts';
import { admin, force, site, urls } from './operator.ts';
import { createProject } from './project.ts';
import { expectVerdicts, LONG_TIMEOUT_ENV } from './verdicts.ts';

const tags = ['cluster=prod'];

/** A tagged cluster beside a broken network that has no tag. */
async function createCluster(project) {
  const { client } = project;
  const network = await project.createNetwork();
  const subnet = await project.createSubnet(network);
  const router = await project.createRouter();
  for (const [plural, { id }] of Object.entries({
    networks: network,
    subnets: subnet,
    routers: router,
  })) {
    await client.call('PUT', `${urls.network}/${plural}/${id}/tags`, { tags });
  }
  force('network', await project.createNetwork(), { status: 'ERROR' });
  const balancer = await project.createLoadBalancer(subnet, { tags });

  const parts = [['loadBalancer', balancer]];
  /** Does what Octavia's worker and health manager would. */
  const settle = (kind, part) => {
    if (part) parts.push([kind, part]);
    for (const each of parts.filter(([k, p]) => k !== 'member' || p === part)) {
      force(...each, { provisioning_status: 'ACTIVE', operating_status: 'ONLINE' });
    }
    return part;
  };
  const make = async (kind, fields) =>
    settle(kind, await client.create(urls.loadBalancer, kind, { protocol: 'TCP', ...fields }));
  const listener = await make('listener', { loadbalancer_id: balancer.id, protocol_port: 443 });
  const pool = await make('pool', {
    name: 'api',
    listener_id: listener.id,
    lb_algorithm: 'ROUND_ROBIN',
  });
  const poolUrl = `${urls.loadBalancer}/pools/${pool.id}`;

  let count = 0;
  /** Leaves the balancer updating, as Octavia does until its worker is done. */
  async function addNode() {
    const server = await project.createServer(undefined, { tags, metadata: { pool: 'a' } });
    const fields = { address: `10.0.0.${100 + count++}`, protocol_port: 443 };
    const member = await client.create(poolUrl, 'member', fields);
    const removeMember = () => client.call('DELETE', `${poolUrl}/members/${member.id}`);
    return { server, member, removeMember };
  }
  return { addNode, settle, subnet };
}

test('a discovered check stays ready through scaling, and names what runs out', async () => {
  const project = await createProject();
  const { addNode, settle, subnet } = await createCluster(project);
  const first = await addNode();
  settle('member', first.member);

  // The manual's least roles, from an openrc file.
  const user = await project.createUser(['reader', 'load-balancer_observer']);
  const env = {
    ...LONG_TIMEOUT_ENV,
    OS_AUTH_URL: urls.identity,
    OS_USERNAME: user.name,
    OS_PASSWORD: user.password,
    OS_USER_DOMAIN_NAME: 'Default',
    OS_PROJECT_ID: project.id,
    OS_REGION_NAME: site.region,
  };
  const discovered = await runProgram(main, ['discover', '--tag', 'cluster=prod'], { env });
  expect(discovered.stderr).toBe('');
  expect(discovered.stdout).not.toContain(first.server.id);
  async function check(wantedCode) {
    const args = ['check', '-f', '-', '-o', 'json'];
    const { code, stdout, stderr } = await runProgram(main, args, {
      env,
      input: discovered.stdout,
    });
    expect(code, stdout + stderr).toBe(wantedCode);
    return JSON.parse(stdout).items[0];
  }
  expect((await check(0)).status.conditions).toHaveLength(7);

  const second = await addNode();
  // The fake hypervisor is too quick to be caught at it.
  force('server', second.server, { vm_state: 'building', task_state: 'spawning' });
  await check(0);
  force('server', second.server, { vm_state: 'active', task_state: null });
  settle('member', second.member);
  await expectVerdicts([
    [project.cloudOf(), { servers: { metadata: { pool: '*' }, minReady: 2 } }, 'True'],
    [project.cloudOf(), { servers: { tags: [...tags, 'other'] } }, 'False/Warning/ServerNotFound'],
    [project.cloudOf(), { loadBalancer: { tags, minHealthyTargets: 2 } }, 'True'],
  ]);

  await first.removeMember();
  force('server', first.server, { task_state: 'deleting' });
  await check(0);
  force('server', first.server, { task_state: null });
  await first.server.delete();
  settle();
  await check(0);

  // The pool has 253 addresses.
  const needing = (minFreeAddresses) => ({ subnets: { ids: [subnet.id], minFreeAddresses } });
  await project.client.create(urls.network, 'port', { network_id: subnet.network_id });
  await expectVerdicts([
    [project.cloudOf(), needing(250), 'True'],
    [project.cloudOf(), needing(253), 'False/Error/SubnetAddressesLow'],
  ]);

  force('member', second.member, { operating_status: 'ERROR' });
  await admin.call('PUT', `${urls.compute}/os-quota-sets/${project.id}`, {
    quota_set: { cores: 1 },
  });
  const short = await check(1);
  expect(reading(short, 'LoadBalancerReady')).toBe('False/Warning/LoadBalancerTargetsLow');
  expect(conditionOf(short, 'LoadBalancerReady').message).toContain('in pool api');
  expect(reading(short, 'QuotaReady')).toBe('False/Error/QuotaExceeded');
  expect(conditionOf(short, 'QuotaReady').message).toContain('0 of 1 cores free');
  expect(JSON.stringify(short.status)).toContain('ERR_INFRA_QUOTA_EXCEEDED');
}, 400_000);
