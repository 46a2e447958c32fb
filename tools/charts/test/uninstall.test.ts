// A default install under its own rights, beside the real scheduler and controller manager.
import { giveCapacity, startStandInKubelet, waitFor } from '@bellwether/testkit';
import { expect, test } from 'vitest';
import { provideWholeCluster } from '../../setup/control-plane.js';
import { startMachine } from './clouds.ts';
import { newRelease, runPod, usePlane } from './cluster.ts';
import { mainOf } from './helm.ts';

await provideWholeCluster();
const suite = usePlane({ controllers: true });
const HASH = 'pod-template-hash';
const PAUSE = '/api/v1/namespaces/kube-public/configmaps/bellwether-pause';

const leftOf = async ({ namespace }) =>
  (
    await suite.plane.kubectl([
      'get',
      'clusterroles,clusterrolebindings,roles,rolebindings,validatingadmissionpolicies',
      '--all-namespaces',
      '--output=name',
    ])
  )
    .split('\n')
    .filter((name) => name.includes(namespace));

/** Uninstalls, and plays the kubelet of the hook's pod. Gives what that printed. */
async function uninstall(release, app) {
  const { plane } = suite;
  const uninstalled = release.uninstall();
  const pods = `/api/v1/namespaces/${release.namespace}/pods`;
  const pod = await waitFor("the hook's pod to be scheduled", async () => {
    const { items } = await plane.get(`${pods}?labelSelector=app.kubernetes.io/component=cleanup`);
    return items.find(({ spec }) => spec.nodeName);
  });
  const program = await runPod(plane, mainOf(app), pod);
  expect({ ...(await program.exited), stderr: program.stderr() }).toMatchObject({
    code: 0,
    stderr: '',
  });
  await plane.patch(`${pods}/${pod.metadata.name}/status`, { status: { phase: 'Succeeded' } });
  await uninstalled;
  return program.stdout();
}

test('an uninstall in mid-drain leaves no cordon and no detached pod', async (context) => {
  const { plane } = suite;
  const release = await newRelease(plane, 'azure', context);
  const machine = await startMachine(plane, 'azure', release.namespace, context, {
    providerID: 'azure:///1',
    labels: { 'kubernetes.io/os': 'linux' },
  });
  await giveCapacity(plane, machine.nodeName);
  await release.install({ controller: { enabled: false }, agent: machine.values });

  const namespace = await plane.createNamespace();
  context.onTestFinished(await startStandInKubelet(plane, { namespace, startMs: 0 }));
  const inNamespace = (...args) => plane.kubectl([...args, `--namespace=${namespace}`]);
  await inNamespace('create', 'deployment', 'web', '--image=example.invalid/web');
  await inNamespace('rollout', 'status', 'deployment/web');
  const [{ metadata }] = (await plane.get(`/api/v1/namespaces/${namespace}/pods`)).items;
  const web = async () =>
    (await plane.get(`/api/v1/namespaces/${namespace}/pods/${metadata.name}`)).metadata;
  const programs = await Promise.all([
    release.start('coordinator'),
    release.start('agent', machine),
  ]);

  // The only node is cordoned, so the replacement stays Pending.
  machine.reboot();
  await expect.poll(async () => (await web()).labels).not.toHaveProperty([HASH]);
  await plane.kubectl(['create', 'configmap', 'bellwether-pause', '--namespace=kube-public']);

  // Another cloud's chart leaves that drain alone.
  const other = await newRelease(plane, 'aws', context, 'privileged');
  await other.install({ controller: { enabled: false } });
  expect(await uninstall(other, 'aws')).toContain('nothing to clean');
  expect((await plane.get(machine.path)).spec.unschedulable).toBe(true);
  await plane.get(PAUSE);

  await Promise.all(programs.map((program) => program.stop()));
  expect(await uninstall(release, 'azure')).toContain('Cleaned 1 of 1 Nodes');
  expect(await web()).toMatchObject({
    labels: metadata.labels,
    ownerReferences: [{ kind: 'ReplicaSet', controller: true }],
  });
  const node = await plane.get(machine.path);
  expect(node.spec.unschedulable).toBeUndefined();
  expect(JSON.stringify(node.metadata.annotations ?? {})).not.toContain('bellwether');
  await expect(plane.get(PAUSE)).rejects.toMatchObject({ status: 404 });
  expect(await leftOf(release)).toEqual([]);
});

test('a hook whose pod never runs ends at its deadline, and leaves no rights', async (context) => {
  const { plane } = suite;
  const release = await newRelease(plane, 'azure', context);
  await release.install({ controller: { enabled: false } });
  const failure = release.uninstall().catch(({ message }) => message);
  const path = `/apis/batch/v1/namespaces/${release.namespace}/jobs/bellwether-azure-cleanup`;
  const job = await waitFor('the hook', () => plane.get(path));
  expect(job.spec.activeDeadlineSeconds).toBeLessThan(300);
  await plane.patch(path, { spec: { activeDeadlineSeconds: 1 } });
  context.onTestFinished(
    await startStandInKubelet(plane, { namespace: release.namespace, startMs: 600_000 }),
  );
  expect(await failure).toContain('bellwether-azure-cleanup');
  expect(await leftOf(release)).toEqual([]);
  // Helm keeps a release in a Secret.
  expect((await plane.get(`/api/v1/namespaces/${release.namespace}/secrets`)).items).toEqual([]);
});
