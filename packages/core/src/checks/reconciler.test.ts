import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { FakeClient } from '../../test/fake-client.ts';
import { toyKind } from '../../test/toy-kind.ts';
import { hang, toyAccess, ToyError } from '../../test/toy-provider.ts';
import { ApiError } from '../kube/api-error.ts';
import { EventRecorder } from '../kube/events.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import {
  pending,
  ready,
  throttled,
  unauthenticated,
  unauthorized,
  unreachable,
} from '../status/finding.ts';
import { nextStatus } from '../status/next-status.ts';
import { Prober } from './prober.ts';
import { CheckReconciler } from './reconciler.ts';
import { secrets, secretStubSchema } from './secret-store.ts';
import { storedCheckSchema } from './stored-check.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const MINUTE = 60_000;
const GRACE = 2 * MINUTE;
const advance = (ms = 10) => vi.advanceTimersByTimeAsync(ms);
const ref = (name = 'main') => ({ namespace: 'default', name });

/** A reconciler with its real caches, prober and cloud access, on a fake API server and cloud. */
function setUp(flags = {}) {
  const toy = toyAccess({ grace: GRACE, ambientNamespaces: [], ...flags });
  const { provider, access, context } = toy;
  const client = new FakeClient();
  const { resource } = toyKind;
  const leader = { ...context, mayWrite: vi.fn(() => true) };
  const onProbe = vi.fn();

  const read = (name) => client.read(resource, ref(name));
  const update = (change) => client.put(resource, { ...read(), ...change(read()) });
  function putSecret(name, data) {
    const encoded = Object.entries(data).map(([key, text]) => [key, btoa(text)]);
    client.put(secrets, { metadata: ref(name), data: Object.fromEntries(encoded) });
  }
  putSecret('cloud', { user: 'a', password: 'correct-horse' });

  async function start() {
    const schema = storedCheckSchema(toyKind);
    const checks = new WatchCache(client, { resource, schema });
    const secretStubs = new WatchCache(client, { resource: secrets, schema: secretStubSchema });
    for (const cache of [checks, secretStubs]) void cache.run(context);
    await advance();
    const parts = {
      ...toy,
      kind: toyKind,
      schema,
      client,
      checks,
      secretStubs,
      onProbe,
      events: new EventRecorder(client, 'toy', context),
      prober: new Prober(toyKind, provider, access, context.clock),
      clusterApi: {},
      watchIdentities: () => ({ forget: vi.fn(), stopped: vi.fn() }),
    };
    const reconciler = new CheckReconciler(parts, leader);
    void reconciler.run();
    await advance();
    return reconciler;
  }

  return {
    ...toy,
    client,
    leader,
    onProbe,
    start,
    read,
    update,
    putSecret,
    probes: () => toy.cloud.network.mock.calls.length,
    add: (spec = {}, { name = 'main', uid = 'first', generation = 1, status, labels } = {}) =>
      client.put(resource, {
        metadata: { ...ref(name), uid, generation, labels, creationTimestamp: new Date() },
        spec: { credentialsRef: { name: 'cloud' }, network: { name }, interval: '10m', ...spec },
        status,
      }),
    edit: (fields) =>
      update(({ metadata, spec }) => ({
        metadata: { ...metadata, generation: metadata.generation + 1 },
        spec: { ...spec, ...fields },
      })),
    reading(name) {
      const condition = read(name).status?.conditions?.[0];
      return condition?.status === 'True' ? 'True' : condition?.reason;
    },
  };
}

/** A running reconciler that has seen a check be created. */
async function withCheck(spec = {}, arrange = () => undefined) {
  const fixture = setUp();
  arrange(fixture);
  await fixture.start();
  // Past the first resync, so that the next is most of an interval away.
  await advance(1000);
  fixture.add(spec);
  await advance();
  return fixture;
}

describe('scheduling', () => {
  it('probes a ready check once an interval, and writes its status once', async () => {
    const { reading, probes, client, onProbe } = await withCheck();
    expect([reading(), probes()]).toEqual(['True', 1]);
    await advance(60 * MINUTE);
    expect(probes()).toBe(7);
    expect(onProbe).toHaveBeenCalledTimes(7);
    expect(client.statusWrites).toHaveLength(1);
    expect(client.events).toEqual([]);
  });

  it('backs off on a pending check, but sees it turn ready within a minute', async () => {
    const { cloud, reading, probes, client } = await withCheck({}, ({ cloud }) =>
      cloud.network.mockResolvedValue(pending('NetworkBuilding', 'it is on its way')),
    );
    await advance(2000);
    expect(probes()).toBeGreaterThan(1);
    await advance(10 * MINUTE);
    expect(probes()).toBeLessThan(40);
    cloud.network.mockResolvedValue(ready('up'));
    await advance(MINUTE);
    expect(reading()).toBe('True');
    expect(client.events.map(({ type }) => type)).toEqual(['Warning', 'Normal']);
  });

  it('leaves a throttled account alone for its Retry-After', async () => {
    const { reading, probes } = await withCheck({}, ({ cloud }) =>
      cloud.network.mockRejectedValueOnce(new ToyError(throttled(3 * MINUTE))),
    );
    await advance(3 * MINUTE - 1000);
    expect([reading(), probes()]).toEqual(['Throttled', 1]);
    await advance(2000);
    expect(reading()).toBe('True');
  });

  it('holds a ready verdict through an outage for the grace period, and no longer', async () => {
    const { cloud, reading } = await withCheck();
    const failed = new Promise((resolve) =>
      cloud.network.mockImplementation(async () => {
        resolve(Date.now());
        return unreachable('it answered 503');
      }),
    );
    await advance(10 * MINUTE);
    await advance((await failed) + GRACE - Date.now() - 100);
    expect(reading()).toBe('True');
    await advance(200);
    expect(reading()).toBe('CloudUnreachable');
  });

  it('as a new leader, probes a settled check at its resync and an edited one at once', async () => {
    const { add, start, cloud } = setUp();
    const moment = { generation: 1, now: Date.now(), graceMs: GRACE };
    const status = nextStatus(undefined, new Map([['NetworkReady', ready('up')]]), moment);
    add({}, { name: 'settled', status });
    add({}, { name: 'edited', status, generation: 2 });
    const probed = () => cloud.network.mock.calls.map(([{ name }]) => name);
    await start();
    expect(probed()).toEqual(['edited']);
    await advance(10 * MINUTE);
    expect(probed()).toContain('settled');
  });

  it('tells the probes of a moved check that it has been ready', async () => {
    const { add, start, cloud } = setUp();
    add({}, { labels: { 'bellwether.dev/provisioned': 'true' } });
    await start();
    expect(cloud.network.mock.calls[0][1].hasBeenReady).toBe(true);
  });

  it('counts the checks whose probes are late, until it catches up', async () => {
    const { add, start, cloud } = setUp({ cloudTimeout: 2 * MINUTE });
    cloud.network.mockImplementation(
      () => new Promise((done) => setTimeout(done, 100_000, ready('up'))),
    );
    add({ interval: '1m' }, { name: 'often' });
    add({ interval: '1m', suspend: true }, { name: 'suspended' });
    add({ interval: '1h' }, { name: 'rarely' });
    const reconciler = await start();
    await advance(50_000);
    expect(reconciler.countLate()).toBe(0);
    cloud.network.mockResolvedValue(ready('up'));
    await advance(20_000);
    expect(reconciler.countLate()).toBe(1);
    await advance(5 * MINUTE);
    expect(reconciler.countLate()).toBe(0);
  });

  it('lets an account that hangs hold up no other', async () => {
    const { add, start, putSecret, cloud, reading } = setUp();
    cloud.network.mockImplementation(async ({ name }) => (name === 'main' ? ready('up') : hang()));
    putSecret('slow', { user: 'b', password: 'battery-staple' });
    for (let n = 0; n < 50; n++) add({ credentialsRef: { name: 'slow' } }, { name: `slow-${n}` });
    add();
    await start();
    expect([reading('main'), reading('slow-0')]).toEqual(['True', undefined]);
  });

  it.each([
    ['suspended', ({ edit }) => edit({ suspend: true })],
    ['deleted', ({ client }) => client.remove(toyKind.resource, ref())],
    [
      'being deleted',
      ({ update }) =>
        update(({ metadata }) => ({ metadata: { ...metadata, deletionTimestamp: new Date() } })),
    ],
    ['no longer ours to lead', ({ context }) => context.stop()],
  ])('stops probing a check that is %s', async (_, change) => {
    const fixture = await withCheck();
    change(fixture);
    await advance(60 * MINUTE);
    expect([fixture.probes(), fixture.client.statusWrites.length]).toEqual([1, 1]);
  });
});

describe('trouble', () => {
  /** 200 ready checks of one account. `calls` counts the cloud's calls in that many minutes. */
  async function fleet() {
    const fixture = setUp();
    const names = Array.from({ length: 200 }, (_, n) => `check-${n}`);
    for (const name of names) fixture.add({}, { name });
    await fixture.start();
    await advance(MINUTE);
    async function calls(minutes) {
      const before = fixture.probes();
      await advance(minutes * MINUTE);
      return fixture.probes() - before;
    }
    const readings = () => [...new Set(names.map(fixture.reading))];
    return { ...fixture, calls, readings };
  }

  it.each([
    ['throttling', throttled(), 'Throttled', 0.5],
    // Once more for each check, at the end of its grace.
    ['an outage', unreachable('503'), 'CloudUnreachable', 1.4],
    ['a missing right', unauthorized('no'), 'Unauthorized', 1.4],
  ])(
    'such as %s does not multiply the calls, and ends for all at once',
    async (_, finding, reason, most) => {
      const { cloud, calls, readings } = await fleet();
      const calm = await calls(30);
      cloud.network.mockRejectedValue(new ToyError(finding));
      expect(await calls(30)).toBeLessThan(most * calm);
      expect(readings()).toEqual([reason]);
      cloud.network.mockResolvedValue(ready('up'));
      await advance(2 * MINUTE);
      expect(readings()).toEqual(['True']);
    },
  );

  it.each([
    [10, 1.7],
    [3, 2],
  ])('that spares one call in %i does not multiply the calls', async (oneIn, most) => {
    const { cloud, calls } = await fleet();
    const calm = await calls(30);
    let count = 0;
    cloud.network.mockImplementation(async () =>
      ++count % oneIn === 0 ? ready('up') : unreachable('503'),
    );
    expect(await calls(30)).toBeLessThan(most * calm);
  });

  it('with a Secret that is only annotated costs no probe', async () => {
    const { putSecret, calls } = await fleet();
    putSecret('cloud', { user: 'a', password: 'correct-horse' });
    expect(await calls(0.5)).toBeLessThanOrEqual(20);
  });

  it('with a Secret that has changed lets a new check go first', async () => {
    const { putSecret, add, reading, calls } = await fleet();
    putSecret('cloud', { user: 'a', password: 'battery-staple' });
    await advance(100);
    add();
    await advance(1000);
    expect(reading()).toBe('True');
    expect(await calls(0.5)).toBeGreaterThan(150);
  });

  it('with a status that is refused retries only the write, ever more slowly', async () => {
    const refuse = vi.fn(() => {
      throw new ApiError(422, 'denied by a policy');
    });
    const { probes, client, reading } = await withCheck({}, ({ client }) => {
      client.beforeStatusWrite = refuse;
    });
    await advance(9 * MINUTE);
    expect(probes()).toBe(1);
    expect(refuse.mock.calls.length).toBeLessThan(13);
    client.beforeStatusWrite = () => undefined;
    await advance(5 * MINUTE);
    expect(reading()).toBe('True');
  });

  it('with another writer backs off, and names it', async () => {
    const { update, reading, client, probes, context } = await withCheck();
    const managedFields = [{ manager: 'bellwether --selector=b', subresource: 'status' }];
    for (let tick = 0; tick < 400; tick++) {
      if (reading())
        update(({ metadata }) => ({ metadata: { ...metadata, managedFields }, status: {} }));
      await advance(50);
    }
    expect([probes(), client.statusWrites.length]).toEqual([1, 6]);
    expect(context.logs.filter(({ level }) => level > 30)).toMatchObject([
      { msg: expect.stringContaining('"bellwether --selector=b"') },
    ]);
  });

  it('with another writer just before a resync leaves the write to that resync', async () => {
    const { update, reading, probes } = await withCheck();
    await advance(10 * MINUTE - 5000);
    update(() => ({ status: {} }));
    await advance();
    expect([reading(), probes()]).toEqual([undefined, 1]);
    await advance(5000);
    expect([reading(), probes()]).toEqual(['True', 2]);
  });

  it('at a cold start of many accounts is spared by a bound across them', async () => {
    const { add, start, putSecret, cloud, probes, reading } = setUp();
    cloud.network.mockImplementation(
      () => new Promise((done) => setTimeout(done, 1000, ready('up'))),
    );
    for (let n = 0; n < 200; n++) {
      putSecret(`s${n}`, { user: `u${n}`, password: 'correct-horse' });
      add({ credentialsRef: { name: `s${n}` } }, { name: `c${n}` });
    }
    await start();
    expect(probes()).toBe(64);
    await advance(4100);
    expect(reading('c199')).toBe('True');
  });
});

describe('a change', () => {
  it('of the spec cancels the probe in flight, and only the new spec is reported', async () => {
    const { edit, client } = await withCheck({}, ({ cloud }) =>
      cloud.network.mockImplementationOnce(hang),
    );
    edit({ network: { name: 'other' } });
    await advance();
    expect(client.statusWrites).toMatchObject([{ observedGeneration: 2, phase: 'Provisioned' }]);
  });

  it('of the UID is a new check, even at the same generation', async () => {
    const { add, reading } = await withCheck({}, ({ cloud }) =>
      cloud.network.mockImplementationOnce(hang),
    );
    add({}, { uid: 'second' });
    await advance();
    expect(reading()).toBe('True');
  });

  it('of a label costs no probe, and one of the status is undone', async () => {
    const { update, probes, reading } = await withCheck();
    update(({ metadata }) => ({ metadata: { ...metadata, labels: { shard: 'a' } } }));
    await advance();
    expect(probes()).toBe(1);
    update(() => ({ status: undefined }));
    await advance();
    expect(reading()).toBe('True');
  });

  it('of the Secret retries a rejected password at once, even if it is the same', async () => {
    const { putSecret, reading, read } = await withCheck({}, ({ provider }) =>
      provider.signIn.mockRejectedValueOnce(new ToyError(unauthenticated('no'))),
    );
    expect(reading()).toBe('Unauthenticated');
    putSecret('cloud', { user: 'a', password: 'correct-horse' });
    await advance();
    expect(reading()).toBe('True');
    expect(read().status).not.toHaveProperty('failureReason');
  });
});

it.each([
  ['InvalidSpec', { servers: { ids: ['wrong'] } }],
  ['CredentialsNotFound', { credentialsRef: { name: 'absent' } }],
  ['AmbientCredentialsNotAllowed', { credentialsRef: undefined }],
])('reports %s without calling the cloud', async (reason, spec) => {
  const { reading, provider } = await withCheck(spec);
  expect(reading()).toBe(reason);
  expect(provider.signIn).not.toHaveBeenCalled();
});

describe('a status write', () => {
  it('that conflicts with a new label is repeated, and is no error', async () => {
    const { reading, context } = await withCheck({}, ({ client, update }) => {
      client.beforeStatusWrite = vi
        .fn()
        .mockImplementationOnce(() =>
          update(({ metadata }) => ({ metadata: { ...metadata, labels: { shard: 'a' } } })),
        );
    });
    expect(reading()).toBe('True');
    expect(context.logs.filter(({ level }) => level > 30)).toEqual([]);
  });

  it('that conflicts with a new spec is dropped', async () => {
    const { client } = await withCheck({}, ({ client, edit }) => {
      client.beforeStatusWrite = vi.fn().mockImplementationOnce(() => edit({ interval: '1h' }));
    });
    expect(client.statusWrites).toMatchObject([{ observedGeneration: 2 }]);
  });

  it('that fails is retried', async () => {
    const { reading } = await withCheck({}, ({ client }) => {
      client.beforeStatusWrite = vi.fn().mockImplementationOnce(() => {
        throw new ApiError(500, 'etcd is down');
      });
    });
    expect(reading()).toBeUndefined();
    await advance(1000);
    expect(reading()).toBe('True');
  });

  it('is not made once the Lease has run out', async () => {
    const { client, probes } = await withCheck({}, ({ leader }) =>
      leader.mayWrite.mockReturnValue(false),
    );
    expect(probes()).toBe(1);
    expect(client.statusWrites).toEqual([]);
  });
});
