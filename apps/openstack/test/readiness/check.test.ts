import { conditionOf } from '@bellwether/testkit';
import { expect, it } from 'vitest';
import { checkFor, secretFor } from '../../simulator/index.ts';
import { ID, idOf, idsUpTo, NETWORK, reading, useOpenStack } from './harness.ts';

const fixture = useOpenStack({ pageSize: 100 });
const SERVER = { servers: { ids: [ID] } };
const BALANCER = { loadBalancer: { name: 'prod' } };
const ALL = { ...NETWORK, ...SERVER, ...BALANCER, router: { id: ID }, subnets: { ids: [ID] } };
const asIs = () => {};
const set =
  (kind, state, id = ID) =>
  (account) =>
    account[kind].set(id, { name: 'prod', ...state });
const fill =
  (kind, count, state = {}) =>
  (account) =>
    idsUpTo(count).forEach((id) => account[kind].set(id, state));

it('reads the state of each resource', () =>
  fixture.expectVerdicts([
    [ALL, asIs, 'True'],
    [{ network: { id: ID.toUpperCase() }, servers: { ids: [ID, ID.toUpperCase()] } }, asIs, 'True'],
    [{ network: { name: 'a&b=ü #?+' } }, set('networks', { name: 'a&b=ü #?+' }), 'True'],
    [{ network: { id: idOf(1) } }, asIs, 'False/Warning/NetworkNotFound', idOf(1)],
    [NETWORK, set('networks', { status: 'BUILD' }), 'False/Warning/NetworkStatusBuild'],
    [NETWORK, set('networks', { status: 'DOWN' }), 'False/Error/NetworkStatusDown'],
    [NETWORK, set('networks', { adminStateUp: false }), 'False/Error/NetworkAdminStateDown'],
    [NETWORK, set('networks', {}, idOf(1)), 'False/Error/AmbiguousName', `${ID}, ${idOf(1)}`],
    [ALL, set('routers', { status: 'ERROR' }), 'False/Error/RouterStatusError'],
    [ALL, set('loadBalancers', { operatingStatus: 'OFFLINE' }), 'True'],
    [ALL, set('loadBalancers', { status: 'DELETED' }), 'False/Warning/LoadBalancerNotFound'],
    [
      ALL,
      set('loadBalancers', { status: 'ERROR' }),
      'False/Error/LoadBalancerProvisioningStatusError',
    ],
    [
      SERVER,
      set('servers', { status: 'ERROR', fault: 'No valid host' }),
      'False/Error/ServerStatusError',
      'No valid host',
    ],
    [SERVER, set('servers', { taskState: 'deleting' }), 'False/Error/ServerDeleting'],
    [SERVER, set('servers', { status: 'DELETED' }), 'False/Warning/ServerNotFound'],
  ]));

it("takes a server on a dead host for degraded, where Nova's policy shows that", () => {
  const on =
    (hostStatus, more = { showsHostStatus: 'any' }) =>
    (account) => {
      Object.assign(account, more);
      for (const id of idsUpTo(10)) account.servers.set(id, { tags: ['a'], metadata: { a: 'b' } });
      account.servers.get(ID).hostStatus = hostStatus;
    };
  const ways = [{ ids: [ID] }, { ids: idsUpTo(10) }, { tags: ['a'] }, { metadata: { a: 'b' } }];
  return fixture.expectVerdicts([
    ...ways.flatMap((servers) => [
      [{ servers }, on('DOWN'), 'False/Error/ServerHostDown', 'on a host that is DOWN'],
      ...(servers.tags ? [] : [[{ servers }, on('DOWN', { newestMicroversion: 12 }), 'True']]),
    ]),
    [SERVER, on('UNKNOWN', { showsHostStatus: 'unknown-only' }), 'False/Error/ServerHostUnknown'],
    [SERVER, on('MAINTENANCE'), 'True'],
    [SERVER, on('DOWN', {}), 'True'],
  ]);
});

it('asks for networks and routers together, and tells each check of its own', async () => {
  const account = fixture.addAccount();
  const ids = idsUpTo(30);
  for (const kind of ['networks', 'routers', 'loadBalancers']) fill(kind, 29)(account);
  account.routers.set(ID, { status: 'ERROR' });
  const spec = (id) => ({ network: { id }, router: { id }, loadBalancer: { id: idOf(1) } });
  const { items } = await fixture.runCheck([
    secretFor(account, 'a'),
    ...ids.map((id) => checkFor(account, 'a', id, spec(id))),
  ]);
  expect(items.map((check) => reading(check))).toEqual([
    'False/Error/RouterStatusError',
    ...Array(28).fill('True'),
    'False/Warning/NetworkNotFound',
  ]);
  const calls = fixture.cloud.calls.list({ scope: account.projectId });
  expect(calls.map(({ operation }) => operation).sort()).toEqual([
    'getLoadBalancer',
    'listNetworks',
    'listRouters',
    'token',
  ]);
});

it('names the one that is missing among many, and trusts no list that is incomplete', () =>
  fixture.expectVerdicts([
    [
      { servers: { ids: idsUpTo(250) } },
      fill('servers', 249),
      'False/Warning/ServerNotFound',
      `1 of 250 servers not found (${idOf(249)})`,
    ],
    [
      { subnets: { ids: idsUpTo(250) } },
      fill('subnets', 249),
      'False/Warning/SubnetNotFound',
      `1 of 250 subnets not found (${idOf(249)})`,
    ],
    [{ servers: { ids: idsUpTo(250) } }, asIs, 'False/Warning/ServerNotFound', 'and 244 more'],
    [{ servers: { ids: idsUpTo(20) } }, fill('servers', 20, { unlisted: true }), 'True'],
    [
      { servers: { ids: idsUpTo(21) } },
      fill('servers', 21, { unlisted: true }),
      'Unknown/CloudUnreachable',
      'incomplete',
    ],
  ]));

it("keeps its own filter on Octavia's second page", async () => {
  const arrange = (account) => {
    fill('loadBalancers', 101, { name: 'prod' })(account);
    account.loadBalancers.set(idOf(500), { name: 'other' });
  };
  await fixture.expectVerdicts([[BALANCER, arrange, 'False/Error/AmbiguousName', 'names 101 of']]);
  const { url } = fixture.cloud.calls.list({ operation: 'listLoadBalancers' }).at(-1);
  expect(url).toContain(`?name=prod&marker=${idOf(99)}`);
});

it('fails the loadBalancer section alone when the catalog has no Octavia', async () => {
  const account = fixture.addAccount();
  account.removeService('load-balancer');
  const { code, items } = await fixture.runCheck([
    secretFor(account, 'a'),
    checkFor(account, 'a', 'with', ALL),
    checkFor(account, 'a', 'without', NETWORK),
  ]);
  expect(items.map((check) => reading(check))).toEqual([
    'False/Error/LoadBalancerClientInitFailed',
    'True',
  ]);
  expect(items[0].status.failureMessage).toContain('no load-balancer service');
  expect(conditionOf(items[0], 'NetworkReady').status).toBe('True');
  expect(code).toBe(3);
});

it('takes a faulty answer for no answer', async () => {
  const meets = (fault, service) => (account) =>
    void fixture.cloud.inject({ scope: account.projectId, service }, fault);
  const unknown = 'Unknown/CloudUnreachable';
  await fixture.expectVerdicts([
    [
      BALANCER,
      meets({ kind: 'status', status: 504 }, 'load-balancer'),
      unknown,
      'Octavia answered 504',
    ],
    [SERVER, meets({ kind: 'garbage', status: 404 }, 'compute'), unknown, 'endpoint may be wrong'],
    [SERVER, meets({ kind: 'garbage', status: 403 }, 'compute'), unknown],
    [SERVER, meets({ kind: 'huge' }, 'compute'), unknown, '32 MiB'],
    [NETWORK, meets({ kind: 'endlessPaging' }, 'network'), unknown, '100 pages'],
    [NETWORK, meets({ kind: 'foreignNextLink' }, 'network'), unknown],
    [NETWORK, meets({ kind: 'foreignRedirect' }, 'identity'), unknown, 'auth_url may be wrong'],
  ]);
  expect(fixture.cloud.calls.count({ service: 'elsewhere' })).toBe(0);
});
