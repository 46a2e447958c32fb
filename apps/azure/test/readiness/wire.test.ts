// What the SDKs send and how they take bad replies, seen through the `check` command.
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { serveOnLoopback } from '@bellwether/testkit';
import { runCheck } from '@bellwether/testkit/contract';
import { describe, expect, it, onTestFinished } from 'vitest';
import { POOL, SCALE_SET, scenariosIn, useAzure } from './harness.ts';

const fixture = useAzure();
const { scenario, expectVerdicts } = scenariosIn(fixture);

const UNREACHABLE = 'Unknown/CloudUnreachable';
const MANY = { virtualMachines: { names: ['a', 'b', 'c', 'd', 'e', 'f'] } };
const TAGGED = { virtualMachines: { tags: { a: 'b' } } };

const inArm = ({ subscriptionId }) => ({ scope: subscriptionId });
const inEntra = (operation) => (account) => ({ scope: account.principal.tenantId, operation });
const inject = (filter, fault) => (account) => fixture.cloud.inject(filter(account), fault);

const targets = [
  ['deployment', POOL, inArm],
  ['scale-set', SCALE_SET, inArm],
  ['subnet', { subnet: { virtualNetwork: 'vnet', name: 'a' } }, inArm],
  ['load-balancer', { loadBalancer: { name: 'a' } }, inArm],
  ['machine', { virtualMachines: { names: ['a'] } }, inArm],
  ['list', MANY, inArm],
  ['token', SCALE_SET, inEntra('token')],
  ['discovery', SCALE_SET, inEntra('discover')],
];

describe('a reply that is no answer', () => {
  const garbage = (body, status) => ({ kind: 'garbage', body, status });
  const succeeded = '"properties":{"provisioningState":"Succeeded"}';
  const faults = [
    [garbage('<html>foreign words</html>'), 'other than a JSON object'],
    [garbage('{}'), 'answered 200'],
    [garbage('[]'), 'answered 200'],
    [garbage('{"note":"foreign words","properties":{}}'), 'answered 200'],
    [garbage(`{"id":"x","name":"another",${succeeded}}`), 'answered 200'],
    [garbage('<html>foreign words</html>', 404), 'answered 404'],
    [{ kind: 'truncated' }, 'ECONNRESET'],
    [{ kind: 'foreignRedirect' }, 'answered 307'],
  ];

  it.each(targets)('is unreachable, for a %s', async (_, spec, filter) => {
    const { code, stdout, stderr } = await expectVerdicts(
      faults.map(([fault, text], n) => [`c${n}`, spec, inject(filter, fault), UNREACHABLE, text]),
    );
    expect(code).toBe(1);
    expect(stdout + stderr).not.toContain('foreign words');
    expect(fixture.cloud.calls.count({ service: 'elsewhere' })).toBe(0);
  });
});

it('reads replies that hold only what matters', async () => {
  const gives = (filter, body, status) =>
    inject(filter, { kind: 'garbage', body: JSON.stringify(body), status });
  const state = { provisioningState: 'Succeeded' };
  const statuses = [{ code: 'ProvisioningState/succeeded' }, { code: 'PowerState/running' }];
  const specOf = (target) => targets.find(([name]) => name === target)[1];
  const refusal = (body, status) => gives(inEntra('token'), body, status);
  const rejected = 'False/Error/Unauthenticated';
  await expectVerdicts([
    ['states', POOL, gives(inArm, { properties: state }), 'True'],
    ['child', specOf('subnet'), gives(inArm, { name: 'vnet/a', properties: state }), 'True'],
    [
      'view',
      specOf('machine'),
      gives(inArm, { properties: { instanceView: { statuses } } }),
      'True',
    ],
    [
      'absent',
      SCALE_SET,
      gives(inArm, { error: { code: 'NotFound' } }, 404),
      'False/Warning/VMSSNotFound',
    ],
    [
      'denied',
      SCALE_SET,
      gives(inArm, { error: { code: 'AuthorizationFailed' } }, 403),
      'False/Error/Unauthorized',
    ],
    ['number', SCALE_SET, refusal({ error_description: 'AADSTS700016: No app.' }, 400), rejected],
    ['oauth', SCALE_SET, refusal({ error: 'invalid_client' }, 400), rejected],
    ['gateway', SCALE_SET, refusal({ error: 'Forbidden' }, 403), UNREACHABLE],
  ]);
});

it('follows a list neither for ever nor to another host', async () => {
  const rows = [
    ['endless', TAGGED, inject(inArm, { kind: 'endlessPaging' }), UNREACHABLE, '400 pages'],
    ['foreign', MANY, inject(inArm, { kind: 'foreignNextLink' }), UNREACHABLE, 'another host'],
  ];
  await expectVerdicts(rows, ['--cloud-qps', '1000']);
  expect(fixture.cloud.calls.count({ service: 'elsewhere' })).toBe(0);
});

it('leaves retries to core', async () => {
  const failing = targets.flatMap(([name, spec, filter]) =>
    [503, 429].map((status) => {
      const fault = { kind: 'status', status, retryAfter: 1 };
      const single = name === 'deployment' ? { scaleSet: POOL.scaleSet } : spec;
      return { filter, ...scenario(`${name}-${status}`, single, inject(filter, fault)) };
    }),
  );
  await runCheck(
    fixture,
    failing.flatMap(({ objects }) => objects),
  );
  const counts = failing.map(({ filter, account }) => fixture.cloud.calls.count(filter(account)));
  expect(counts).toEqual(failing.map(() => 1));
});

async function startProxy() {
  const tunnels = [];
  const server = createServer((_, response) => response.writeHead(502).end());
  server.on('connect', ({ url }, client) => {
    tunnels.push(`https://${url}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, connect(Number(url.split(':')[1]), '127.0.0.1'), client, () => {});
  });
  const { url, close } = await serveOnLoopback(server);
  onTestFinished(close);
  return { url, tunnels };
}

it('keeps one tunnel a host alive through HTTPS_PROXY, unless NO_PROXY', async () => {
  const { url, tunnels } = await startProxy();
  const { objects } = scenario('proxied', { scaleSet: { name: 'workers', deployment: 'pruned' } });
  const exitCode = async (env) => (await runCheck(fixture, objects, { env })).code;

  expect(await exitCode({ HTTPS_PROXY: url, NO_PROXY: '127.0.0.1' })).toBe(0);
  expect(tunnels).toEqual([]);
  expect(await exitCode({ HTTPS_PROXY: url })).toBe(0);
  expect(tunnels).toEqual([fixture.cloud.authorityHost, fixture.cloud.armEndpoint]);
});

it('says so when the certificate is not trusted', async () => {
  const { objects } = scenario('untrusted', SCALE_SET);
  const { code, stdout } = await runCheck(fixture, objects, { env: { NODE_EXTRA_CA_CERTS: '' } });
  expect(code).toBe(1);
  expect(stdout).toContain('UNABLE_TO_VERIFY_LEAF_SIGNATURE');
});
