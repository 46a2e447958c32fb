import { expect, it } from 'vitest';
import { Metrics } from '../../runtime/metrics.ts';
import { registerNodeMetrics } from './metrics.ts';

const clock = { now: () => 100_000 };
const notice = { kind: 'termination', type: 'spot', action: 'drain', since: 0, deadline: 90_000 };
const drill = { ...notice, kind: 'maintenance', type: 'Drill', owner: 'drill', source: 'drill' };
const node = (notices, ...conditions) => ({
  metadata: { name: 'a' },
  status: { conditions },
  notices,
});
const drain = (reason, since = 90_000) => ({
  type: 'DrainInProgress',
  reason,
  lastTransitionTime: new Date(since).toISOString(),
});
const longAgo = -250_000;
const dead = { type: 'Ready', status: 'Unknown' };
const lost = (at) => ({
  ...node([notice], drain('EvictingPods'), dead),
  drain: { verdict: { reason: 'DrainIncomplete', at } },
});

async function samples(name, register, source) {
  const metrics = new Metrics();
  register(metrics, { clock, ...source });
  const { values } = await metrics.registry.getSingleMetric(`bellwether_${name}`).get();
  return values.map(({ value }) => value);
}

it.each([
  ['is quiet', node(undefined), []],
  ['has missed it', node([notice], drain('DeadlineMissed')), [1]],
  ['has missed it in a drill', node([drill], drain('DeadlineMissed')), [0]],
  ['went in the middle of its drain', lost(90_000), [1]],
  ['went long ago', lost(longAgo), [0]],
  ['missed it, and went', node([notice], drain('DeadlineMissed'), dead), [1]],
  ['missed it long ago, and went', node([notice], drain('DeadlineMissed', longAgo), dead), [0]],
  ['missed it long ago, and runs', node([notice], drain('DeadlineMissed', longAgo)), [1]],
  ['went after its drain', node([notice], drain('PodsEvicted'), dead), [0]],
  ['still drains', node([notice], drain('EvictingPods')), [0]],
  [
    'is dead, with time left',
    node([{ ...notice, deadline: 2e5 }], drain('EvictingPods'), dead),
    [0],
  ],
])('tells of the deadline of a Node that %s', async (_, one, values) => {
  const source = { nodes: () => [one] };
  expect(await samples('drain_deadline_missed', registerNodeMetrics, source)).toEqual(values);
});

it("counts only Bellwether's own Terminating, and nothing on a standby", async () => {
  const lastTransitionTime = '1970-01-01T00:01:00Z';
  const marked = (reason) =>
    node([], { type: 'Terminating', status: 'True', reason, lastTransitionTime });
  const read = (nodes) =>
    samples('node_terminating_timestamp_seconds', registerNodeMetrics, { nodes: () => nodes });
  expect(await read([marked('TerminationRequested')])).toEqual([60]);
  expect(await read([marked('Another')])).toEqual([]);
  expect(await read(undefined)).toEqual([]);
});
