import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { loopbackCertificate, scratchDirectory, serveOnLoopback } from '@bellwether/testkit';
import { describe, it } from 'vitest';
import { KubeClient } from '../src/kube/client.ts';

/** A clock that moves only when told to. */
function manualClock() {
  const timers = new Set();
  let time = 0;
  return {
    now: () => time,
    elapsed: () => time,
    after(delayMs, action) {
      const timer = { at: time + delayMs, action };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    due: () => [...timers].map(({ at }) => at - time),
    advance(ms) {
      time += ms;
      for (const timer of [...timers]) if (timer.at <= time && timers.delete(timer)) timer.action();
    },
  };
}

/** A server that echoes the token, and a plugin whose run N gives the token N, unless `script` ends it. */
async function setUp({ onTestFinished }, { script = '', expiresAt = 600_000 } = {}) {
  const { path: dir, remove } = scratchDirectory();
  const { cert, key, caFile } = await loopbackCertificate();
  const api = { calls: 0, open: 0, refusals: [], revoked: [] };
  const server = createServer({ cert, key, keepAliveTimeout: 0 }, (request, response) => {
    api.calls++;
    const token = Number(request.headers.authorization?.replace('Bearer ', ''));
    const refusal = api.refusals.shift();
    if (refusal) response.writeHead(429, refusal.headers).end(refusal.body);
    else response.writeHead(api.revoked.includes(token) ? 401 : 200).end(JSON.stringify(token));
  }).on('secureConnection', (socket) => {
    api.open++;
    socket.on('close', () => api.open--);
  });
  const { url, close } = await serveOnLoopback(server);
  onTestFinished(() => close().then(remove));

  const apiVersion = 'client.authentication.k8s.io/v1';
  const status = { token: '%s', expirationTimestamp: new Date(expiresAt).toISOString() };
  const log = join(dir, 'runs');
  const plugin = `echo $$ >> ${log}; run=$(wc -l < ${log})\n${script}\nprintf '${JSON.stringify({ apiVersion, status })}' $run`;
  const file = join(dir, 'config');
  writeFileSync(
    file,
    JSON.stringify({
      clusters: [{ name: 'c', cluster: { server: url, 'certificate-authority': caFile } }],
      users: [{ name: 'u', user: { exec: { apiVersion, command: 'sh', args: ['-c', plugin] } } }],
      contexts: ['a', 'b'].map((name) => ({
        name,
        context: { cluster: 'c', user: 'u', namespace: name },
      })),
      'current-context': 'a',
    }),
  );
  const clock = manualClock();
  const runs = () =>
    existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(Number) : [];
  return { api, clock, file, runs, client: await KubeClient.connect(file, clock) };
}

describe.concurrent('the client', () => {
  it('takes the name of a context', async ({ expect, onTestFinished }) => {
    const { file, clock } = await setUp({ onTestFinished });
    expect((await KubeClient.connect(file, clock, { context: 'b' })).namespace).toBe('b');
    await expect(KubeClient.connect(file, clock, { context: 'z' })).rejects.toThrow(
      'no context named z',
    );
  });

  it('shares one run of the plugin with its copies, whose idle sockets close', async ({
    expect,
    onTestFinished,
  }) => {
    const { api, client, runs } = await setUp({ onTestFinished });
    await Promise.all(Array.from({ length: 20 }, () => client.withOwnSockets().get('/')));
    expect([runs().length, api.open]).toEqual([1, 20]);
    await expect.poll(() => api.open, { timeout: 50_000 }).toBe(0);
  });

  it('runs a plugin again that fails at the start', async ({ expect, onTestFinished }) => {
    const { client } = await setUp({ onTestFinished }, { script: '[ $run = 1 ] && exit 1' });
    expect(await client.get('/')).toBe(2);
  });

  it('ends a plugin that hangs at the start, and runs it again', async ({
    expect,
    onTestFinished,
  }) => {
    const { client, clock, runs } = await setUp(
      { onTestFinished },
      { script: '[ $run = 1 ] && sleep 600' },
    );
    const reply = client.get('/');
    await expect.poll(runs).toHaveLength(1);
    clock.advance(10_000);
    expect(await reply).toBe(2);
    await expect.poll(() => existsSync(`/proc/${runs()[0]}`)).toBe(false);
  });

  it('goes on with the last token while its renewal hangs', async ({ expect, onTestFinished }) => {
    const { client, clock, runs } = await setUp(
      { onTestFinished },
      { script: '[ $run = 2 ] && sleep 600' },
    );
    expect(await client.get('/')).toBe(1);
    clock.advance(500_000);
    expect(await client.get('/')).toBe(1);
    await expect.poll(runs).toHaveLength(2);
    expect(await client.get('/')).toBe(1);
    clock.advance(10_000);
    expect(await client.get('/')).toBe(1);
    clock.advance(5000);
    await expect.poll(() => client.get('/')).toBe(3);
  });

  it('renews a token before it expires, with no request', async ({ expect, onTestFinished }) => {
    const { client, runs } = await setUp({ onTestFinished }, { expiresAt: 7000 });
    await client.get('/');
    await expect.poll(() => runs().length).toBeGreaterThan(1);
  });

  it('replaces a refused token, and backs off if the next are refused too', async ({
    expect,
    onTestFinished,
  }) => {
    const { api, client, runs } = await setUp({ onTestFinished });
    api.revoked = [1];
    expect(await Promise.all([client.get('/'), client.get('/')])).toEqual([2, 2]);
    api.revoked = [2, 3, 4];
    for (let i = 0; i < 10; i++)
      await expect(client.get('/')).rejects.toMatchObject({ status: 401 });
    expect(runs()).toHaveLength(3);
  });

  const eviction = '/api/v1/namespaces/a/pods/b/eviction';
  const fairness = (seconds) => ({
    headers: { 'Retry-After': seconds },
    body: 'Too many requests, please try again later.\n',
  });
  const status = { ...fairness(1), body: '{"kind":"Status","code":429,"message":"not now"}' };

  it.for([
    ['/api/v1/nodes', fairness(1)],
    ['/api/v1/nodes', status],
    [eviction, fairness(1)],
  ])('waits out Retry-After at %s: %j', async ([path, refusal], { expect, onTestFinished }) => {
    const { api, client, clock } = await setUp({ onTestFinished });
    api.refusals = [refusal];
    const reply = client.create(path, {});
    await expect.poll(clock.due).toContain(1000);
    expect(api.calls).toBe(1);
    clock.advance(1000);
    expect([await reply, api.calls]).toEqual([1, 2]);
  });

  it.for([
    ["a budget's refusal", eviction, status],
    ['a wait that would outlast the call', '/lease', fairness(5)],
    ['a 429 without Retry-After', '/', { body: '' }],
  ])('hands %s back at once', async ([, path, refusal], { expect, onTestFinished }) => {
    const { api, client } = await setUp({ onTestFinished });
    api.refusals = [refusal];
    await expect(client.create(path, {}, { timeoutMs: 5000 })).rejects.toMatchObject({
      status: 429,
    });
    expect(api.calls).toBe(1);
  });

  it('tells its caller of a wait that it has no time for', async ({ expect, onTestFinished }) => {
    const { api, client } = await setUp({ onTestFinished });
    api.refusals = [fairness(16)];
    await expect(client.get('/')).rejects.toMatchObject({ retryAfterMs: 16_000 });
  });

  it('gives up after ten retries', async ({ expect, onTestFinished }) => {
    const { api, file } = await setUp({ onTestFinished });
    api.refusals = Array(20).fill(fairness(0));
    const client = await KubeClient.connect(file);
    await expect(client.get('/')).rejects.toMatchObject({ status: 429 });
    expect(api.calls).toBe(11);
  });
});
