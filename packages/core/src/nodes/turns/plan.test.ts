import { describe, expect, it } from 'vitest';
import { epoch, minutes, notice, recordedNode, source } from '../../../test/notices.ts';
import { inFreshBatches, outOfServiceChange } from '../coordinator/out-of-service.ts';
import { planFor } from '../drain/plan.ts';
import { outOfServiceTaint } from '../taints.ts';
import { planGrants, turnLimit, turnStage } from './plan.ts';
import { isReplaced, replicaSchema, workloadsOf } from './replacements.ts';

const reboot = (inMinutes, more) =>
  notice('maintenance', { deadline: epoch + minutes(inMinutes), ...more });
const turn = { grantedAt: epoch, workloads: [], untilOver: false };

/** A Node whose agent takes turns, has this notice, and shows its drain with that reason. */
function nodeWith(given, reason, { ready, name = 'a', ...more } = {}) {
  const lastTransitionTime = new Date(epoch).toISOString();
  const shown = { type: 'DrainInProgress', status: 'False', reason, lastTransitionTime };
  const recorded = recordedNode({ conditions: reason ? [shown] : [], ready });
  recorded.stored.metadata.name = name;
  const agent = recorded.program([source('cloud')], { waitForTurn: true, onRebalance: 'drain' });
  agent.answer(given ? [given] : []);
  const node = { ...recorded.node(), ...more };
  return { ...node, planAt: (ms) => planFor(node, agent.standing(), epoch + ms) };
}

describe('an agent that takes turns', () => {
  it.each([
    ['maintenance', reboot(10), minutes(8)],
    ['a rebalance', notice('rebalance'), minutes(30)],
  ])('neither cordons nor drains for %s, until it can wait no longer', (_, given, waitMs) => {
    const node = nodeWith(given);
    expect(node.planAt(waitMs - 1)).toMatchObject({
      cordonFor: [],
      waitingFor: [given],
      changesAt: epoch + waitMs,
    });
    expect(node.planAt(waitMs)).toMatchObject({ drainFor: [given], isForced: true });
  });

  it.each([
    ['a termination', nodeWith(notice('termination'))],
    ['maintenance under way', nodeWith(notice('maintenance', { underWay: true }))],
    ['its turn', nodeWith(reboot(10), 'WaitingForTurn', { turn })],
    ['a drain that has outlasted its turn', nodeWith(reboot(10), 'EvictingPods')],
  ])('drains at once for %s', (_, node) => {
    expect(node.planAt(0)).toMatchObject({ drainFor: [{}], waitingFor: [], isForced: false });
  });
});

describe('grants', () => {
  const waiting = (name, given, more) => nodeWith(given, 'WaitingForTurn', { name, ...more });
  const granted = (nodes, limit, now = epoch) =>
    planGrants(nodes, {
      limit,
      now,
      skipped: (node) => node.metadata.name === 'skipped',
      timesSkipped: (node) => Number(node.metadata.name === 'again'),
    }).map((node) => node.metadata.name);

  it.each([
    [{ percent: 10 }, 24, 2],
    [{ percent: 10 }, 3, 1],
    [{ count: 5 }, 3, 5],
  ])('%j of %i nodes is %i', (max, count, limit) => expect(turnLimit(max, count)).toBe(limit));

  it('go to the earliest deadline, and to no node that is dead, skipped or has not asked', () => {
    const nodes = [
      waiting('none', notice('rebalance')),
      waiting('late', reboot(9)),
      waiting('soon', reboot(5)),
      waiting('dead', reboot(3), { ready: 'Unknown' }),
      waiting('skipped', reboot(3)),
      waiting('again', reboot(3)),
      nodeWith(reboot(3), undefined, { name: 'silent' }),
    ];
    expect(granted(nodes, 9)).toEqual(['soon', 'late', 'none', 'again']);
  });

  it('count turns and, for a while, forced drains, but not terminations', () => {
    const nodes = [
      waiting('a', reboot(9)),
      waiting('b', reboot(9)),
      nodeWith(reboot(9), 'PodsEvicted', { turn }),
      nodeWith(reboot(1), 'EvictingPods'),
      nodeWith(notice('termination'), 'EvictingPods'),
    ];
    expect(granted(nodes, 2)).toEqual([]);
    expect(granted(nodes, 3)).toEqual(['a']);
    expect(granted(nodes, 3, epoch + minutes(5))).toEqual(['a', 'b']);
    // The forced drain's clock is a day ahead.
    expect(granted(nodes, 3, epoch - minutes(24 * 60))).toEqual(['a', 'b']);
  });
});

describe('a turn', () => {
  const acknowledged = { ...turn, untilOver: true };
  const started = notice('maintenance', { underWay: true });

  it.each([
    ['starting', nodeWith(reboot(10), 'WaitingForTurn'), turn, 1],
    ['evicting', nodeWith(reboot(10), 'EvictingPods'), turn, 5],
    ['inMaintenance', nodeWith(started, 'PodsEvicted', { ready: 'False' }), acknowledged, 30],
  ])('that is %s is over at its bound', (is, node, held, bound) => {
    expect(turnStage(node, held, epoch + minutes(bound) - 1).is).toBe(is);
    expect(turnStage(node, held, epoch + minutes(bound)).is).toBe('over');
  });

  it.each([
    ['its own event', 10, 'inMaintenance'],
    ['a later event', 600, 'replacing'],
  ])('that is acknowledged, with %s still to come', (_, inMinutes, is) => {
    const node = nodeWith(reboot(inMinutes, { acknowledgeable: true }), 'PodsEvicted');
    expect(turnStage(node, acknowledged, epoch).is).toBe(is);
  });

  it('is over when its node dies in the drain', () => {
    const node = nodeWith(reboot(10), 'EvictingPods', { ready: 'Unknown' });
    expect(turnStage(node, turn, epoch).is).toBe('over');
  });

  it('waits for replacements once the pods are gone, or the event is over', () => {
    expect(turnStage(nodeWith(reboot(10), 'PodsEvicted'), turn, epoch).is).toBe('replacing');
    expect(turnStage(nodeWith(undefined, 'PodsEvicted'), acknowledged, epoch).is).toBe('replacing');
  });
});

describe('replacements', () => {
  const pod = (ageSeconds, ready, nodeName = 'other') =>
    replicaSchema.parse({
      metadata: {
        ...{ name: 'p', namespace: 'n', uid: 'p', resourceVersion: '1' },
        creationTimestamp: new Date(epoch - ageSeconds * 1000).toISOString(),
        ownerReferences: [{ uid: 'set', controller: true }],
      },
      spec: { nodeName },
      status: { conditions: [{ type: 'Ready', status: ready }] },
    });
  const [workload] = workloadsOf([pod(60, 'True', 'a'), pod(60, 'False', 'a')]);

  it.each([
    ['none has been made', [pod(60, 'True')], false],
    ['one is starting', [pod(-1, 'False')], false],
    ["another node's is still starting", [pod(-1, 'True'), pod(-2, 'False')], false],
    ['one is ready, beside an old one that never was', [pod(-1, 'True'), pod(60, 'False')], true],
    ['the pod never left', [pod(60, 'True', 'a')], true],
  ])('when %s', (_, pods, expected) => {
    expect(isReplaced(workload, pods, { nodeName: 'a', grantedAt: epoch })).toBe(expected);
  });
});

describe('the out-of-service taint', () => {
  const taints = [outOfServiceTaint];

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

  it.each([
    ['off, and not Ready', 'off', { ready: 'Unknown' }, 'set'],
    ['off, but Ready', 'off', {}, undefined],
    ['of unknown state', undefined, { ready: 'Unknown' }, undefined],
    ['started', 'on', { ready: 'Unknown', taints, isOutOfService: true }, 'remove'],
    ['Ready again', undefined, { taints, isOutOfService: true }, 'remove'],
    ['started, and tainted by a person', 'on', { taints }, undefined],
  ])('of a machine that is %s', (_, power, node, change) => {
    expect(outOfServiceChange(nodeWith(undefined, undefined, node), power)).toBe(change);
  });
});
