// The values by which a chart is fitted to a cluster's conventions.
import { appendFile, cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runProgram, scratchDirectory } from '@bellwether/testkit';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../../setup/shell.js';
import { agentOn, APPS, chartOf, helm, only, readDoc, render } from './helm.ts';
import { containerOf, ofKind, podOf, rightsIn } from './objects.ts';

const workloadsIn = (objects) => ofKind(objects, 'Deployment', 'DaemonSet');
const everything = (app) => ({ agent: agentOn(app), coordinator: { enabled: true } });

test('a repository wins over a registry', async () => {
  const image = { registry: 'unused.example.com', repository: 'b.example.com:5000/a/b', tag: '2' };
  expect(containerOf(await render('aws', { image })).image).toBe('b.example.com:5000/a/b:2');
});

test('every object takes the name and the common labels, and no selector changes', async () => {
  const plain = {
    ...everything('aws'),
    controller: { podLabels: { tier: 'pod' } },
    monitoring: { podMonitor: true, alerts: true, dashboard: true },
  };
  const commonLabels = { team: '1', tier: 'common', 'app.kubernetes.io/component': 'theirs' };
  const objects = await render('aws', { ...plain, fullnameOverride: 'nth', commonLabels });
  for (const { kind, metadata } of objects) {
    expect(metadata.labels.team, kind).toBe('1');
    if (kind !== 'CustomResourceDefinition') expect(metadata.name).toMatch(/^nth-/);
  }
  expect(podOf(objects, 'controller').metadata.labels).toMatchObject({
    team: '1',
    tier: 'pod',
    'app.kubernetes.io/component': 'controller',
  });
  const selectors = (all) => workloadsIn(all).map(({ spec }) => spec.selector);
  expect(selectors(objects)).toEqual(selectors(await render('aws', plain)));

  const [dashboard] = Object.values(ofKind(objects, 'ConfigMap')[0].data);
  const { query } = JSON.parse(dashboard).templating.list.find(({ name }) => name === 'job');
  const jobs = new RegExp(`^(${/job=~"(.*)"/.exec(query)[1]})$`);
  for (const { metadata } of ofKind(objects, 'PodMonitor')) {
    expect(`${metadata.namespace}/${metadata.name}`).toMatch(jobs);
  }
});

test.for([true, false])(
  'a named service account gets the rights and the policy; create: %s',
  async (create) => {
    const annotations = create ? { a: 'b' } : {};
    const objects = await render(
      'azure',
      only('agent', { serviceAccount: { create, name: 'mine', annotations } }),
    );
    expect(ofKind(objects, 'ServiceAccount')).toMatchObject(
      create ? [{ metadata: { name: 'mine', annotations } }] : [],
    );
    expect(podOf(objects).spec.serviceAccountName).toBe('mine');
    const bindings = ofKind(objects, 'RoleBinding', 'ClusterRoleBinding');
    expect(bindings.flatMap(({ subjects }) => subjects[0].name)).toEqual(['mine', 'mine']);
    for (const { spec } of ofKind(objects, 'ValidatingAdmissionPolicy')) {
      expect(spec.matchConditions[0].expression).toContain(
        "'system:serviceaccount:bellwether:mine'",
      );
    }
  },
);

test.for([
  [{}, { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: '10%' } }],
  [
    { rollingUpdate: { maxUnavailable: 3 } },
    { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 3 } },
  ],
  [{ type: 'OnDelete' }, { type: 'OnDelete' }],
])('the update strategy %j', async ([updateStrategy, expected]) => {
  const objects = await render('aws', { agent: { enabled: true, updateStrategy } });
  expect(ofKind(objects, 'DaemonSet')[0].spec.updateStrategy).toEqual(expected);
});

test('replicas spread over nodes, or as they are told to', async () => {
  const byZone = { maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' };
  const withSelector = {
    ...byZone,
    topologyKey: 'rack',
    labelSelector: { matchLabels: { a: 'b' } },
  };
  const objects = await render('azure', {
    ...everything('azure'),
    controller: { topologySpreadConstraints: [byZone, withSelector] },
  });
  const spreadOf = (component) => podOf(objects, component).spec.topologySpreadConstraints;
  const own = (component) => ({ matchLabels: { 'app.kubernetes.io/component': component } });
  expect(spreadOf('controller')).toMatchObject([
    { ...byZone, labelSelector: own('controller') },
    {},
  ]);
  expect(spreadOf('controller')[1]).toEqual(withSelector);
  expect(spreadOf('coordinator')).toMatchObject([
    { topologyKey: 'kubernetes.io/hostname', labelSelector: own('coordinator') },
  ]);
  expect(spreadOf('agent')).toBeUndefined();
});

test.for([
  [{}, ['coordinator']],
  [{ replicas: 2 }, ['controller', 'coordinator']],
  [{ replicas: 2, podDisruptionBudget: { enabled: false } }, ['coordinator']],
])('with the controller %j, disruption budgets cover %j', async ([controller, covered]) => {
  const objects = await render('azure', { ...everything('azure'), controller });
  expect(ofKind(objects, 'PodDisruptionBudget').map(({ spec }) => spec)).toMatchObject(
    covered.map((component) => ({
      maxUnavailable: 1,
      selector: { matchLabels: { 'app.kubernetes.io/component': component } },
    })),
  );
});

test("Azure's token is projected only when asked for, and then needs no webhook", async () => {
  const podWith = async (workloadIdentity) =>
    podOf(await render('azure', only('controller', { workloadIdentity })));
  const variablesOf = ({ spec }) =>
    Object.fromEntries(spec.containers[0].env.map(({ name, value }) => [name, value]));
  const ids = { clientId: 'client', tenantId: 'tenant' };
  expect((await podWith(ids)).spec.volumes).toBeUndefined();

  const pod = await podWith({ projectToken: true });
  const [{ serviceAccountToken }] = pod.spec.volumes[0].projected.sources;
  const [{ mountPath }] = pod.spec.containers[0].volumeMounts;
  const file = { AZURE_FEDERATED_TOKEN_FILE: `${mountPath}/${serviceAccountToken.path}` };
  expect(serviceAccountToken.audience).toBe('api://AzureADTokenExchange');
  expect(variablesOf(pod)).toEqual(file);

  const own = await podWith({ projectToken: true, ...ids });
  expect(variablesOf(own)).toEqual({
    ...file,
    AZURE_CLIENT_ID: 'client',
    AZURE_TENANT_ID: 'tenant',
  });
  expect(own.metadata.labels).not.toHaveProperty(['azure.workload.identity/use']);
});

test('a new build of the same version has another image, and the same build the same', async () => {
  const scratch = scratchDirectory();
  onTestFinished(scratch.remove);
  const app = join(scratch.path, 'aws');
  for (const part of ['chart', 'dist', 'package.json']) {
    await cp(join(ROOT, 'apps/aws', part), join(app, part), { recursive: true });
  }
  const podsOf = async (chart) =>
    workloadsIn(await render('aws', everything('aws'), chart)).map(({ spec }) => spec.template);
  const rebuilt = async () => {
    expect((await runProgram(join(ROOT, 'packages/chart/src/build.js'), [app])).code).toBe(0);
    return podsOf(join(app, 'chart'));
  };
  const before = await podsOf(chartOf('aws'));
  expect(before).toHaveLength(3);
  expect(await rebuilt()).toEqual(before);
  const images = new Set([before[0].spec.containers[0].image]);
  for (const file of ['main.js', 'THIRD-PARTY-LICENSES.txt']) {
    await appendFile(join(app, 'dist', file), '\n');
    for (const { spec } of await rebuilt()) images.add(spec.containers[0].image);
  }
  expect(images.size).toBe(3);
});

describe('the notes', () => {
  const notesOf = async (app, values) =>
    (await helm(['install', 'one', chartOf(app), '--dry-run=client'], values)).split('NOTES:')[1];

  test.for([
    ['aws', 'lifecycle hook'],
    ['azure', 'terminateNotificationProfile'],
    ['openstack', 'take turns'],
  ])('of %s say what is protected, and what comes next', async ([app, advice]) => {
    const notes = await notesOf(app, { agent: agentOn(app) });
    expect(notes).toContain(`kubectl get ${app}checks -A`);
    expect(notes).toMatch(
      /drained for a termination\s+drained for maintenance\s+only given a Node condition for a/,
    );
    expect(notes).toContain('once its replacement is ready');
    expect(notes).toContain(advice);
    expect(notes.includes('enforce=privileged')).toBe(app === 'aws');
  });

  const hooks = { region: 'eu-west-1', pollCloud: true, lifecycleHooks: ['down'] };
  test.for([
    ['azure', { coordinator: { enabled: false } }, 'all drain at once', true],
    ['azure', {}, 'all drain at once', false],
    ['azure', { coordinator: { admissionPolicy: false } }, 'replacePods is off without', true],
    ['azure', { notify: { secret: { name: 'hook' } } }, 'Nobody is told', false],
    ['aws', { coordinator: hooks }, 'One step is left', false],
    ['openstack', {}, 'No node is protected yet', true],
  ])('of %s with %j say "%s": %s', async ([app, values, text, isSaid]) => {
    expect((await notesOf(app, values)).includes(text)).toBe(isSaid);
  });
});

test.for(APPS)('on %s it sees OpenShift, and fits it with no value', async (app) => {
  const objects = await render(app, everything(app), chartOf(app), [
    '--api-versions=security.openshift.io/v1',
  ]);
  for (const {
    kind,
    spec: {
      template: { spec },
    },
  } of workloadsIn(objects)) {
    expect(spec.securityContext).toEqual({
      runAsNonRoot: true,
      seccompProfile: { type: 'RuntimeDefault' },
    });
    expect([spec.hostNetwork ?? false, spec.containers[0].ports[0].containerPort]).toEqual(
      kind === 'DaemonSet' ? [true, 9735] : [false, 8080],
    );
  }
  const constraint = 'bellwether use securitycontextconstraints';
  expect(rightsIn(objects).includes(constraint)).toBe(app !== 'openstack');
  expect(rightsIn(await render(app, everything(app)))).not.toContain(constraint);
});

test('for AKS Automatic no pod tolerates every taint, or that of its system nodes', async () => {
  const objects = await render('azure', { aksAutomatic: true });
  const keysOf = (component) => podOf(objects, component).spec.tolerations.map(({ key }) => key);
  expect(keysOf('agent')).toEqual(['kubernetes.azure.com/scalesetpriority']);
  expect(keysOf('coordinator')).toEqual(['node-role.kubernetes.io/control-plane']);
});

test("all three are one chart's dependencies, under other names, as they are alone", async () => {
  const parent = scratchDirectory();
  onTestFinished(parent.remove);
  const dependencies = APPS.map((app) => ({
    name: `bellwether-${app}`,
    version: '*',
    alias: `${app}Nodes`,
    condition: `${app}Nodes.enabled`,
  }));
  const chart = { apiVersion: 'v2', name: 'platform', version: '1.0.0', dependencies };
  const valuesOf = (app) => ({
    fullnameOverride: `bellwether-${app}`,
    controller: { clusterApi: true },
    agent: { ...agentOn(app), podSecurityContext: { runAsUser: null } },
  });
  const values = Object.fromEntries(
    APPS.map((app) => [`${app}Nodes`, { enabled: true, ...valuesOf(app) }]),
  );
  await writeFile(join(parent.path, 'Chart.yaml'), JSON.stringify(chart));
  await writeFile(join(parent.path, 'values.yaml'), JSON.stringify(values));
  for (const app of APPS) {
    await cp(chartOf(app), join(parent.path, 'charts', `bellwether-${app}`), { recursive: true });
  }

  const essenceOf = (objects) =>
    [
      ...ofKind(objects, 'Role', 'ClusterRole').map(({ metadata, rules }) => [
        metadata.name,
        rules,
      ]),
      ...workloadsIn(objects).map(
        ({
          metadata,
          spec: {
            template: { spec },
          },
        }) => [
          metadata.name,
          [spec.containers, spec.hostNetwork, spec.securityContext.runAsUser ?? null],
        ],
      ),
    ].sort(([a], [b]) => a.localeCompare(b));
  const alone = await Promise.all(APPS.map((app) => render(app, valuesOf(app))));
  expect(essenceOf(await render('aws', {}, parent.path))).toEqual(essenceOf(alone.flat()));

  const off = { enabled: false };
  const azure = await render(
    'aws',
    { awsNodes: off, openstackNodes: off, azureNodes: { fullnameOverride: '' } },
    parent.path,
  );
  expect(
    workloadsIn(azure)
      .map(({ metadata }) => metadata.name)
      .sort(),
  ).toEqual(
    ['agent', 'controller', 'coordinator'].map((name) => `bellwether-aws-azurenodes-${name}`),
  );
});

describe("the manual's values", () => {
  const blocksIn = (text) =>
    [...text.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => parse(yaml));

  test.for(['install.md', 'maintenance.md', 'aws-nodes.md', 'alerts.md', 'migrating.md'])(
    'in %s are accepted',
    async (page) => {
      const blocks = blocksIn(readDoc(page));
      expect(blocks).not.toEqual([]);
      for (const values of blocks) expect(workloadsIn(await render('aws', values))).not.toEqual([]);
    },
  );
});
