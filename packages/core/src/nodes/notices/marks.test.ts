import { expect, it } from 'vitest';
import { markChanges } from './marks.ts';
import { NoticeStore } from './store.ts';

const now = Date.parse('2026-01-01T00:00:00Z');
const [spot, group] = ['spot', 'group'].map((name) => ({ name, kinds: ['termination'] }));
const notice = { kind: 'termination', id: '1', type: 'stop', description: 'Going', deadline: now };

function changes(conditions, ...answers) {
  const store = new NoticeStore([spot, group]);
  for (const [source, notices] of answers) store.post('n', source, notices);
  return markChanges(conditions, store.outlook('n'), now + 5000);
}
const marked = () => changes([], [spot, [notice]]);

it('marks on the word of one source, with the deadline', () => {
  expect(marked()).toMatchObject([
    {
      type: 'Terminating',
      status: 'True',
      reason: 'TerminationRequested',
      message: 'Going. Deadline: 2026-01-01T00:00:00Z.',
      lastTransitionTime: '2026-01-01T00:00:05Z',
    },
  ]);
});

it('writes nothing to a quiet node, or to one that is marked already', () => {
  expect(changes([], [spot, []], [group, []])).toEqual([]);
  expect(changes(marked(), [spot, [notice]])).toEqual([]);
});

it('withdraws a mark only when every source has given the all-clear', () => {
  expect(changes(marked(), [spot, []])).toEqual([]);
  expect(changes(marked(), [spot, []], [group, []])).toMatchObject([{ status: 'False' }]);
});

it("leaves another handler's mark alone", () => {
  const foreign = [{ type: 'Terminating', status: 'True', reason: 'SomebodyElse' }];
  expect(changes(foreign, [spot, []], [group, []])).toEqual([]);
});

it('shows the earliest deadline, and keeps the time of the transition', () => {
  const since = { ...marked()[0], lastTransitionTime: '2025-01-01T00:00:00Z' };
  const sooner = { ...notice, description: 'Sooner', deadline: now - 1000 };
  expect(changes([since], [spot, [notice]], [group, [sooner]])).toMatchObject([
    { message: expect.stringContaining('Sooner'), lastTransitionTime: since.lastTransitionTime },
  ]);
});
