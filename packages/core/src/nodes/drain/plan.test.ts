import { describe, expect, test } from 'vitest';
import { epoch as now, minutes, notice, recordedNode, source } from '../../../test/notices.ts';
import { cordonAnnotation, exclusionLabel, nodeSchema } from '../node.ts';
import { drillRequest } from '../notices/drill.ts';
import { cordonChange, undoChange } from './cordon.ts';
import { drainDeadline, planFor } from './plan.ts';
import { cappedGrace, mustLeave, podSchema, volumesToDetach } from './pods.ts';

const at = (offsetMs) => new Date(now + offsetMs).toISOString();
const metadata = { name: 'a', uid: 'u', resourceVersion: '1' };
const nodeWith = (conditions = [], more = {}, spec = {}) =>
  nodeSchema.parse({ metadata: { ...metadata, ...more }, spec, status: { conditions } });

/** With no `notices`, the source has not answered. */
function plan(notices, { recorded = recordedNode(), name = 'cloud', ...flags } = {}) {
  const program = recorded.program([source(name)], flags);
  if (notices) program.answer(notices);
  return planFor(recorded.node(), program.standing(), now);
}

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
        recorded: recordedNode({
          conditions: [{ type, status: 'True', reason: type, lastTransitionTime: at(-age) }],
        }),
      });
    expect(since(minutes(59))).toMatchObject({ isOver: false, changesAt: now + minutes(1) });
    expect(since(minutes(60))).toMatchObject({ isOver: true, cordonFor: [] });
  });

  test('undoes nothing while a marked notice may stand, whatever the flags now are', () => {
    const recorded = recordedNode({
      conditions: [{ type: 'Terminating', status: 'True', reason: 'TerminationRequested' }],
      annotations: { [cordonAnnotation]: 'Terminating' },
    });
    expect(plan(undefined, { recorded }).isOver).toBe(false);
    expect(plan([notice('termination')], { recorded, action: 'mark' }).isOver).toBe(false);
    expect(plan([], { recorded }).isOver).toBe(true);
  });

  test('undoes nothing on a node that no source has told of', () => {
    expect(plan(undefined, { action: 'mark' }).isOver).toBe(false);
  });

  test("neither undoes nor takes over the drain for another program's notice", () => {
    const recorded = recordedNode({ annotations: { [cordonAnnotation]: 'Terminating' } });
    plan([notice('termination')], { recorded });
    const expected = { drainFor: [], isOver: false, isDrainOver: false };
    expect(plan([], { recorded, name: 'other' })).toMatchObject(expected);
  });

  test("a drain's deadline is one that tells of time left, else the timeout", () => {
    const overdue = notice('maintenance', { deadline: now - 1, since: 0 });
    expect(drainDeadline(overdue, { beganAt: now })).toBe(Infinity);
    expect(drainDeadline(overdue, { beganAt: now, timeoutMs: 9 })).toBe(now + 9);
    const termination = notice('termination', { deadline: now + 50, since: 0 });
    expect(drainDeadline(termination, { beganAt: now, timeoutMs: 9 })).toBe(now + 50);
  });
});

describe('real maintenance that comes during a drill', () => {
  const reboot = notice('maintenance', { type: 'Reboot', deadline: now + minutes(9) });
  function drilled(flags) {
    const annotations = drillRequest({ since: now, deadline: now + minutes(5) });
    const recorded = recordedNode({ annotations });
    const agent = recorded.program([source('cloud')], flags);
    const planNow = () => planFor(recorded.node(), agent.standing(), recorded.time.now);
    agent.answer([]);
    const { patch } = cordonChange(recorded.node(), planNow().cordonFor);
    Object.assign(recorded.stored.metadata.annotations, patch.metadata.annotations);
    agent.answer([reboot]);
    return { ...recorded, planNow };
  }

  test('takes the mark, though its deadline is later', () => {
    expect(drilled().condition('MaintenanceScheduled').reason).toBe('Reboot');
  });

  test('cordons a node that a person has uncordoned to stop the drill', () => {
    const { node, planNow } = drilled();
    expect(cordonChange(node(), planNow().cordonFor)?.patch.spec).toEqual({ unschedulable: true });
  });

  test("does not keep the drill's cordon if it is only to be marked", () => {
    const { time, planNow } = drilled({ onMaintenance: 'mark' });
    expect(planNow().isOver).toBe(false);
    time.now += minutes(5);
    expect(planNow().isOver).toBe(true);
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
    [Infinity, undefined],
    [120_000, undefined],
    [5900, 5],
    [300, 1],
    [-60_000, 1],
  ])('with %s ms left has its 30 s capped to %s', (leftMs, seconds) => {
    expect(cappedGrace(pod(), now + leftMs, now)).toBe(seconds);
  });

  test.each([
    ['none is attached', [], [], 0],
    ["only a remaining pod's is", ['a'], ['a'], 0],
    ['another is not unmounted yet', ['a', 'b'], ['a', 'b'], 1],
    ['one is unmounted, but attached', ['b'], [], 1],
  ])('that remains keeps its volume: %s', (_, attached, volumesInUse, count) => {
    const status = { volumesAttached: attached.map((name) => ({ name })), volumesInUse };
    const remaining = pod({}, { volumes: [{ persistentVolumeClaim: { claimName: 'c' } }, {}] });
    expect(volumesToDetach(nodeSchema.parse({ metadata, status }), [remaining])).toBe(count);
  });

  test('that is already stopping is hurried only if it would outlast the deadline', () => {
    const stopping = pod({ deletionTimestamp: at(590_000), deletionGracePeriodSeconds: 600 });
    expect(cappedGrace(stopping, now + 120_000, now)).toBe(130);
    expect(cappedGrace(stopping, now + 589_000, now)).toBeUndefined();
  });
});
