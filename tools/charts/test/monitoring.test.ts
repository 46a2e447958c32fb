// The manual, the dashboard, the alerts and Argo CD's script, against running programs.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { conditionOf, scrape, waitFor } from '@bellwether/testkit';
import { test } from 'vitest';
import { becomes, startCloud, startMachine } from './clouds.ts';
import { fetchFrom, newRelease, usePlane } from './cluster.ts';
import { only, readChartFile, readDoc, run } from './helm.ts';

const suite = usePlane();

/** Each metric that a query reads, and each label that it selects by. */
const selectorsIn = (query) =>
  [...query.matchAll(/(\w+)\{([^}]*)\}/g)].map(([, metric, matchers]) => ({
    metric,
    labels: [...matchers.matchAll(/(\w+)[=!~]+"/g)]
      .map(([, label]) => label)
      .filter((label) => label !== 'job'),
  }));

test.concurrent(
  'a real scrape has what the manual, the dashboard and the alerts name',
  async (context) => {
    const { expect } = context;
    const { plane } = suite;
    // OpenStack's agent has every metric of the others, but for that of AWS's hooks.
    const cloud = await startCloud('openstack', context);
    const release = await newRelease(plane, 'openstack', context);
    const machine = await startMachine(plane, 'openstack', release.namespace, context);
    await release.install({ agent: machine.values, monitoring: { dashboard: true } });
    const aws = await startCloud('aws', context);
    const { region, secretData } = aws.simulator.addAccount();
    const hooks = await newRelease(plane, 'aws', context);
    await hooks.install(only('coordinator', { region, pollCloud: true, lifecycleHooks: ['down'] }));
    const programs = await Promise.all([
      release.start('controller', cloud),
      release.start('agent', { env: machine.env }),
      hooks.start('coordinator', {
        env: { ...aws.env, ...secretData },
      }),
    ]);
    await becomes(plane, (await cloud.addCheck(plane, 'default')).path, 'Ready');
    const broken = await cloud.addCheck(plane, release.namespace, { spec: { interval: '1s' } });
    await becomes(plane, broken.path, 'Ready');
    broken.account.put('degraded');
    machine.terminate();
    await becomes(plane, machine.path, 'Terminating');

    const texts = await Promise.all(
      programs.map(async (program) => (await fetchFrom(program, '/metrics')).text()),
    );
    const documented = readDoc('reference/metrics.md').match(/(?<=^\| `)bellwether_\w+/gm);
    expect(new Set(documented)).toEqual(
      new Set(texts.join('').match(/(?<=^# TYPE )bellwether_\w+/gm)),
    );

    const { data } = await plane.get(
      `/api/v1/namespaces/${release.namespace}/configmaps/bellwether-openstack-dashboard`,
    );
    const { panels, templating } = JSON.parse(data['bellwether-openstack.json']);
    const queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
    const alerts = Object.values(readChartFile('openstack', 'generated/alerts.yaml')).flat();
    const selectors = [...queries, templating.list[1].query, ...alerts.map(({ expr }) => expr)]
      .flatMap(selectorsIn)
      .filter(({ metric }) => metric !== 'up');
    expect(selectors.length).toBeGreaterThan(queries.length + alerts.length);
    await expect
      .poll(async () => {
        const series = (await Promise.all(programs.map(scrape))).flatMap(Object.keys);
        const isIn = (one, { metric, labels }) =>
          one.split('{')[0] === metric && labels.every((label) => one.includes(`${label}="`));
        return selectors.filter((selector) => !series.some((one) => isIn(one, selector)));
      })
      .toEqual([]);

    const rules = queries.map((query, index) => ({
      record: `panel${index}`,
      expr: query.replaceAll('$__rate_interval', '5m'),
    }));
    const file = join(plane.dir, 'panels.json');
    await writeFile(file, JSON.stringify({ groups: [{ name: 'panels', rules }] }));
    expect(await run('promtool', ['check', 'rules', file])).toContain('SUCCESS');
  },
);

function toLua(value) {
  if (typeof value === 'string')
    return `"${[...Buffer.from(value)].map((byte) => `\\${byte}`).join('')}"`;
  if (value === null) return 'nil';
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return `{${value.map(toLua)}}`;
  return `{${Object.entries(value).map(([key, member]) => `[${toLua(key)}]=${toLua(member)}`)}}`;
}

test.concurrent("Argo CD's script follows a check through its life", async (context) => {
  const { expect } = context;
  const { plane } = suite;
  const { data } = readChartFile('azure', 'generated/argocd-cm.yaml');
  const script = data['resource.customizations.health.azure.bellwether.dev_AzureCheck'];
  async function healthOf(object) {
    // Like Argo CD, it gives the script no library.
    const program = `debug.setmetatable("", nil)
      local script = assert(loadstring(${toLua(script)}))
      local health = setfenv(script, { obj = ${toLua(object)}, ipairs = ipairs })()
      io.write(health.status, ": ", health.message)`;
    return run('lua', ['-'], program);
  }

  const cloud = await startCloud('azure', context);
  const release = await newRelease(plane, 'azure', context);
  await release.install({ controller: { ...cloud.values, grace: '0s' } });
  const { account, path } = await cloud.addCheck(plane, 'default', { spec: { interval: '1s' } });
  async function expectOnce(reason, health) {
    const ready = (check) => conditionOf(check, 'Ready');
    const check = await waitFor(reason, async () => {
      const found = await plane.get(path);
      return ready(found).reason.endsWith(reason) && found;
    });
    expect(await healthOf(check)).toBe(`${health}: ${ready(check).message}`);
  }
  const waiting = 'Progressing: Waiting for the controller to look at it.';

  expect(await healthOf(await plane.get(path))).toBe(waiting);
  account.put('pending');
  const controller = await release.start('controller', cloud);
  await expectOnce('Creating', 'Progressing');
  account.put('degraded');
  await expectOnce('Failed', 'Degraded');
  account.put('ready');
  await expectOnce('Ready', 'Healthy');
  const heal = account.failReads({ kind: 'status', status: 503 });
  await expectOnce('CloudUnreachable', 'Degraded');
  heal();
  account.setPermitted(false);
  await expectOnce('Unauthorized', 'Degraded');
  account.setPermitted(true);
  await expectOnce('Ready', 'Healthy');

  await controller.stop();
  expect(await healthOf(await plane.patch(path, { spec: { interval: '1m' } }))).toBe(waiting);
  expect(await healthOf(await plane.patch(path, { spec: { suspend: true } }))).toMatch(
    /^Suspended/,
  );
});
