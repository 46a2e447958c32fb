import { describe, expect, test } from 'vitest';
import { cordonAnnotation, exclusionLabel, nodeSchema } from '../node.ts';
import { cordonChange, undoChange } from './cordon.ts';
import { drainDeadline, planFor } from './plan.ts';
import { cappedGrace, mustLeave, podSchema } from './pods.ts';

const now = Date.parse('2030-01-01T12:00:00Z');
const minutes = (count) => count * 60_000;
const at = (offsetMs) => new Date(now + offsetMs).toISOString();
const metadata = { name: 'a', uid: 'u', resourceVersion: '1' };
const policy = {
  action: 'drain',
  onMaintenance: 'drain',
  onRebalance: 'cordon',
  maintenanceLead: minutes(10),
};
const all = new Set(['termination', 'maintenance', 'rebalance']);
const notice = (kind, more) => ({ kind, id: kind, type: kind, description: '', ...more });
const nodeWith = (conditions = [], more = {}, spec = {}) =>
  nodeSchema.parse({ metadata: { ...metadata, ...more }, spec, status: { conditions } });
const plan = (notices, { node = nodeWith(), answered = all, ...flags } = {}) =>
  planFor(node, { notices, answered }, { ...policy, ...flags }, now);

describe('the plan', () => {
  test.each([
    ['a termination, however far off', notice('termination', { deadline: now + 1e9 }), true],
    ['a termination with no deadline', notice('termination'), true],
    ['maintenance within the lead', notice('maintenance', { deadline: now + minutes(10) }), true],
    ['maintenance beyond it', notice('maintenance', { deadline: now + minutes(11) }), false],
    ['maintenance under way', notice('maintenance', { underWay: true }), true],
    ['maintenance with no date', notice('maintenance'), false],
    ['a freeze', notice('maintenance', { underWay: true, harmless: true }), false],
  ])('for %s', (_, given, drains) => {
    expect(plan([given])).toMatchObject({ drainFor: drains ? [given] : [], isOver: !drains });
  });

  test('changes at the lead time', () => {
    const later = notice('maintenance', { deadline: now + minutes(30) });
    expect(plan([later]).changesAt).toBe(now + minutes(20));
  });

  test("takes each kind's own flag", () => {
    const due = notice('maintenance', { underWay: true });
    expect(plan([due], { onMaintenance: 'mark' }).cordonFor).toEqual([]);
    expect(plan([due], { onMaintenance: 'cordon' })).toMatchObject({
      cordonFor: [due],
      drainFor: [],
    });
  });

  test('lifts a rebalance cordon an hour after the mark', () => {
    const type = 'RebalanceRecommended';
    const since = (age) =>
      plan([notice('rebalance')], {
        node: nodeWith([{ type, status: 'True', reason: type, lastTransitionTime: at(-age) }]),
      });
    expect(since(minutes(59))).toMatchObject({ isOver: false, changesAt: now + minutes(1) });
    expect(since(minutes(60))).toMatchObject({ isOver: true, cordonFor: [] });
  });

  test('undoes nothing while a marked notice may stand, whatever the flags now are', () => {
    const marked = [{ type: 'Terminating', status: 'True', reason: 'TerminationRequested' }];
    const node = nodeWith(marked, { annotations: { [cordonAnnotation]: 'Terminating' } });
    expect(plan([], { node, answered: new Set() }).isOver).toBe(false);
    expect(plan([notice('termination')], { node, action: 'mark' }).isOver).toBe(false);
    expect(plan([], { node }).isOver).toBe(true);
  });

  test('undoes nothing on a node that no source has told of', () => {
    expect(plan([], { action: 'mark', answered: new Set() }).isOver).toBe(false);
  });

  test("a drain's deadline is the earliest that tells of time left", () => {
    const overdue = notice('maintenance', { deadline: now - 1 });
    const terminations = [9, 5].map((ms) => notice('termination', { deadline: now + ms }));
    expect(drainDeadline([overdue], now)).toBeUndefined();
    expect(drainDeadline([overdue, ...terminations], now)).toBe(now + 5);
  });
});

describe('a cordon', () => {
  const fieldsV1 = { 'f:spec': { 'f:unschedulable': {} } };
  const cordonedBy = (...managers) =>
    nodeWith(
      [],
      { managedFields: managers.map((manager) => ({ manager, fieldsV1 })) },
      { unschedulable: true },
    );

  test('is undone only while it is ours alone', () => {
    expect(undoChange(cordonedBy('bellwether')).patch.spec).toEqual({ unschedulable: null });
    expect(undoChange(cordonedBy('kubectl'))).toBeUndefined();
    expect(undoChange(cordonedBy('bellwether', 'flux'))).toBeUndefined();
    expect(undoChange(cordonedBy())).toBeUndefined();
    expect(undoChange(nodeWith([], { labels: { [exclusionLabel]: '' } }))).toBeUndefined();
  });

  test('is made once for each condition', () => {
    const uncordoned = nodeWith([], {
      annotations: { [cordonAnnotation]: 'MaintenanceScheduled' },
    });
    expect(cordonChange(uncordoned, [notice('maintenance')])).toBeUndefined();
    expect(cordonChange(uncordoned, [notice('termination')]).patch.spec.unschedulable).toBe(true);
  });
});

describe('a pod', () => {
  const pod = (more = {}, spec = {}, phase = 'Running') =>
    podSchema.parse({
      metadata: { ...metadata, namespace: 'n', ...more },
      spec,
      status: { phase },
    });

  test('stays if it is finished, static, of a DaemonSet, or the agent', () => {
    const staying = [
      pod({}, {}, 'Succeeded'),
      pod({}, {}, 'Failed'),
      pod({ annotations: { 'kubernetes.io/config.mirror': '' } }),
      pod({ ownerReferences: [{ kind: 'DaemonSet' }] }),
      pod({ name: 'agent' }),
    ];
    expect(staying.filter((one) => mustLeave(one, 'n/agent'))).toEqual([]);
    expect(mustLeave(pod({ ownerReferences: [{ kind: 'ReplicaSet' }] }), 'n/agent')).toBe(true);
  });

  test.each([
    [undefined, undefined],
    [120_000, undefined],
    [5900, 5],
    [300, 1],
    [-60_000, 1],
  ])('with %s ms left has its 30 s capped to %s', (leftMs, seconds) => {
    expect(cappedGrace(pod(), leftMs && now + leftMs, now)).toBe(seconds);
  });

  test('that is already stopping is hurried only if it would outlast the deadline', () => {
    const stopping = pod({ deletionTimestamp: at(590_000), deletionGracePeriodSeconds: 600 });
    expect(cappedGrace(stopping, now + 120_000, now)).toBe(130);
    expect(cappedGrace(stopping, now + 589_000, now)).toBeUndefined();
  });
});
