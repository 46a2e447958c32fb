import type { LeaderContext } from '../kube/leader-election.ts';
import type { Binding } from '../provider/binding.ts';
import type { CheckSpec } from '../provider/kind.ts';
import { runAll } from '../util/run-all.ts';
import { BindingReconciler, type ClusterApiParts } from './reconciler.ts';
import { Upstream } from './upstream.ts';

/** `--cluster-api`, while this process leads. */
export function runClusterApi<Spec extends CheckSpec>(
  parts: ClusterApiParts<Spec>,
  bindings: readonly Binding<Spec>[],
  leader: LeaderContext,
): Promise<void> {
  const upstream = new Upstream(parts.client.withOwnSockets(), bindings, parts.flags);
  return runAll(leader, [
    ...bindings.map(
      (binding) =>
        ({ signal }: Pick<LeaderContext, 'signal'>) =>
          new BindingReconciler(parts, binding, upstream, { ...leader, signal }).stopped(),
    ),
    (running) => upstream.run(running),
  ]);
}
