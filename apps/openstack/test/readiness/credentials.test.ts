import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createAuthority, loopbackCertificate, serveOnLoopback } from '@bellwether/testkit';
import { expect, it, onTestFinished } from 'vitest';
import { checkFor, secretFor } from '../../simulator/index.ts';
import { ID, NETWORK, reading, useOpenStack } from './harness.ts';

const fixture = useOpenStack();
const SERVER = { servers: { ids: [ID] } };
const REJECTED = 'False/Error/Unauthenticated';

/** Rewrites the cloud in the Secret with what `entryFor` returns. */
const cloudWith =
  (entryFor, otherKeys = {}) =>
  (account) => ({
    secret: { 'clouds.yaml': account.cloudsYaml(entryFor(account)), ...otherKeys },
  });
const authWith = (method, more = () => {}) =>
  cloudWith((account) => ({ auth: { ...account[method](), ...more(account) } }));

it('signs in each way', () =>
  fixture.expectVerdicts([
    [
      NETWORK,
      authWith('passwordAuth', ({ authUrl }) => ({ auth_url: authUrl.slice(0, -2) })),
      'True',
    ],
    [NETWORK, authWith('passwordAuth', () => ({ password: 'wrong' })), REJECTED],
    [
      NETWORK,
      authWith('passwordAuth', () => ({ project_name: '' })),
      'False/Error/NetworkClientInitFailed',
      'no project',
    ],
    [NETWORK, authWith('applicationCredentialAuth', () => ({ project_name: 'leftover' })), 'True'],
    [
      NETWORK,
      authWith('applicationCredentialAuth', ({ user }) => ({
        application_credential_id: '',
        application_credential_name: 'bellwether',
        username: `${user.name}\n`,
      })),
      'True',
    ],
    [
      NETWORK,
      authWith('applicationCredentialAuth', (account) => account.applicationCredentials.clear()),
      REJECTED,
    ],
    [NETWORK, authWith('tokenAuth'), 'True'],
    [NETWORK, authWith('tokenAuth', () => ({ project_id: '' })), 'True'],
    [NETWORK, authWith('tokenAuth', (account) => account.revokeTokens()), REJECTED],
    [
      { loadBalancer: { id: ID } },
      (account) => account.mayRead.delete('load-balancer'),
      'False/Error/Unauthorized',
      'load-balancer_observer',
    ],
  ]));

it('picks endpoints by region, interface and override', () => {
  const only = (endpoint, entry) =>
    cloudWith((account) => {
      account.removeService('compute');
      account.addService('compute', endpoint);
      return entry;
    });
  const failed = 'False/Error/ComputeClientInitFailed';
  return fixture.expectVerdicts([
    [SERVER, only({ interface: 'internal' }, { interface: 'internal' }), 'True'],
    [SERVER, only({ interface: 'internal' }), failed, 'only internal in RegionOne'],
    [{ ...SERVER, region: 'Two' }, only({ region: 'Two' }), 'True'],
    [SERVER, only({ region: 'Two' }), failed, 'in region RegionOne'],
    [SERVER, only({ region: 'Two' }, { region_name: '' }), 'True'],
    [SERVER, only({ url: 'ftp://127.0.0.1' }), failed],
    [
      SERVER,
      only({ region: 'Two' }, { compute_endpoint_override: `${fixture.cloud.url}/compute/` }),
      'True',
    ],
  ]);
});

it('trusts what it is told to, and reads no file for a Secret', async () => {
  const { ca: otherCa } = await loopbackCertificate();
  const { env } = fixture.cloud;
  const untrusted = 'Unknown/CloudUnreachable';
  await fixture.expectVerdicts([
    [NETWORK, cloudWith(() => ({ verify: false }), { cacert: '' }), 'True'],
    [NETWORK, cloudWith(() => ({}), { cacert: otherCa }), untrusted, 'VERIFY'],
    [NETWORK, cloudWith(() => ({ cacert: env.NODE_EXTRA_CA_CERTS }), { cacert: '' }), untrusted],
  ]);
  await fixture.expectVerdicts([[NETWORK, () => ({ secret: { cacert: otherCa } }), 'True']], {
    env,
  });
});

it('keeps to --allowed-hosts, for catalog URLs and overrides too', () => {
  const alias = fixture.cloud.url.replace('127.0.0.1', 'localhost');
  const refused = 'False/Error/EndpointNotAllowed';
  const inCatalog = (account) => {
    account.removeService('network');
    account.addService('network', { url: `${alias}/network` });
  };
  return fixture.expectVerdicts(
    [
      [NETWORK, () => {}, 'True'],
      [NETWORK, authWith('passwordAuth', () => ({ auth_url: `${alias}/identity` })), refused],
      [NETWORK, cloudWith(() => ({ network_endpoint_override: `${alias}/network` })), refused],
      [NETWORK, inCatalog, refused, '--allowed-hosts'],
    ],
    { flags: ['--allowed-hosts', '127.0.0.1'] },
  );
});

it('connects to a host by its name', () => {
  const byName = ({ authUrl }) => ({ auth_url: authUrl.replace('127.0.0.1', 'localhost') });
  return fixture.expectVerdicts([[NETWORK, authWith('passwordAuth', byName), 'True']]);
});

it('goes through HTTPS_PROXY, unless NO_PROXY says otherwise', async () => {
  let tunnels = 0;
  const proxy = await serveOnLoopback(
    createServer().on('connect', (_, socket) => {
      tunnels += 1;
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(
        socket,
        connect(Number(new URL(fixture.cloud.url).port), '127.0.0.1'),
        socket,
        () => {},
      );
    }),
  );
  onTestFinished(proxy.close);
  const rows = [[NETWORK, () => {}, 'True']];
  await fixture.expectVerdicts(rows, { env: { HTTPS_PROXY: proxy.url, NO_PROXY: '127.0.0.1' } });
  expect(tunnels).toBe(0);
  await fixture.expectVerdicts(rows, { env: { HTTPS_PROXY: proxy.url } });
  expect(tunnels).toBeGreaterThan(0);
});

it("uses the caller's own files, and OS_PASSWORD for those alone", async () => {
  const folder = await mkdtemp(join(tmpdir(), 'clouds-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const account = fixture.addAccount();
  const { password, ...auth } = account.passwordAuth();
  const text = account.cloudsYaml({ auth, cacert: fixture.cloud.env.NODE_EXTRA_CA_CERTS });
  const file = join(folder, 'clouds.yaml');
  await writeFile(file, text);
  const objects = [
    checkFor(account, 'a', 'own', { ...NETWORK, credentialsRef: undefined }),
    checkFor(account, 'a', 'secret', NETWORK),
    secretFor(account, 'a', { 'clouds.yaml': text }),
  ];
  const readings = async (options) =>
    (await fixture.runCheck(objects, options)).items.map((check) => reading(check));
  const invalid = 'False/Error/InvalidCredentials';
  const flags = ['--clouds-file', file];

  expect((await fixture.runCheck(objects, { flags })).stdout).toContain('or set OS_PASSWORD');
  const env = { OS_CLIENT_CONFIG_FILE: file, OS_PASSWORD: password };
  expect(await readings({ env })).toEqual(['True', invalid]);
  const secure = { clouds: { openstack: { auth: { password } } } };
  await writeFile(join(folder, 'secure.yaml'), JSON.stringify(secure));
  expect(await readings({ flags })).toEqual(['True', invalid]);
});

it('signs in with the OS_* variables, which a Secret cannot reach', async () => {
  const account = fixture.addAccount();
  const keys = { ...account.passwordAuth(), cacert: fixture.cloud.env.NODE_EXTRA_CA_CERTS };
  const env = Object.fromEntries(
    Object.entries(keys).map(([key, value]) => [`OS_${key.toUpperCase()}`, value]),
  );
  const spec = { ...NETWORK, cloud: 'envvars' };
  const objects = [
    checkFor(account, 'a', 'own', { ...spec, credentialsRef: undefined }),
    checkFor(account, 'a', 'secret', spec),
    secretFor(account, 'a'),
  ];
  const { items } = await fixture.runCheck(objects, { env });
  expect(items.map((check) => reading(check))).toEqual(['True', 'False/Error/InvalidCredentials']);
});

it("shows a client certificate from the Secret's keys, and lends it to no other", async () => {
  const { ca, issueServer, issueClient } = await createAuthority();
  const [client, other] = [await issueClient('a', []), await issueClient('b', [])];
  const tls = { ...(await issueServer()), ca, requestCert: true };
  const { url, close } = await serveOnLoopback(
    createHttpsServer(tls, (_, response) => {
      const body = { token: {}, networks: [{ id: ID, name: 'prod', status: 'ACTIVE' }] };
      response.writeHead(200, { 'x-subject-token': 'issued' }).end(JSON.stringify(body));
    }),
  );
  onTestFinished(close);
  const auth = { auth_url: url, username: 'u', password: 'p' };
  const secretWith = (entry, keys) =>
    cloudWith(() => ({ auth, network_endpoint_override: url, ...entry }), { cacert: ca, ...keys });
  const paths = { cert: '/etc/pki/tls.crt', key: '/etc/pki/tls.key' };
  const invalid = 'False/Error/InvalidCredentials';
  await fixture.expectVerdicts([
    [NETWORK, secretWith(paths, client), 'True'],
    [NETWORK, secretWith({}, client), 'True'],
    [NETWORK, secretWith(paths, { 'tls.crt': client.cert, 'tls.key': client.key }), 'True'],
    [NETWORK, secretWith({ cert: 'both.pem' }, { cert: client.cert + client.key }), 'True'],
    [NETWORK, secretWith({}, {}), 'Unknown/CloudUnreachable'],
    [NETWORK, secretWith(paths, {}), 'Unknown/CloudUnreachable', 'in the Secret as "cert"'],
    [NETWORK, cloudWith(() => paths), 'True'],
    [NETWORK, secretWith(paths, { cert: client.cert }), invalid, 'in the Secret as "key"'],
    [NETWORK, secretWith(paths, { ...client, key: other.key }), invalid, 'no unencrypted PEM key'],
  ]);
});
