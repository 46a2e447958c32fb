import type { LeaderContext } from '../../kube/leader-election.ts';
import type { Cluster, CoordinatorCloud, EventKind, Machine } from '../../provider/coordinator.ts';
import type { Notice, Source } from '../../provider/notice.ts';
import type { Polled } from '../../runtime/poller.ts';
import type { DrainerOptions } from '../drain/drainer.ts';
import { NodeController } from '../drain/node-controller.ts';
import { isNodeReady, type Node } from '../model/node.ts';
import type { NoticeRecord } from '../model/notice-record.ts';
import { noticeOwnerOf } from '../notices/store.ts';
import type { AgentParts } from '../model/parts.ts';
import { cloudOf } from '../model/provider-id.ts';
import type { Decision } from '../plan/decide.ts';

export type DrainTerms = Pick<
  DrainerOptions,
  'view' | 'settings' | 'handedOver' | 'covers' | 'onUnrecorded'
>;
type Listener = Parameters<Cluster['onChange']>[0];

/** Matches Nodes with machines by `providerID`, and carries a cloud's notices to them. */
export class ClusterNodes implements Cluster {
  readonly #controller: NodeController;
  readonly #sources: readonly Source[];
  /** As a rule one. A machine that has registered under a new name has two. */
  readonly #namesByMachine = new Map<string, Set<string>>();
  readonly #listeners: Listener[] = [];

  constructor(
    private readonly parts: AgentParts,
    private readonly cloud: CoordinatorCloud | undefined,
    terms: DrainTerms,
    private readonly leader: LeaderContext,
  ) {
    this.#sources = [cloud?.polled ?? [], cloud?.sources ?? []].flat();
    this.#controller = new NodeController(parts, this.#sources, leader, {
      ...terms,
      role: 'coordinator',
      adoptsMarks: cloud?.isAgent ?? false,
      onlyAnswered: cloud?.isAgent,
      onOutcome: (name) => this.#onOutcome(name),
    });
    for (const [name, after] of parts.nodes.entries()) this.#onNode(name, { after });
    parts.nodes.onChange(leader.signal, (name, change) => this.#onNode(name, change));
  }

  get decisions(): Decision[] {
    return this.#controller.drainer?.decisions ?? [];
  }

  stopped(): Promise<void> {
    return this.#controller.stopped();
  }

  machineOf(node: Node | undefined): string | undefined {
    return node?.providerID ? this.cloud?.machineOf(node.providerID) : undefined;
  }

  machine(id: string): Machine | undefined {
    const nodes = this.#nodesOf(id);
    if (nodes.length === 0) return undefined;
    const isOurs = ({ owner, source }: NoticeRecord) =>
      this.#sources.some((one) => one.name === source && noticeOwnerOf(one) === owner);
    const all = nodes.flatMap(({ notices = [] }) => notices.filter(isOurs));
    const notices = new Map(all.map((notice) => [`${notice.owner} ${notice.id}`, notice]));
    // Every Node of the machine counts, or an empty one that claims it would cut its drain short.
    const ends = nodes.map(({ metadata }) => this.#controller.drainer?.outcomeOf(metadata.name));
    const worst = ends.includes('outOfTime') ? 'outOfTime' : 'drained';
    return {
      id,
      isReady: nodes.some(isNodeReady),
      drain: ends.includes(undefined) ? undefined : worst,
      hasOthersTermination: nodes.some((node) =>
        node.notices?.some((notice) => notice.kind === 'termination' && !isOurs(notice)),
      ),
      notices: [...notices.values()],
    };
  }

  machines(): Machine[] {
    return [...this.#namesByMachine.keys()].flatMap((id) => this.machine(id) ?? []);
  }

  hasUnmatchedNodes(): boolean {
    return [...this.parts.nodes.entries()].some(([, node]) => cloudOf(node) === undefined);
  }

  onChange(listener: Listener): void {
    this.#listeners.push(listener);
  }

  post(source: Source, id: string, notices: readonly Notice[] | undefined): void {
    for (const name of this.#namesByMachine.get(id) ?? []) {
      this.#controller.post(name, source, notices ?? [], notices === undefined);
    }
  }

  poll<Answer>(polled: Polled<Answer>, onAnswer: (answer: Answer) => void): Promise<void> {
    return this.parts.poller.run(polled, onAnswer, this.leader);
  }

  report(id: string, kind: EventKind, message: string): void {
    for (const node of this.#nodesOf(id)) this.parts.reporter.report(node, kind, message);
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
    const isAnother = was !== is || before?.metadata.uid !== after?.metadata.uid;
    if (isAnother) this.#controller.forget(name);
    if (was !== undefined && was !== is) {
      const names = this.#namesByMachine.get(was);
      if (names?.delete(name) && names.size === 0) this.#namesByMachine.delete(was);
    }
    if (is !== undefined) {
      this.#namesByMachine.set(is, (this.#namesByMachine.get(is) ?? new Set<string>()).add(name));
    }
    for (const id of new Set([was, is])) {
      if (id !== undefined)
        for (const listener of this.#listeners) listener(id, isAnother && id === is);
    }
  }

  #onOutcome(name: string): void {
    const id = this.machineOf(this.parts.nodes.get(name));
    if (id !== undefined) for (const listener of this.#listeners) listener(id, false);
  }
}
