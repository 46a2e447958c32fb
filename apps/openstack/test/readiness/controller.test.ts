import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import {
  runProgram,
  serveOnLoopback,
  startControlPlane,
  startProgram,
  waitFor,
} from '@bellwether/testkit';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { checkFor, checkPath, secretFor } from '../../simulator/index.ts';
import { openStackCheck } from '../../src/kind.ts';
import { ID, idsUpTo, main, NETWORK, reading, useOpenStack } from './harness.ts';

const fixture = useOpenStack();
let plane, controller;

function startController(...flags) {
  const args = ['controller', '--kubeconfig', plane.kubeconfig, '--cloud-qps', '100'];
  controller = startProgram(main, [...args, ...flags], { env: fixture.cloud.env });
}

beforeAll(async () => {
  plane = await startControlPlane();
  await plane.apply((await runProgram(main, ['crds'])).stdout);
  startController();
});
afterAll(async () => {
  await controller?.stop();
  await plane?.stop();
});

const until = (namespace, name, wanted) =>
  waitFor(`${name} to read ${wanted}`, async () => {
    const check = await plane.get(checkPath(namespace, name));
    return reading(check) === wanted && check;
  });

async function createTenant() {
  const [namespace, account] = [await plane.createNamespace(), fixture.addAccount()];
  await plane.apply(secretFor(account, namespace));
  const calls = (filter) => fixture.cloud.calls.count({ scope: account.projectId, ...filter });
  const addCheck = (name, spec) =>
    plane.apply(checkFor(account, namespace, name, { interval: '1s', ...spec }));
  return { namespace, account, calls, addCheck };
}

it("makes the manual's example ready", async () => {
  const page = await readFile(
    new URL('../../../../docs/openstack-checks.md', import.meta.url),
    'utf8',
  );
  const [namespace, account] = [await plane.createNamespace(), fixture.addAccount()];
  const auth = account.applicationCredentialAuth();
  const example = /```yaml\n(.*?)```/s
    .exec(page)[1]
    .replaceAll('team-a', namespace)
    .replace(/https:\S+/, auth.auth_url)
    .replace('<id>', auth.application_credential_id)
    .replace('<secret>', auth.application_credential_secret);
  for (const kind of ['networks', 'subnets', 'routers', 'loadBalancers', 'servers']) {
    account[kind].get(ID).tags = ['cluster=prod'];
  }
  account.loadBalancers.get(ID).pools = [{ name: 'api', members: [{}] }];
  await plane.apply(example);
  expect((await until(namespace, 'prod', 'True')).status.conditions).toHaveLength(7);
});

it("quotes a host that only a tenant's Secret names in its log alone, unless it is allowed", async () => {
  const words = 'The payroll service is in maintenance';
  const body = JSON.stringify({ error: { message: words } });
  const other = await serveOnLoopback(createServer((_, reply) => reply.writeHead(403).end(body)));
  onTestFinished(other.close);
  const { namespace, account, addCheck } = await createTenant();
  const auth = { ...account.passwordAuth(), auth_url: other.url };
  const secret = {
    ...secretFor(account, namespace),
    stringData: { 'clouds.yaml': account.cloudsYaml({ auth }) },
  };
  await plane.apply(secret);
  await addCheck('main', NETWORK);
  const { status } = await until(namespace, 'main', 'False/Error/Unauthorized');
  expect(status.failureMessage).toContain("the controller's log");
  const events = await plane.get(`/api/v1/namespaces/${namespace}/events`);
  expect(JSON.stringify([status, events])).not.toContain(words);
  expect(controller.logs()).toContainEqual(
    expect.objectContaining({ namespace, msg: expect.stringContaining(words) }),
  );

  await controller.stop();
  onTestFinished(() => controller.stop().then(() => startController()));
  startController('--allowed-hosts', new URL(other.url).host);
  const message = async () => (await plane.get(checkPath(namespace, 'main'))).status.failureMessage;
  await expect.poll(message).toContain(words);
  await plane.delete(checkPath(namespace, 'main'));
});

it('clears the failure once Octavia is in the catalog', async () => {
  const { namespace, account, addCheck } = await createTenant();
  account.removeService('load-balancer');
  await addCheck('with', { ...NETWORK, loadBalancer: { id: ID } });
  await addCheck('without', NETWORK);
  const failed = await until(namespace, 'with', 'False/Error/LoadBalancerClientInitFailed');
  expect(failed.status.failureReason).toBeDefined();
  await until(namespace, 'without', 'True');

  account.addService('load-balancer');
  expect((await until(namespace, 'with', 'True')).status.failureReason).toBeUndefined();
  expect(await plane.writes({ namespace, name: 'without', subresource: 'status' })).toHaveLength(1);
});

it('starts on a backlog of new checks with one list of the servers', async () => {
  const { namespace, account, calls, addCheck } = await createTenant();
  const ids = idsUpTo(900);
  for (const id of ids) account.servers.set(id, {});
  const names = Array.from({ length: 100 }, (_, n) => `pool-${n}`);
  await controller.stop();
  for (const [n, name] of names.entries()) {
    await addCheck(name, { interval: '1h', servers: { ids: ids.slice(n * 9, n * 9 + 9) } });
  }
  startController();
  for (const name of names) await until(namespace, name, 'True');
  expect(calls({ operation: 'listServers' })).toBe(1);
});

it('sets no failure for a service that is newer than the token', async () => {
  const { namespace, account, addCheck } = await createTenant();
  account.removeService('load-balancer');
  await addCheck('early', NETWORK);
  await until(namespace, 'early', 'True');

  account.addService('load-balancer');
  await addCheck('late', { loadBalancer: { id: ID } });
  await until(namespace, 'late', 'True');
  expect(await plane.writes({ namespace, name: 'late', subresource: 'status' })).toHaveLength(1);
});

it('tries a wrong password once, however many regions its checks name', async () => {
  const { namespace, account, calls, addCheck } = await createTenant();
  account.user.password = 'changed-behind-the-secret';
  const regions = ['north', 'south', 'east'];
  await Promise.all(regions.map((region) => addCheck(region, { ...NETWORK, region })));
  await Promise.all(regions.map((name) => until(namespace, name, 'False/Error/Unauthenticated')));
  expect(calls({ operation: 'token' })).toBe(1);
});

it.each([['controller'], ['check', '-f', '-']])(
  '%s names a --clouds-file that is not there',
  async (...command) => {
    const args = [...command, '--clouds-file', 'typo.yaml'];
    const { code, stderr } = await runProgram(main, args, {
      env: { KUBECONFIG: plane.kubeconfig },
    });
    expect([code, stderr]).toEqual([
      2,
      'bellwether-openstack: Cannot read typo.yaml: there is no such file.\n',
    ]);
  },
);

it('serves many checks from one token and shared lists, through a revocation', async () => {
  const { namespace, account, calls, addCheck } = await createTenant();
  const ids = idsUpTo(100);
  for (const id of ids) account.servers.set(id, {});
  const names = Array.from({ length: 20 }, (_, n) => `pool-${n}`);
  await Promise.all(
    names.map((name, n) => addCheck(name, { servers: { ids: ids.slice(n * 5, n * 5 + 5) } })),
  );
  await Promise.all(names.map((name) => until(namespace, name, 'True')));
  expect(calls({ operation: 'token' })).toBe(1);

  account.revokeTokens();
  const lists = calls({ operation: 'listServers' });
  await expect.poll(() => calls({ operation: 'listServers' })).toBeGreaterThan(lists + 3);
  expect(calls({ operation: 'token' })).toBe(2);
  expect(await plane.writes({ namespace, subresource: 'status' })).toHaveLength(names.length);
});

it.each([
  [{ network: {} }, 'id or name, or else tags'],
  [{ network: { id: ID, tags: ['a'] } }, 'id or name, or else tags'],
  [{ network: { tags: [] } }, 'network.tags'],
  [{ router: { id: ID, minReady: 1 } }, 'needs tags to have minReady'],
  [{ loadBalancer: { id: ID, minHealthyTargets: 0 } }, 'minHealthyTargets'],
  [{ subnets: { minReady: 1 } }, 'ids, or else tags'],
  [{ servers: { ids: [ID], metadata: { a: 'b' } } }, 'ids, or else tags or metadata'],
  [{ servers: { metadata: {} } }, 'servers.metadata'],
  [{ servers: { tags: ['a,b'] } }, 'servers.tags[0]'],
  [{ quota: {} }, 'minFreeCores or minFreeInstances'],
  [{ router: { id: ID, name: 'a' } }, 'either id or name'],
  [{ loadBalancer: { id: 'api' } }, 'loadBalancer.id'],
  [{ servers: { ids: [`openstack:///${ID}`] } }, 'servers.ids[0]'],
  [{ ...NETWORK, cloud: undefined }, 'cloud'],
])('refuses %j, as the program does', async (fields, cause) => {
  const check = checkFor(undefined, 'default', 'bad', fields);
  expect(openStackCheck.spec.safeParse(check.spec).success).toBe(false);
  await expect(plane.apply(check)).rejects.toThrow(cause);
});
