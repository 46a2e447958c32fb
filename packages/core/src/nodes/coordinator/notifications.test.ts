import { expect, it } from 'vitest';
import { nodeSchema } from '../node.ts';
import { changesOf, notifyOfNodes } from './notifications.ts';

const condition = (type, status, reason, message = '') => ({ type, status, reason, message });
const terminating = (message) => condition('Terminating', 'True', 'TerminationRequested', message);
const withdrawn = condition('Terminating', 'False', 'NoticeWithdrawn');
const reboot = (message) => condition('MaintenanceScheduled', 'True', 'Reboot', message);
const rebalance = condition('RebalanceRecommended', 'True', 'RebalanceRecommended');
const drain = (reason, message) => condition('DrainInProgress', 'False', reason, message);
const node = (conditions, { uid = 'u', providerID } = {}) =>
  conditions &&
  nodeSchema.parse({
    metadata: { name: 'a', uid, resourceVersion: '1' },
    spec: { providerID },
    status: { conditions },
  });
const typesOf = (before, after) => changesOf(before, after).map(({ type }) => type);

it.each([
  ['a termination', [], [terminating()], ['node.terminating']],
  ['a new Node with a mark', undefined, [rebalance], ['node.rebalance']],
  ['a termination in other words', [terminating('a')], [terminating('b')], []],
  ["another program's Terminating", [], [condition('Terminating', 'True', 'Other')], []],
  ['a withdrawal', [terminating()], [withdrawn], ['node.withdrawn']],
  ['an old withdrawal', [withdrawn], [withdrawn], []],
  ['maintenance that stands', [reboot('1 May')], [reboot('1 May')], []],
  ['maintenance with a new date', [reboot('1 May')], [reboot('2 May')], ['node.maintenance']],
  ['a drain that starts', [drain('WaitingForTurn')], [drain('EvictingPods')], []],
  ['a drain that ends', [drain('EvictingPods')], [drain('PodsEvicted')], ['drain.finished']],
  ['a missed deadline', [drain('EvictingPods')], [drain('DeadlineMissed')], ['drain.failed']],
  ['fewer pods after it', [drain('DeadlineMissed', '2')], [drain('DeadlineMissed', '1')], []],
  ['an uncordon in mid-drain', [drain('EvictingPods')], [drain('Uncordoned')], ['drain.stopped']],
  ['an uncordon after a drain', [drain('PodsEvicted')], [drain('Uncordoned')], []],
  ["another program's drain", [], [drain('Other')], []],
  ['a Node deleted in mid-drain', [drain('EvictingPods')], undefined, ['drain.failed']],
  ['a drained Node deleted', [terminating(), drain('PodsEvicted')], undefined, []],
])('%s', (_, before, after, types) => {
  expect(typesOf(node(before), node(after))).toEqual(types);
});

it('takes a namesake for another Node', () => {
  const before = node([terminating(), drain('EvictingPods')]);
  const after = node([terminating()], { uid: 'new' });
  expect(typesOf(before, after)).toEqual(['drain.failed', 'node.terminating']);
});

it("a region's agent tells only of its own nodes, and only while it leads", () => {
  let listener;
  let leads = true;
  const sent = [];
  const cloud = { isAgent: true, machineOf: (id) => (id === 'ours' ? id : undefined) };
  const nodes = { onChange: (_, one) => (listener = one) };
  notifyOfNodes(
    { nodes, cloud },
    { send: ({ name }) => sent.push(name) },
    { mayWrite: () => leads },
  );
  const mark = (name, providerID) =>
    listener(name, { after: node([terminating()], { providerID }) });
  mark('a', 'ours');
  mark('b', 'theirs');
  leads = false;
  mark('c', 'ours');
  expect(sent).toEqual(['a']);
});
