// A cluster of two real nodes, and the AWS chart in it.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { conditionOf, scratchDirectory, startControlPlane } from '@bellwether/testkit';
import { progress, ROOT } from '../../setup/shell.js';
import { sh } from '../../ship/shell.ts';
import { buildImages, REGISTRY } from '../images.ts';
import { API_SERVER_PORT, bootMachine, requireOwnNetwork } from '../machine.ts';
import { nodePrograms } from '../programs.ts';

export const NODE = 'worker';
/** It takes only the pods that tolerate `SPARE_TAINT`. */
export const SPARE = 'spare';
export const SPARE_TAINT = { key: 'spare', effect: 'NoSchedule' };
export const NAMESPACE = 'bellwether';
const RELEASE = 'bellwether-aws';
const PATIENCE_MS = 600_000;

/** `onStop` is given what ends each part, so that a start that fails leaves nothing either. */
export async function startCluster(onStop) {
  requireOwnNetwork();
  const programs = await nodePrograms();
  const { path: dir, remove } = scratchDirectory();
  onStop(remove);
  progress('Building the image, and starting a control plane');
  const images = await buildImages('aws', programs, dir);
  const plane = await startControlPlane({ controllers: true, port: API_SERVER_PORT });
  onStop(plane.stop);
  await plane.create('/api/v1/nodes', {
    metadata: { name: SPARE },
    spec: { taints: [SPARE_TAINT] },
  });
  const machines = {};
  for (const name of [NODE, SPARE]) {
    machines[name] = await bootMachine({ name, plane, programs, images, dir });
    onStop(machines[name].stop);
  }
  const all = Object.values(machines);
  const exited = () => all.find((machine) => machine.hasExited());
  const bootedAt = Date.now();

  /** Polls seldom, to leave the processor to the guest. */
  async function until(description, probe) {
    const giveUpAt = Date.now() + PATIENCE_MS;
    while (Date.now() < giveUpAt && !exited()) {
      const value = await probe();
      if (value) {
        progress(`${Math.round((Date.now() - bootedAt) / 1000)} s: ${description}`);
        return value;
      }
      await sleep(500);
    }
    const cause = exited() ? `QEMU exited:\n${exited().console()}` : 'Time ran out.';
    throw new Error(`Waited in vain until ${description}. ${cause}`);
  }

  const podsOf = async (namespace, selector = '') =>
    (await plane.get(`/api/v1/namespaces/${namespace}/pods?labelSelector=${selector}`)).items;

  return {
    plane,
    machine: machines[NODE],
    machines,
    until,
    podsOf,
    node: async (name = NODE) =>
      (await plane.get('/api/v1/nodes')).items.find(({ metadata }) => metadata.name === name),

    /** Installs or upgrades the release. It does not wait. */
    install: (values) =>
      sh(
        [
          ...[programs.helm, 'upgrade', '--install', RELEASE, join(ROOT, 'apps/aws/chart')],
          ...[`--namespace=${NAMESPACE}`, '--create-namespace', '--values=-'],
        ],
        {
          env: { HOME: dir, KUBECONFIG: plane.kubeconfig },
          input: JSON.stringify({ image: { registry: REGISTRY }, ...values }),
        },
      ),

    /** The pod of a component, once the kubelet's probes have passed. */
    readyPod: (component, isWanted = () => true) =>
      until(`the ${component} is ready`, async () =>
        (await podsOf(NAMESPACE, `app.kubernetes.io/component=${component}`)).find(
          (pod) =>
            isWanted(pod) &&
            !pod.metadata.deletionTimestamp &&
            conditionOf(pod, 'Ready')?.status === 'True',
        ),
      ),

    /** What to read after a failure. */
    async describe() {
      const parts = await Promise.allSettled([
        ...all.map((machine) => machine.console().slice(-8000)),
        plane.kubectl(['get', 'nodes,pods,events', '--all-namespaces']),
        ...all.map((machine) => machine.run('tail -n 30 /var/log/pods/*/*/*.log')),
      ]);
      return parts.map(({ value, reason }) => value ?? reason).join('\n\n');
    },
  };
}
