// `npm run deploy`, with a real registry, Helm and control plane. No pod's program is run.
import { dirname } from 'node:path';
import {
  giveCapacity,
  scratchDirectory,
  startControlPlane,
  startStandInKubelet,
} from '@bellwether/testkit';
import { expect, inject, onTestFinished, test } from 'vitest';
import { provideWholeCluster } from '../setup/control-plane.js';
import { ROOT } from '../setup/shell.js';
import { attempt, sh } from './shell.ts';

const { crane, helm, emptyBase, buildahEnv, ...shipyard } = inject('shipyard');
const registry = `${shipyard.registry}/deployed`;
const deploy = (args, env?) => attempt(['npm', 'run', 'deploy', '--', ...args], { cwd: ROOT, env });

test.for([
  [['aws'], 'Give a --registry'],
  [['gcp', `--registry=${registry}`], 'Name one cloud'],
  [['aws', '--regsitry=x'], '--regsitry'],
])('%j is refused', async ([args, complaint]) => {
  const { code, stderr } = await deploy(args);
  expect(code).toBe(1);
  expect(stderr).toContain(complaint);
  expect(stderr).toContain('Usage: npm run deploy');
});

test('one command pushes the image that its install runs, a second keeps the values, and another base gets another tag', async () => {
  await provideWholeCluster();
  const plane = await startControlPlane({ audit: false, controllers: true });
  onTestFinished(plane.stop);
  const labels = { 'kubernetes.io/os': 'linux' };
  await plane.createNode('worker');
  await plane.patch('/api/v1/nodes/worker', { metadata: { labels } });
  await giveCapacity(plane, 'worker');
  onTestFinished(await startStandInKubelet(plane, { namespace: 'bellwether', startMs: 0 }));
  const home = scratchDirectory();
  onTestFinished(home.remove);
  const env = {
    ...buildahEnv,
    HELM_CACHE_HOME: home.path,
    KUBECONFIG: plane.kubeconfig,
    PATH: `${dirname(helm)}:${await sh(['printenv', 'PATH'])}`,
  };

  const usual = ['azure', `--registry=${registry}`, `--base-image=${emptyBase}`];
  const first = await deploy([...usual, '--set=coordinator.maxDraining=3'], env);
  expect(first.code, first.stdout + first.stderr).toBe(0);
  expect(first.stdout).toContain('drained for a termination');
  expect(await deploy(usual, env)).toMatchObject({ code: 0 });

  const { items } = await plane.get('/api/v1/namespaces/bellwether/pods');
  const containers = items.map(({ spec }) => spec.containers[0]);
  const names = containers.map(({ name }) => name).sort();
  expect(names).toEqual(['agent', 'controller', 'coordinator', 'coordinator']);
  expect(containers.flatMap(({ args }) => args)).toContain('--max-draining=3');
  const [tag] = (await sh([crane, 'ls', `${registry}/bellwether-azure`])).split('\n');
  for (const { image } of containers) expect(image).toBe(`${registry}/bellwether-azure:${tag}`);

  const otherBase = `${shipyard.registry}/base/other`;
  await sh([crane, 'copy', emptyBase, otherBase]);
  expect(await deploy([...usual, `--base-image=${otherBase}`], env)).toMatchObject({ code: 0 });
  const tags = (await sh([crane, 'ls', `${registry}/bellwether-azure`])).split('\n');
  const otherTag = tags.find((one) => one !== tag);
  const { items: deployments } = await plane.get('/apis/apps/v1/namespaces/bellwether/deployments');
  expect(deployments.map(({ spec }) => spec.template.spec.containers[0].image)).toEqual(
    Array(2).fill(`${registry}/bellwether-azure:${otherTag}`),
  );
});
