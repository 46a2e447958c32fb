// Runs the manual's commands as they stand, in order, on a real API server, scheduler and controller
// manager. The test stands in for the three commands in NOT_RUN, the reader's own values, AWS, and
// the kubelets, which here run the built program in place of an image.
import { mkdtemp, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { resourceId, startMetadataSimulator } from '@bellwether/aws/simulator';
import {
  giveCapacity,
  keepWatching,
  startChild,
  startControlPlane,
  startStandInKubelet,
} from '@bellwether/testkit';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { provideWholeCluster } from '../../setup/control-plane.js';
import { ROOT } from '../../setup/shell.js';
import { startCloud } from './clouds.ts';
import { runPod, untilProbesPass } from './cluster.ts';
import { mainOf, readDoc } from './helm.ts';

/** The suite has run the first two. tools/ship/images.test.ts builds and pushes images. */
const NOT_RUN = ['npm ci', 'npm run build', 'npx nx image aws --registry=$REGISTRY --push'];
const NODES = ['worker-1', 'worker-2'];

let plane;
beforeAll(async () => {
  await provideWholeCluster();
  plane = await startControlPlane({ audit: false, controllers: true });
  for (const name of NODES) {
    await plane.createNode(name);
    const labels = { 'kubernetes.io/os': 'linux', 'kubernetes.io/hostname': name };
    await plane.patch(`/api/v1/nodes/${name}`, { metadata: { labels } });
    await giveCapacity(plane, name);
  }
});
afterAll(() => plane?.stop());

/** Runs each of the chart's pods, and reports it ready once its probes pass. */
async function runChartPods(context) {
  const { simulator, env } = await startCloud('aws', context);
  const metadata = await startMetadataSimulator();
  const pods = '/api/v1/namespaces/bellwether/pods';
  const [programs, stopping, work] = [new Map(), new Set(), []];

  async function start(pod) {
    const { args } = pod.spec.containers[0];
    if (args[0] === 'agent') args.push(`--metadata-url=${metadata.url}`);
    programs.set(pod.metadata.uid, runPod(plane, mainOf('aws'), pod, env));
    await untilProbesPass(pod, await programs.get(pod.metadata.uid));
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    await plane.patch(`${pods}/${pod.metadata.name}/status`, { status }, 'strategic');
  }
  async function stop({ metadata: { name, uid } }) {
    stopping.add(uid);
    await (await programs.get(uid))?.stop();
    await plane.kubectl(['delete', 'pod', name, '-n=bellwether', '--force', '--ignore-not-found']);
  }
  const stopWatching = await keepWatching(plane, pods, ({ type, object: pod }) => {
    const { uid, deletionTimestamp } = pod.metadata;
    if (type === 'DELETED' || !pod.spec.nodeName || stopping.has(uid)) return;
    if (deletionTimestamp) work.push(stop(pod));
    else if (!programs.has(uid)) work.push(start(pod));
  });
  context.onTestFinished(async () => {
    stopWatching();
    await Promise.allSettled(work);
    for (const program of await Promise.all(programs.values())) await program.stop();
    await metadata.close();
  });
  return simulator;
}

/** A shell in a folder that has the built `apps`. Its variables and functions outlast each block. */
async function openShell() {
  const cwd = await mkdtemp(join(plane.dir, 'reader-'));
  await symlink(join(ROOT, 'apps'), join(cwd, 'apps'));
  const folders = [plane.kubectlPath, inject('chartPrograms').helm, process.execPath].map(dirname);
  const PATH = [...folders, process.env.PATH].join(':');
  const env = { HOME: cwd, KUBECONFIG: plane.kubeconfig, PATH };
  return async (block) => {
    const script = `touch state; . ./state; set -aeo pipefail\n${block}\n{ export -p; declare -f; } > state`;
    const child = startChild('bash', ['-c', script], { cwd, env });
    const { code } = await child.exited;
    return { code, output: child.stdout() + child.stderr() };
  };
}

const blocksIn = (text) => [...text.matchAll(/^```(\w+)\n(.*?)^```$/gms)];

/** What is the same in every run: no word with a digit, such as a time, an ID or a pod's name. */
const wordsOf = (text) => text.split(/\s+/).filter((word) => /^\D*[a-z]\D*$/i.test(word));

/** Runs each `sh` block. A `text` block must be a part of what the one before it printed. */
async function follow(text, ownValues = {}) {
  const shell = await openShell();
  const adapt = (line) => {
    const [name] = line.split('=');
    if (name in ownValues) return `${name}='${ownValues[name]}'`;
    return NOT_RUN.includes(line) ? '' : line;
  };
  let printed = '';
  for (const [, language, block] of blocksIn(text)) {
    if (language === 'text') {
      expect(wordsOf(printed), printed).toEqual(expect.arrayContaining(wordsOf(block)));
      continue;
    }
    const { code, output } = await shell(block.split('\n').map(adapt).join('\n'));
    expect(code, `${block}\n${output}`).toBe(block.includes('# exits 1') ? 1 : 0);
    printed = output;
  }
}

test('the tutorial on checks', async (context) => {
  const account = (await runChartPods(context)).addAccount();
  const { AWS_ACCESS_KEY_ID: KEY_ID, AWS_SECRET_ACCESS_KEY: SECRET_KEY } = account.secretData;
  const VPC = resourceId('vpc', 1);
  account.vpcs.set(VPC, { state: 'available' });
  await follow(readDoc('tutorial-checks.md'), { REGION: account.region, VPC, KEY_ID, SECRET_KEY });
  expect(await plane.kubectl(['get', 'awschecks', '-A', '-o=name'])).toBe('');
});

test('the tutorial on drains', async (context) => {
  await runChartPods(context);
  context.onTestFinished(await startStandInKubelet(plane, { namespace: 'drill', startMs: 0 }));
  await follow(readDoc('tutorial-drains.md'));
  const { items } = await plane.get('/api/v1/nodes');
  expect(items.filter(({ spec }) => spec.unschedulable)).toEqual([]);
});

test('Helm takes over a CRD that kubectl has applied, as the troubleshooting page says', async () => {
  const shell = await openShell();
  const applied = await shell(`CLOUD=aws; echo 'controller: { replicas: 1 }' > values.yaml
    kubectl delete crd awschecks.aws.bellwether.dev --ignore-not-found
    node apps/aws/dist/main.js crds | sed 's/tells whether/told whether/' | kubectl apply -f -`);
  expect(applied).toMatchObject({ code: 0 });
  const install = `helm upgrade --install bellwether-aws apps/aws/chart \
    --namespace bellwether --create-namespace --values values.yaml`;
  expect((await shell(install)).output).toContain('invalid ownership metadata');

  const [, , remedy] = blocksIn(readDoc('troubleshooting.md')).find(([block]) =>
    block.includes('--take-ownership'),
  );
  expect(await shell(remedy)).toMatchObject({ code: 0 });
  expect(await shell(install)).toMatchObject({ code: 0 });
});
