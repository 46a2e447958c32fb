import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { runProgram, startControlPlane, startProgram } from '@bellwether/testkit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { age } from '../src/status/branches.ts';
import { formats } from '../src/status/report.ts';

const main = fileURLToPath(new URL('../dist/main.js', import.meta.url));
const exclusion = 'node.kubernetes.io/exclude-from-external-load-balancers';
const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();

let plane;
const run = (args, kubeconfig = plane.kubeconfig) =>
  runProgram(main, [...args, '--kubeconfig', kubeconfig]);
const patchAs = (manager, args, patch) =>
  plane.kubectl(['patch', ...args, `--field-manager=${manager}`, '-p', JSON.stringify(patch)]);

async function addNode(name, { conditions = [], cordonedBy } = {}) {
  await plane.createNode(name);
  const stamped = conditions.map(([type, status, reason]) => {
    return { type, status, reason, message: `About ${name}.`, lastTransitionTime: ago(3) };
  });
  const status = { status: { conditions: stamped } };
  if (stamped.length > 0)
    await patchAs('bellwether', ['node', name, '--subresource=status'], status);
  if (!cordonedBy) return;
  const annotations = { 'bellwether.dev/cordoned-for': 'Terminating' };
  await patchAs(cordonedBy, ['node', name], {
    metadata: { annotations, labels: { [exclusion]: 'true' } },
    spec: { unschedulable: true },
  });
}

// A cloud that the program has never heard of.
const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'toychecks.toy.bellwether.dev' },
  spec: {
    group: 'toy.bellwether.dev',
    scope: 'Namespaced',
    names: { kind: 'ToyCheck', plural: 'toychecks', categories: ['bellwether'] },
    versions: [
      {
        name: 'v1alpha1',
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
        },
      },
    ],
  },
};

function toyCheck(namespace, name, condition, more) {
  const conditions = ['Ready', 'NetworkReady'].map((type) => {
    return { type, lastTransitionTime: ago(150), ...condition };
  });
  return {
    apiVersion: 'toy.bellwether.dev/v1alpha1',
    kind: 'ToyCheck',
    metadata: { namespace, name },
    spec: {},
    ...(condition && { status: { observedGeneration: 1, conditions, ...more } }),
  };
}

beforeAll(async () => {
  plane = await startControlPlane();
  const refused = { status: 'False', severity: 'Error', reason: 'Unauthorized' };
  await plane.apply([
    crd,
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team' } },
    toyCheck(
      'default',
      'fine',
      { status: 'True', reason: 'Ready', message: 'Up.' },
      { phase: 'Provisioned' },
    ),
    toyCheck('team', 'new'),
    toyCheck(
      'team',
      'locked',
      { ...refused, message: 'No \u001b[2Jentry.' },
      { phase: 'Failed', failureReason: 'Unauthorized' },
    ),
  ]);
  const terminating = ['Terminating', 'True', 'TerminationRequested'];
  await Promise.all([
    addNode('doomed', { conditions: [terminating], cordonedBy: 'bellwether' }),
    addNode('held', {
      conditions: [['MaintenanceScheduled', 'True', 'Reboot']],
      cordonedBy: 'kubectl',
    }),
    addNode('foreign', { conditions: [['Terminating', 'True', 'SomebodyElses']] }),
    addNode('spared', { conditions: [['Terminating', 'False', 'NoticeWithdrawn']] }),
    addNode('quiet'),
  ]);
});
afterAll(() => plane?.stop());

test.each([
  [0.5, '30s'],
  [119, '119m'],
  [150, '2h'],
  [4400, '3d'],
  [-1, '0s'],
])('an age of %s minutes reads %s', (minutes, text) => {
  expect(age('2030-01-01T00:00:00Z', Date.parse('2030-01-01T00:00:00Z') + minutes * 60_000)).toBe(
    text,
  );
});

test("a cloud's command names the programs that have it", async () => {
  const { code, stderr } = await runProgram(main, ['check', '-f', 'check.yaml']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('bellwether-aws check')]);
});

describe('status', () => {
  test('draws every check and every node with a notice', async () => {
    const { code, stdout } = await run(['status', '-A']);
    expect(code).toBe(0);
    expect(
      stdout
        .replace(/ +\d+s$/m, '')
        .replace(/ +/g, ' ')
        .split('\n'),
    ).toEqual([
      '✔ ToyCheck default/fine Provisioned True 2h',
      ' └─ ✔ NetworkReady Ready True 2h',
      '? ToyCheck team/new NotChecked',
      ' No controller has looked at it yet.',
      '✘ ToyCheck team/locked Failed False, Error 2h',
      ' Needs a person: Unauthorized',
      ' └─ ✘ NetworkReady Unauthorized False, Error 2h',
      ' No [2Jentry.',
      '● Node held CordonedByAnother',
      expect.stringMatching(/^ └─ ● MaintenanceScheduled Reboot True \dm$/),
      ' About held.',
      '✘ Node doomed Cordoned',
      expect.stringMatching(/^ └─ ✘ Terminating TerminationRequested True \dm$/),
      ' About doomed.',
      '',
      'Checks: 1 of 3 ready, 1 needs a person. Nodes with a notice: 2.',
      '',
    ]);
  });

  test("keeps to the kubeconfig's namespace, or to -n", async () => {
    const names = async (...args) => {
      const { checks, nodes } = JSON.parse((await run(['status', '-o', 'json', ...args])).stdout);
      return [...checks.map(({ metadata }) => metadata.name), ...nodes.map(({ name }) => name)];
    };
    expect(await names()).toEqual(['fine', 'doomed', 'held']);
    expect(await names('-n', 'team')).toEqual(['locked', 'new', 'doomed', 'held']);
  });

  test.for([
    [
      ['--problems', '-A'],
      ['locked', 'new', 'doomed', 'held'],
    ],
    [
      ['-A', 'locked', 'quiet'],
      ['locked', 'quiet'],
    ],
    [['--problems', 'team/locked', 'fine', 'quiet', '-A'], ['locked']],
    [['-A', '-l', 'no-such=label'], []],
    [['-Al=no-such=label'], []],
    [['-n=team', 'locked'], ['locked']],
  ])('%j selects', async ([args, expected]) => {
    const { checks, nodes } = JSON.parse((await run(['status', '-o', 'json', ...args])).stdout);
    const names = [
      ...checks.map(({ metadata }) => metadata.name),
      ...nodes.map(({ name }) => name),
    ];
    expect(names).toEqual(expected);
  });

  test.for([
    [['doomed'], 'Nodes with a notice: 1.'],
    [['fine'], 'Checks: 1 of 1 ready.'],
    [['-l', 'no-such=label'], 'Nothing matches in namespace default (-A shows all).'],
  ])('%j counts only what it asks for', async ([args, summary]) => {
    const { stdout } = await run(['status', ...args]);
    expect(stdout.trim().split('\n').at(-1)).toBe(summary);
  });

  test('names a name or a context that it does not know', async () => {
    expect(await run(['status', 'nobody'])).toMatchObject({
      code: 1,
      stderr: 'bellwether: No check or Node is named nobody.\n',
    });
    const { code, stderr } = await run(['status', '--context', 'elsewhere']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('elsewhere')]);
  });

  test('counts checks as unknown while their controller is away', async (context) => {
    const leases = '/apis/coordination.k8s.io/v1/namespaces/team/leases';
    const name = 'bellwether-toy-controller-0123abcd';
    const renewTime = (minutes) => ago(minutes).replace('Z', '000Z');
    const spec = { holderIdentity: 'a', leaseDurationSeconds: 600, renewTime: renewTime(20) };
    const watching = startProgram(main, ['status', '--watch', '--kubeconfig', plane.kubeconfig]);
    context.onTestFinished(() => watching.kill('SIGKILL'));
    const last = () => watching.stdout().trim().split('\n\n').at(-1);
    await expect.poll(last).toMatch(/^Checks:/);

    await plane.create(leases, { metadata: { name }, spec });
    await expect.poll(last).toMatch(/^No controller is running for ToyCheck\.\nChecks:/);
    const { code, stdout } = await run(['status', '--problems']);
    expect(code).toBe(1);
    expect(stdout).toMatch(/^\? ToyCheck default\/fine +Unknown$/m);
    expect(stdout).toContain('Checks: 0 of 1 ready, 1 unknown.');
    expect(await run(['status', 'doomed'])).toMatchObject({ code: 0 });
    await plane.patch(`${leases}/${name}`, { spec: { renewTime: renewTime(0) } });
    await expect.poll(last).toMatch(/^Checks:/);
    expect(await watching.stop()).toEqual({ code: 0, signal: null });
  });

  test('ends on the problems among 200 checks, within 80 columns', () => {
    const reason = 'DeploymentProvisioningStateRunning';
    const bad = {
      status: 'False',
      severity: 'Warning',
      reason,
      message: 'Wait for it. '.repeat(20),
    };
    const checks = Array.from({ length: 200 }, (_, n) => {
      const name = `production-eu-west-cluster-${n}-azuremachinepool`;
      const check = toyCheck(
        'a-team-of-ours',
        name,
        n < 3 ? bad : { status: 'True', reason: 'Ready' },
      );
      return { ...check, metadata: { ...check.metadata, generation: 1 } };
    });
    const view = { names: [], style: { color: false, columns: 80 }, now: Date.now() };
    const lines = formats.tree({ checks, nodes: [], withoutController: [] }, view).split('\n');
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    expect(
      lines
        .slice(-30)
        .join()
        .match(/cluster-[012]-/g),
    ).toHaveLength(3);
  });

  test('names what it may not read', async () => {
    const { code, stderr } = await run(['status'], await plane.kubeconfigFor({ user: 'guest' }));
    expect(code).toBe(1);
    expect(stderr).toMatch(/Cannot list toychecks.toy.bellwether.dev: .*RBAC/);
    expect(stderr).toMatch(/Cannot list Nodes: .*RBAC/);
    expect(stderr).toMatch(/Cannot tell whether a controller runs: .*RBAC/);
  });

  test('runs as a kubectl plugin', async () => {
    const bin = join(plane.dir, 'bin');
    mkdirSync(bin);
    chmodSync(main, 0o755);
    for (const name of Object.keys(manifest.bin)) symlinkSync(main, join(bin, name));
    const env = {
      PATH: [bin, dirname(process.execPath)].join(delimiter),
      KUBECONFIG: plane.kubeconfig,
    };
    const { stdout } = await promisify(execFile)(plane.kubectlPath, ['bellwether', 'status'], {
      env,
    });
    expect(stdout).toContain('Checks: 1 of 1 ready.');
  });
});

describe('pause and resume', () => {
  const pauses = async () => {
    const { pause, nodes } = JSON.parse((await run(['status', 'quiet', '-o=json'])).stdout);
    return [pause?.reason, nodes[0].pause?.reason];
  };

  test('keep the pause of the cluster and that of a Node apart', async () => {
    await run(['pause', '--for=1h', '--reason=first']);
    await run(['pause', '--for=2h', '--reason=freeze']);
    await run(['pause', 'quiet', '--for=1h', '--reason=debugging']);
    expect(await pauses()).toEqual(['freeze', 'debugging']);
    expect((await run(['resume', 'quiet'])).stdout).toMatch(/cluster is still held.*freeze/);
    await run(['resume']);
    expect(await pauses()).toEqual([undefined, undefined]);
  });

  test("count from the API server's time", async () => {
    const late = 'data:text/javascript,const{now}=Date;Date.now=()=>now()+864e5';
    const args = ['pause', 'quiet', '--for=1h', '--kubeconfig', plane.kubeconfig];
    const { stdout } = await runProgram(main, args, { nodeFlags: ['--import', late] });
    const lastsMs = Date.parse(/until (\S+Z)/.exec(stdout)[1]) - Date.now();
    expect(Math.round(lastsMs / 60_000)).toBe(60);
    await run(['resume', 'quiet']);
  });
});

test.for([
  [['pause'], '--for is required'],
  [['pause', '', '--for=1h'], 'has no Node ""'],
  [['drain', '-y'], 'Name a Node'],
  [['drain', '-y', '-l', ''], 'must not be empty'],
  [['drain', 'quiet', '-l', 'a=b'], 'not both'],
  [['assess', 'nobody'], 'has no Node nobody'],
])('%j is refused', async ([args, words]) => {
  expect(await run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
});

describe('cleanup', () => {
  const state = async () => {
    const { items } = await plane.get('/api/v1/nodes');
    const traces = ({ metadata, spec, status }) => [
      ...status.conditions.map(({ type }) => type).filter((type) => !/Pressure/.test(type)),
      ...Object.keys({ ...metadata.labels, ...metadata.annotations, ...spec }).filter(
        (key) => key !== 'kubernetes.io/hostname',
      ),
    ];
    return Object.fromEntries(items.map((node) => [node.metadata.name, traces(node).sort()]));
  };

  test('only tells, under --dry-run', async () => {
    const before = await state();
    const { code, stdout } = await run(['cleanup', '--dry-run']);
    expect(code).toBe(0);
    expect(stdout).toContain('doomed: would remove condition Terminating, cordon,');
    expect(await state()).toEqual(before);
  });

  test("removes what is Bellwether's, and nothing of anyone else's", async () => {
    expect((await run(['cleanup'])).stdout).toContain('Cleaned 3 of 5 Nodes.');
    expect(await state()).toEqual({
      doomed: ['Ready'],
      foreign: ['Ready', 'Terminating'],
      held: ['Ready', exclusion, 'unschedulable'],
      quiet: ['Ready'],
      spared: ['Ready'],
    });
    expect(await run(['cleanup'])).toMatchObject({ code: 0, stdout: 'Cleaned 0 of 5 Nodes.\n' });
  });

  test("attaches detached pods, and removes the cluster's pause", async () => {
    const path = '/api/v1/namespaces/team/pods/web-abc-1';
    const pause = '/api/v1/namespaces/kube-public/configmaps/bellwether-pause';
    const replicaSet = { name: 'web-abc', uid: 'set' };
    const detached = JSON.stringify({ hash: 'abc', replicaSet, ready: 1, hasBudget: false });
    await plane.create(dirname(pause), { metadata: { name: 'bellwether-pause' } });
    await plane.create(dirname(path), {
      metadata: {
        name: 'web-abc-1',
        annotations: { 'bellwether.dev/detached': detached },
        ownerReferences: [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid: 'web' }],
      },
      spec: { nodeName: 'quiet', containers: [{ name: 'main', image: 'example.invalid/web' }] },
    });
    expect((await run(['cleanup', '--dry-run'])).stdout).toMatch(/would give.*\n.*would remove/);

    expect((await run(['cleanup'])).stdout).toMatch(/web-abc-1: gave.*\n.*removed its pause/);
    const { labels, annotations, ownerReferences } = (await plane.get(path)).metadata;
    expect([labels, annotations]).toEqual([{ 'pod-template-hash': 'abc' }, undefined]);
    expect(ownerReferences).toMatchObject([{ ...replicaSet, controller: true }]);
    await expect(plane.get(pause)).rejects.toMatchObject({ status: 404 });
  });

  test("removes notices that can't be read, and leaves another program's drain", async () => {
    await addNode('shared', {
      conditions: [
        ['DrainInProgress', 'True', 'EvictingPods'],
        ['Drained', 'False', 'KubectlDrain'],
      ],
    });
    const annotations = { 'notices.bellwether.dev/nova': '[{', 'example.com/note': 'kept' };
    await plane.patch('/api/v1/nodes/shared', { metadata: { annotations } });
    expect((await run(['cleanup'])).stdout).toContain(
      'shared: removed condition DrainInProgress, notices of nova\n',
    );
    expect((await state()).shared).toEqual(['Drained', 'Ready', 'example.com/note']);
  });
});

test.each(['status', 'cleanup', 'assess', 'resume'])(
  '%s says in one line that the cluster is away',
  async (command) => {
    await plane.stopApiServer();
    const { code, stderr } = await run([command]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/^bellwether: Cannot .*ECONNREFUSED.*\n$/);
  },
);
