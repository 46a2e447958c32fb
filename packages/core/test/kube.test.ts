import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { startControlPlane, startTcpProxy } from '@bellwether/testkit';
import { KubeConfig } from '@kubernetes/client-node';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { KubeClient, metadataSchema, WatchCache } from '../src/index.ts';
import { coreResource } from '../src/kube/resource.ts';
import { kubeconfigFiles } from '../src/kube/kubeconfig/context.ts';
import { Lease } from '../src/kube/lease.ts';
import { testContext } from './context.ts';

let plane;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane.stop());

const admin = { user: 'tester', groups: ['system:masters'] };

async function editedKubeconfig(edit) {
  const file = await plane.kubeconfigFor(admin);
  const config = parse(await readFile(file, 'utf8'));
  edit(config, dirname(file));
  await writeFile(file, JSON.stringify(config));
  return file;
}

async function connectThroughProxy() {
  const proxy = await startTcpProxy(Number(new URL(plane.url).port));
  onTestFinished(() => proxy.close());
  const file = await editedKubeconfig((config) => {
    config.clusters[0].cluster.server = `https://127.0.0.1:${proxy.port}`;
  });
  return { proxy, client: await KubeClient.connect(file) };
}

const whoAmI = async (client) => {
  const reply = await client.create('/apis/authentication.k8s.io/v1/selfsubjectreviews', {});
  return reply.status.userInfo.username;
};

describe("a caller's KubeConfig", () => {
  async function configFor(user) {
    const config = new KubeConfig();
    config.loadFromFile(await plane.kubeconfigFor({ user }));
    return config;
  }

  it('gives the server, the identity and the namespace, and is left as it was', async () => {
    const config = await configFor('caller');
    config.contexts[0].namespace = 'theirs';
    const before = config.exportConfig();
    const client = await KubeClient.connect(config);
    expect(client).toMatchObject({ server: plane.url, namespace: 'theirs' });
    expect(await whoAmI(client)).toBe('caller');
    expect(await whoAmI(client.withOwnSockets())).toBe('caller');
    expect(config.exportConfig()).toBe(before);
  });

  it('keeps each client in the context that it was made in', async () => {
    const config = await configFor('first');
    const first = await KubeClient.connect(config);
    config.addUser({ ...(await configFor('second')).getCurrentUser(), name: 'other' });
    config.addContext({ ...config.contexts[0], name: 'other', user: 'other' });
    config.setCurrentContext('other');
    expect(await whoAmI(await KubeClient.connect(config))).toBe('second');
    expect(await whoAmI(first.withOwnSockets())).toBe('first');
  });

  it('is refused if nothing was loaded into it', async () => {
    await expect(KubeClient.connect(new KubeConfig())).rejects.toThrow(
      'Cannot use the given KubeConfig: it has no current context',
    );
  });
});

describe('the connection', () => {
  it('is kept alive, and made anew when it has been dropped', async () => {
    const { proxy, client } = await connectThroughProxy();
    for (let i = 0; i < 5; i++) await client.get('/version');
    expect(proxy.connectionCount()).toBe(1);
    proxy.dropConnections();
    expect(await whoAmI(client)).toBe('tester');
  });

  it('follows a rotated certificate without being refused first', async () => {
    const file = await plane.kubeconfigFor({ user: 'old' });
    const clock = { ...testContext().clock, elapsed: () => elapsed };
    let elapsed = 0;
    const client = await KubeClient.connect(file, clock);
    expect(await whoAmI(client)).toBe('old');
    const { cert, key } = await plane.issueCertificate({ user: 'new' });
    await writeFile(join(dirname(file), 'client.crt'), cert);
    await writeFile(join(dirname(file), 'client.key'), key);
    elapsed = 31_000;
    expect(await whoAmI(client)).toBe('new');
  });

  it('reads a token file again as soon as the token is refused', async () => {
    const namespace = await plane.createNamespace();
    await plane.kubectl(['-n', namespace, 'create', 'serviceaccount', 'robot']);
    const file = await editedKubeconfig(
      (config) => (config.users[0].user = { tokenFile: 'token' }),
    );
    const tokenFile = join(dirname(file), 'token');
    await writeFile(tokenFile, 'expired\n');
    const client = await KubeClient.connect(file);
    await expect(whoAmI(client)).rejects.toMatchObject({ status: 401 });
    await writeFile(tokenFile, await plane.kubectl(['-n', namespace, 'create', 'token', 'robot']));
    expect(await whoAmI(client)).toBe(`system:serviceaccount:${namespace}:robot`);
  });

  it.each([
    ['', 'it is empty'],
    ['users: [{name: a, user: {token: "hunter2}}]', 'not valid YAML at line 1'],
    ['contexts: [{name: a}]', 'it has no current context'],
    ['{current-context: a, contexts: [{name: a, context: {cluster: b}}]}', 'no cluster named b'],
  ])('names what is wrong with the kubeconfig %j', async (text, cause) => {
    const file = join(await mkdtemp(join(plane.dir, 'bad-')), 'config');
    await writeFile(file, text);
    const { message } = await KubeClient.connect(file).catch((error) => error);
    expect(message).toContain(cause);
    expect(message).not.toContain('hunter2');
  });

  it('takes the flag, then KUBECONFIG, then the service account', () => {
    const inPod = { KUBERNETES_SERVICE_HOST: '127.0.0.1' };
    const both = { ...inPod, KUBECONFIG: `/missing:${plane.kubeconfig}` };
    expect(kubeconfigFiles('flag', both)).toEqual(['flag']);
    expect(kubeconfigFiles(undefined, both)).toEqual([plane.kubeconfig]);
    expect(kubeconfigFiles(undefined, inPod)).toEqual([]);
  });
});

describe('the watch cache', () => {
  async function watchConfigMaps(options) {
    const { proxy, client } = await connectThroughProxy();
    const namespace = await plane.createNamespace();
    const path = `/api/v1/namespaces/${namespace}/configmaps`;
    const add = (name) => plane.create(path, { metadata: { name } });
    for (const name of ['a', 'b', 'c']) await add(name);
    const cache = new WatchCache(client, {
      resource: coreResource('configmaps'),
      namespace,
      pageSize: 2,
      schema: z.object({ metadata: metadataSchema }),
      ...options,
    });
    const context = testContext();
    const seen = [];
    cache.onChange(context.signal, (_, { before, after }) => {
      seen.push(after ? `+${after.metadata.name}` : `-${before.metadata.name}`);
    });
    void cache.run(context);
    await cache.synced;
    await add('watched');
    await expect.poll(() => seen.splice(0).at(-1)).toBe('+watched');
    const lists = async () =>
      (await plane.requests({ user: 'tester', namespace })).filter(({ verb }) => verb === 'list');
    return { proxy, cache, seen, add, path, lists };
  }

  it('goes on after a dropped connection, without listing again', async () => {
    const { proxy, cache, seen, add, lists } = await watchConfigMaps();
    proxy.dropConnections();
    await add('d');
    await expect.poll(() => seen).toEqual(['+d']);
    expect([[...cache.entries()].length, (await lists()).length]).toEqual([5, 2]);
  });

  it('gives up on a socket that has gone silent', async () => {
    const { proxy, seen, add } = await watchConfigMaps({ watchSeconds: 2 });
    proxy.silence();
    await add('d');
    await expect.poll(() => seen).toEqual(['+d']);
  });

  it('lists again after a 410, and tells of just what it missed', async () => {
    const { proxy, seen, add, path, lists } = await watchConfigMaps({ watchSeconds: 8 });
    proxy.silence();
    await plane.delete(`${path}/a`);
    await add('d');
    // A new API server has no history from before its start.
    await plane.stopApiServer();
    await plane.startApiServer();
    await expect.poll(() => seen).toEqual(['-a', '+d']);
    expect((await lists()).length).toBeGreaterThan(2);
  });
});

it('a Lease goes to another only when it is released or has run out', async () => {
  const client = await KubeClient.connect(plane.kubeconfig);
  let elapsed = 0;
  const clock = { ...testContext().clock, elapsed: () => elapsed };
  const ref = { namespace: 'default', name: 'test' };
  const [a, b] = ['a', 'b'].map(
    (identity) => new Lease(client, ref, { identity, durationSeconds: 15, clock }),
  );
  expect([await a.claim(), await b.claim()]).toEqual([true, false]);
  elapsed = 14_999;
  expect(await b.claim()).toBe(false);
  elapsed = 15_000;
  expect([await b.claim(), await a.claim()]).toEqual([true, false]);
  await b.release();
  expect(await a.claim()).toBe(true);
});
