import { describe, expect, it } from 'vitest';
import { epoch, minutes, notice, recordedNode, source } from '../../../test/notices.ts';

const [spot, group] = ['spot', 'group'].map((name) => source(name, { owner: 'metadata' }));
const queue = source('queue');
const going = notice('termination', { deadline: epoch + minutes(2) });
const releasedMark = {
  type: 'Terminating',
  status: 'True',
  reason: 'TerminationRequested',
  message: 'Going. Deadline: 2030-01-01T12:02:00Z.',
  lastTransitionTime: '2030-01-01T11:59:00Z',
};

describe('one program', () => {
  it('marks on the word of one source, and keeps the notice beside the mark', () => {
    const { program, condition, stored } = recordedNode();
    program([spot, group]).answer([going]);
    expect(condition()).toMatchObject({
      ...releasedMark,
      lastTransitionTime: '2030-01-01T12:00:00Z',
    });
    expect(JSON.parse(stored.metadata.annotations['notices.bellwether.dev/metadata'])).toEqual([
      {
        ...going,
        source: 'spot',
        deadline: '2030-01-01T12:02:00Z',
        action: 'drain',
        since: '2030-01-01T12:00:00Z',
        expires: '2030-01-01T13:02:00Z',
      },
    ]);
  });

  it('writes nothing to a quiet node, after a restart, or for a second source of one notice', () => {
    const { program, time } = recordedNode();
    const first = program([spot, group]);
    expect([first.answer([]), first.answer([], group)]).toEqual([false, false]);
    expect([first.answer([going], group), first.answer([going])]).toEqual([true, false]);
    time.now += 5500;
    const second = program([spot, group]);
    expect([second.reconcile(), second.answer([going])]).toEqual([false, false]);
    expect(second.answer([going], group)).toBe(false);
  });

  it('withdraws a notice only when every source of its owner has given the all-clear', () => {
    const { program, condition, stored } = recordedNode();
    program([spot, group]).answer([going]);
    const restarted = program([spot, group]);
    expect(restarted.answer([])).toBe(false);
    restarted.answer([], group);
    expect(condition()).toMatchObject({ status: 'False', reason: 'NoticeWithdrawn' });
    expect(stored.metadata.annotations).toEqual({});
  });

  it("leaves another handler's mark alone", () => {
    const conditions = [{ ...releasedMark, reason: 'SomebodyElse' }];
    expect(recordedNode({ conditions }).program([queue]).answer([])).toBe(false);
  });

  it('shows the earliest deadline, and keeps the time of the transition', () => {
    const { program, condition } = recordedNode({ conditions: [releasedMark] });
    const sooner = { ...going, id: '2', description: 'Sooner', deadline: epoch };
    program([queue]).answer([going, sooner]);
    expect(condition().message).toContain('Sooner');
    expect(condition().lastTransitionTime).toBe(releasedMark.lastTransitionTime);
  });

  it('carries a drain on from the Node alone, but not on a machine that outlived its deadline', () => {
    const { program, time } = recordedNode();
    program([spot]).answer([going]);
    expect(program([spot]).standing()).toMatchObject({ inDoubt: [], notices: [{ id: going.id }] });
    time.now += minutes(3);
    expect(program([spot]).standing()).toMatchObject({ inDoubt: [{ id: going.id }] });
  });

  it('is not due for renewal at once when a notice loses its deadline', () => {
    const agent = recordedNode().program([spot]);
    agent.answer([going]);
    agent.answer([{ ...going, deadline: undefined }]);
    expect(agent.standing().changesAt).toBe(epoch + minutes(12 * 60));
  });

  it('passes over an annotation that is garbage, and over an unreadable notice in one', () => {
    const { program, stored, node } = recordedNode();
    program([queue]).answer([going]);
    const { annotations } = stored.metadata;
    const key = 'notices.bellwether.dev/queue';
    annotations[key] = annotations[key].replace('[', '[{"kind":"comet"},7,');
    annotations['notices.bellwether.dev/other'] = '{';
    expect(node().notices).toMatchObject([{ id: going.id }]);
  });
});

describe('a deadline', () => {
  function writesFor(deadlineAt) {
    const { program, time } = recordedNode();
    const agent = program([spot]);
    let writes = 0;
    for (let second = 0; second < 100; second++) {
      time.now = epoch + second * 1000;
      writes += Number(agent.answer([{ ...going, deadline: epoch + deadlineAt(second) * 1000 }]));
    }
    return [writes, (agent.standing().notices[0].deadline - epoch) / 1000];
  }

  it.each([
    ['counted from each poll', (second) => second + 120, [1, 120]],
    ['that jitters', (second) => 120 + (second % 3), [1, 120]],
    ['that is postponed', (second) => (second < 50 ? 120 : 900), [2, 900]],
    ['that is brought forward', (second) => (second < 50 ? 120 : 60), [2, 60]],
  ])('%s', (_, deadlineAt, writesAndDeadline) => {
    expect(writesFor(deadlineAt)).toEqual(writesAndDeadline);
  });
});

describe('two programs', () => {
  it("leave the action of each other's notices alone, whatever their flags", () => {
    const { program } = recordedNode();
    program([queue]).answer([going]);
    const other = program([spot], { action: 'mark' });
    expect([other.reconcile(), other.standing().notices[0].action]).toEqual([false, 'drain']);
  });

  it('never undo each other, and the mark stands until the last notice goes', () => {
    const { program, condition } = recordedNode();
    const [agent, other] = [program([spot]), program([queue])];
    agent.answer([going]);
    expect(other.answer([])).toBe(false);
    other.answer([{ ...going, description: 'Also going' }]);
    expect([agent.reconcile(), other.reconcile()]).toEqual([false, false]);

    agent.answer([]);
    expect(condition()).toMatchObject({ status: 'True', message: expect.stringMatching(/^Also/) });
    other.answer([]);
    expect(condition().status).toBe('False');
  });

  it("leave the first release's mark to the cloud's agent", () => {
    const { program, condition } = recordedNode({ conditions: [releasedMark] });
    expect(program([queue], { adoptsMarks: false }).answer([])).toBe(false);
    program([spot]).answer([]);
    expect(condition().status).toBe('False');
  });

  it('end the notice of one that is gone, once the machine has long outlived it', () => {
    const { program, condition, time, stored } = recordedNode();
    program([queue]).answer([going]);
    const agent = program([spot]);
    time.now += minutes(61);
    expect([agent.answer([]), agent.standing().changesAt]).toEqual([false, epoch + minutes(62)]);
    time.now += minutes(1);
    agent.reconcile();
    expect([condition().status, stored.metadata.annotations]).toEqual(['False', {}]);
  });

  it('keep the notice of one that runs, at the cost of a write in twelve hours', () => {
    const { program, time } = recordedNode();
    const [agent, other] = [program([spot]), program([queue])];
    agent.answer([notice('rebalance')]);
    const writes = { agent: 0, other: 0 };
    for (; time.now < epoch + minutes(60 * 48); time.now += minutes(10)) {
      writes.other += Number(other.reconcile());
      writes.agent += Number(agent.reconcile());
    }
    expect(writes).toEqual({ agent: 3, other: 0 });
  });

  it('write nothing to a machine that is off, for however long', () => {
    const { program, time } = recordedNode({ ready: 'Unknown' });
    const [agent, other] = [program([spot]), program([queue])];
    agent.answer([going]);
    time.now += minutes(60 * 24 * 30);
    expect([other.reconcile(), agent.reconcile()]).toEqual([false, false]);
  });
});
