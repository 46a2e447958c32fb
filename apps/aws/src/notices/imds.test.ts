import { systemClock } from '@bellwether/core/provider';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Imds } from './imds.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const hour = 3_600_000;
const hang = () => new Promise(() => undefined);

/** A client on a scripted transport, so that its waits can be timed. test/ runs it over the wire. */
function setUp({ required = true } = {}) {
  const valid = new Set();
  const issue = () => {
    valid.add(`token-${service.puts}`);
    return { status: 200, body: `token-${service.puts}` };
  };
  const service = { valid, issue, put: issue, puts: 0, status: 200, sent: [] };
  const request = async ({ method, headers }) => {
    if (method === 'PUT') {
      service.puts += 1;
      return service.put();
    }
    const token = headers?.['X-aws-ec2-metadata-token'];
    service.sent.push(token);
    const allowed = token === undefined ? !required : valid.has(token);
    return { status: allowed ? service.status : 401, body: 'text' };
  };
  const log = { warn: vi.fn() };
  const { signal } = new AbortController();
  const imds = new Imds({ request }, { clock: systemClock, log, signal });

  /** Reads as two sources at once, and gives the answer and how long it took. */
  async function read() {
    const start = Date.now();
    let result;
    void Promise.all([imds.read('item', signal), imds.read('item', signal)])
      .then(([answer]) => answer, String)
      .then((answer) => (result = { answer, ms: Date.now() - start }));
    await vi.advanceTimersByTimeAsync(0);
    while (!result) await vi.advanceTimersByTimeAsync(50);
    return result;
  }
  return { service, log, read };
}

const atOnce = { answer: 'text', ms: 0 };

test('all reads share one token, and none goes without', async () => {
  const { service, read } = setUp({ required: false });
  expect([await read(), await read()]).toEqual([atOnce, atOnce]);
  expect(service.sent).toEqual(Array(4).fill('token-1'));
  expect(service.puts).toBe(1);
});

test('renews the token well before it expires, and uses the old one while that fails', async () => {
  const { service, read } = setUp();
  await read();
  service.put = hang;
  await vi.advanceTimersByTimeAsync(3 * hour);
  expect(await read()).toEqual(atOnce);

  service.put = service.issue;
  await vi.advanceTimersByTimeAsync(60_000);
  expect([await read(), await read()]).toEqual([atOnce, atOnce]);
  expect(service.sent.at(-1)).toBe('token-3');
});

test('a 401 gets one new token within the same read', async () => {
  const { service, read } = setUp();
  await read();
  service.valid.clear();
  expect(await read()).toEqual(atOnce);
  expect(service.puts).toBe(2);
});

test('a token request that hangs delays only the first read, and is logged once', async () => {
  const { service, log, read } = setUp({ required: false });
  service.put = hang;
  expect(await read()).toEqual({ answer: 'text', ms: 250 });
  for (let poll = 0; poll < 4 * 70; poll++) {
    expect(await read()).toEqual(atOnce);
    await vi.advanceTimersByTimeAsync(250);
  }
  expect(service.puts).toBe(3);
  expect(log.warn).toHaveBeenCalledOnce();
});

test('goes on without a token when the one it has expires and the next hangs', async () => {
  const { service, read } = setUp({ required: false });
  await read();
  service.valid.clear();
  service.put = hang;
  expect([await read(), await read()]).toEqual([{ answer: 'text', ms: 250 }, atOnce]);
});

test.for([
  { status: 403, body: 'no' },
  { status: 404, body: 'no' },
  { status: 200, body: '' },
  { status: 200, body: 'two\r\nlines' },
])('goes without a token after %j, and takes one up later', async (reply) => {
  const { service, read } = setUp({ required: false });
  service.put = () => reply;
  expect([await read(), await read()]).toEqual([atOnce, atOnce]);
  expect(service).toMatchObject({ puts: 1, sent: Array(4).fill(undefined) });

  service.put = service.issue;
  await vi.advanceTimersByTimeAsync(30_000);
  await read();
  await read();
  expect(service.sent.at(-1)).toBe('token-2');
});

test('stops sending tokens that are refused when new', async () => {
  const { service, read } = setUp({ required: false });
  service.put = () => ({ status: 200, body: `bogus-${service.puts}` });
  expect((await read()).answer).toContain('HTTP 401');
  expect(await read()).toEqual(atOnce);
});

test('waits for a slow token where one is required', async () => {
  const { service, read } = setUp();
  service.put = () => new Promise((resolve) => setTimeout(resolve, 1000, service.issue()));
  expect(await read()).toEqual({ answer: 'text', ms: 1000 });
});

test('names the hop limit when a required token hangs, and recovers at once', async () => {
  const { service, read } = setUp();
  service.put = hang;
  expect((await read()).answer).toMatch(/HTTP 401.*no answer within 2s.*hop limit/);
  service.put = service.issue;
  expect(await read()).toEqual(atOnce);
});

test.for([
  [404, undefined],
  [204, expect.stringContaining('HTTP 204')],
  [302, expect.stringContaining('HTTP 302')],
  [403, expect.stringContaining('endpoint is enabled')],
  [503, expect.stringContaining('HTTP 503')],
])('only 404 means absent: %i', async ([status, answer]) => {
  const { service, read } = setUp();
  service.status = status;
  expect((await read()).answer).toEqual(answer);
});

test('names the IPv6 flag when there is no route to the service', async () => {
  const noRoute = Object.assign(new Error('connect ENETUNREACH'), { code: 'ENETUNREACH' });
  const { signal } = new AbortController();
  const context = { clock: systemClock, log: { warn: vi.fn() }, signal };
  const imds = new Imds({ request: () => Promise.reject(noRoute) }, context);
  await expect(imds.read('item', signal)).rejects.toThrow(/ENETUNREACH.*--metadata-ipv6/);
});
