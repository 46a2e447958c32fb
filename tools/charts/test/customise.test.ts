// The values by which a chart is fitted to a cluster's conventions.
import { appendFile, cp } from 'node:fs/promises';
import { join } from 'node:path';
import { runProgram, scratchDirectory } from '@bellwether/testkit';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../../setup/shell.js';
import { agentOn, APPS, chartOf, helm, readDoc, render } from './helm.ts';
import { containerOf, ofKind, podOf } from './objects.ts';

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
    const objects = await render('azure', {
      controller: { enabled: false },
      agent: { enabled: true, serviceAccount: { create, name: 'mine', annotations } },
    });
    expect(ofKind(objects, 'ServiceAccount')).toMatchObject(
      create ? [{ metadata: { name: 'mine', annotations } }] : [],
    );
    expect(podOf(objects).spec.serviceAccountName).toBe('mine');
    const bindings = ofKind(objects, 'RoleBinding', 'ClusterRoleBinding');
    expect(bindings.flatMap(({ subjects }) => subjects[0].name)).toEqual(['mine', 'mine']);
    const [{ spec }] = ofKind(objects, 'ValidatingAdmissionPolicy');
    expect(spec.matchConditions[0].expression).toContain("'system:serviceaccount:bellwether:mine'");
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
    podOf(await render('azure', { controller: { workloadIdentity } }));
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

test('a new build of the same version rolls every pod, and the same build none', async () => {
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
  await appendFile(join(app, 'dist/main.js'), '\n// changed\n');
  for (const pod of await rebuilt()) expect(before).not.toContainEqual(pod);
});

describe('the notes', () => {
  const notesOf = async (app, values) =>
    (await helm(['install', 'one', chartOf(app), '--dry-run=client'], values)).split('NOTES:')[1];

  test.for(APPS)('of %s say what comes next', async (app) => {
    const notes = await notesOf(app, { agent: agentOn(app) });
    expect(notes).toContain(`kubectl get ${app}checks -A`);
    expect(notes).toContain('set agent.action=drain');
    expect(notes.includes('enforce=privileged')).toBe(app === 'aws');
  });

  test.for([true, false])('warn of drains that take no turns; coordinator: %s', async (enabled) => {
    const agent = { enabled: true, onMaintenance: 'drain' };
    const notes = await notesOf('azure', { agent, coordinator: { enabled } });
    expect(notes).toContain('drain it for maintenance');
    expect(notes.includes('all drain at once')).toBe(!enabled);
  });
});

describe("the manual's values", () => {
  const blocksIn = (text) =>
    [...text.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => parse(yaml));

  test.for(['install.md', 'migrating.md'])('in %s are accepted', async (page) => {
    const blocks = blocksIn(readDoc(page));
    expect(blocks).not.toEqual([]);
    for (const values of blocks) expect(workloadsIn(await render('aws', values))).not.toEqual([]);
  });

  test.for(APPS)('for OpenShift leave the user to it, on %s', async (app) => {
    const [values] = blocksIn(readDoc('install.md').split('\n## OpenShift')[1]);
    const agent = agentOn(app, values.agent);
    if (app === 'openstack') {
      delete agent.hostNetwork;
      delete values.coordinator;
    }
    const objects = await render(app, {
      ...values,
      agent,
      coordinator: { ...values.coordinator, enabled: true },
    });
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
      expect(spec.hostNetwork ?? false).toBe(kind === 'DaemonSet');
    }
  });
});
