import { expect, it } from 'vitest';
import { accountOf, readCredentials } from './credentials.ts';
import { blameMissingCertificate } from './errors.ts';

const FILE = `# As Horizon writes it, with a password added.
clouds:
  openstack:
    auth:
      auth_url: https://keystone.test:5000
      username: "demo"
      password: 007
      project_id: 1e10
      project_name: "demo"
      user_domain_name: "Default"
    regions:
    - RegionOne
    interface: "public"
    identity_api_version: 3
`;

const read = (text, choice = {}) =>
  readCredentials({ 'clouds.yaml': text }, { cloud: 'openstack', ...choice });
const plus = (...lines) => FILE + lines.map((line) => `    ${line}\n`).join('');

it("reads Horizon's download, with numbers as text", () => {
  expect(read(FILE)).toMatchObject({
    authUrl: 'https://keystone.test:5000/v3',
    region: 'RegionOne',
    verify: true,
    auth: {
      method: 'password',
      secret: '007',
      user: { name: 'demo', domain: { name: 'Default' } },
      project: { id: '1e10' },
    },
  });
});

it.each([
  ['Windows line ends and a BOM', `\uFEFF${FILE.replaceAll('\n', '\r\n')}`],
  ['carriage returns alone', FILE.replaceAll('\n', '\r')],
  ['dashes in keys', FILE.replace('auth_url', 'auth-url')],
  ['tenant for project', FILE.replaceAll('project_', 'tenant_')],
  ['empty values', plus('region_name:', 'auth_type: null', 'verify: ~')],
  ['paths, which a Secret may not use', plus('cacert: /no/ca', 'verify: /no/ca')],
  [
    "other programs' keys",
    plus(
      'volume_api_version: 3',
      'identity_interface: admin',
      'dns_endpoint_override: x',
      'networks: [{name: a}]',
      'api_timeout: 5',
      'floating_ip_source: None',
    ),
  ],
  ['a broken neighbour', `${FILE}  other: {auth_type: v3oidcpassword, auth: {pasword: x}}\n`],
  ['a merge key', `${FILE.replace('openstack:', 'base: &base')}  openstack:\n    <<: *base\n`],
])('reads the same with %s', (_, text) => {
  expect(read(text)).toEqual(read(FILE));
});

it("applies a region's own values, and a service's own interface", () => {
  const text = plus('load_balancer_interface: adminURL').replace(
    '- RegionOne',
    '- RegionOne\n    - {name: Two, values: {interface: internal}}',
  );
  expect(read(text).services.network.interfaces).toEqual(['public']);
  expect(read(text, { region: 'Two' }).services).toMatchObject({
    network: { interfaces: ['internal'] },
    'load-balancer': { interfaces: ['admin'] },
  });
});

it.each([
  [
    FILE.replace('password:', 'pasword:'),
    ':7:7: pasword is not a known field; did you mean password?',
  ],
  [FILE.replace('password:', 'pw:'), ':7:7: pw is not a known field of auth'],
  [plus('regoin_name: Two'), ':15:5: regoin_name is not a known field; did you mean region_name?'],
  [plus('region: Two'), 'did you mean region_name?'],
  [FILE.replace('openstack:', 'prod:'), ':2:1: there is no cloud openstack, only prod'],
  [plus('auth_type: v3oidcpassword'), ':15:5: auth_type v3oidcpassword is not supported'],
  [FILE.replace('"public"', 'private'), ':13:5: interface must be public, internal or admin'],
  [FILE.replace('https://', ''), ':5:7: auth_url must be an http or https URL'],
  [FILE.replace('007', '{a}'), ':7:7: password must be text'],
  [FILE.replace('      password: 007\n', ''), "auth.password is missing, as in Horizon's download"],
  [plus('verify: maybe'), ':15:5: verify must be true or false'],
  ['export OS_AUTH_URL=x', 'must be a mapping with the key "clouds"'],
  ['', 'clouds.yaml is empty'],
  [plus('profile: vendor'), ':15:5: profile vendor is not in a clouds-public.yaml'],
  [plus('cloud: vendor'), ':15:5: profile vendor is not in'],
  [plus('profile: https://127.0.0.1:1'), ':15:5: a profile is never fetched from a URL'],
  [plus('trust_id: t'), ':15:5: trust_id is not supported'],
  [plus('passcode: 123456'), ':15:5: passcode is not supported'],
  [plus('compute_endpoint: https://{HOME}'), ':15:5: compute_endpoint has a name in braces'],
  [Buffer.from(`\uFEFF${FILE}`, 'utf16le').toString(), 'clouds.yaml is not UTF-8 text'],
  [Buffer.from(FILE.replace('007', 'größe'), 'latin1').toString(), ':7:7: password is not UTF-8'],
])('refuses bad file %#, by name and place', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

it('quotes no password that has slipped into a key', () => {
  const text = 'clouds: {openstack: {auth: {password:hunter2hunter2}}}';
  expect(() => read(text)).toThrow(/^clouds.yaml:1:29: a key is not a known field of auth$/);
});

it('refuses a cacert that is no certificate', () => {
  const secret = { 'clouds.yaml': FILE, cacert: '/etc/ssl/ca.pem' };
  expect(() => readCredentials(secret, { cloud: 'openstack' })).toThrow('no PEM certificate');
});

it('tells accounts apart by region and overrides, but not by password', () => {
  const account = accountOf(read(FILE));
  expect(accountOf(read(FILE.replace('007', 'other')))).toBe(account);
  expect(accountOf(read(FILE, { region: 'Two' }))).not.toBe(account);
  expect(accountOf(read(plus('compute_endpoint_override: https://a.test')))).not.toBe(account);
});

it('takes the project beside auth, wherever it is written', () => {
  const before = FILE.replace('    auth:', '    project_id: outer\n    auth:');
  for (const text of [before, plus('project_id: outer')]) {
    expect(read(text).auth.project).toEqual({ id: 'outer' });
  }
});

it("reads a Secret's secure.yaml and clouds-public.yaml", () => {
  const secret = {
    'clouds.yaml': 'clouds: {a: {profile: p, auth: {username: u, password: old}}}',
    'secure.yaml': 'clouds: {a: {auth: {password: new}}}',
    'clouds-public.yaml': 'public-clouds: {p: {auth: {auth_url: "https://k.test"}, regions: [R]}}',
  };
  expect(readCredentials(secret, { cloud: 'a' })).toMatchObject({
    authUrl: 'https://k.test/v3',
    auth: { secret: 'new' },
    region: 'R',
  });
});

it("keeps a check's region from choosing the host", () => {
  const text = FILE.replace('keystone.test:5000', 'keystone.test/{region_name}');
  expect(read(text, { region: 'a/b?c' }).authUrl).toBe('https://keystone.test/a%2Fb%3Fc/v3');
});

it.each([
  ['ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED', 'terminal'],
  ['ECONNRESET', 'unreachable'],
  ['ENOTFOUND', undefined],
])('blames %s on a certificate that the Secret lacks: %s', (code, outcome) => {
  const why = read(plus('cert: /no/c')).whyNoClientCertificate;
  expect(why).toContain(':15:5: cert is a path');
  const { finding } = blameMissingCertificate(Object.assign(new Error(), { code }), why);
  expect(finding?.outcome).toBe(outcome);
});
