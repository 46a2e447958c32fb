import type { LeaderContext } from '../../kube/leader-election.ts';
import type {
  Cluster,
  CoordinatorCloud,
  DrainOutcome,
  HookWait,
  Machine,
  Polled,
} from '../../provider/coordinator.ts';
import type { Notice, Source } from '../../provider/notice.ts';
import { NodeController } from '../controller.ts';
import { shownDrain } from '../drain/conditions.ts';
import type { Step } from '../node-reporter.ts';
import { isNodeReady, type Node } from '../node.ts';
import type { NoticeRecord } from '../notices/record.ts';
import { noticeOwnerOf } from '../notices/store.ts';
import type { AgentParts } from '../parts.ts';

type DrainListener = Parameters<Cluster['onDrainEnded']>[0];

/** Matches Nodes with machines by `providerID`, and carries a cloud's notices to them. */
export class ClusterNodes implements Cluster {
  readonly #controller: NodeController;
  readonly #sources: readonly Source[];
  /** As a rule one. A machine that has registered under a new name has two. */
  readonly #namesByMachine = new Map<string, Set<string>>();
  readonly #endedDrains = new Map<string, Map<string, DrainOutcome>>();
  readonly #listeners: ((id: string) => void)[] = [];
  readonly #drainListeners: DrainListener[] = [];
  hookWaits: () => HookWait[] = () => [];

  constructor(
    private readonly parts: AgentParts,
    private readonly cloud: CoordinatorCloud | undefined,
    private readonly leader: LeaderContext,
  ) {
    this.#sources = [cloud?.polled ?? [], cloud?.sources ?? []].flat();
    this.#controller = new NodeController(parts, this.#sources, leader, {
      adoptsMarks: cloud?.isAgent ?? false,
      onlyAnswered: cloud?.isAgent,
      onDrainEnded: (node, noticeId, outcome) => this.#onDrainEnded(node, noticeId, outcome),
    });
    for (const [name, after] of parts.nodes.entries()) this.#onNode(name, { after });
    parts.nodes.onChange(leader.signal, (name, change) => this.#onNode(name, change));
  }

  stopped(): Promise<void> {
    return this.#controller.stopped();
  }

  machineOf(node: Node | undefined): string | undefined {
    return node?.providerID ? this.cloud?.machineOf(node.providerID) : undefined;
  }

  machineIds(): Set<string> {
    return new Set(this.#namesByMachine.keys());
  }

  machine(id: string): Machine | undefined {
    const nodes = this.#nodesOf(id);
    if (nodes.length === 0) return undefined;
    const isOurs = ({ owner, source }: NoticeRecord) =>
      this.#sources.some((one) => one.name === source && noticeOwnerOf(one) === owner);
    const all = nodes.flatMap(({ notices = [] }) => notices.filter(isOurs));
    const notices = new Map(all.map((notice) => [`${notice.owner} ${notice.id}`, notice]));
    const shown = nodes.map((node) => shownDrain(node)?.reason);
    const isUndrained = shown.includes('EvictingPods') || shown.includes('Uncordoned');
    return { id, isReady: nodes.some(isNodeReady), isUndrained, notices: [...notices.values()] };
  }

  machines(): Machine[] {
    return [...this.#namesByMachine.keys()].flatMap((id) => this.machine(id) ?? []);
  }

  onChange(listener: (id: string) => void): void {
    this.#listeners.push(listener);
  }

  post(source: Source, id: string, notices: readonly Notice[]): void {
    for (const name of this.#namesByMachine.get(id) ?? []) {
      this.#controller.post(name, source, notices);
    }
  }

  onDrainEnded(listener: DrainListener): void {
    this.#drainListeners.push(listener);
  }

  poll<Answer>(polled: Polled<Answer>, onAnswer: (answer: Answer) => void): Promise<void> {
    return this.parts.poller.run(polled, onAnswer, this.leader);
  }

  report(id: string, step: Step, message: string): void {
    for (const node of this.#nodesOf(id)) this.parts.reporter.step(node, step, message);
  }

  reportHookWaits(read: () => HookWait[]): void {
    this.hookWaits = read;
  }

  mayWrite(): boolean {
    return !this.parts.flags.dryRun && this.leader.mayWrite();
  }

  #nodesOf(id: string): Node[] {
    const names = [...(this.#namesByMachine.get(id) ?? [])];
    return names.flatMap((name) => this.parts.nodes.get(name) ?? []);
  }

  #onNode(name: string, { before, after }: { before?: Node; after?: Node }): void {
    const [was, is] = [this.machineOf(before), this.machineOf(after)];
    if (was !== is || before?.metadata.uid !== after?.metadata.uid) this.#controller.forget(name);
    if (!after?.notices) this.#endedDrains.delete(name);
    if (was !== undefined && was !== is) {
      const names = this.#namesByMachine.get(was);
      if (names?.delete(name) && names.size === 0) this.#namesByMachine.delete(was);
    }
    if (is !== undefined) {
      this.#namesByMachine.set(is, (this.#namesByMachine.get(is) ?? new Set<string>()).add(name));
    }
    for (const id of new Set([was, is])) {
      if (id !== undefined) for (const listener of this.#listeners) listener(id);
    }
  }

  /** Every Node of the machine counts, or an empty one that claims it would cut its drain short. */
  #onDrainEnded(node: Node, noticeId: string, outcome: DrainOutcome): void {
    const { name } = node.metadata;
    const ended = this.#endedDrains.get(name) ?? new Map<string, DrainOutcome>();
    this.#endedDrains.set(name, ended.set(noticeId, outcome));
    const id = this.machineOf(node);
    if (id === undefined) return;
    const outcomes = this.#nodesOf(id).map(({ metadata }) =>
      this.#endedDrains.get(metadata.name)?.get(noticeId),
    );
    if (outcomes.includes(undefined)) return;
    const worst = outcomes.includes('outOfTime') ? 'outOfTime' : 'drained';
    for (const listener of this.#drainListeners) listener(id, noticeId, worst);
  }
}
