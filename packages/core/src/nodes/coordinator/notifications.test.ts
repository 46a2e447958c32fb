import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { testContext } from '../../../test/context.ts';
import { Metrics } from '../../runtime/metrics.ts';
import { nodeSchema } from '../model/node.ts';
import { Announcer } from './announcer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const condition = (type, status, reason, message = '') => ({ type, status, reason, message });
const terminating = (message) => condition('Terminating', 'True', 'TerminationRequested', message);
const withdrawn = condition('Terminating', 'False', 'NoticeWithdrawn');
const reboot = (message) => condition('MaintenanceScheduled', 'True', 'Reboot', message);
const uncordoned = condition('DrainInProgress', 'False', 'Uncordoned');
const verdict = (reason) => ({ verdict: { reason, message: 'Over.', at: 2 } });

/** One Node, and leaders that announce it one after another. */
function cluster({ pods = [] } = {}) {
  const metadata = { name: 'a', uid: 'u', resourceVersion: '1', annotations: {} };
  const json = { metadata: { ...metadata, labels: { 'topology.kubernetes.io/zone': 'z1' } } };
  const listeners = new Set();
  const changed = () => listeners.forEach((listener) => listener('a'));
  const nodes = {
    get: () => nodeSchema.parse(json),
    entries: () => [['a', nodes.get()]],
    refresh: changed,
    onChange(signal, listener) {
      listeners.add(listener);
      signal.addEventListener('abort', () => listeners.delete(listener));
    },
  };
  const annotate = (more) => {
    const all = Object.entries({ ...json.metadata.annotations, ...more });
    json.metadata.annotations = Object.fromEntries(all.filter(([, text]) => text !== null));
    return json;
  };
  const actionClient = { patch: async (_, __, patch) => annotate(patch.metadata.annotations) };
  const sent = [];
  return {
    json,
    sent,
    types: () => sent.splice(0).map(({ type }) => type),
    lead({ delivers = () => true, covers = () => true } = {}) {
      const context = { ...testContext(), mayWrite: () => true };
      const send = (notification, onDone) => {
        sent.push(notification);
        setTimeout(() => onDone?.(delivers()), 100);
      };
      const terms = { notifier: { send }, view: { podsOn: () => pods }, covers };
      const parts = { nodes, actionClient, metrics: new Metrics() };
      return { ...context, announcer: new Announcer(parts, terms, context) };
    },
    async show(conditions, drain) {
      const begun = { drainer: 'agent', kind: 'planned', notices: [], since: 1 };
      const record = { ...begun, progress: { at: 1, steps: 0 }, moved: [], cutShort: [], ...drain };
      annotate({ 'bellwether.dev/drain-state': drain ? JSON.stringify(record) : null });
      json.status = { conditions };
      changed();
      await vi.advanceTimersByTimeAsync(150);
    },
  };
}

it.each([
  ['a termination', [[]], [[terminating()]], ['node.terminating']],
  ['a termination in other words', [[terminating('a')]], [[terminating('b')]], []],
  ["another program's Terminating", [[]], [[condition('Terminating', 'True', 'Other')]], []],
  ['a withdrawal', [[terminating()]], [[withdrawn]], ['node.withdrawn']],
  ['an old withdrawal', [[]], [[withdrawn]], []],
  ['maintenance with a new date', [[reboot('1 May')]], [[reboot('2 May')]], ['node.maintenance']],
  ['a drain that starts', [[]], [[], {}], []],
  ['a drain that ends', [[], {}], [[], verdict('Drained')], ['drain.finished']],
  ['a drain with downtime', [[], {}], [[], verdict('DrainCausedDowntime')], ['drain.failed']],
  ['a missed deadline', [[], {}], [[], verdict('DrainIncomplete')], ['drain.failed']],
  ['a drain that is stuck', [[], {}], [[], { blocked: 'Held.' }], ['drain.blocked']],
  ['stuck in other words', [[], { blocked: 'a' }], [[], { blocked: 'b' }], []],
  ['an uncordon in mid-drain', [[], {}], [[uncordoned], {}], ['drain.stopped']],
  ['an uncordon afterwards', [[], verdict('Drained')], [[uncordoned], verdict('Drained')], []],
])('%s is told the same, whether or not anyone leads as it happens', async (_, from, to, types) => {
  for (const isLed of [true, false]) {
    const node = cluster();
    const first = node.lead();
    await node.show(...from);
    node.types();
    if (!isLed) first.stop();
    await node.show(...to);
    first.stop();
    node.lead();
    expect(node.types()).toEqual(types);
  }
});

it('tells once of each kind of block', async () => {
  const node = cluster();
  node.lead();
  const sent = [];
  for (const blocked of [
    'Pod a is not ready.',
    'Pod b is not ready.',
    'Pod c cannot be scheduled: no cpu.',
  ]) {
    await node.show([], { blocked });
    await node.show([], {});
    sent.push(node.types());
  }
  expect(sent).toEqual([['drain.blocked'], [], ['drain.blocked']]);
});

it('sends again what was given up, and notes nothing until it is through', async () => {
  const node = cluster();
  let isUp = false;
  node.lead({ delivers: () => isUp });
  await node.show([terminating()]);
  expect(node.json.metadata.annotations).toEqual({});
  isUp = true;
  await vi.advanceTimersByTimeAsync(1000);
  expect(node.types()).toEqual(['node.terminating', 'node.terminating']);

  await node.show([withdrawn]);
  expect([node.types(), node.json.metadata.annotations]).toEqual([['node.withdrawn'], {}]);
});

it('names the zone and the workloads', async () => {
  const pods = [{ workload: 'Deployment shop/web' }, { workload: 'DaemonSet x/y', isPinned: true }];
  const node = cluster({ pods });
  node.lead();
  await node.show([terminating('Going.')]);
  expect(node.sent).toMatchObject([
    { zone: 'z1', message: 'Going. Workloads: Deployment shop/web.' },
  ]);
});

it("keeps quiet about another region's Node", async () => {
  const node = cluster();
  node.lead({ covers: () => false });
  await node.show([terminating()]);
  expect(node.sent).toEqual([]);
});

it('tells of a Node that was deleted in its drain', () => {
  const node = cluster();
  node.lead().announcer.tellOf(nodeSchema.parse(node.json), verdict('DrainIncomplete').verdict);
  expect(node.sent).toMatchObject([{ type: 'drain.failed', reason: 'NodeDeleted' }]);
});
