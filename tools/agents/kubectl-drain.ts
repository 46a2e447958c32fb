import { startChild } from '@bellwether/testkit';
import type { Site } from './pool.ts';

/** What a handler of notices usually does. It goes on until the node is empty, or the clean-up. */
export function kubectlDrain({ plane, onCleanup }: Site, nodeName: string): void {
  const env = { HOME: plane.dir, KUBECONFIG: plane.kubeconfig };
  const args = ['drain', nodeName, '--ignore-daemonsets', '--delete-emptydir-data'];
  const kubectl = startChild(plane.kubectlPath, args, { env });
  onCleanup(() => kubectl.kill('SIGKILL'));
}
