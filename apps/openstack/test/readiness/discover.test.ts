import { runProgram } from '@bellwether/testkit';
import { readYaml } from '@bellwether/core/provider';
import { it } from 'vitest';
import { ID, idOf, idsUpTo, main, useOpenStack } from './harness.ts';

const fixture = useOpenStack();
const KINDS = ['networks', 'subnets', 'routers', 'loadBalancers', 'servers'];

const openrcOf = (account) => ({
  ...fixture.cloud.env,
  ...Object.fromEntries(
    Object.entries(account.passwordAuth()).map(([key, value]) => [
      `OS_${key.toUpperCase()}`,
      value,
    ]),
  ),
});

async function discover(args, options) {
  const result = await runProgram(main, ['discover', ...args], options);
  return { ...result, checks: readYaml('output', result.stdout).map(({ value }) => value) };
}

it.concurrent('writes selectors that check finds ready', async ({ expect }) => {
  const account = fixture.addAccount();
  const tags = ['cluster=prod'];
  for (const kind of KINDS) account[kind].get(ID).tags = tags;
  account.loadBalancers.get(ID).pools = [{ name: 'api', members: [{}] }];
  const env = openrcOf(account);
  const { checks, stdout } = await discover(['--tag', 'cluster=prod'], { env });
  expect(checks.map(({ metadata, spec }) => [metadata.name, spec])).toEqual([
    [
      'prod',
      {
        cloud: 'envvars',
        ...{ network: { tags }, router: { tags }, servers: { tags } },
        subnets: { tags, minFreeAddresses: 1 },
        loadBalancer: { tags, minHealthyTargets: 1 },
        quota: { minFreeCores: 1, minFreeInstances: 1 },
      },
    ],
  ]);
  expect((await runProgram(main, ['check', '-f', '-'], { env, input: stdout })).code).toBe(0);
});

const reasonsIn = (tree) => tree.match(/(?<=[●✘] \w+Ready +)\w+/g);

it.concurrent('notices one of two that is lost, and a subnet that is full', async ({ expect }) => {
  const account = fixture.addAccount();
  const kinds = ['networks', 'subnets', 'routers', 'loadBalancers'];
  for (const kind of kinds) for (const id of idsUpTo(2)) account[kind].set(id, { tags: ['prod'] });
  const env = openrcOf(account);
  const { stdout: input, checks } = await discover(['--tag', 'prod'], { env });
  const check = () => runProgram(main, ['check', '-f', '-'], { env, input });
  const addPort = (n) =>
    account.ports.set(idOf(n), { fixedIps: [{ subnet_id: ID, ip_address: `10.0.0.${n}` }] });
  // The first is the gateway, outside the pool.
  [1, 2, 3, 4, 5].forEach(addPort);
  expect(await check()).toMatchObject({ code: 0 });

  addPort(6);
  for (const kind of ['networks', 'routers', 'loadBalancers']) account[kind].delete(ID);
  expect(reasonsIn((await check()).stdout)).toEqual([
    'LoadBalancerNotFound',
    'NetworkNotFound',
    'RouterNotFound',
    'SubnetAddressesLow',
  ]);
  const spec = { cloud: 'envvars', subnets: { ids: [ID], minFreeAddresses: 1 } };
  const byId = JSON.stringify({ ...checks[0], spec });
  const { stdout } = await runProgram(main, ['check', '-f', '-'], { env, input: byId });
  expect(reasonsIn(stdout)).toEqual(['SubnetAddressesLow']);
});

it.concurrent.for([
  ['whose members are all down', () => {}, 0, 'LoadBalancerTargetsLow'],
  ['that it may not read', ({ mayRead }) => mayRead.delete('load-balancer'), 3, 'Unauthorized'],
])(
  'writes no ready check for a load balancer %s',
  async ([, arrange, code, reason], { expect }) => {
    const account = fixture.addAccount();
    const pools = [{ name: 'api', members: [{ operatingStatus: 'ERROR' }] }];
    account.loadBalancers.set(ID, { tags: ['prod'], pools }).set(idOf(1), { tags: ['prod'] });
    arrange(account);
    const env = openrcOf(account);
    const found = await discover(['--tag', 'prod'], { env });
    const { stdout } = await runProgram(main, ['check', '-f', '-'], { env, input: found.stdout });
    expect([found.code, reasonsIn(stdout)]).toEqual([code, [reason]]);
  },
);

it.concurrent('makes do with metadata, and without Octavia', async ({ expect }) => {
  const account = fixture.addAccount();
  account.servers.get(ID).metadata = { shoot: '1' };
  account.newestMicroversion = 25;
  account.removeService('load-balancer');
  const { checks, stderr } = await discover(['--tag', 'shoot'], { env: openrcOf(account) });
  expect(Object.keys(checks[0].spec).sort()).toEqual(['cloud', 'quota', 'servers']);
  expect(checks[0].spec.servers).toEqual({ metadata: { shoot: '*' } });
  expect(stderr).toContain('Passing over load balancers');
  expect(stderr).toContain('by metadata alone');
});

it.concurrent(
  'prints nothing without a match, a cloud or the right password',
  async ({ expect }) => {
    const env = openrcOf(fixture.addAccount());
    const results = await Promise.all(
      [env, {}, { ...env, OS_PASSWORD: 'mistyped' }].map((env) =>
        discover(['--tag', 'a'], { env }),
      ),
    );
    expect(results.map(({ code, stdout }) => [code, stdout])).toEqual([
      [1, ''],
      [2, ''],
      [3, ''],
    ]);
  },
);

it.concurrent(
  'writes a check for each region of a state, and none of its secrets',
  async ({ expect }) => {
    const resource = (type, name, ...all) => ({
      mode: 'managed',
      type: `openstack_${type}_v2`,
      name,
      instances: all.map((more, n) => ({ index_key: n, attributes: { region: 'One', ...more } })),
    });
    const secrets = {
      admin_pass: 'hunter2',
      metadata: { token: 'hunter2' },
      power_state: 'active',
    };
    const resources = [
      resource('networking_network', 'net', { id: idOf(1), name: 'a' }, { id: idOf(2), name: 'b' }),
      { ...resource('networking_router', 'theirs', { id: idOf(3) }), mode: 'data' },
      resource('networking_subnet', 'nodes', { id: idOf(4) }),
      resource('lb_loadbalancer', 'api', { id: idOf(5) }),
      resource('lb_listener', 'api', { id: 'l', loadbalancer_id: idOf(5), default_pool_id: '' }),
      resource('lb_pool', 'api', { id: 'p', listener_id: 'l' }),
      resource('lb_member', 'api', { id: 'm', pool_id: 'p' }),
      resource(
        'compute_instance',
        'nodes',
        { id: idOf(6), tags: ['prod', 'master'], ...secrets },
        { id: idOf(7), tags: ['prod'], ...secrets },
        { id: idOf(8), tags: ['prod'], region: 'Two', ...secrets },
        { id: idOf(9), tags: ['prod'], region: 'Two', power_state: 'shutoff' },
      ),
    ];
    const input = JSON.stringify({ version: 4, resources });
    const args = ['--from-terraform', '-', '--os-cloud', 'c'];
    const { checks, stdout, stderr } = await discover(args, { input });
    const one = { cloud: 'c', region: 'One' };
    expect(Object.fromEntries(checks.map(({ metadata, spec }) => [metadata.name, spec]))).toEqual({
      one: {
        ...one,
        subnets: { ids: [idOf(4)], minFreeAddresses: 1 },
        loadBalancer: { id: idOf(5), minHealthyTargets: 1 },
        servers: { tags: ['prod'], minReady: 2 },
      },
      a: { ...one, network: { id: idOf(1) } },
      b: { ...one, network: { id: idOf(2) } },
      two: { cloud: 'c', region: 'Two', servers: { ids: [idOf(8)] } },
    });
    expect(stdout + stderr).not.toContain('hunter2');
  },
);

it.concurrent('splits more IDs than a section takes', async ({ expect }) => {
  const ids = idsUpTo(1001);
  const resources = ['compute_instance', 'networking_subnet'].map((type) => ({
    mode: 'managed',
    type: `openstack_${type}_v2`,
    name: 'many',
    instances: ids.map((id) => ({ attributes: { id } })),
  }));
  const input = JSON.stringify({ version: 4, resources });
  const { checks } = await discover(['--from-terraform', '-', '--os-cloud', 'c'], { input });
  const [most, rest] = [{ ids: ids.slice(0, 1000) }, { ids: ids.slice(1000) }];
  expect(checks.map(({ metadata, spec }) => [metadata.name, spec])).toEqual([
    ['c', { cloud: 'c', subnets: { ...most, minFreeAddresses: 1 }, servers: most }],
    ['c-subnets', { cloud: 'c', subnets: { ...rest, minFreeAddresses: 1 } }],
    ['c-servers', { cloud: 'c', servers: rest }],
  ]);
});

it.concurrent.for(['key', 'cert', 'cacert'])(
  'does not print a PEM that stands in place of the path in %s',
  async (key, { expect }) => {
    const env = {
      ...openrcOf(fixture.addAccount()),
      OS_CERT: fixture.cloud.env.NODE_EXTRA_CA_CERTS,
      [`OS_${key.toUpperCase()}`]: '-----BEGIN PRIVATE KEY-----\nhunter2',
    };
    const { code, stderr } = await discover(['--tag', 'a'], { env });
    expect([code, stderr]).toEqual([3, expect.stringContaining(`: ${key} must be the path`)]);
    expect(stderr).not.toContain('hunter2');
  },
);
