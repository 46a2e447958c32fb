import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { admin, force, several, site, urls } from './operator.ts';
import { createProject, createStockedProject } from './project.ts';
import { expectVerdicts } from './verdicts.ts';

const unknownId = (n) => `00000000-0000-4000-8000-${String(n).padStart(12, '0')}`;
const UNKNOWN = unknownId(0);
const OVER_A_PAGE = site.pageSize + 1;

let project;
beforeAll(async () => {
  project = await createStockedProject();
});

const expectAsMember = (rows) => expectVerdicts(rows.map((row) => [project.cloudOf(), ...row]));

test('all five sections are ready, by ID and by name', async () => {
  const byName = (kind) => ({ [kind]: { name: project[kind].name } });
  const odd = await project.createNetwork('a b&c=d+é/?#%');
  const { code, checks } = await expectAsMember([
    [project.sections, 'True'],
    [{ ...byName('network'), ...byName('router'), ...byName('loadBalancer') }, 'True'],
    [{ network: { name: odd.name } }, 'True'],
  ]);
  expect(checks[0].status.conditions).toHaveLength(6);
  expect(code).toBe(0);
});

test("what is absent, or another project's, is not found", async () => {
  const foreign = await (await createProject()).createNetwork();
  const { code } = await expectAsMember([
    ...['Network', 'Router', 'LoadBalancer'].flatMap((kind) => {
      const section = kind[0].toLowerCase() + kind.slice(1);
      return [
        [{ [section]: { id: UNKNOWN } }, `False/Warning/${kind}NotFound`, UNKNOWN],
        [{ [section]: { name: 'none' } }, `False/Warning/${kind}NotFound`, 'none'],
      ];
    }),
    [{ subnets: { ids: [project.subnet.id, UNKNOWN] } }, 'False/Warning/SubnetNotFound', UNKNOWN],
    [{ servers: { ids: [project.server.id, UNKNOWN] } }, 'False/Warning/ServerNotFound', UNKNOWN],
    [{ network: { id: foreign.id } }, 'False/Warning/NetworkNotFound'],
  ]);
  expect(code).toBe(1);
});

test("Neutron's and Octavia's states", async () => {
  const makers = {
    network: () => project.createNetwork(),
    router: () => project.createRouter(),
    loadBalancer: () => project.createLoadBalancer(project.subnet),
  };
  const balancer = (state) => ['loadBalancer', { provisioning_status: state }];
  const rows = [];
  for (const [kind, columns, wanted] of [
    ['network', { status: 'BUILD' }, 'False/Warning/NetworkStatusBuild'],
    ['network', { status: 'DOWN' }, 'False/Error/NetworkStatusDown'],
    ['network', { admin_state_up: false }, 'False/Error/NetworkAdminStateDown'],
    ['router', { status: 'ALLOCATING' }, 'False/Warning/RouterStatusAllocating'],
    ['router', { status: 'ERROR' }, 'False/Error/RouterStatusError'],
    [...balancer('PENDING_CREATE'), 'False/Warning/LoadBalancerProvisioningStatusPendingCreate'],
    [...balancer('PENDING_UPDATE'), 'False/Warning/LoadBalancerProvisioningStatusPendingUpdate'],
    [...balancer('ERROR'), 'False/Error/LoadBalancerProvisioningStatusError'],
    [...balancer('DELETED'), 'False/Warning/LoadBalancerNotFound'],
    ['loadBalancer', { enabled: false }, 'False/Error/LoadBalancerAdminStateDown'],
  ]) {
    const resource = await makers[kind]();
    force(kind, resource, columns);
    rows.push([{ [kind]: { id: resource.id } }, wanted]);
  }
  await expectAsMember(rows);
});

test('a name that several have is ambiguous, and every page of them counts', async () => {
  const name = 'twin';
  await several(OVER_A_PAGE, async () => {
    await project.createNetwork(name);
    await project.createRouter(name);
    await project.createLoadBalancer(project.subnet, { name });
  });
  await project.createLoadBalancer(project.subnet, { name: 'after the twins' });
  const { code } = await expectAsMember(
    ['network', 'router', 'loadBalancer'].map((kind) => [
      { [kind]: { name } },
      'False/Error/AmbiguousName',
      `names ${OVER_A_PAGE} of them`,
    ]),
  );
  expect(code).toBe(3);
});

test('subnets are found beyond the first page, with a full batch of IDs in the URL', async () => {
  const subnets = await several(OVER_A_PAGE, () => project.createSubnet(project.network));
  const ids = subnets.map(({ id }) => id);
  const padding = Array.from({ length: 100 - ids.length }, (_, n) => unknownId(n));
  await expectAsMember([[{ subnets: { ids } }, 'True']]);
  const padded = { subnets: { ids: [...ids, ...padding] } };
  await expectAsMember([[padded, 'False/Warning/SubnetNotFound', `${padding.length} of 100`]]);
});

test("Nova's list is read to its end, and its states are told apart", async () => {
  const servers = await several(site.pageSize, () => project.createServer());
  // These sort first, and use up the GETs that would find what a list had left out.
  const padding = Array.from({ length: 20 }, (_, n) => unknownId(n));
  const ids = [...padding, project.server.id, ...servers.map(({ id }) => id)];
  await expectAsMember([[{ servers: { ids } }, 'False/Warning/ServerNotFound', '20 of 24']]);

  const [first, second, third] = servers;
  const naming = ({ id }) => ({ servers: { ids: [id] } });
  await first.stop();
  await second.act({ pause: null }, 'PAUSED');
  force('server', third, { task_state: 'deleting' });
  await expectAsMember([
    [naming(first), 'False/Error/ServerStatusShutoff', first.id],
    [naming(second), 'False/Error/ServerStatusPaused', second.id],
    [naming(third), 'False/Error/ServerDeleting', third.id],
  ]);

  await first.start();
  await second.delete();
  force('server', third, { task_state: null, vm_state: 'error' });
  await expectAsMember([
    [naming(first), 'True'],
    [naming(second), 'False/Warning/ServerNotFound', second.id],
    [naming(third), 'False/Error/ServerStatusError', third.id],
  ]);
});

test('a host that is down shows to an administrator, and not to a tenant', async () => {
  const { services } = await admin.call('GET', `${urls.compute}/os-services?binary=nova-compute`);
  const [{ host, binary }] = services;
  const forceDown = (isDown) =>
    admin.call(
      'PUT',
      `${urls.compute}/os-services/force-down`,
      { host, binary, forced_down: isDown },
      { 'x-openstack-nova-api-version': '2.11' },
    );
  const server = await project.createServer(undefined, { tags: ['a'], metadata: { a: 'b' } });
  const administrator = project.cloudOf(await project.createUser(['admin']));
  onTestFinished(() => forceDown(false));
  await forceDown(true);
  await expectVerdicts(
    [{ ids: [server.id] }, { tags: ['a'] }, { metadata: { a: 'b' } }].flatMap((servers) => [
      [administrator, { servers }, 'False/Error/ServerHostDown', server.id],
      [project.cloudOf(), { servers }, 'True'],
    ]),
  );
});
