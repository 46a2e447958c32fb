// A cluster of one real node, and the AWS chart in it.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { conditionOf, scratchDirectory, startControlPlane } from '@bellwether/testkit';
import { progress, ROOT } from '../../setup/shell.js';
import { sh } from '../../ship/shell.ts';
import { buildImages, REGISTRY } from '../images.ts';
import { API_SERVER_PORT, bootMachine, requireOwnNetwork } from '../machine.ts';
import { nodePrograms } from '../programs.ts';

export const NODE = 'worker';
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
  const machine = await bootMachine({ name: NODE, plane, programs, images, dir });
  onStop(machine.stop);
  const bootedAt = Date.now();

  /** Polls seldom, to leave the processor to the guest. */
  async function until(description, probe) {
    const giveUpAt = Date.now() + PATIENCE_MS;
    while (Date.now() < giveUpAt && !machine.hasExited()) {
      const value = await probe();
      if (value) {
        progress(`${Math.round((Date.now() - bootedAt) / 1000)} s: ${description}`);
        return value;
      }
      await sleep(500);
    }
    const cause = machine.hasExited() ? `QEMU exited:\n${machine.console()}` : 'Time ran out.';
    throw new Error(`Waited in vain until ${description}. ${cause}`);
  }

  const podsOf = async (namespace, selector = '') =>
    (await plane.get(`/api/v1/namespaces/${namespace}/pods?labelSelector=${selector}`)).items;

  return {
    plane,
    machine,
    until,
    podsOf,
    node: async () => (await plane.get('/api/v1/nodes')).items[0],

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
        machine.console().slice(-8000),
        plane.kubectl(['get', 'nodes,pods,events', '--all-namespaces']),
        machine.run('tail -n 30 /var/log/pods/*/*/*.log'),
      ]);
      return parts.map(({ value, reason }) => value ?? reason).join('\n\n');
    },
  };
}
