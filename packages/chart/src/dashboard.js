// The Grafana dashboard.

const job = 'job=~"$job"';
/** @type {(metric: string, by: string) => string} */
const rate = (metric, by) => `sum by (${by}) (rate(${metric}{${job}}[$__rate_interval]))`;
/** @param {string} histogram */
const slowest = (histogram) =>
  `histogram_quantile(0.99, ${rate(`${histogram}_bucket`, 'controller, le')})`;
/** @param {string} matchers */
const conditions = (matchers) => `bellwether_check_condition{${job},${matchers}}`;
/** @param {string} series */
const count = (series) => `count(${series}) or vector(0)`;

/** @type {Record<string, { type?: 'stat' | 'table', title: string, expr: string, legend?: string, unit?: string, alarming?: boolean }[]>} */
const rows = {
  Now: [
    { type: 'stat', title: 'Checks ready', expr: count(conditions('type="Ready",status="True"')) },
    {
      type: 'stat',
      title: 'Not ready',
      expr: count(conditions('type="Ready",status!="True"')),
      alarming: true,
    },
    {
      type: 'stat',
      title: 'Need a person',
      expr: count(conditions('type="Stalled"')),
      alarming: true,
    },
    { type: 'stat', title: 'Leaders', expr: `sum(bellwether_leader{${job}}) or vector(0)` },
  ],
  Checks: [
    {
      type: 'table',
      title: 'Conditions that are not True',
      expr: `max by (kind, namespace, name, type, status, reason) (${conditions('type!="Ready",status!="True"')})`,
    },
    {
      title: 'Checks by phase',
      expr: `count by (phase) (bellwether_check_phase{${job}})`,
      legend: '{{phase}}',
    },
    {
      title: 'Time since the cloud last answered for a check',
      expr: `time() - max by (job) (bellwether_last_successful_look_timestamp_seconds{${job}})`,
      legend: '{{job}}',
      unit: 's',
    },
  ],
  Cloud: [
    {
      title: 'Checks asked about',
      expr: rate('bellwether_looks_total', 'result'),
      legend: '{{result}}',
      unit: 'ops',
    },
    {
      title: 'Calls by result',
      expr: rate('bellwether_cloud_calls_total', 'result'),
      legend: '{{result}}',
      unit: 'reqps',
    },
    {
      title: 'Calls by operation',
      expr: rate('bellwether_cloud_calls_total', 'operation'),
      legend: '{{operation}}',
      unit: 'reqps',
    },
  ],
  Agents: [
    {
      title: 'Polls',
      expr: rate('bellwether_polls_total', 'source, result'),
      legend: '{{source}} {{result}}',
      unit: 'ops',
    },
    {
      title: 'Time since the last answered poll, at worst',
      expr: `time() - min by (source) (bellwether_last_successful_poll_timestamp_seconds{${job}} > 0)`,
      legend: '{{source}}',
      unit: 's',
    },
    {
      title: 'Unwatched nodes',
      expr: `max by (reason) (bellwether_unwatched_nodes{${job}})`,
      legend: '{{reason}}',
    },
  ],
  Notices: [
    {
      // An agent as a rule marks once and goes with its node, so a rate would show nothing.
      title: 'Notice to Node condition, mean of the running agents',
      expr: `sum by (condition) (bellwether_notice_to_mark_seconds_sum{${job}}) / sum by (condition) (bellwether_notice_to_mark_seconds_count{${job}})`,
      legend: '{{condition}}',
      unit: 's',
    },
    {
      title: 'Nodes terminating',
      expr: count(`max by (node) (bellwether_node_terminating_timestamp_seconds{${job}})`),
      legend: 'nodes',
    },
    {
      title: 'Steps of cordons and drains',
      expr: `sum by (step) (increase(bellwether_node_actions_total{${job}}[$__rate_interval])) > 0`,
      legend: '{{step}}',
    },
  ],
  Drains: [
    {
      type: 'table',
      title: 'Blocked drains',
      expr: `max by (node) (bellwether_drain_blocked{${job}}) == 1`,
    },
    {
      title: 'Time that workloads had no ready pod',
      expr: `sum(increase(bellwether_drain_downtime_seconds_total{${job}}[$__rate_interval]))`,
      legend: 'downtime',
      unit: 's',
    },
    {
      title: 'Pods cut short, or lost with their machine',
      expr: `sum by (fate) (increase(bellwether_drain_pods_total{${job}}[$__rate_interval]))`,
      legend: '{{fate}}',
    },
  ],
  Coordinator: [
    { title: 'Turns', expr: `sum by (state) (bellwether_turns{${job}})`, legend: '{{state}}' },
    {
      title: 'Longest turn, and longest wait for one',
      expr: `max by (state) (bellwether_oldest_turn_seconds{${job}})`,
      legend: '{{state}}',
      unit: 's',
    },
    {
      title: 'Longest wait of a lifecycle hook (AWS)',
      expr: `max by (state) (bellwether_oldest_hook_seconds{${job}})`,
      legend: '{{state}}',
      unit: 's',
    },
  ],
  Latency: [
    {
      title: 'Reconcile time, 99th percentile',
      expr: slowest('bellwether_reconcile_time_seconds'),
      legend: '{{controller}}',
      unit: 's',
    },
    {
      title: 'Time in the queue, 99th percentile',
      expr: slowest('bellwether_workqueue_queue_duration_seconds'),
      legend: '{{controller}}',
      unit: 's',
    },
  ],
  Processes: [
    {
      title: 'Queue depth',
      expr: `max by (controller) (bellwether_queue_depth{${job}})`,
      legend: '{{controller}}',
    },
    {
      title: 'Reconciles',
      expr: rate('bellwether_passes_total', 'controller, result'),
      legend: '{{controller}} {{result}}',
      unit: 'ops',
    },
    {
      title: 'Memory of the largest',
      expr: `max by (job) (process_resident_memory_bytes{${job}})`,
      legend: '{{job}}',
      unit: 'bytes',
    },
  ],
};

const GRID_WIDTH = 24;
const ROW_HEIGHT = 7;
const datasource = { type: 'prometheus', uid: '${datasource}' };
const calm = { color: 'green', value: null };
const withoutTimeAndValue = {
  id: 'organize',
  options: { excludeByName: { Time: true, Value: true } },
};

/** @param {{ name: string, title: string }} chart */
export function dashboard({ name, title }) {
  const panels = Object.values(rows).flatMap((row, rowIndex) =>
    row.map(({ type = 'timeseries', title, expr, legend, unit, alarming }, column) => {
      const w = GRID_WIDTH / row.length;
      const steps = alarming ? [calm, { color: 'red', value: 1 }] : [calm];
      const format = type === 'table' ? 'table' : 'time_series';
      const instant = type !== 'timeseries';
      return {
        type,
        title,
        datasource,
        gridPos: { x: column * w, y: rowIndex * ROW_HEIGHT, w, h: ROW_HEIGHT },
        fieldConfig: { defaults: { unit, thresholds: { mode: 'absolute', steps } }, overrides: [] },
        targets: [{ refId: 'A', expr, legendFormat: legend, format, instant, range: !instant }],
        transformations: type === 'table' ? [withoutTimeAndValue] : [],
      };
    }),
  );
  const jobs = {
    name: 'job',
    type: 'query',
    datasource,
    query: `label_values(process_start_time_seconds{job=~".*${name}.*"}, job)`,
    refresh: 2,
    multi: true,
    includeAll: true,
    current: { text: 'All', value: '$__all' },
  };
  return {
    uid: name,
    title,
    tags: ['bellwether'],
    schemaVersion: 39,
    time: { from: 'now-6h', to: 'now' },
    refresh: '1m',
    templating: { list: [{ name: 'datasource', type: 'datasource', query: 'prometheus' }, jobs] },
    panels: panels.map((panel, index) => ({ id: index + 1, ...panel })),
  };
}
