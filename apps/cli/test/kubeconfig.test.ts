// kubectl is the oracle: given the same files, `bellwether` must send what it sends, or refuse as it does.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { fileURLToPath } from 'node:url';
import {
  loopbackCertificate,
  runProgram,
  serveOnLoopback,
  startChild,
  startControlPlane,
} from '@bellwether/testkit';
import { afterAll, beforeAll, expect, it } from 'vitest';

const main = fileURLToPath(new URL('../dist/main.js', import.meta.url));
const v1 = 'client.authentication.k8s.io/v1';
const base64 = (text) => Buffer.from(text).toString('base64');

let plane, serverPair, pair, secure, plain, proxy, socks;
let requests = [];
let tunnels = [];

function record({ url, headersDistinct, socket }, response) {
  const headers = Object.entries(headersDistinct).filter(([name]) =>
    /^(authorization|impersonate-)/.test(name),
  );
  requests.push({
    prefix: url.replace(/\/(version|apis?)\b.*/, ''),
    headers: Object.fromEntries(headers),
    certificate: socket.getPeerCertificate?.().subject?.CN,
    servername: socket.servername,
    tunnel: tunnels[0],
  });
  response.writeHead(404).end();
}

function tunnel(kind, client) {
  tunnels.push(kind);
  pipeline(client, connect(secure.port, '127.0.0.1'), client, () => {});
}

function answerSocks(client) {
  client.once('data', () => {
    client.write(Buffer.from([5, 0]));
    client.once('data', () => {
      client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      tunnel('socks', client);
    });
  });
}

beforeAll(async () => {
  plane = await startControlPlane({ audit: false });
  serverPair = await loopbackCertificate();
  pair = await plane.issueCertificate({ user: 'holder' });
  const { cert, key } = serverPair;
  secure = await serveOnLoopback(
    createHttpsServer({ cert, key, requestCert: true, rejectUnauthorized: false }, record),
  );
  plain = await serveOnLoopback(createHttpServer(record));
  socks = await serveOnLoopback(createTcpServer(answerSocks));
  proxy = await serveOnLoopback(
    createHttpServer().on('connect', (_, client) => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      tunnel('http', client);
    }),
  );
});
afterAll(() => Promise.all([plane.stop(), ...[secure, plain, proxy, socks].map((s) => s.close())]));

const config = ({ cluster, user = { token: 'usual' }, ...rest } = {}) => ({
  apiVersion: 'v1',
  kind: 'Config',
  clusters: [
    {
      name: 'c',
      cluster: { server: secure.url, 'certificate-authority': serverPair.caFile, ...cluster },
    },
  ],
  users: [{ name: 'u', user }],
  contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
  'current-context': 'x',
  ...rest,
});
const withUser = (user, files) => ({ config: config({ user }), ...files });
const withCluster = (cluster, files) => ({ config: config({ cluster }), ...files });
const noCa = { 'certificate-authority': undefined };

const yaml = (user = 'token: usual') => `# saved by hand
clusters:
- name: c
  cluster:
    server: ${secure.url}
    insecure-skip-tls-verify: yes
users:
- name: u
  user: {${user}}
contexts:
- name: x
  context: {cluster: c, user: u, namespace: ""}
current-context: x
`;

/** A plugin that also keeps what it was given, in the file `given`. */
const plugin = (status = { token: 'issued' }, apiVersion = v1) => `#!/bin/sh
printf '%s\\n' "$KUBERNETES_EXEC_INFO" "$@" "$EXTRA" "$INHERITED" > "$HOME/given"
cat <<'END'
${JSON.stringify({ apiVersion, kind: 'ExecCredential', status })}
END`;
const exec = (fields) => ({
  apiVersion: v1,
  command: './plugin',
  interactiveMode: 'Never',
  ...fields,
});

/** Writes the files, and gives what each program made of them. `list` is KUBECONFIG. */
async function compare({ list = ['config'], env: extra, ...files }) {
  const dir = mkdtempSync(join(plane.dir, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(dir, name), isText ? content : JSON.stringify(content, null, '\t'), {
      mode: 0o700,
    });
  }
  const KUBECONFIG = list.map((name) => name && join(dir, name)).join(':');
  const env = {
    HOME: dir,
    KUBECONFIG,
    PATH: `${dir}/bin:/usr/bin:/bin`,
    INHERITED: 'kept',
    ...extra,
  };
  async function observe(running) {
    [requests, tunnels] = [[], []];
    const { code, stderr } = await running();
    const file = join(dir, 'given');
    const [info, ...rest] = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
    rmSync(file, { force: true });
    return { code, stderr, sent: requests[0], given: info && [JSON.parse(info), ...rest] };
  }
  const kubectl = await observe(async () => {
    const child = startChild(plane.kubectlPath, ['version'], { env });
    return { ...(await child.exited), stderr: child.stderr() };
  });
  return { kubectl, ours: await observe(() => runProgram(main, ['status'], { env })) };
}

const accepted = {
  tokenFile: () => withUser({ tokenFile: 'token' }, { token: 'stored\r\n' }),
  'token and tokenFile': () =>
    withUser({ token: 'inline', tokenFile: 'token' }, { token: 'stored' }),
  'token and a missing tokenFile': () => withUser({ token: 'inline', tokenFile: 'gone' }),
  'a password': () => withUser({ username: 'jö', password: 'a:b' }),
  'relative keys, and a token': () =>
    withUser(
      { 'client-certificate': 'pki/crt', 'client-key': './pki/key', token: 't' },
      { 'pki/crt': pair.cert, 'pki/key': pair.key },
    ),
  'one file for both keys': () =>
    withUser({ 'client-certificate': 'pem', 'client-key': 'pem' }, { pem: pair.cert + pair.key }),
  'inline keys': () => ({
    config: config({
      cluster: { ...noCa, 'certificate-authority-data': base64(serverPair.ca) },
      user: { 'client-certificate-data': base64(pair.cert), 'client-key-data': base64(pair.key) },
    }),
  }),
  impersonation: () =>
    withUser({
      token: 't',
      as: 'zoë',
      'as-uid': '7',
      'as-groups': ['a', 'b, c'],
      'as-user-extra': { 'example.com/scope': ['x', 'y'] },
    }),
  'an OIDC auth-provider': () => {
    const token = ['{}', '{"exp":9999999999}', 's']
      .map((part) => Buffer.from(part).toString('base64url'))
      .join('.');
    return withUser({
      'auth-provider': {
        name: 'oidc',
        config: { 'idp-issuer-url': secure.url, 'client-id': 'c', 'id-token': token },
      },
    });
  },
  'a BOM and CRLF': () => ({ config: `\uFEFF${yaml().replaceAll('\n', '\r\n')}` }),
  'UTF-16': () => ({ config: Buffer.from(`\uFEFF${yaml()}`, 'utf16le') }),
  'a second document': () => ({ config: `---\n${yaml()}---\ncurrent-context: other\n` }),
  'a repeated key': () => ({ config: yaml('token: first, token: last') }),
  'a merge key, and an unknown field': () => ({
    config: `base: &base {token: merged}\n${yaml('<<: *base')}`,
  }),
  'unused entries that are broken': () => {
    const whole = config();
    whole.clusters.push(
      { name: 'empty', cluster: { server: '' } },
      { name: 'null', cluster: null },
    );
    whole.users.push({ name: 'lost', user: { tokenFile: 'gone', exec: {} } }, { name: 'bare' });
    whole.contexts.push({ name: 'empty', context: { cluster: '', user: '' } });
    return { config: whole };
  },
  'a list with missing, empty and null parts': () => ({
    list: ['gone', '', 'empty', 'nulls', 'config', 'config'],
    empty: '',
    nulls: 'clusters: null\nusers:\ncontexts: []\ncurrent-context: ""\n',
    config: config(),
  }),
  'a list, whose first entry wins whole': () => ({
    list: ['a/config', 'b/config'],
    'a/config': { users: [{ name: 'u', user: { tokenFile: 'token' } }], 'current-context': 'x' },
    'b/config': config({
      cluster: { 'certificate-authority': 'ca' },
      user: { token: 'second', as: 'second' },
      'current-context': 'other',
    }),
    'a/token': 'from-a',
    'b/token': 'from-b',
    'b/ca': serverPair.ca,
  }),
  'a list, whose first user has no tokenFile': () => ({
    list: ['config', 'second'],
    config: config(),
    second: config({ user: { tokenFile: 'token' } }),
    token: 'second',
  }),
  'a server with a path': () => withCluster({ server: `${secure.url}/k8s/clusters/c-1/` }),
  'a server without a scheme': () => withCluster({ server: `127.0.0.1:${plain.port}` }),
  'a server without TLS': () => ({
    config: config({ cluster: { server: plain.url }, user: { token: 't', as: 'a' } }),
  }),
  'tls-server-name': () => withCluster({ 'tls-server-name': 'localhost' }),
  'an address as tls-server-name': () =>
    withCluster({ server: `https://localhost:${secure.port}`, 'tls-server-name': '127.0.0.1' }),
  'proxy-url': () => withCluster({ 'proxy-url': proxy.url }),
  'a SOCKS proxy-url': () => withCluster({ 'proxy-url': `socks5://127.0.0.1:${socks.port}` }),
  'HTTPS_PROXY and loopback': () => ({ config: config(), env: { HTTPS_PROXY: proxy.url } }),
  './plugin, with args and env': () =>
    withUser(
      { exec: exec({ args: ['a b', '', '$HOME'], env: [{ name: 'EXTRA', value: 'é' }] }) },
      { plugin: plugin() },
    ),
  'a v1beta1 plugin in PATH': () =>
    withUser(
      { exec: { apiVersion: `${v1}beta1`, command: 'plugin', args: null, env: null } },
      { 'bin/plugin': plugin(undefined, `${v1}beta1`) },
    ),
  provideClusterInfo: () => ({
    config: config({
      cluster: {
        'tls-server-name': 'localhost',
        extensions: [
          { name: 'client.authentication.k8s.io/exec', extension: { audience: 'a', n: 1 } },
        ],
      },
      user: { exec: exec({ provideClusterInfo: true }) },
    }),
    plugin: plugin(),
  }),
  "a plugin's certificate": () =>
    withUser(
      { exec: exec() },
      { plugin: plugin({ clientCertificateData: pair.cert, clientKeyData: pair.key }) },
    ),
  "a plugin's expired token": () =>
    withUser(
      { exec: exec() },
      { plugin: plugin({ token: 'old', expirationTimestamp: '2020-01-01T00:00:00+01:00' }) },
    ),
  'a token beside a plugin': () =>
    withUser({ token: 'inline', exec: exec() }, { plugin: plugin() }),
};

it.for(Object.keys(accepted))('reads %s as kubectl does', async (name) => {
  const { kubectl, ours } = await compare(accepted[name]());
  expect(kubectl.sent, kubectl.stderr).toBeDefined();
  expect(ours.sent, ours.stderr).toEqual(kubectl.sent);
  expect(ours.given).toEqual(kubectl.given);
});

const refused = {
  'two users named u': () => ({
    config: config({ users: ['a', 'b'].map((token) => ({ name: 'u', user: { token } })) }),
  }),
  'no context named gone': () => ({ config: config({ 'current-context': 'gone' }) }),
  'second, it is not valid YAML': () => ({
    list: ['config', 'second'],
    config: config(),
    second: '{',
  }),
  'kind: ': () => ({ config: config({ kind: 'Pod' }) }),
  'both certificate-authority and certificate-authority-data': () =>
    withCluster({ 'certificate-authority-data': base64(serverPair.ca) }),
  'both certificate-authority and insecure-skip-tls-verify': () =>
    withCluster({ 'insecure-skip-tls-verify': true }),
  'holds no PEM certificate': () => withCluster({ 'certificate-authority': 'ca' }, { ca: 'text' }),
  "other.test. is not in the cert's altnames": () =>
    withCluster({ 'tls-server-name': 'other.test' }),
  'proxy-url is not': () => withCluster({ 'proxy-url': 'ftp://127.0.0.1:1' }),
  'client-key is missing': () => withUser({ 'client-certificate-data': base64(pair.cert) }),
  'not a PEM pair': () =>
    withUser({
      'client-certificate-data': base64(pair.cert),
      'client-key-data': base64(serverPair.key),
    }),
  'both a token and a username': () => withUser({ token: 't', username: 'u', password: 'p' }),
  'gone.token': () => withUser({ tokenFile: 'gone.token' }),
  'need a user in "as"': () => withUser({ token: 't', 'as-groups': ['a'] }),
  'auth-provider must be': () => withUser({ 'auth-provider': { name: 'other' } }),
  'not executable. Install it with apt': () =>
    withUser({ exec: exec({ command: 'absent', installHint: 'Install it\nwith apt.' }) }),
  'exec.apiVersion must be': () =>
    withUser({ exec: exec({ apiVersion: `${v1}alpha1` }) }, { plugin: plugin() }),
  'exec.interactiveMode must be': () =>
    withUser({ exec: exec({ interactiveMode: 'Always' }) }, { plugin: plugin() }),
  'ended with 3: no session': () =>
    withUser({ exec: exec() }, { plugin: '#!/bin/sh\necho no session >&2; exit 3' }),
  'no ExecCredential: apiVersion': () =>
    withUser({ exec: exec() }, { plugin: plugin(undefined, `${v1}beta1`) }),
  'neither a token nor a certificate': () => withUser({ exec: exec() }, { plugin: plugin({}) }),
};

it.for(Object.keys(refused))('refuses with "%s" what kubectl refuses', async (cause) => {
  const { kubectl, ours } = await compare(refused[cause]());
  expect([kubectl.code, kubectl.sent]).toEqual([1, undefined]);
  expect(ours.sent).toBeUndefined();
  expect(ours.code).toBeGreaterThan(0);
  expect(ours.stderr.trim().split('\n')).toEqual([expect.stringContaining(cause)]);
});

it('signs in to a real API server with a plugin that fails once, as the user in "as"', async () => {
  const admin = await plane.issueCertificate({ user: 'admin', groups: ['system:masters'] });
  const script = plugin({ clientCertificateData: admin.cert, clientKeyData: admin.key });
  const { ours } = await compare({
    config: config({
      cluster: { server: plane.url, 'certificate-authority': join(plane.dir, 'ca.crt') },
      user: { exec: exec(), as: 'guest' },
    }),
    // kubectl's run comes first.
    plugin: script.replace(
      '\n',
      '\necho >> "$HOME/runs"; [ $(wc -l < "$HOME/runs") = 2 ] && exit 1\n',
    ),
  });
  expect(ours.stderr).toContain('User "guest" cannot list resource "nodes"');
});
