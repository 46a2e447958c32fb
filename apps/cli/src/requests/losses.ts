// What a drill or a request would destroy for good.
import {
  drainOf,
  keyOf,
  listAll,
  podsLeft,
  podsOn,
  UsageError,
  type KubeClient,
  type Node,
} from '@bellwether/core/internal';
import { sizedPodSchema, type SizedPod } from '../assess/cluster.ts';
import { madeUpTermination } from '../assess/risks.ts';
import { say } from '../print.ts';

export const readPods = (client: KubeClient, { metadata }: Node, signal: AbortSignal) =>
  listAll(client, podsOn(metadata.name), sizedPodSchema, signal);

/** The pods with no controller that a drain would evict, if it were for good. */
export function podsToLose(node: Node, pods: readonly SizedPod[]): SizedPod[] {
  const drain = drainOf(node, [madeUpTermination(0, 0)], 0);
  const left = new Set(drain && podsLeft(drain, pods, 0));
  return pods.filter((pod) => left.has(pod) && pod.kind === 'Pod' && !pod.stopping);
}

/** Names them, and throws unless the user has agreed to lose them. */
export function admitLosses(pods: readonly SizedPod[], force: boolean): void {
  if (pods.length === 0) return;
  say('These pods have no controller, so they would be lost for good:');
  for (const { metadata, emptyDirs } of pods) {
    const data = emptyDirs.length > 0 ? `, with the data in emptyDir ${emptyDirs.join(', ')}` : '';
    say(`- ${keyOf(metadata)}${data}`);
  }
  if (force) return;
  throw new UsageError(
    'Nothing was done. Give --force to lose those pods, or annotate them bellwether.dev/drain=skip.',
  );
}
