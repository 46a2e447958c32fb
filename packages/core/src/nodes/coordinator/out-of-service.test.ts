import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { testContext } from '../../../test/context.ts';
import { Metrics } from '../../runtime/metrics.ts';
import { Poller } from '../../runtime/poller.ts';
import { nodeSchema } from '../model/node.ts';
import { outOfServiceTaint } from '../model/taints.ts';
import { inFreshBatches, outOfServiceChange, OutOfServiceReconciler } from './out-of-service.ts';

it.each([
  ['a call for each machine, at 5 a second', (count) => count * 200, 40],
  ['one call for all', () => 200, 10],
])('gets fresh reads of 200 machines from a cloud that takes %s', async (_, costMs, most) => {
  let now = 0;
  const machines = Array.from({ length: 200 }, (_, index) => index);
  const batches = [];
  await inFreshBatches(machines, { elapsed: () => now }, async (batch) => {
    now += costMs(batch.length);
    batches.push(batch);
  });
  expect(batches.flat()).toEqual(machines);
  expect(batches.length).toBeLessThanOrEqual(most);
  expect(Math.max(...batches.map(({ length }) => costMs(length)))).toBeLessThan(5000);
});

const taints = [outOfServiceTaint];
const ours = { taints, isOutOfService: true };

it.each([
  ['off, and not Ready', 'off', { ready: 'Unknown' }, 'set'],
  ['off, but Ready', 'off', { isTerminating: true }, undefined],
  ['gone, and not Ready', 'gone', { ready: 'False' }, 'set'],
  ['gone, and marked while it reads Ready', 'gone', { isTerminating: true }, 'set'],
  ['gone, tainted, and still reads Ready', undefined, { ...ours, isTerminating: true }, undefined],
  ['going', 'going', { ready: 'False', isTerminating: true }, undefined],
  ['of unknown state', undefined, { ready: 'Unknown' }, undefined],
  ['started', 'on', { ...ours, ready: 'Unknown', isTerminating: true }, 'remove'],
  ['Ready again', undefined, ours, 'remove'],
  ['started, and tainted by a person', 'on', { taints }, undefined],
])('the taint of a machine that is %s', (_, power, given, change) => {
  const { ready = 'True', isTerminating = false, ...more } = given;
  const node = { status: { conditions: [{ type: 'Ready', status: ready }] }, ...more };
  expect(outOfServiceChange(node, power, isTerminating)).toBe(change);
});

describe('the reconciler', () => {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());
  const seconds = (count) => vi.advanceTimersByTimeAsync(count * 1000);

  /** One Node, with a termination notice, whose machine is as `cloud.power` says. */
  async function start() {
    const cloud = { power: 'on', calls: 0 };
    const stored = { metadata: { name: 'a', uid: 'u', resourceVersion: '1' }, spec: {} };
    const listeners = [];
    let node;
    const change = ({ metadata, ...more }) => {
      const resourceVersion = String(Number(stored.metadata.resourceVersion) + 1);
      const annotations = Object.entries({ ...metadata?.annotations }).filter(([, text]) => text);
      if (metadata) stored.metadata.annotations = Object.fromEntries(annotations);
      Object.assign(stored, more).metadata.resourceVersion = resourceVersion;
      const before = node;
      node = { ...nodeSchema.parse(stored), notices: [] };
      for (const listener of listeners) listener('a', { before, after: node });
      return structuredClone(stored);
    };
    const setReady = (status) => change({ status: { conditions: [{ type: 'Ready', status }] } });
    setReady('True');
    const metrics = new Metrics();
    const parts = {
      flags: {},
      metrics,
      poller: new Poller(metrics),
      reporter: { step: vi.fn() },
      actionClient: { patch: async (_path, _type, patch) => change(patch) },
      nodes: {
        get: () => node,
        entries: () => [['a', node]],
        onChange: (_, listener) => listeners.push(listener),
        refresh: vi.fn(),
      },
    };
    const cluster = { machineOf: () => 'm', machine: () => ({ hasOthersTermination: true }) };
    const leader = { ...testContext(), mayWrite: () => true };
    void new OutOfServiceReconciler(parts, cluster, leader).run(async () => {
      cloud.calls++;
      if (!cloud.power) throw new Error('throttled');
      return new Map([['m', cloud.power]]);
    });
    await seconds(1);
    return { cloud, setReady, isTainted: () => node.taints?.length === 1 };
  }

  it('taints within a quarter of a second of the end of a machine that was going', async () => {
    const { cloud, setReady, isTainted } = await start();
    cloud.power = 'going';
    setReady('False');
    await seconds(42.1);
    expect(isTainted()).toBe(false);
    cloud.power = 'gone';
    await seconds(0.26);
    expect(isTainted()).toBe(true);
  });

  it.for([
    ['never ends', 'going', 300],
    ['cannot be asked about', undefined, 1],
  ])('goes back to its slow pace for a machine that %s', async ([, power, afterSeconds]) => {
    const { cloud, setReady } = await start();
    cloud.power = power;
    setReady('False');
    await seconds(afterSeconds + 1);
    cloud.calls = 0;
    await seconds(100);
    expect(cloud.calls).toBe(10);
  });

  it('lifts its taint from a Node that turns Ready, though the cloud does not answer', async () => {
    const { cloud, setReady, isTainted } = await start();
    cloud.power = 'off';
    setReady('Unknown');
    await seconds(0.1);
    expect(isTainted()).toBe(true);
    cloud.power = undefined;
    await seconds(30);
    setReady('True');
    await seconds(0.1);
    expect(isTainted()).toBe(false);
  });
});
