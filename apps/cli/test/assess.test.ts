import { workloadKinds } from '@bellwether/core/internal';
import { describe, expect, test } from 'vitest';
import { clusterOf, sizedNodeSchema, sizedPodSchema } from '../src/assess/cluster.ts';
import { describeAssessment } from '../src/assess/report.ts';
import { assess } from '../src/assess/risks.ts';
import { thousandthsOf } from '../src/assess/room.ts';

const now = Date.UTC(2030, 0);
const startedAt = now - 86_400_000;
const iso = (time) => new Date(time).toISOString();
const meta = (name, more = {}) => ({
  namespace: 'shop',
  name,
  uid: name,
  resourceVersion: '1',
  ...more,
});

const nodeOf = (name, { spec = {}, labels = {} } = {}) =>
  sizedNodeSchema.parse({
    metadata: meta(name, { namespace: undefined, labels }),
    spec,
    status: { allocatable: { cpu: '4', memory: '16Gi', pods: '110' } },
  });

/** `on` has a letter for each pod: the name of its node. */
function podsOf({
  name = 'web',
  kind = 'Deployment',
  on = 'a',
  start = 10,
  cpu = '100m',
  ...more
}) {
  const owner = kind === 'Deployment' ? { kind: 'ReplicaSet', name: `${name}-h` } : { kind, name };
  return on.split('').map((nodeName, n) =>
    sizedPodSchema.parse({
      metadata: meta(`${name}-${n}`, {
        labels: { app: name, 'pod-template-hash': 'h' },
        annotations: more.annotations,
        ownerReferences: kind === 'Pod' ? [] : [{ ...owner, uid: name, controller: true }],
      }),
      spec: { nodeName, containers: [{ resources: { requests: { cpu } } }], ...more.pod },
      status: {
        startTime: iso(startedAt),
        containerStatuses: [{ restartCount: more.restarts }],
        conditions: [
          { type: 'Ready', status: 'True', lastTransitionTime: iso(startedAt + start * 1000) },
        ],
      },
    }),
  );
}

/** A workload's `keeps` are its budgets, each as the number of pods that it keeps. */
function assessed(all, { noticeMs = 120_000, other = {}, only = 'a' } = {}) {
  const nodes = [nodeOf('a'), nodeOf('b', other)];
  const cluster = clusterOf(nodes, all.flatMap(podsOf));
  for (const { name = 'web', kind = 'Deployment', on = 'a', strategy, keeps = [] } of all) {
    const selector = { matchLabels: { app: name } };
    const replicas = on.length;
    const deployment = { metadata: meta(name), spec: { replicas, selector, strategy } };
    if (kind === 'Deployment') {
      cluster.workloads.deployments.apply({
        after: workloadKinds.deployments.schema.parse(deployment),
      });
    }
    for (const [n, desiredHealthy] of keeps.entries()) {
      const disruptionsAllowed = Math.max(0, replicas - desiredHealthy);
      const status = { desiredHealthy, expectedPods: replicas, disruptionsAllowed };
      const budget = { metadata: meta(`${name}-${n}`), spec: { selector }, status };
      cluster.workloads.budgets.apply({ after: workloadKinds.budgets.schema.parse(budget) });
    }
  }
  return assess(
    cluster,
    nodes.filter(({ metadata }) => only.includes(metadata.name)),
    noticeMs,
    now,
  );
}

const causesOf = ({ risks }) =>
  risks.flatMap(({ causes }) => causes.map(({ reason, harm }) => `${reason} ${harm}`));
const grace = (terminationGracePeriodSeconds) => ({ pod: { terminationGracePeriodSeconds } });
const recreate = { strategy: { type: 'Recreate' } };
const tainted = { spec: { taints: [{ key: 'gpu', effect: 'NoSchedule' }] } };

describe('a notice on one node', () => {
  test.for([
    ['a sole replica', {}],
    ['a budget that a replacement frees', { keeps: [1] }],
    ['two replicas on the node', { on: 'aa' }],
    ['a StatefulSet with both pods on the node', { kind: 'StatefulSet', on: 'aa' }],
    ['a start that just fits', { start: 85 }],
    ['a late readiness after a restart', { start: 600, restarts: 1 }],
    ['a readiness that came back hours later', { start: 7200 }],
  ])('saves %s', ([, workload]) => {
    const { risks, saved } = assessed([workload]);
    expect([risks, saved]).toEqual([[], [expect.stringContaining('shop/web')]]);
  });

  test.for([
    ['a spread Deployment', { on: 'ab' }],
    ['a spread StatefulSet, however slow', { kind: 'StatefulSet', on: 'ab', start: 600 }],
    ['a DaemonSet', { kind: 'DaemonSet' }],
    ['a pod that is skipped', { kind: 'Pod', annotations: { 'bellwether.dev/drain': 'skip' } }],
  ])('claims nothing for %s', ([, workload]) => {
    expect(assessed([workload])).toMatchObject({ risks: [], saved: [], givenTime: [] });
  });

  test('gives a Job time', () => {
    expect(assessed([{ kind: 'Job' }])).toMatchObject({ risks: [], givenTime: ['Job shop/web'] });
  });

  const claim = { pod: { volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'data' } }] } };
  const emptyDir = { pod: { volumes: [{ name: 'tmp', emptyDir: {} }] } };
  test.for([
    [{ kind: 'Pod', ...emptyDir }, ['NoController lost'], 'emptyDir tmp'],
    [recreate, ['SoleReplica down'], 'Recreate'],
    [claim, ['SoleReplica down'], 'data is ReadWriteOnce'],
    [{ kind: 'StatefulSet' }, ['SoleReplica down'], 'only a Deployment'],
    [
      { strategy: { rollingUpdate: { maxUnavailable: 1 } } },
      ['SoleReplica down'],
      'maxUnavailable',
    ],
    [{ annotations: { 'bellwether.dev/drain': 'evict' } }, ['SoleReplica down'], 'to evict'],
    [{ kind: 'StatefulSet', on: 'ab', keeps: [2] }, ['Budget blocked'], 'can never allow'],
    [{ keeps: [2] }, ['Budget blocked'], 'can never allow'],
    [{ on: 'ab', keeps: [1, 1] }, ['Budget blocked'], 'several budgets'],
    [{ start: 86 }, ['SlowStart down'], '1m26s to get ready, and the notice leaves 1m25s'],
    [{ start: 86, keeps: [1] }, ['SlowStart blocked'], '1m26s'],
    [{ start: 86, on: 'ab' }, ['SlowStart degraded'], '1m26s'],
    [{ start: 40, on: 'aaa' }, ['SlowStart degraded'], '3 times in a row'],
    [{ on: 'ab', ...grace(121) }, ['LongGrace cutShort'], '2m1s is longer'],
    [grace(300), ['SoleReplica down', 'LongGrace cutShort'], '5m leaves no time'],
    [{ cpu: '4100m' }, ['NoRoom down'], 'estimate'],
    [{ on: 'aab', cpu: '1500m' }, ['NoRoom degraded'], '1 of its pods'],
  ])('puts %j at risk: %j', ([workload, causes, words]) => {
    const assessment = assessed([workload]);
    expect([causesOf(assessment), assessment.risks[0].causes[0].cause]).toEqual([
      causes,
      expect.stringContaining(words),
    ]);
  });

  test('does not count as saved what goes down all the same', () => {
    expect(assessed([{ start: 86 }]).saved).toEqual([]);
    expect(assessed([{}], { noticeMs: 30_000 }).saved).toEqual([]);
  });

  test('with no deadline, has time for any start and any grace period', () => {
    expect(assessed([{ start: 900, ...grace(3600) }], { noticeMs: Infinity }).risks).toEqual([]);
  });

  const term = { matchExpressions: [{ key: 'zone', operator: 'In', values: ['x'] }] };
  const required = {
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [term] },
  };
  const large = { resources: { requests: { cpu: '3950m' } } };
  test.for([
    [{}, { spec: { unschedulable: true } }, false],
    [{}, tainted, false],
    [{ tolerations: [{ key: 'gpu', operator: 'Exists' }] }, tainted, true],
    [{ nodeSelector: { zone: 'x' } }, {}, false],
    [{ affinity: { nodeAffinity: required } }, {}, false],
    [{ affinity: { nodeAffinity: required } }, { labels: { zone: 'x' } }, true],
    [{ initContainers: [large] }, {}, true],
    [{ initContainers: [{ ...large, restartPolicy: 'Always' }] }, {}, false],
    [{ containers: [{ resources: { requests: { 'example.com/gpu': '1' } } }] }, {}, false],
  ])('a pod with %j has room on a node with %j: %s', ([pod, other, fits]) => {
    expect(causesOf(assessed([{ pod }], { other }))).toEqual(fits ? [] : ['NoRoom down']);
  });
});

test.for([
  ['250m', 250],
  ['2', 2000],
  ['1.5Ki', 1_536_000],
  ['3M', 3e9],
  ['12e3', 12e6],
])('the quantity %s is %d thousandths', ([quantity, expected]) => {
  expect(thousandthsOf(quantity)).toBe(expected);
});

test('the report has the worst first, and fits 80 columns', () => {
  const all = [
    { name: 'api', on: 'ab', ...grace(300) },
    { name: 'cache', ...recreate },
    { name: 'debug', kind: 'Pod', on: 'b' },
    { name: 'report', kind: 'Job' },
    { name: 'web' },
  ];
  const text = describeAssessment(assessed(all, { only: 'ab' }), { color: false, columns: 80 });
  expect(text.split('\n').filter((line) => line.length > 80)).toEqual([]);
  expect(text).toMatchInlineSnapshot(`
    "If any one of 2 nodes got 2m of notice, with Bellwether's default install:

    ✘ Pod shop/debug-0  is lost for good
      On     b
      Cause  It has no controller, so nothing makes it again.
      Fix    Run it in a Deployment, a StatefulSet or a Job.

    ✘ Deployment shop/cache  goes down
      On     a
      Cause  Its only ready pod cannot be replaced first: its strategy is Recreate.
      Fix    Run a second replica on another node, or remove that obstacle.

    ● Deployment shop/api  is cut short
      On     a, b
      Cause  Its grace period of 5m is longer than the notice.
      Fix    Make it stop sooner, and lower terminationGracePeriodSeconds.

    At risk: 3 of 5 workloads.
    Against a plain drain, Bellwether saves 1 workload and gives 1 job time.
    "
  `);
});
