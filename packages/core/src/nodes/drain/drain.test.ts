import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { testContext } from '../../../test/context.ts';
import { FakeClient } from '../../../test/fake-client.ts';
import { ApiError } from '../../kube/api-error.ts';
import { sleep } from '../../util/clock.ts';
import { TimeoutError } from '../../util/timeout.ts';
import { nodeSchema } from '../node.ts';
import { Drain } from './drain.ts';
import { pods } from './pods.ts';

beforeEach(() => void vi.useFakeTimers({ now: 1_900_000_000_000 }));
afterEach(() => void vi.useRealTimers());

const seconds = (count) => vi.advanceTimersByTimeAsync(count * 1000);
const critical = { spec: { priority: 2_000_000_000 } };

/**
 * One node's pods behind an API server. A pod's label `budget` names its disruption budget. Of two
 * evictions under one budget at once, the second waits half a second, as in the real server.
 */
function cluster({
  latencyMs = 10,
  budgets = {},
  mayWatch = true,
  hangs = false,
  unknownForMs = 0,
} = {}) {
  const context = testContext();
  const client = new FakeClient();
  const startedAt = Date.now();
  const wait = (ms) => sleep(context.clock, ms, context.signal);
  const seen = { requests: [], steps: [], collisions: 0, mostAtOnce: 0 };
  const busyBudgets = new Set();
  let inFlight = 0;

  async function handle(verb, path, { gracePeriodSeconds }) {
    const [, namespace, name] = /namespaces\/([^/]+)\/pods\/([^/]+)/.exec(path);
    const request = { verb, name, at: (Date.now() - startedAt) / 1000, gracePeriodSeconds };
    seen.requests.push(request);
    if (hangs && verb === 'evict')
      return wait(10_000).then(() => Promise.reject(new TimeoutError(1)));
    if (Date.now() < startedAt + unknownForMs) throw new ApiError(404, 'not found');
    const pod = client.read(pods, { namespace, name });
    const budget = verb === 'evict' ? pod.metadata.labels?.budget : undefined;
    seen.mostAtOnce = Math.max(seen.mostAtOnce, ++inFlight);
    while (budget && busyBudgets.has(budget)) await wait(500, seen.collisions++);
    busyBudgets.add(budget);
    await wait(latencyMs);
    busyBudgets.delete(budget);
    inFlight--;
    if (budget && budgets[budget] <= 0) {
      const cause = `The disruption budget ${budget} needs 1 healthy pods and has 1 currently`;
      throw new ApiError(429, 'Cannot evict pod', [cause]);
    }
    if (budget) budgets[budget]--;
    request.isAccepted = true;
    const grace = gracePeriodSeconds ?? pod.spec.terminationGracePeriodSeconds ?? 30;
    const deletionTimestamp = new Date(Date.now() + grace * 1000).toISOString();
    const metadata = { ...pod.metadata, deletionTimestamp, deletionGracePeriodSeconds: grace };
    client.put(pods, { ...pod, metadata });
  }
  client.create = (path, { deleteOptions }) => handle('evict', path, deleteOptions);
  client.delete = (path, options) => handle('delete', path, options);
  if (!mayWatch) client.stream = () => Promise.reject(new ApiError(403, 'forbidden'));

  const step = (_node, name) => seen.steps.push(name);
  const reporter = { step, podStep: (node, _pod, name) => () => step(node, name) };
  const notice = (leftSeconds) => ({
    kind: 'termination',
    since: Date.now(),
    deadline: leftSeconds === undefined ? undefined : Date.now() + leftSeconds * 1000,
  });
  return {
    seen,
    budgets,
    notice,
    logs: context.logs,
    accepted: () => seen.requests.filter(({ isAccepted }) => isAccepted),
    add(name, { namespace = 'n', spec = {}, ...metadata } = {}) {
      client.put(pods, { metadata: { namespace, name, uid: name, ...metadata }, spec });
    },
    finish: (name) => client.remove(pods, { namespace: 'n', name }),
    drain(leftSeconds, { conditions = [], unschedulable = true, ...flags } = {}) {
      const metadata = { name: 'node', uid: 'u', resourceVersion: '1' };
      const node = nodeSchema.parse({ metadata, spec: { unschedulable }, status: { conditions } });
      const parts = {
        actionClient: client,
        reporter,
        ownPod: '',
        flags: { drainDelay: 0, ...flags },
      };
      const target = { node, notices: [notice(leftSeconds)] };
      const drain = new Drain(parts, target, { ...context, mayWrite: () => true }, () => undefined);
      return Object.assign(drain, { node, notices: target.notices });
    },
  };
}

function filled(count, podAt, options) {
  const node = cluster(options);
  for (let index = 0; index < count; index++) node.add(`pod-${index}`, podAt(index));
  return node;
}
const underBudget = () => ({ labels: { budget: 'web' } });

describe('concurrency', () => {
  it('is one under one budget, which is the fastest', async () => {
    const node = filled(110, underBudget, { budgets: { web: 110 } });
    node.drain(120);
    await seconds(1.15);
    expect([node.accepted().length, node.seen.collisions]).toEqual([110, 0]);
  });

  it('goes back to one for good after a collision', async () => {
    const node = filled(250, underBudget, { budgets: { web: 250 }, latencyMs: 100 });
    node.drain(30);
    await seconds(26);
    expect(node.accepted()).toHaveLength(250);
    expect(node.seen.collisions).toBeLessThan(10);
  });

  it('grows where answers are slow and nothing collides', async () => {
    const node = filled(250, () => ({}), { latencyMs: 200 });
    node.drain(30);
    await seconds(10);
    expect([node.accepted().length, node.seen.mostAtOnce]).toEqual([250, 16]);
  });

  it('is bounded across namespaces', async () => {
    const node = filled(64, (index) => ({ namespace: `n${index}` }));
    node.drain(30);
    await seconds(0.1);
    expect([node.accepted().length, node.seen.mostAtOnce]).toEqual([64, 16]);
  });
});

describe('a budget that refuses', () => {
  it('is asked with one pod at a time, and with all as soon as it gives way', async () => {
    const node = filled(250, underBudget, { budgets: { web: 0 } });
    const drain = node.drain(120);
    await seconds(60);
    expect(node.seen.requests.length).toBeLessThan(275);
    expect(drain.state.message).toMatch(
      /Pods left: 250\. Held by disruption budget n\/web: n\/pod-0,/,
    );

    node.budgets.web = 250;
    await seconds(8);
    expect(node.accepted()).toHaveLength(250);
  });

  it('holds up no other budget', async () => {
    const node = filled(50, underBudget, { budgets: { web: 0, db: 0 } });
    node.add('db', { labels: { budget: 'db' } });
    node.drain(120);
    await seconds(20);
    node.budgets.db = 1;
    await seconds(5.1);
    expect(node.accepted()).toMatchObject([{ name: 'db' }]);
  });

  it('is asked a last time at the deadline, and never overridden unasked', async () => {
    const node = filled(1, underBudget, { budgets: { web: 0 } });
    const drain = node.drain(30);
    await seconds(300);
    expect(node.seen.requests.at(-1)).toMatchObject({ verb: 'evict', at: 30 });
    expect(drain.state.reason).toBe('DeadlineMissed');
    expect(node.seen.steps).toEqual(['DrainStarted', 'EvictionRefused', 'DrainIncomplete']);
  });

  it('has missed no deadline of a later notice, from the moment that it comes', async () => {
    const node = filled(1, underBudget, { budgets: { web: 0 } });
    const drain = node.drain(10);
    await seconds(10.5);
    expect(drain.state.reason).toBe('DeadlineMissed');
    drain.update({ node: drain.node, notices: [...drain.notices, node.notice(120)] });
    expect(drain.state.reason).toBe('EvictingPods');
  });

  it('is asked again for a later notice', async () => {
    const node = filled(1, underBudget, { budgets: { web: 0 } });
    const drain = node.drain(10);
    await seconds(20);
    node.budgets.web = 1;
    drain.update({ node: drain.node, notices: [...drain.notices, node.notice(120)] });
    await seconds(1);
    expect([node.accepted().length, drain.state.reason]).toEqual([1, 'EvictingPods']);
  });
});

describe('--delete-at-deadline', () => {
  it.each([
    ['a budget refuses', { budgets: { web: 0 } }],
    ['evictions get no answer', { hangs: true }],
  ])('deletes two seconds before it if %s', async (_, options) => {
    const node = filled(40, underBudget, options);
    node.drain(30, { deleteAtDeadline: true });
    await seconds(27.9);
    expect(node.accepted()).toEqual([]);
    await seconds(0.5);
    expect(node.accepted().map(({ verb }) => verb)).toEqual(Array(40).fill('delete'));
  });
});

describe('a critical pod', () => {
  const withStorage = (options) => {
    const node = cluster(options);
    node.add('storage', critical);
    node.add('web', underBudget());
    return node;
  };
  const timeOfStorage = (node) => node.accepted().find(({ name }) => name === 'storage')?.at;

  it('leaves when the others are gone', async () => {
    const node = withStorage();
    node.drain(120);
    await seconds(10);
    node.finish('web');
    await seconds(1);
    expect(timeOfStorage(node)).toBeCloseTo(10, 1);
  });

  it.each([
    [120, 88],
    [30, 15],
  ])('with %i s left waits no longer than %i s', async (left, at) => {
    const node = withStorage({ budgets: { web: 0 } });
    node.drain(left);
    await seconds(left);
    expect(timeOfStorage(node)).toBeCloseTo(at, 1);
  });

  it('does not wait for good on a machine that is off', async () => {
    const node = withStorage();
    node.drain(undefined);
    await seconds(60);
    expect(timeOfStorage(node)).toBeCloseTo(40, 1);
  });
});

describe('a drain', () => {
  it('caps the longest grace period that there is, and skips what asks for it', async () => {
    const node = cluster();
    node.add('forever', { spec: { terminationGracePeriodSeconds: 2 ** 63 } });
    node.add('skipped', { labels: { 'cluster.x-k8s.io/drain': 'skip' } });
    node.drain(120);
    await seconds(5);
    expect(node.seen.requests).toMatchObject([{ name: 'forever', gracePeriodSeconds: 120 }]);
  });

  it('names a pod that it cannot read, and moves the rest', async () => {
    const node = cluster();
    node.add('odd', { spec: { tolerations: 'all' } });
    node.add('web');
    node.drain(120);
    await seconds(1);
    expect(node.accepted()).toMatchObject([{ name: 'web' }]);
    expect(node.logs).toMatchObject([{ msg: expect.stringContaining('n/odd') }]);
  });

  it.each([true, false])('evicts a pod that is bound late; may watch: %s', async (mayWatch) => {
    const node = cluster({ mayWatch });
    const drain = node.drain(120);
    await seconds(5);
    expect(drain.state.reason).toBe('PodsEvicted');
    node.add('late');
    node.add('tolerant', { spec: { tolerations: [{ operator: 'Exists' }] } });
    await seconds(5);
    expect(node.accepted()).toMatchObject([{ name: 'late' }]);
    expect(drain.state.reason).toBe('EvictingPods');
    node.finish('late');
    await seconds(5);
    expect(drain.state.reason).toBe('PodsEvicted');
  });

  it('evicts for a termination a pod that an earlier notice let stay', async () => {
    const node = cluster();
    const drain = node.drain();
    const rebalance = { ...node.notice(), kind: 'rebalance' };
    drain.update({ node: drain.node, notices: [rebalance] });
    await seconds(1);
    node.add('tolerant', { spec: { tolerations: [{ operator: 'Exists' }] } });
    await seconds(1);
    expect(node.accepted()).toEqual([]);
    drain.update({ node: drain.node, notices: [rebalance, node.notice(120)] });
    await seconds(1);
    expect(node.accepted()).toMatchObject([{ name: 'tolerant' }]);
  });

  it('asks again, with no warning, for a pod that admission has not seen yet', async () => {
    const node = filled(1, () => ({}), { unknownForMs: 100 });
    node.drain(120);
    await seconds(1);
    expect(node.accepted()).toHaveLength(1);
    expect(node.seen.steps).not.toContain('EvictionRefused');
  });

  it('evicts no newcomer from a node that could not be cordoned', async () => {
    const node = filled(1, () => ({}));
    node.drain(120, { unschedulable: false });
    await seconds(1);
    node.add('replacement');
    await seconds(10);
    expect(node.accepted()).toMatchObject([{ name: 'pod-0' }]);
  });

  it('with no time left still gives every pod a second', async () => {
    const node = filled(30, () => ({}));
    const drain = node.drain(-5, { drainDelay: 60_000 });
    await seconds(1);
    expect(node.accepted().map((one) => one.gracePeriodSeconds)).toEqual(Array(30).fill(1));
    expect(drain.state.reason).toBe('DeadlineMissed');
  });

  it('stays drained under a new leader, whatever --drain-delay says', async () => {
    const conditions = [{ type: 'DrainInProgress', status: 'False', reason: 'PodsEvicted' }];
    const drain = cluster().drain(undefined, { drainDelay: 30_000, conditions });
    await seconds(0.1);
    expect(drain.state.reason).toBe('PodsEvicted');
  });

  it('with no deadline ends at --drain-timeout, which a restart does not begin again', async () => {
    const node = filled(1, underBudget, { budgets: { web: 0 } });
    const first = node.drain(undefined, { drainTimeout: 60_000 });
    const lastTransitionTime = new Date().toISOString();
    await seconds(40);
    first.stop();
    const shown = { type: 'DrainInProgress', status: 'True', reason: 'EvictingPods' };
    const conditions = [{ ...shown, lastTransitionTime }];
    const second = node.drain(undefined, { drainTimeout: 60_000, conditions });
    second.update({ node: second.node, notices: first.notices });
    await seconds(19);
    expect(second.state.reason).toBe('EvictingPods');
    await seconds(2);
    expect(second.state.reason).toBe('DeadlineMissed');
  });
});
