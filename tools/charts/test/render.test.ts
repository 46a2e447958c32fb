import { runProgram } from '@bellwether/testkit';
import { describe, expect, test } from 'vitest';
import { agentOn, APPS, chartOf, helm, mainOf, only, readChartFile, render } from './helm.ts';
import { containerOf, ofKind, podOf, rights, rightsIn } from './objects.ts';

const agentAlone = (app, values?) => render(app, only('agent', agentOn(app, values)));

describe.for(APPS)('%s', (app) => {
  test('with only a registry, and on OpenStack credentials, drains with the image of this build', async () => {
    const objects = await render(app, {
      image: { registry: 'registry.example.com' },
      ...(app === 'openstack' && { agent: { cloudsSecret: 'clouds' } }),
    });
    const version = (await runProgram(mainOf(app), ['--version'])).stdout.trim();
    const image = new RegExp(`^registry.example.com/bellwether-${app}:${version}-[0-9a-f]{12}$`);
    for (const component of [
      'controller',
      'agent',
      ...(app === 'openstack' ? [] : ['coordinator']),
    ]) {
      expect(containerOf(objects, component).image).toMatch(image);
    }
    const { args } = containerOf(objects, 'agent');
    expect(args).toEqual(expect.arrayContaining(['--action=drain', '--on-rebalance=mark']));
    expect(args.join()).not.toContain('--on-maintenance');
    expect(args).toContain(app === 'openstack' ? '--replace-pods=true' : '--wait-for-turn=true');
  });

  test('gives a controller its CRD, and no more rights than it needs', async () => {
    const objects = await render(app, only('controller'));
    expect(ofKind(objects, 'CustomResourceDefinition', 'Deployment', 'DaemonSet')).toHaveLength(2);
    expect(rightsIn(objects).sort()).toEqual(
      [
        ...['get', 'list', 'watch'].flatMap((verb) => [
          `* ${verb} ${app}checks`,
          `* ${verb} secrets`,
        ]),
        `* patch ${app}checks/status`,
        '* create events',
        ...['create', 'get', 'patch'].map((verb) => `bellwether ${verb} leases`),
      ].sort(),
    );
  });

  test('passes helm lint with everything on', async () => {
    const monitoring = { podMonitor: true, alerts: true, dashboard: true };
    const values = {
      controller: { clusterApi: true },
      agent: agentOn(app),
      coordinator: { enabled: true },
      notify: { secret: { name: 'hook' } },
      monitoring,
    };
    expect(await helm(['lint', '--strict', chartOf(app)], values)).toContain('0 chart(s) failed');
  });

  test.for(['controller', 'agent', ...(app === 'openstack' ? [] : ['coordinator'])])(
    'has each flag of the %s, with its default',
    async (command) => {
      const help = (await runProgram(mainOf(app), [command, '--help'])).stdout.replace(/\s+/g, ' ');
      const setByChart =
        /^(kubeconfig|context|listen|leaderElect.*|nodeName|ownPod|cloudsFile|waitForTurn|notify(Url|Secret))$/;
      const camelCase = (name) =>
        name.toLowerCase().replace(/_(.)/g, (_, next) => next.toUpperCase());
      const flags = [...help.matchAll(/(?:default: (\S+), )?env: BELLWETHER_(\w+)/g)]
        .map(([, byDefault, variable]) => [camelCase(variable), byDefault])
        .filter(([name]) => !setByChart.test(name));
      const all = readChartFile(app, 'values.yaml');
      const flagsOf = (group) =>
        Object.fromEntries(
          readChartFile(app, 'generated/facts.yaml').flags[group].map((name) => [
            name.replace(/^windows$/, 'window'),
            all[group][name] ?? all.agent[name],
          ]),
        );
      const isPerNode = command === 'agent' && app !== 'openstack';
      const values = {
        ...flagsOf(command),
        ...(command === 'agent' && !isPerNode && flagsOf('coordinator')),
        ...(!isPerNode && { notifyFormat: all.notify.format, clusterName: all.notify.clusterName }),
      };
      expect(Object.keys(values).sort()).toEqual(flags.map(([name]) => name).sort());
      // The program requires --os-cloud, and by itself only marks.
      expect(values.action ?? 'drain').toBe('drain');
      const textOf = (value) =>
        typeof value === 'object' ? Object.values(value).join() : String(value || '');
      const differs = ['osCloud', 'action', 'replacePods'];
      for (const [name, byDefault = ''] of flags.filter(([name]) => !differs.includes(name))) {
        expect([byDefault, ''], name).toContain(textOf(values[name]));
      }
    },
  );
});

test.for([
  ['aws', { controler: {} }, 'controler'],
  ['aws', { agent: { actoin: 'drain' } }, 'actoin'],
  ['aws', { agent: { action: 'evict' } }, 'action'],
  ['aws', { controller: { grace: '5 minutes' } }, 'grace'],
  ['aws', { agent: { drainTimeout: 'never' } }, 'drainTimeout'],
  ['aws', { controller: { resources: { limit: {} } } }, 'limit'],
  ['aws', { agent: { acknowledge: true } }, 'acknowledge'],
  ['openstack', { controller: { enabled: false } }, 'nothing to install'],
  ['aws', { controller: { recoverClusters: true } }, 'without controller.clusterApi'],
  ['azure', { controller: { ownMachinePools: true } }, 'without controller.clusterApi'],
  ['azure', { controller: { armEndpoint: 'https://arm.example.invalid' } }, 'together'],
  ['azure', { agent: { action: 'mark', acknowledge: true } }, 'follows a drain'],
  ['azure', { coordinator: { action: 'evict' } }, 'action'],
  ['azure', { coordinator: { maxDraining: 0 } }, 'maxDraining'],
  ['azure', { coordinator: { maxDrainingPer: { zone: 0 } } }, 'maxDrainingPer'],
  ['azure', { coordinator: { maxDraining: '101%' } }, 'maxDraining'],
  ['aws', { image: { repository: 'registry.example.com/agent:1.0' } }, 'repository'],
  [
    'aws',
    { controller: { serviceAccount: { create: false, annotations: { a: 'b' } } } },
    'cannot annotate',
  ],
  [
    'aws',
    {
      controller: { serviceAccount: { name: 'one' } },
      agent: { enabled: true, serviceAccount: { name: 'one' } },
    },
    'cannot share',
  ],
  ['azure', { controller: { workloadIdentity: { tenantId: 'tenant' } } }, 'without its clientId'],
  [
    'azure',
    { controller: { workloadIdentity: { projectToken: true, clientId: 'client' } } },
    'no webhook gives the tenant',
  ],
  ['azure', { notify: { clusterName: 'prod' } }, 'need notify.secret.name'],
  [
    'azure',
    { coordinator: { enabled: false }, notify: { secret: { name: 'hook' } } },
    'set coordinator.enabled',
  ],
  ['aws', { coordinator: { enabled: true, pollCloud: true } }, 'needs coordinator.region'],
  ['aws', { coordinator: { enabled: true, region: 'eu-west-1' } }, 'only with'],
  ['aws', { coordinator: { enabled: true, launchHooks: ['up'] } }, 'Hooks need'],
  [
    'aws',
    { coordinator: { action: 'mark', pollCloud: true, lifecycleHooks: ['down'] } },
    'agent.action',
  ],
  ['openstack', { coordinator: { replicas: 1 } }, 'replicas'],
  ['openstack', { coordinator: { enabled: true } }, 'agent.cloudsSecret'],
  ['openstack', { agent: { credentials: 'kubelet' } }, 'credentials'],
  ['openstack', { agent: { enabled: true } }, 'agent.cloudsSecret'],
])('%s refuses %j', async ([app, values, complaint]) => {
  await expect(render(app, values)).rejects.toThrow(complaint);
});

const reading = ['* get,list,watch nodes'];
const patching = ['* patch nodes', '* patch nodes/status'];
const marking = [...reading, ...patching, 'default create events'];
const pause = 'kube-public list,watch configmaps';
const readingPods = [
  pause,
  '* list,watch pods',
  '* get persistentvolumeclaims',
  '* get persistentvolumes',
];
const draining = [
  ...reading,
  ...readingPods,
  ...patching,
  '* create pods/eviction',
  '* create events',
];

test.for([
  [{ action: 'mark' }, marking],
  [{ action: 'mark', deleteAtDeadline: true }, marking],
  [{ action: 'cordon' }, marking],
  [{ action: 'mark', onMaintenance: 'drain' }, draining],
  [{}, draining],
  [{ deleteAtDeadline: true }, [...draining, '* delete pods']],
  [{ dryRun: true }, [...reading, ...readingPods]],
  [{ credentials: 'kubelet' }, [pause]],
])('an agent with %j gets no more rights than it needs', async ([values, expected]) => {
  const objects = await agentAlone('aws', values);
  expect(rightsIn(objects).sort()).toEqual(rights(...expected).sort());
  expect(ofKind(objects, 'CustomResourceDefinition', 'Deployment')).toEqual([]);
});

test.for([
  [{}, false],
  [{ agent: { cloudsSecret: 'clouds' } }, true],
  [{ agent: { cloudsSecret: 'clouds', enabled: false } }, false],
  [{ agent: { cloudsSecret: 'clouds' }, coordinator: { enabled: false } }, false],
])("with %j, OpenStack's agent runs: %s", async ([values, runs]) => {
  expect(ofKind(await render('openstack', values), 'Deployment')).toHaveLength(runs ? 2 : 1);
});

test('a drain has a timeout only if it is given one', async () => {
  const timeouts = async (values) =>
    podOf(await agentAlone('aws', values)).spec.containers[0].args.filter((arg) =>
      arg.startsWith('--drain-timeout'),
    );
  expect(await timeouts({})).toEqual([]);
  expect(await timeouts({ drainTimeout: '15m' })).toEqual(['--drain-timeout=15m']);
});

test('a controller for one namespace gets cluster-wide rights only to what has no namespace', async () => {
  const clusterWide = async (values) =>
    rightsIn(await render('azure', only('controller', { namespace: 'team-a', ...values }))).filter(
      (right) => right.startsWith('*'),
    );
  expect(await clusterWide({})).toEqual([]);
  expect(await clusterWide({ clusterApi: true })).toEqual([
    '* list customresourcedefinitions',
    '* watch customresourcedefinitions',
    '* list namespaces',
    '* watch namespaces',
  ]);
});

test('workload identity marks the service account, and the pod where Azure asks for it', async () => {
  const roleArn = 'arn:aws:iam::123456789012:role/bellwether';
  const aws = await render('aws', only('controller', { workloadIdentity: { roleArn } }));
  expect(ofKind(aws, 'ServiceAccount')[0].metadata.annotations).toEqual({
    'eks.amazonaws.com/role-arn': roleArn,
  });
  const workloadIdentity = { clientId: 'client', tenantId: 'tenant' };
  const azure = await render('azure', only('controller', { workloadIdentity }));
  expect(ofKind(azure, 'ServiceAccount')[0].metadata.annotations).toEqual({
    'azure.workload.identity/client-id': 'client',
    'azure.workload.identity/tenant-id': 'tenant',
  });
  expect(podOf(azure).metadata.labels['azure.workload.identity/use']).toBe('true');
});

test("the user's own values reach the pod as they were given", async () => {
  const digest = `sha256:${'0'.repeat(64)}`;
  const env = [{ name: 'NO_PROXY', value: '*.svc,#1: "a"' }];
  const { metadata, spec } = podOf(
    await render('openstack', {
      image: {
        registry: 'registry.example.com/team/',
        tag: '2.0.0',
        digest,
        pullSecrets: ['pull'],
      },
      controller: {
        env,
        allowedHosts: ['*.example.com', 'b:5000'],
        cloudQps: 0.5,
        cloudsSecret: 'own',
        podLabels: { team: '1' },
      },
    }),
  );
  expect(metadata.labels.team).toBe('1');
  expect(spec).toMatchObject({
    imagePullSecrets: [{ name: 'pull' }],
    volumes: [{ secret: { secretName: 'own' } }],
    containers: [
      {
        image: `registry.example.com/team/bellwether-openstack:2.0.0@${digest}`,
        env,
        args: expect.arrayContaining(['--allowed-hosts=*.example.com,b:5000', '--cloud-qps=0.5']),
      },
    ],
  });
});
