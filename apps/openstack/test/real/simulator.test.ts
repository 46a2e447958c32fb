// Puts Bellwether's requests to the simulator and to the real servers, and compares the replies.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startOpenStackSimulator } from '../../simulator/index.ts';
import { revoke, several, signIn, site, urls } from './operator.ts';
import { createProject } from './project.ts';
import { exchange, fieldsOf, pagesOf, refusalOf } from './replies.ts';

const NAME = 'twin';
const UNKNOWN = '00000000-0000-4000-8000-000000000000';
const UNKNOWN_HEX = UNKNOWN.replaceAll('-', '');

/** The API, the path in it, and the query for a list. */
const COLLECTIONS = {
  networks: ['network', 'networks', () => `?name=${NAME}`],
  routers: ['network', 'routers', () => `?name=${NAME}`],
  subnets: ['network', 'subnets', (ids) => `?${ids.map((id) => `id=${id}&`).join('')}fields=id`],
  loadBalancers: ['loadBalancer', 'loadbalancers', () => `?name=${NAME}`],
  servers: ['compute', 'servers', () => '/detail'],
};

// Each side has exactly one full page of each resource: where paging differs most.

async function realSide() {
  const project = await createProject();
  const fill = async (make) => (await several(site.pageSize, make)).map(({ id }) => id);
  const networks = await fill(() => project.createNetwork(NAME));
  const subnets = await fill(() => project.createSubnet({ id: networks[0] }));
  const tokenOf = async (user) => (await signIn(user, project.name)).token;
  const revoked = await tokenOf(project.member);
  await revoke(revoked);
  return {
    urls,
    projectId: project.id,
    user: project.member,
    credential: await project.createApplicationCredential(),
    token: project.client.token,
    revoked,
    withoutOctavia: await tokenOf(await project.createUser(['reader'])),
    ids: {
      networks,
      subnets,
      routers: await fill(() => project.createRouter(NAME)),
      loadBalancers: await fill(() =>
        project.createLoadBalancer({ id: subnets[0] }, { name: NAME }),
      ),
      servers: await fill(() => project.createServer(NAME)),
    },
  };
}

function simulatedSide({ url, addAccount }) {
  const account = addAccount();
  const ids = {};
  for (const kind of Object.keys(COLLECTIONS)) {
    ids[kind] = Array.from({ length: site.pageSize }, () => randomUUID());
    for (const id of ids[kind]) account[kind].set(id, { name: NAME });
  }
  const revoked = account.tokenAuth().token;
  account.revokeTokens();
  const lesser = addAccount();
  lesser.mayRead.delete('load-balancer');
  const [[id, { secret }]] = account.applicationCredentials;
  return {
    urls: {
      identity: account.authUrl,
      network: `${url}/network/v2.0`,
      loadBalancer: `${url}/load-balancer/v2/lbaas`,
      compute: `${url}/compute/v2.1`,
    },
    ca: account.secretData.cacert,
    projectId: account.projectId,
    user: account.user,
    credential: { id, secret },
    token: account.tokenAuth().token,
    revoked,
    withoutOctavia: lesser.tokenAuth().token,
    ids,
  };
}

let simulator, sides;
beforeAll(async () => {
  simulator = await startOpenStackSimulator({ pageSize: site.pageSize });
  sides = [simulatedSide(simulator), await realSide()];
});
afterAll(() => simulator?.stop());

const prove = (side, method, proof, projectId) =>
  exchange(`${side.urls.identity}/auth/tokens`, {
    ca: side.ca,
    json: {
      auth: {
        identity: { methods: [method], [method]: proof },
        scope: projectId ? { project: { id: projectId } } : undefined,
      },
    },
  });
const withPassword = (side, user, projectId = side.projectId) =>
  prove(
    side,
    'password',
    { user: { id: side.user.id, password: side.user.password, ...user } },
    projectId,
  );
const withCredential = (side, changes, projectId) => {
  const { id, secret } = { ...side.credential, ...changes };
  return prove(side, 'application_credential', { id, secret }, projectId);
};
const withToken = (side, id) => prove(side, 'token', { id }, side.projectId);
const describeToken = ({ urls, ca }, token) =>
  exchange(`${urls.identity}/auth/tokens`, { ca, token, headers: { 'x-subject-token': token } });

function urlOf(side, kind, tail) {
  const [api, path, query] = COLLECTIONS[kind];
  return `${side.urls[api]}/${path}${tail ?? query(side.ids[kind])}`;
}
const read = (side, kind, tail, token = side.token) =>
  exchange(urlOf(side, kind, tail), { ca: side.ca, token });

const forEachKind = (describe) => Object.keys(COLLECTIONS).flatMap(describe);

test.each([
  ['a password', (side) => withPassword(side)],
  ['a password and no project', (side) => withPassword(side, {}, null)],
  ['an application credential', (side) => withCredential(side)],
  ['a token', (side) => withToken(side, side.token)],
  ['a token, described', (side) => describeToken(side, side.token)],
  ['subnets after a marker that has gone', (side) => read(side, 'subnets', `?marker=${UNKNOWN}`)],
  ...forEachKind((kind) => [
    [`one of the ${kind}`, (side) => read(side, kind, `/${side.ids[kind][0]}`)],
    [`a list of ${kind}`, (side) => read(side, kind)],
  ]),
])('the simulator invents no field: %s', async (_, ask) => {
  const [simulated, real] = await Promise.all(sides.map(ask));
  expect(real.status).toBeLessThan(300);
  expect(simulated.status).toBe(real.status);
  const realFields = new Set(fieldsOf(real.body));
  expect(fieldsOf(simulated.body).filter((field) => !realFields.has(field))).toEqual([]);
});

test.each([
  ['a wrong password', (side) => withPassword(side, { password: 'wrong' })],
  ['an unknown user', (side) => withPassword(side, { id: UNKNOWN_HEX })],
  ['an unknown project', (side) => withPassword(side, {}, UNKNOWN_HEX)],
  ['a wrong application credential', (side) => withCredential(side, { secret: 'wrong' })],
  ['an unknown application credential', (side) => withCredential(side, { id: UNKNOWN_HEX })],
  ['an application credential with a scope', (side) => withCredential(side, {}, side.projectId)],
  ['a revoked token', (side) => withToken(side, side.revoked)],
  ['a revoked token, described', (side) => describeToken(side, side.revoked)],
  ['a missing role', (side) => read(side, 'loadBalancers', undefined, side.withoutOctavia)],
  ...forEachKind((kind) => [
    [`an unknown ID among ${kind}`, (side) => read(side, kind, `/${UNKNOWN}`)],
    [`a revoked token for ${kind}`, (side) => read(side, kind, undefined, side.revoked)],
  ]),
  ...['networks', 'routers', 'loadBalancers', 'servers'].map((kind) => [
    `a marker that has gone from ${kind}`,
    (side) => read(side, kind, `${kind === 'servers' ? '/detail' : ''}?marker=${UNKNOWN}`),
  ]),
])('both refuse alike: %s', async (_, ask) => {
  const [simulated, real] = await Promise.all(sides.map(ask));
  expect(real.status).toBeGreaterThanOrEqual(400);
  expect(refusalOf(simulated)).toEqual(refusalOf(real));
});

test.each([
  ['networks', 200, 2],
  ['routers', 200, 2],
  ['loadBalancers', 500, undefined],
])('both take a filter of two IDs alike: %s', async (kind, status, count) => {
  for (const side of sides) {
    const [first, second] = side.ids[kind];
    const reply = await read(side, kind, `?id=${first}&id=${second}`);
    expect([reply.status, reply.body[COLLECTIONS[kind][1]]?.length]).toEqual([status, count]);
  }
});

test.each(Object.keys(COLLECTIONS))('both page alike: %s', async (kind) => {
  const [simulated, real] = await Promise.all(
    sides.map((side) => pagesOf(urlOf(side, kind), COLLECTIONS[kind][1], side)),
  );
  expect(real[0].size).toBe(site.pageSize);
  expect(simulated).toEqual(real);
});
