// Compatible servers leave out what the API's reference calls optional, and more.
import { createServer } from 'node:http';
import { systemClock } from '@bellwether/core/provider';
import { serveOnLoopback } from '@bellwether/testkit';
import { expect, it, onTestFinished } from 'vitest';
import { readCredentials } from '../credentials.ts';
import { classify } from '../errors.ts';
import { createHttp } from './http.ts';
import { networks } from './networking.ts';
import { signIn } from './sign-in.ts';

const { signal } = new AbortController();
const withToken = { 'x-subject-token': 'issued' };

/** Signs in to a Keystone that gives these replies in turn, each as [status, body, headers]. */
async function signInTo(replies, auth = { username: 'u', password: 'p' }) {
  const server = createServer((_, response) => {
    const [status, body, headers] = replies.shift();
    response.writeHead(status, headers).end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
  const { url, close } = await serveOnLoopback(server);
  onTestFinished(close);
  const entry = { auth: { auth_url: url, ...auth }, network_endpoint_override: url };
  const secret = { 'clouds.yaml': JSON.stringify({ clouds: { a: entry } }) };
  const cloud = readCredentials(secret, { cloud: 'a' });
  return signIn(cloud, createHttp(undefined), { signal, clock: systemClock });
}

it("needs no expiry, and is not troubled by another service's broken endpoint", async () => {
  const catalog = [
    { type: 'volume', endpoints: null },
    { type: 'load-balancer', endpoints: [{ interface: 'public', url: null }] },
    { type: 'compute', endpoints: [{ url: 'https://nova.test/v2.1' }] },
  ];
  const token = { project: { name: 'demo' }, catalog };
  const { session, expiresAt } = await signInTo([[201, { token }, withToken]]);
  expect(expiresAt).toBeUndefined();
  expect(session.rootOf('compute')).toBe('https://nova.test/v2.1');
  expect(() => session.rootOf('load-balancer')).toThrow('were not understood');
});

it('uses a token that Keystone vouches for without repeating it', async () => {
  const { secrets } = await signInTo([[200, { token: {} }]], { token: 'given' });
  expect(secrets).toEqual(['given']);
});

it.each([
  [[401, ''], 'Unauthenticated'],
  [[401, { error: 'Unauthorized' }], 'Unauthenticated'],
  [[401, 'Authentication required', { 'www-authenticate': 'Keystone uri=x' }], 'Unauthenticated'],
  [[403, { error: { code: 403, title: 'Forbidden' } }], 'Unauthorized'],
  [[401, '<html>Sign in</html>'], 'CloudUnreachable'],
  [[401, '', { 'www-authenticate': 'Basic' }], 'CloudUnreachable'],
  [[403, { message: 'Forbidden' }], 'CloudUnreachable'],
  [[201, { token: {} }], 'CloudUnreachable'],
])("Keystone's %j is %s", async (reply, reason) => {
  expect(await signInTo([reply]).catch(classify)).toMatchObject({ reason });
});

it.each([
  [{ NeutronError: 'Network a could not be found' }, undefined],
  [{ NeutronError: { message: 'Not found' }, request_id: 'r' }, undefined],
  [{ itemNotFound: { code: 404 } }, undefined],
  [{ message: 'No such route' }, 'unreachable'],
  ['', 'unreachable'],
])('a 404 with %j gives %s', async (body, wanted) => {
  const { session } = await signInTo([
    [201, { token: {} }, withToken],
    [404, body],
  ]);
  const found = networks.get({ session, call: (_, request) => request(signal) }, 'a');
  expect(await found.catch((error) => classify(error).outcome)).toBe(wanted);
});
