import { conditionOf, runProgram, waitFor } from '@bellwether/testkit';
import { expect, test } from 'vitest';
import { startCloud } from './clouds.ts';
import { newRelease, usePlane } from './cluster.ts';
import { APPS, mainOf, readChartFile } from './helm.ts';

const suite = usePlane();
const commands = ['controller', 'agent', 'coordinator'];

test.for(APPS)(
  'every value that %s names is in its chart, and each flag of the chart is named',
  async (app) => {
    const helps = await Promise.all(
      commands.map(async (command) => (await runProgram(mainOf(app), [command, '--help'])).stdout),
    );
    const named = [...helps.join('').matchAll(/In\s+the\s+chart:\s+([\w.]+)/g)].map(
      ([, value]) => value,
    );
    const schema = readChartFile(app, 'values.schema.json');
    const exists = (value) => value.split('.').reduce((at, name) => at?.properties?.[name], schema);
    expect(named.filter((value) => !exists(value))).toEqual([]);

    const { flags } = readChartFile(app, 'generated/facts.yaml');
    const passed = commands.flatMap((command) =>
      flags[command].map((name) => `${command}.${name}`),
    );
    expect(passed.filter((value) => !named.includes(value))).toEqual([]);
  },
);

test.for([
  ['azure', ['controller', '--cloud-qps=0'], 'In the Helm chart: controller.cloudQps.'],
  [
    'azure',
    ['controller', '--recover-clusters'],
    'controller.recoverClusters, controller.clusterApi.',
  ],
  ['azure', ['agent', '--node-name=n', '--action=x'], 'In the Helm chart: agent.action.'],
  ['aws', ['coordinator', '--poll-cloud'], 'coordinator.pollCloud, coordinator.region.'],
  ['azure', ['check', '-f=x', '--cloud-qps=0'], 'but it is "0".'],
])('%s %j ends its error with %s', async ([app, args, ending]) => {
  const { code, stderr } = await runProgram(mainOf(app), args);
  expect([code, stderr.slice(-ending.length - 1)]).toEqual([2, `${ending}\n`]);
});

test('the advice in a status and in the log names the value', async (context) => {
  const { plane } = suite;
  const cloud = await startCloud('azure', context);
  const release = await newRelease(plane, 'azure', context);
  await release.install({ controller: cloud.values });
  const { path } = await cloud.addCheck(plane, 'default');
  await plane.patch(path, { spec: { credentialsRef: null } });
  const controller = await release.start('controller', cloud);
  const ending = '--ambient-namespaces. In the Helm chart: controller.ambientNamespaces.';
  const { message } = await waitFor('a status', async () =>
    conditionOf(await plane.get(path), 'Ready'),
  );
  expect(message.slice(-ending.length)).toBe(ending);
  await waitFor('the log', () => controller.logs().some(({ msg }) => msg === message));
});
