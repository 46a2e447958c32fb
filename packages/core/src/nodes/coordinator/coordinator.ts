import type { LeaderContext } from '../../kube/leader-election.ts';
import type { CoordinatorCloud, HookWait } from '../../provider/coordinator.ts';
import { childController } from '../../util/timeout.ts';
import type { Node } from '../node.ts';
import type { AgentParts } from '../parts.ts';
import type { MaxDraining } from '../turns/plan.ts';
import { TurnReconciler } from '../turns/reconciler.ts';
import { ClusterNodes } from './cluster.ts';
import { Fleet, type Unwatched } from './fleet.ts';
import { OutOfServiceReconciler } from './out-of-service.ts';

/** All that the coordinator does to a cluster's Nodes, for one time that it leads. */
export class Coordinator {
  #cluster: ClusterNodes | undefined;
  #fleet: Fleet | undefined;

  constructor(
    private readonly parts: AgentParts,
    private readonly cloud: CoordinatorCloud | undefined,
    private readonly maxDraining: MaxDraining,
  ) {}

  get unwatched(): Unwatched | undefined {
    return this.#fleet?.unwatched;
  }

  get hookWaits(): HookWait[] | undefined {
    return this.#cluster?.hookWaits();
  }

  async run(parent: LeaderContext): Promise<void> {
    const { parts, cloud, maxDraining } = this;
    const group = childController(parent.signal);
    const leader = { ...parent, signal: group.signal };
    const cluster = (this.#cluster = new ClusterNodes(parts, cloud, leader));
    this.#fleet = cloud?.polled && new Fleet(parts, cluster, cloud.polled, leader);
    // Agents for two regions share a cluster, and each gives the turns of its own nodes.
    const covers = (node: Node) => !cloud?.isAgent || cluster.machineOf(node) !== undefined;
    const tasks = [
      cloud?.run?.(cluster, leader),
      this.#fleet?.run(),
      parts.flags.dryRun
        ? undefined
        : new TurnReconciler(parts, { maxDraining, covers }, leader).run(),
      new OutOfServiceReconciler(parts, cluster, leader).run(cloud?.powerStates),
      cluster.stopped(),
    ];
    await Promise.all(tasks.flatMap((task) => task ?? [])).finally(() => {
      group.abort();
      group.release();
    });
  }
}
