import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { toyKind } from '../../test/toy-kind.ts';
import { hang, toyAccess, ToyError } from '../../test/toy-provider.ts';
import { degraded, ready, unauthenticated, unauthorized } from '../status/finding.ts';
import { nextStatus } from '../status/next-status.ts';
import { TimeoutError } from '../util/timeout.ts';
import { Prober } from './prober.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const spec = { interval: '100s', network: { name: 'net' } };
const bothSections = { spec: { ...spec, servers: { ids: ['s-1'] } } };

const statusOf = (finding) =>
  nextStatus(undefined, new Map([['NetworkReady', finding]]), {
    generation: 1,
    now: Date.now(),
    graceMs: 0,
  });

function setUp() {
  const parts = toyAccess();
  const { provider, access, context } = parts;
  const prober = new Prober(toyKind, provider, access, context.clock);
  const credentials = { user: 'a', password: 'correct-horse' };
  const probe = async (subject = {}, signal = context.signal) =>
    Object.fromEntries(
      await prober.probe(
        { spec, credentials, account: 'a', ageMs: 0, ...subject },
        { log: context.log, signal, urgent: false },
      ),
    );
  const sessionsUsed = () => parts.cloud.network.mock.calls.map(([, { session }]) => session);
  return { ...parts, probe, sessionsUsed };
}

it("probes the spec's sections alone, and tells each probe the check's history", async () => {
  const { probe, cloud } = setUp();
  expect(Object.keys(await probe())).toEqual(['NetworkReady']);
  await probe({ status: statusOf(ready('up')), ageMs: 7 });
  expect(cloud.network.mock.calls).toMatchObject([
    [spec.network, { spec, hasBeenReady: false, ageMs: 0 }],
    [spec.network, { spec, hasBeenReady: true, ageMs: 7 }],
  ]);
});

it('probes sections concurrently on one sign-in, and one that hangs spoils no other', async () => {
  const { probe, cloud, provider } = setUp();
  cloud.network.mockImplementation(hang);
  const findings = probe(bothSections);
  await vi.advanceTimersByTimeAsync(1);
  expect(cloud.servers).toHaveBeenCalledOnce();
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await findings).toMatchObject({
    NetworkReady: {
      outcome: 'unreachable',
      message: expect.stringMatching(/^Could not read the network: /),
    },
    ServersReady: { outcome: 'ready' },
  });
  expect(provider.signIn).toHaveBeenCalledOnce();
});

it('keeps the password and the token out of a finding', async () => {
  const { probe, cloud } = setUp();
  const said = 'denied correct-horse with token-number-1';
  cloud.network.mockResolvedValue(degraded('NetworkDown', 'it is down', { said }));
  const text = JSON.stringify(await probe());
  expect(text).toContain('denied');
  expect(text).not.toMatch(/correct-horse|token-number-1/);
});

describe.each([unauthenticated('no'), unauthorized('no')])('$reason', (refusal) => {
  it('is dropped if a fresh sign-in cures it', async () => {
    const { probe, cloud, sessionsUsed } = setUp();
    await probe();
    await vi.advanceTimersByTimeAsync(1000);
    cloud.network.mockRejectedValueOnce(new ToyError(refusal));
    expect((await probe()).NetworkReady.outcome).toBe('ready');
    expect(sessionsUsed()).toEqual([1, 1, 2]);
  });

  it('is confirmed once, and not again while the status shows it', async () => {
    const { probe, cloud, sessionsUsed } = setUp();
    await probe();
    await vi.advanceTimersByTimeAsync(1000);
    cloud.network.mockRejectedValue(new ToyError(refusal));
    const { NetworkReady } = await probe();
    expect(NetworkReady).toMatchObject({ outcome: 'terminal', reason: refusal.reason });
    expect(sessionsUsed()).toEqual([1, 1, 2]);
    await probe({ status: statusOf(NetworkReady) });
    expect(sessionsUsed()).toEqual([1, 1, 2, 2]);
  });
});

it('gives a failed check a token newer than its last probe, and at most 30 seconds old', async () => {
  const { probe, sessionsUsed } = setUp();
  const status = statusOf(unauthorized('no'));
  await probe();
  await vi.advanceTimersByTimeAsync(29_000);
  await probe({ status });
  await vi.advanceTimersByTimeAsync(2000);
  await probe({ status: statusOf(ready('up')) });
  await probe({ status });
  await vi.advanceTimersByTimeAsync(2000);
  await probe({ status, lastProbeAt: performance.now() - 1000 });
  expect(sessionsUsed()).toEqual([1, 1, 1, 2, 3]);
});

it('tries a rejected password again early only if its Secret has changed', async () => {
  const { probe, provider } = setUp();
  provider.signIn.mockRejectedValueOnce(new ToyError(unauthenticated('no')));
  await probe();
  await vi.advanceTimersByTimeAsync(1000);
  expect((await probe()).NetworkReady.reason).toBe('Unauthenticated');
  expect((await probe({ secretTouchedAt: performance.now() })).NetworkReady.outcome).toBe('ready');
});

it.each([
  ['is recent', 9000, -1, 1],
  ['is older than a tenth of the interval', 11_000, -1, 2],
  ["is older than the check's last probe", 9000, 5000, 2],
])("with another check's list that %s", async (_, waitMs, lastProbeMs, lists) => {
  const { probe, provider } = setUp();
  const fetch = vi.fn(async () => new Map(['net', 'other'].map((id) => [id, ready('up')])));
  const batch = { maxIds: 10, fetch };
  provider.probes.network.run = async ({ name }, { together }) =>
    (await together(batch, [name])).get(name);
  const lastProbeAt = performance.now() + lastProbeMs;
  await Promise.all([probe(), vi.advanceTimersByTimeAsync(waitMs)]);
  await Promise.all([probe({ lastProbeAt }), vi.advanceTimersByTimeAsync(1000)]);
  expect(fetch).toHaveBeenCalledTimes(lists);
});

it('rejects if the reconcile is cancelled, but reports one that times out', async () => {
  const { probe, cloud } = setUp();
  cloud.network.mockImplementation(hang);
  async function abortedWith(reason) {
    const reconcile = new AbortController();
    setTimeout(() => reconcile.abort(reason), 1);
    return (await Promise.all([probe({}, reconcile.signal), vi.advanceTimersByTimeAsync(1)]))[0];
  }
  await expect(abortedWith(new Error('edited'))).rejects.toThrow('edited');
  expect((await abortedWith(new TimeoutError(1))).NetworkReady).toMatchObject({
    outcome: 'unreachable',
    reason: 'ProbeTimedOut',
  });
});
