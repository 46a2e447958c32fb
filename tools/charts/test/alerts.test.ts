import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scratchDirectory } from '@bellwether/testkit';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { agentOn, render, run } from './helm.ts';

const workloads = {
  controller: ['aws', 'controller'],
  nodeAgent: ['aws', 'agent'],
  clusterAgent: ['openstack', 'agent'],
  coordinator: ['aws', 'coordinator'],
};
const jobOf = (workload) => `bellwether/bellwether-${workloads[workload].join('-')}`;

const folder = scratchDirectory();
const groups = {};
beforeAll(async () => {
  for (const [workload, [app, component]] of Object.entries(workloads)) {
    const coordinator = { enabled: workload !== 'nodeAgent' };
    const objects = await render(app, {
      agent: agentOn(app),
      coordinator,
      monitoring: { alerts: true },
    });
    const { spec } = objects.find(
      ({ kind, metadata }) => kind === 'PrometheusRule' && metadata.name.endsWith(component),
    );
    groups[workload] = spec.groups[0];
    await writeFile(join(folder.path, `${workload}.json`), JSON.stringify(spec));
  }
});
afterAll(folder.remove);

// A sample a minute, for an hour. The clock starts at 0.
const steady = (value) => `${value}x60`;
const fresh = '0+60x60';
const stopsAt = (minute) => `0+60x${minute} ${minute * 60}x${59 - minute}`;
const condition = (type, status, reason, name = 'prod') =>
  `bellwether_check_condition{kind="AWSCheck",namespace="team-a",name="${name}",type="${type}",status="${status}",reason="${reason}"}`;
const LEADER = 'bellwether_leader{}';
const SINCE = 'bellwether_leader_since_timestamp_seconds{}';
const INTERVAL = 'bellwether_shortest_interval_seconds{kind="AWSCheck"}';
const LAST_PROBE = 'bellwether_last_successful_look_timestamp_seconds{kind="AWSCheck"}';
const POLL = 'bellwether_last_successful_poll_timestamp_seconds{source="one"}';
const OTHER_POLL = 'bellwether_last_successful_poll_timestamp_seconds{source="two"}';
const calls = (result) => `bellwether_cloud_calls_total{operation="list",result="${result}"}`;
const ERRORS = 'bellwether_passes_total{controller="checks",result="error"}';
const UNWATCHED = 'bellwether_unwatched_nodes{reason="NoProviderID"}';

const standby = {
  'bellwether_leader{pod="standby"}': steady(0),
  'bellwether_leader_since_timestamp_seconds{pod="standby"}': steady(0),
};
const idle = { [LEADER]: steady(1), [SINCE]: steady(0) };
const unanswered = { ...idle, [INTERVAL]: steady(300) };
const working = { ...unanswered, [LAST_PROBE]: fresh };
const failing = (values) => ({
  ...working,
  [condition('Stalled', 'True', 'Unauthorized')]: values,
  [condition('Ready', 'False', 'Unauthorized')]: values,
});
const noSecret = {
  ...unanswered,
  [condition('Ready', 'False', 'CredentialsNotFound')]: '_x39 1x21',
};
const node = { 'up{}': steady(1), [POLL]: fresh };
const fleet = { [LEADER]: steady(1), [POLL]: fresh, [UNWATCHED]: steady(0) };
const throttled = (perMinute) => ({
  [calls('ok')]: '0+100x60',
  [calls('throttled')]: `0+${perMinute}x60`,
});

const broken = (values) => ({
  'bellwether_section_broken{kind="AWSCheck",namespace="team-a",name="prod",type="LoadBalancerReady"}':
    values,
});
const LATE = 'bellwether_late_checks{kind="AWSCheck"}';
const MISSED = 'bellwether_drain_deadline_missed{node="a"}';
const BLOCKED = 'bellwether_drain_blocked{node="a"}';
const turns = (granted, oldestGranted, oldestWaiting) => ({
  'bellwether_turns{state="granted"}': granted,
  'bellwether_turns{state="waiting"}': steady(oldestWaiting ? 2 : 0),
  'bellwether_oldest_turn_seconds{state="granted"}': oldestGranted,
  'bellwether_oldest_turn_seconds{state="waiting"}': oldestWaiting ?? steady(0),
});
const hook = (state, minutes) => ({
  [`bellwether_oldest_hook_seconds{state="${state}"}`]: `0x${59 - minutes} 0+60x${minutes}`,
});
const range = (length) => Array.from({ length }, (_, index) => index);
/** Some of a cluster's nodes are marked at a minute, and go two minutes later unless they stay. */
function terminating(workload, count, total, { at = 55, stay = false } = {}) {
  const isPerNode = workload === 'nodeAgent';
  const marks = range(count).map((n) => [
    `bellwether_node_terminating_timestamp_seconds{node="n${n}"${isPerNode ? `,pod="n${n}"` : ''}}`,
    `_x${at} ${at * 60}x${stay ? 60 - at : '1 stale'}`,
  ]);
  const agents = range(total).map((n) => [
    `bellwether_nodes{pod="n${n}"}`,
    n < count && !stay ? `1x${at + 1} stale` : steady(1),
  ]);
  return Object.fromEntries([
    ...marks,
    ...(isPerNode ? agents : [['bellwether_nodes{}', steady(total)]]),
  ]);
}

const nodeCases = (workload) =>
  [
    [
      'sees a missed deadline, on a node that then goes',
      { [MISSED]: '_x50 0 1 stale' },
      'DrainDeadlineMissed',
    ],
    ['sees a blocked drain', { [BLOCKED]: '_x58 1x2' }, 'DrainBlocked'],
    ['saw a blocked drain go on', { [BLOCKED]: '_x50 1x5 0x4' }],
    ['sees a drain that fits', { [MISSED]: '_x50 0x2 stale' }],
    ['saw a missed deadline long ago', { [MISSED]: '1x20 stale' }],
    ['sees 4 of 20 nodes go', terminating(workload, 4, 20), 'ManyNodesTerminating'],
    ['sees 4 of 21 nodes go', terminating(workload, 4, 21)],
    ['sees 2 of 3 nodes go', terminating(workload, 2, 3)],
    [
      'sees 4 of 5 nodes that have long been stopped',
      terminating(workload, 4, 5, { at: 30, stay: true }),
    ],
  ].map(([story, samples, alert]) => [workload, story, { ...node, ...fleet, ...samples }, alert]);

const coordinatingCases = (workload) =>
  [
    ['has a long turn that others wait for', turns(steady(1), fresh, fresh), 'TurnStuck'],
    ['has a long turn that nobody waits for', turns(steady(1), fresh)],
    ['gives no turn', turns(steady(0), steady(0), fresh), 'TurnStuck'],
    ['works through a long line', turns('1x52 0x7', steady(120), fresh)],
    ['cannot complete a hook', hook('completing', 7), 'HookStuck'],
    ['retries a hook', hook('completing', 2)],
    ['has a new Node that never gets Ready', hook('launching', 17), 'HookStuck'],
    ['has a new Node on its way', hook('launching', 7)],
  ].map(([story, samples, alert]) => [workload, story, { ...fleet, ...samples }, alert]);

/** The series, and every alert that fires after an hour of them. */
const cases = [
  [
    'controller',
    'works, beside a standby',
    { ...working, ...standby, [condition('Ready', 'True', 'Ready')]: steady(1) },
  ],
  ['controller', 'has no checks', idle],
  ['controller', 'has a failed check', failing(steady(1)), 'CheckFailed'],
  ['controller', 'has a check that failed just now', failing('_x58 1x2')],
  ['controller', 'has a check that recovered', failing('1x58 stale')],
  [
    'controller',
    'has a check that is unready for ever new reasons',
    {
      ...working,
      [condition('Ready', 'False', 'VpcNotFound')]: '1x44 stale',
      [condition('Ready', 'Unknown', 'Throttled')]: '_x45 1x15',
    },
    'CheckNotReady',
  ],
  [
    'controller',
    'has a check that is on its way',
    { ...working, [condition('Ready', 'False', 'VpcNotFound')]: '_x40 1x20' },
  ],
  ['controller', 'has lost a load balancer', { ...working, ...broken('_x50 1x10') }, 'CheckBroken'],
  ['controller', 'lost it just now', { ...working, ...broken('_x58 1x2') }],
  [
    'controller',
    'lost it, and has since been denied another section',
    { ...failing('_x58 1x2'), ...broken('_x50 1x10') },
    'CheckBroken',
  ],
  ['controller', 'falls behind', { ...working, [LATE]: '0x40 30x9 0 30x8' }, 'ProbesLate'],
  ['controller', 'was behind after a start', { ...working, [LATE]: '0x45 30x5 0x8' }],
  ['controller', 'is not scraped', {}, 'ControllerDown'],
  ['controller', 'has only a standby', standby, 'ControllerDown'],
  ['controller', 'is restarting', { [LEADER]: '1x55 stale' }],
  [
    'controller',
    'has stopped probing',
    { ...working, [LAST_PROBE]: stopsAt(30) },
    'ControllerNotLooking',
  ],
  ['controller', 'has never had an answer', unanswered, 'ControllerNotLooking'],
  [
    'controller',
    'probes once an hour',
    { ...working, [INTERVAL]: steady(3600), [LAST_PROBE]: steady(0) },
  ],
  [
    'controller',
    'took office lately',
    { ...unanswered, [INTERVAL]: steady(900), [LAST_PROBE]: steady(0), [SINCE]: '0x39 2400x20' },
  ],
  ['controller', 'has only a check that waits for its Secret', noSecret],
  [
    'controller',
    'has that, and one that it should probe',
    { ...noSecret, [condition('Ready', 'True', 'Ready', 'other')]: steady(1) },
    'ControllerNotLooking',
  ],
  ['controller', 'is throttled', { ...working, ...throttled(30) }, 'Throttled'],
  ['controller', 'is throttled now and then', { ...working, ...throttled(1) }],
  ['controller', 'cannot write', { ...working, [ERRORS]: '0+6x60' }, 'WritesFailing'],
  ['controller', 'lost one write', { ...working, [ERRORS]: '0x56 1x3' }],
  ['nodeAgent', 'polls', node],
  ['nodeAgent', 'does not answer', { 'up{}': steady(0) }, 'AgentDown'],
  ['nodeAgent', 'is not scraped', {}, 'AgentDown'],
  ['nodeAgent', 'has gone with its node', { ...node, 'up{pod="spot"}': '1x20 0x3 stale' }],
  ['nodeAgent', 'has lost one source', { ...node, [OTHER_POLL]: stopsAt(40) }, 'AgentNotPolling'],
  ['nodeAgent', 'has never had an answer', { ...node, [POLL]: steady(0) }, 'AgentNotPolling'],
  ['nodeAgent', 'waits for its first answer', { ...node, [POLL]: '_x57 0x3' }],
  ['nodeAgent', 'cannot write', { ...node, [ERRORS]: '0+6x60' }, 'WritesFailing'],
  ['clusterAgent', 'polls, beside a standby', { ...fleet, ...standby }],
  ['clusterAgent', 'has only a standby', standby, 'AgentDown'],
  ['clusterAgent', 'has stopped polling', { ...fleet, [POLL]: stopsAt(40) }, 'AgentNotPolling'],
  ['clusterAgent', 'misses nodes', { ...fleet, [UNWATCHED]: steady(2) }, 'NodesUnwatched'],
  ['clusterAgent', 'has a node that is joining', { ...fleet, [UNWATCHED]: '0x55 1x4' }],
  ['clusterAgent', 'is throttled', { ...fleet, ...throttled(30) }, 'Throttled'],
  ['clusterAgent', 'cannot write', { ...fleet, [ERRORS]: '0+6x60' }, 'WritesFailing'],
  ['coordinator', 'leads, beside a standby', { ...idle, ...standby }],
  ['coordinator', 'has only a standby', standby, 'CoordinatorDown'],
  ['coordinator', 'has stopped polling', { ...fleet, [POLL]: stopsAt(40) }, 'AgentNotPolling'],
  ['coordinator', 'misses nodes', { ...fleet, [UNWATCHED]: steady(2) }, 'NodesUnwatched'],
  ['coordinator', 'is throttled', { ...fleet, ...throttled(30) }, 'Throttled'],
  ['coordinator', 'cannot write', { ...fleet, [ERRORS]: '0+6x60' }, 'WritesFailing'],
  [
    'coordinator',
    'sees 4 of 20 nodes go, as does its twin in a dry run',
    { ...fleet, ...terminating('coordinator', 4, 20), 'bellwether_nodes{pod="twin"}': steady(20) },
    'ManyNodesTerminating',
  ],
  ...['nodeAgent', 'clusterAgent', 'coordinator'].flatMap(nodeCases),
  ...['clusterAgent', 'coordinator'].flatMap(coordinatingCases),
];

test.for(cases)('a %s that %s', async ([workload, story, samples, alert]) => {
  const scraped = (series) => {
    const instance = /pod="(\w+)"/.exec(series)?.[1] ?? 'leader';
    return series.replace('{', `{job="${jobOf(workload)}",instance="${instance}",`);
  };
  const labels = `{alertname="Bellwether${alert}",job="${jobOf(workload)}"}`;
  const firing = {
    expr: 'count by (alertname, job) (ALERTS{alertstate="firing"})',
    eval_time: '60m',
    exp_samples: alert ? [{ labels, value: 1 }] : [],
  };
  const input = Object.entries(samples).map(([series, values]) => ({
    series: scraped(series),
    values,
  }));
  const file = join(folder.path, `${workload} ${story}.json`);
  const tests = [{ interval: '1m', input_series: input, promql_expr_test: [firing] }];
  await writeFile(file, JSON.stringify({ rule_files: [`${workload}.json`], tests }));
  expect(await run('promtool', ['test', 'rules', file])).toContain('SUCCESS');
});

test('every alert fires in some case, and the manual has just these', () => {
  const shipped = Object.entries(groups).flatMap(([workload, { rules }]) =>
    rules.map(({ alert }) => `${workload} ${alert}`),
  );
  const fired = cases.flatMap(([workload, , , alert]) =>
    alert ? `${workload} Bellwether${alert}` : [],
  );
  expect(new Set(fired)).toEqual(new Set(shipped));
});

test('each alert links to its entry in the manual, wherever that is served', async () => {
  const monitoring = { alerts: true, docsUrl: 'https://docs.example.com/bellwether/' };
  const objects = await render('aws', { monitoring });
  for (const { alert, annotations } of objects.flatMap(
    ({ spec }) => spec?.groups?.[0].rules ?? [],
  )) {
    expect(annotations.runbook_url).toBe(
      `https://docs.example.com/bellwether/reference/metrics.md#${alert.toLowerCase()}`,
    );
  }
});

test('a broken resource outranks a failure to look at it', () => {
  const severityOf = (name) =>
    groups.controller.rules.find(({ alert }) => alert === name).labels.severity;
  expect(['BellwetherCheckBroken', 'BellwetherCheckFailed'].map(severityOf)).toEqual([
    'critical',
    'warning',
  ]);
});

test('beside a coordinator, the agents do not page for the same nodes', async () => {
  const values = {
    agent: agentOn('aws'),
    coordinator: { enabled: true },
    monitoring: { alerts: true },
  };
  const owners = (await render('aws', values)).filter(
    ({ kind, spec }) => kind === 'PrometheusRule' && JSON.stringify(spec).includes('ManyNodes'),
  );
  expect(owners.map(({ metadata }) => metadata.name)).toEqual(['bellwether-aws-coordinator']);
});

test('a PodMonitor finds the pods, and gives the job and the labels that the alerts read', async () => {
  const monitoring = { podMonitor: true, labels: { release: 'prometheus' } };
  const objects = await render('aws', { agent: agentOn('aws'), monitoring });
  for (const [workload, kind] of [
    ['controller', 'Deployment'],
    ['nodeAgent', 'DaemonSet'],
  ]) {
    const { metadata, spec } = objects.find((object) => object.kind === kind);
    const monitor = objects.find(
      (object) => object.kind === 'PodMonitor' && object.metadata.name === metadata.name,
    );
    expect(`${monitor.metadata.namespace}/${monitor.metadata.name}`).toBe(jobOf(workload));
    expect(monitor).toMatchObject({
      metadata: { labels: monitoring.labels },
      spec: {
        selector: spec.selector,
        podMetricsEndpoints: [
          { port: spec.template.spec.containers[0].ports[0].name, honorLabels: true },
        ],
      },
    });
  }
});
