import type { LeaderContext } from '../../kube/leader-election.ts';
import type { Notifier } from '../../notify/notifier.ts';
import type { CoordinatorCloud } from '../../provider/coordinator.ts';
import { runAll } from '../../util/run-all.ts';
import type { Node } from '../model/node.ts';
import type { AgentParts } from '../model/parts.ts';
import { cloudOf, isForeign } from '../model/provider-id.ts';
import type { Decision } from '../plan/decide.ts';
import { Announcer } from './announcer.ts';
import { ClusterNodes, type DrainTerms } from './cluster.ts';
import { Coverage, type Unwatched } from './coverage.ts';
import { OutOfServiceReconciler } from './out-of-service.ts';

/** All that the coordinator does to a cluster's Nodes, for one time that it leads. */
export class Coordinator {
  #cluster: ClusterNodes | undefined;
  #coverage: Coverage | undefined;

  constructor(
    private readonly parts: AgentParts,
    private readonly cloud: CoordinatorCloud | undefined,
    private readonly terms: DrainTerms & { notifier: Notifier | undefined; scheme: string },
  ) {}

  get unwatched(): Unwatched | undefined {
    return this.#coverage?.unwatched;
  }

  get decisions(): Decision[] {
    return this.#cluster?.decisions ?? [];
  }

  run(parent: LeaderContext): Promise<void> {
    const { parts, cloud, terms } = this;
    const { notifier, view, scheme } = terms;
    // Coordinators for two regions, or two clouds, may share a cluster.
    const covers = ({ providerID = '' }: Node) =>
      cloud && cloudOf({ providerID })
        ? cloud.machineOf(providerID) !== undefined
        : !isForeign({ providerID }, scheme);
    const lead = async ({ signal }: { signal: AbortSignal }) => {
      const leader = { ...parent, signal };
      const announcer = notifier && new Announcer(parts, { notifier, view, covers }, leader);
      const onUnrecorded = announcer?.tellOf.bind(announcer);
      const cluster = new ClusterNodes(parts, cloud, { ...terms, covers, onUnrecorded }, leader);
      this.#cluster = cluster;
      this.#coverage = cloud && new Coverage(parts, cluster, cloud, leader);
      await Promise.all([
        cloud?.run?.(cluster, leader),
        this.#coverage?.run(),
        new OutOfServiceReconciler(parts, cluster, leader).run(cloud?.powerStates),
        cluster.stopped(),
        announcer?.stopped(),
      ]);
    };
    // When one part fails, this stops the others.
    return runAll(parent, [lead]);
  }
}
