import type { StoredCheck } from '../checks/stored-check.ts';
import type { LeaderContext } from '../kube/leader-election.ts';
import type { Binding } from '../provider/binding.ts';
import type { CheckSpec } from '../provider/kind.ts';
import { runAll } from '../util/run-all.ts';
import { isBound } from './bound-checks.ts';
import { BindingReconciler, type ClusterApiParts } from './reconciler.ts';
import { Upstream } from './upstream.ts';

/** `--cluster-api`, for one term as the leader. */
export function clusterApiFor<Spec extends CheckSpec>(
  parts: ClusterApiParts<Spec>,
  bindings: readonly Binding<Spec>[],
) {
  const upstream = new Upstream(parts.client.withOwnSockets(), bindings, parts.flags);
  return {
    isBound: (check: StoredCheck<Spec>) => isBound({ kind: parts.kind, bindings, upstream }, check),
    run: (leader: LeaderContext) =>
      runAll(leader, [
        ...bindings.map(
          (binding) =>
            ({ signal }: Pick<LeaderContext, 'signal'>) =>
              new BindingReconciler(parts, binding, upstream, { ...leader, signal }).stopped(),
        ),
        (running) => upstream.run(running),
      ]),
  };
}
