import { it } from 'vitest';
import { checkFor, secretFor } from '../../simulator/index.ts';
import { ID, idOf, idsUpTo, reading, useOpenStack } from './harness.ts';

const fixture = useOpenStack();
const tags = ['prod', 'role=node'];

/** Adds these to the account's one resource of that kind, which has no tags and is broken. */
const having =
  (kind, ...resources) =>
  (account) => {
    account[kind].set(ID, { status: 'ERROR', tags: ['prod'] });
    for (const [n, each] of resources.entries()) account[kind].set(idOf(n + 1), { tags, ...each });
  };
const servers = (...each) => having('servers', ...each);
const stopped = { status: 'SHUTOFF' };

it.concurrent('takes scaling for no fault, and a broken server for one', ({ expect }) => {
  const spec = (more) => ({ servers: { tags, ...more } });
  const scaling = [
    { status: 'BUILD' },
    { taskState: 'deleting' },
    { status: 'ERROR', taskState: 'deleting' },
    { status: 'SHUTOFF', taskState: 'powering-on' },
  ];
  const ids = [idOf(1), idOf(2), idOf(3)];
  return fixture.expectVerdicts(
    [
      [spec(), servers({}, ...scaling), 'True'],
      [spec(), servers({}, stopped), 'False/Error/ServerStatusShutoff', '1 of 2 servers with tags'],
      [spec(), servers(), 'False/Warning/ServerNotFound'],
      [spec(), servers({ status: 'BUILD' }), 'False/Warning/ServerStarting'],
      [spec({ minReady: 0 }), servers(), 'True'],
      [spec({ minReady: 1 }), servers({}, stopped), 'True'],
      [spec({ minReady: 2 }), servers({}), 'False/Warning/ServerTooFewReady'],
      [{ servers: { ids, minReady: 1 } }, servers({}, stopped), 'True'],
      [{ servers: { ids, minReady: 3 } }, servers({}, {}), 'False/Warning/ServerNotFound'],
    ],
    { expect },
  );
});

it.concurrent('selects by metadata, also from a Nova that has no tags', ({ expect }) => {
  const metadata = { cluster: 'prod', pool: '*' };
  const fleet = servers(
    { metadata: { cluster: 'prod', pool: 'a' } },
    { ...stopped, metadata: { cluster: 'prod' } },
    { ...stopped, metadata: { cluster: 'prod2', pool: 'a' } },
  );
  const old = (account) => {
    fleet(account);
    account.newestMicroversion = 25;
  };
  const legacy = (account) => {
    fleet(account);
    account.removeService('compute');
    account.addService('compute', { url: `${fixture.cloud.url}/compute/v2/${account.projectId}` });
  };
  const unsupported = 'False/Error/ServerTagsUnsupported';
  return fixture.expectVerdicts(
    [
      [{ servers: { metadata } }, old, 'True'],
      [{ servers: { metadata, tags } }, fleet, 'True'],
      [{ servers: { metadata, tags: ['other'] } }, fleet, 'False/Warning/ServerNotFound'],
      [{ servers: { tags } }, old, unsupported, 'maximum is 2.25'],
      [{ servers: { tags } }, legacy, unsupported, '/v2.1'],
    ],
    { expect },
  );
});

it.concurrent('selects networks, subnets, routers and load balancers', ({ expect }) => {
  const balancers = (...states) => having('loadBalancers', ...states.map((status) => ({ status })));
  const comma = { tags: ['a,b'] };
  return fixture.expectVerdicts(
    [
      [{ network: { tags } }, having('networks', {}, { status: 'BUILD' }), 'True'],
      [{ network: comma }, having('networks', comma, { status: 'DOWN', tags: ['a', 'b'] }), 'True'],
      [
        { router: { tags } },
        having('routers', {}, { adminStateUp: false }),
        'False/Error/RouterAdminStateDown',
        idOf(2),
      ],
      [{ subnets: { tags, minReady: 2 } }, having('subnets', {}, {}), 'True'],
      [{ subnets: { tags } }, having('subnets'), 'False/Warning/SubnetNotFound'],
      [
        { loadBalancer: { tags } },
        balancers('PENDING_UPDATE', 'PENDING_CREATE', 'PENDING_DELETE'),
        'True',
      ],
    ],
    { expect },
  );
});

it.concurrent("counts each pool's healthy targets", ({ expect }) => {
  const spec = { loadBalancer: { id: idOf(1), minHealthyTargets: 2 } };
  const full = { name: 'api', members: [{}, { operatingStatus: 'NO_MONITOR' }] };
  const members = [
    {},
    { operatingStatus: 'ERROR' },
    { operatingStatus: 'DRAINING' },
    { status: 'PENDING_CREATE', operatingStatus: 'NO_MONITOR' },
  ];
  const withPools = (...pools) => having('loadBalancers', { pools });
  const low = 'False/Warning/LoadBalancerTargetsLow';
  return fixture.expectVerdicts(
    [
      [spec, withPools(full), 'True'],
      [spec, withPools(full, { name: 'web', members }), low, '1 of 4 in pool web'],
      [spec, withPools(), low, 'no listener has a pool'],
    ],
    { expect },
  );
});

it.concurrent('tells which quota is short', ({ expect }) => {
  const spec = { quota: { minFreeCores: 4, minFreeInstances: 1 } };
  const quota = (cores, instances) => (account) => void (account.quota = { cores, instances });
  const short = 'False/Error/QuotaExceeded';
  return fixture.expectVerdicts(
    [
      [spec, quota(5, 2), 'True'],
      [spec, quota(-1, -1), 'True'],
      [spec, quota(4, 2), short, '3 of 4 cores free'],
      [spec, quota(-1, 1), short, '0 of 1 instances free'],
      [{ quota: { minFreeCores: 1 } }, quota(2, 1), 'True'],
      [spec, quota(0, 0), 'True'],
      [spec, quota(0, 1), short, 'has 0 of 1 instances free'],
      [spec, (account) => (account.servers.clear(), quota(0, 5)(account)), short, '0 of 0 cores'],
    ],
    { expect },
  );
});

it.concurrent('keeps the explanation of a refusal that it does not know', async ({ expect }) => {
  const account = fixture.addAccount();
  const fault = { kind: 'status', status: 409 };
  fixture.cloud.inject({ scope: account.projectId, service: 'compute' }, fault);
  const check = checkFor(account, 'a', 'a', { servers: { tags } });
  const { stdout } = await fixture.runCheck([secretFor(account, 'a'), check]);
  expect(stdout).toContain('Nova answered 409: \\"The request could not be served.');
});

it.concurrent(
  'shares one list among equal selectors, and stops at too many',
  async ({ expect }) => {
    const account = fixture.addAccount();
    for (const id of idsUpTo(13_000)) account.servers.set(id, { tags });
    const checks = [tags, tags.toReversed()].map((each, n) =>
      checkFor(account, 'a', `check-${n}`, { servers: { tags: each } }),
    );
    const { items } = await fixture.runCheck([secretFor(account, 'a'), ...checks]);
    expect(items.map((each) => reading(each))).toEqual(Array(2).fill('False/Error/TooManyMatches'));
    expect(fixture.cloud.calls.count({ scope: account.projectId, service: 'compute' })).toBe(11);
  },
);
