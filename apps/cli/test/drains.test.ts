import { nodeSchema } from '@bellwether/core/internal';
import { expect, test } from 'vitest';
import { formats } from '../src/status/report.ts';

const at = Date.UTC(2030, 0);
const oldTurn = 'node-restriction.kubernetes.io/bellwether-turn';
const record = {
  drainer: 'coordinator',
  kind: 'planned',
  notices: [],
  since: at,
  progress: { at, steps: 0 },
  moved: [],
  cutShort: [],
};
const recorded = (more) => ({
  'bellwether.dev/drain-state': JSON.stringify({ ...record, ...more }),
});
const paused = (until) => ({
  'bellwether.dev/pause': JSON.stringify({ until, reason: 'a\u001b[2Jb' }),
});

const nodeOf = (name, metadata, conditions = []) =>
  nodeSchema.parse({
    metadata: { name, uid: name, resourceVersion: '1', ...metadata },
    status: { conditions },
  });
const draining = (name, reason, message, annotations = {}) =>
  nodeOf(name, { annotations }, [
    { type: 'MaintenanceScheduled', status: 'True', reason: 'Reboot' },
    { type: 'DrainInProgress', status: 'False', reason, message },
  ]);

function shown(nodes, names = []) {
  const snapshot = { checks: [], nodes, withoutController: [], pause: undefined, at };
  const view = { names, style: { color: false, columns: 80 }, now: at };
  return { tree: formats.tree(snapshot, view), json: JSON.parse(formats.json(snapshot, view)) };
}

test('status shows who drains, who is next, why the others wait, and what blocks', () => {
  const { tree, json } = shown([
    draining('a', 'EvictingPods', 'Pods left: 1.', recorded({ blocked: 'No room for shop/web.' })),
    draining('b', 'WaitingForTurn', 'Waiting for a turn: the limit is 1. It is next.'),
    draining('c', 'WaitingForTurn', 'Waiting for the maintenance window.'),
  ]);
  expect(tree).toMatch(/✘ Node a[^]*Blocked\n +No room for shop\/web\./);
  expect(tree).toContain('Waiting for the maintenance window.');
  expect(tree).toContain('\nDraining: a.\nNext: b.\nWaiting: c.\n');
  expect(json.queue).toEqual({
    draining: ['a'],
    awaitingUncordon: [],
    next: ['b'],
    waiting: ['c'],
  });
  expect(json.nodes[0]).toMatchObject({
    blocked: 'No room for shop/web.',
    turnGrantedAt: '2030-01-01T00:00:00.000Z',
  });
});

test("a Node's pause shows while it lasts, and Karpenter's has no end", () => {
  const nodes = [
    nodeOf('held', { annotations: paused('2030-01-01T02:00:00Z') }),
    nodeOf('over', { annotations: paused('2029-12-31T00:00:00Z') }),
    nodeOf('kept', { annotations: { 'karpenter.sh/do-not-disrupt': 'true' } }),
  ];
  const { tree, json } = shown(nodes);
  expect(tree).toContain('Paused until 2030-01-01T02:00:00Z: a [2Jb.');
  expect(json.nodes.map(({ name }) => name)).toEqual(['held']);
  expect(shown(nodes, ['kept']).json.nodes[0].pause.until).toBeNull();
});

test('a turn that 0.1.0 granted keeps its time', () => {
  const { json } = shown([nodeOf('old', { labels: { [oldTurn]: String(at / 1000) } })], ['old']);
  expect(json.nodes[0]).toMatchObject({
    turnGrantedAt: '2030-01-01T00:00:00.000Z',
    unreadable: [],
  });
});

test.for([
  { labels: { [oldTurn]: '9999999999999999' } },
  { labels: { [oldTurn]: 'soon' } },
  { annotations: recorded({ since: 1e18 }) },
  { annotations: recorded({ verdict: { reason: 'Drained', message: '', at: -1e18 } }) },
  { annotations: paused('+275760-09-13T00:00:00Z') },
  { annotations: { 'notices.bellwether.dev/ec2': '[{"deadline":1e300}]' } },
])('odd data gives a line that names the Node: %j', (metadata) => {
  const { tree, json } = shown([nodeOf('odd', metadata)]);
  expect(tree).toContain('Node odd has odd data in');
  expect(json.nodes[0].unreadable).toEqual(Object.keys(metadata.labels ?? metadata.annotations));
});
