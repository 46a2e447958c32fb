// Runs the quickstarts' commands as they stand, in order, on a real API server, scheduler and
// controller manager. The test stands in for the commands in NOT_RUN, the reader's own values, the
// cloud, and the kubelets, which here run the built program in place of an image.
import { randomUUID } from 'node:crypto';
import { mkdtemp, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { resourceId, startMetadataSimulator as startAwsMetadata } from '@bellwether/aws/simulator';
import { startMetadataSimulator as startAzureMetadata } from '@bellwether/azure/simulator';
import {
  giveCapacity,
  keepWatching,
  startChild,
  startControlPlane,
  startStandInKubelet,
} from '@bellwether/testkit';
import { beforeAll, expect, inject, test } from 'vitest';
import { provideWholeCluster } from '../../setup/control-plane.js';
import { ROOT } from '../../setup/shell.js';
import { startCloud } from './clouds.ts';
import { runPod, untilProbesPass } from './cluster.ts';
import { APPS, mainOf, readDoc } from './helm.ts';

/** Each command that is not run, and what is run in its place. */
const NOT_RUN = [
  // The suite runs in a checkout where this has been done.
  [/^npm ci$/, ''],
  // It would install outside the checkout. tools/ship/install.test.ts packs and installs it.
  [/^npm install --global .*apps\/cli\)"$/, 'bellwether() { node apps/cli/dist/main.js "$@"; }'],
  // Its image needs a builder and a registry, which tools/ship/deploy.test.ts has. This is its last step.
  [
    /^npm run deploy -- (\S+) --registry (\S+)/,
    'helm upgrade --install bellwether-$1 apps/$1/chart --namespace bellwether --create-namespace --wait --set image.registry=$2',
  ],
];

/** What a reader brings: values for the pages' variables, files, and the machines of the Nodes. */
const readers = {
  aws({ vpcs, region, secretData }) {
    const VPC = resourceId('vpc', 1);
    vpcs.set(VPC, { state: 'available' });
    const { AWS_ACCESS_KEY_ID: KEY_ID, AWS_SECRET_ACCESS_KEY: SECRET_KEY } = secretData;
    return { values: { KEY_ID, SECRET_KEY, REGION: region, VPC }, startMetadata: startAwsMetadata };
  },
  azure({ group, subscriptionId, resourceGroup, secretData }) {
    group.subnets.set('prod-vnet/nodes', { state: 'Succeeded' });
    const values = {
      TENANT: secretData.AZURE_TENANT_ID,
      CLIENT: secretData.AZURE_CLIENT_ID,
      CLIENT_SECRET: secretData.AZURE_CLIENT_SECRET,
      SUBSCRIPTION: subscriptionId,
      GROUP: resourceGroup,
    };
    return { values, startMetadata: startAzureMetadata };
  },
  openstack({ networks, servers, cloudsYaml }) {
    networks.set(randomUUID(), { name: 'private', status: 'ACTIVE' });
    function addMachine() {
      const id = randomUUID();
      servers.set(id, {});
      return `openstack:///${id}`;
    }
    return { addMachine, setUp: `cat > clouds.yaml <<'END'\n${cloudsYaml()}\nEND` };
  },
};

beforeAll(provideWholeCluster);

/** Runs each of the chart's pods, and reports it ready once its probes pass, or ended. */
async function runChartPods(plane, app, { env, flagsOf }, { onTestFinished, task }) {
  const pods = '/api/v1/namespaces/bellwether/pods';
  const [programs, stopping, work] = [new Map(), new Set(), []];

  async function start(pod) {
    const [container] = pod.spec.containers;
    container.args.push(...(flagsOf[container.name] ?? []));
    programs.set(pod.metadata.uid, runPod(plane, mainOf(app), pod, env));
    const program = await programs.get(pod.metadata.uid);
    const report = (status) =>
      plane.patch(`${pods}/${pod.metadata.name}/status`, { status }, 'strategic');
    if (pod.spec.restartPolicy !== 'Always') {
      return report({ phase: (await program.exited).code === 0 ? 'Succeeded' : 'Failed' });
    }
    await untilProbesPass(pod, program);
    await report({ phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] });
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
  onTestFinished(async () => {
    stopWatching();
    await Promise.allSettled(work);
    for (const program of await Promise.all(programs.values())) {
      await program.stop();
      if (task.result.state === 'fail') console.error(program.stderr());
    }
  });
}

/** A shell in a folder that has the built `apps`. Its variables and functions outlast each block. */
async function openShell(plane) {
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

/** What is the same in every run: no word with a digit, such as a time, and none of the chart's pods. */
const wordsOf = (text) =>
  text.split(/\s+/).filter((word) => /^(?!bellwether\/)\D*[a-z]\D*$/i.test(word));

/**
 * Runs each `sh` block, but for those under another cloud's heading. A `text` block must be a part of
 * what the one before it printed. Where a page shows AWS's output, the others must match its last line.
 */
async function follow(plane, page, app, { values, setUp = '' }) {
  const shell = await openShell(plane);
  expect(await shell(setUp)).toMatchObject({ code: 0 });
  const text = readDoc(page)
    .split(/^(?=##+ )/m)
    .filter((part) => (/^### On (\w+)/.exec(part)?.[1].toLowerCase() ?? app) === app)
    .join('');
  const isOwnOutput = app === 'aws' || !text.includes('The output below is from AWS.');
  const own = { ...values, CLOUD: app };
  const adapt = (line) => {
    const [name] = line.split('=');
    if (name in own) return `${name}='${own[name]}'`;
    const adapted = NOT_RUN.reduce((text, [start, standIn]) => text.replace(start, standIn), line);
    expect(adapted).not.toMatch(/^np[mx] /);
    return adapted;
  };
  let printed = '';
  for (const [, language, block] of blocksIn(text)) {
    if (language === 'text') {
      const shown = isOwnOutput ? block : block.trim().split('\n').at(-1);
      expect(wordsOf(printed), printed).toEqual(expect.arrayContaining(wordsOf(shown)));
      continue;
    }
    const { code, output } = await shell(block.split('\n').map(adapt).join('\n'));
    expect(code, `${block}\n${output}`).toBe(0);
    printed = output;
  }
}

test.for(APPS)('both quickstarts, in order, on %s', { timeout: 300_000 }, async (app, context) => {
  const { onTestFinished } = context;
  const plane = await startControlPlane({ audit: false, controllers: true });
  onTestFinished(plane.stop);
  const { simulator, env } = await startCloud(app, context);
  const reader = readers[app](simulator.addAccount());
  for (const name of ['worker-1', 'worker-2']) {
    await plane.createNode(name, { providerID: reader.addMachine?.() });
    const labels = { 'kubernetes.io/os': 'linux', 'kubernetes.io/hostname': name };
    await plane.patch(`/api/v1/nodes/${name}`, { metadata: { labels } });
    await giveCapacity(plane, name);
  }
  const metadata = await reader.startMetadata?.();
  onTestFinished(() => metadata?.close());
  const flagsOf = {
    controller: simulator.flags,
    agent: metadata && [`--metadata-url=${metadata.url}`],
  };
  await runChartPods(plane, app, { env, flagsOf }, context);
  onTestFinished(await startStandInKubelet(plane, { namespace: 'demo', startMs: 2000 }));

  const story = new Set();
  const stopWatching = await keepWatching(plane, '/api/v1/namespaces/demo/pods', ({ object }) => {
    const { name, deletionTimestamp } = object.metadata;
    if (deletionTimestamp) story.add(`stopping ${name}`);
    else if (object.status.phase === 'Running') story.add(`ready ${name}`);
  });
  onTestFinished(stopWatching);

  await follow(plane, 'quickstart-drains.md', app, reader);
  const steps = [...story].map((step) => step.split(' ')[0]);
  expect(steps.slice(0, 3)).toEqual(['ready', 'ready', 'stopping']);
  const { items } = await plane.get('/api/v1/nodes');
  expect(items.filter(({ spec }) => spec.unschedulable)).toEqual([]);

  // This spares the test the wait for the uninstalled controller's Lease to run out.
  await plane.delete('/apis/coordination.k8s.io/v1/namespaces/bellwether/leases');
  await follow(plane, 'quickstart-checks.md', app, reader);
  expect(await plane.kubectl(['get', `${app}checks`, '-A', '-o=name'])).toBe('');
});

test('Helm takes over a CRD that kubectl has applied, as the troubleshooting page says', async (context) => {
  const plane = await startControlPlane({ audit: false });
  context.onTestFinished(plane.stop);
  const shell = await openShell(plane);
  const applied = await shell(`CLOUD=aws; echo 'controller: { replicas: 1 }' > values.yaml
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
