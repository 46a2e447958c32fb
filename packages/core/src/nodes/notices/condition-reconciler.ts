import type { LeaderContext } from '../../kube/leader-election.ts';
import type { Result } from '../../runtime/controller.ts';
import { findCondition } from '../../status/conditions.ts';
import { NodeWriter } from '../node-writer.ts';
import type { Node } from '../node.ts';
import type { AgentParts } from '../parts.ts';
import { markChanges, type Mark } from './marks.ts';
import type { NoticeStore } from './store.ts';

/** Keeps Nodes' conditions in line with the notice store. */
export class ConditionReconciler {
  readonly #writer: NodeWriter;
  readonly #newsAt = new Map<string, number>();

  constructor(
    private readonly parts: AgentParts,
    private readonly store: NoticeStore,
    private readonly leader: LeaderContext,
  ) {
    this.#writer = new NodeWriter(parts.client, parts.nodes, leader);
  }

  /** Starts the clock on the time from notice to mark. */
  onNews(name: string): void {
    this.#newsAt.set(name, this.leader.clock.elapsed());
  }

  async reconcile(name: string): Promise<Result> {
    const { clock } = this.leader;
    const hasNotices = this.store.outlook(name).notices.length > 0;
    // A notice does not wait for the watch: it may be failing, or not have begun.
    const node = this.#writer.current(name) ?? (hasNotices && (await this.#writer.read(name)));
    const outlook = this.store.outlook(name);
    const conditions = node ? markChanges(node.status.conditions, outlook, clock.now()) : [];

    if (node && conditions.length > 0) {
      // The uid keeps the mark off a new machine that has taken the name.
      const patch = { metadata: { uid: node.metadata.uid }, status: { conditions } };
      const report = (marked: Node) => this.#report(marked, conditions);
      const held = await this.#writer.patch(name, { patch, subresource: 'status', report });
      if (!held) return { next: 'again' };
    }
    this.#newsAt.delete(name);
    return { next: 'done' };
  }

  #report(node: Node, marks: readonly Mark[]): void {
    const newsAt = this.#newsAt.get(node.metadata.name);
    const sinceNewsMs = newsAt === undefined ? undefined : this.leader.clock.elapsed() - newsAt;
    for (const mark of marks) {
      const stored = findCondition(node.status.conditions, mark.type);
      const isStored = stored?.status === mark.status && stored.message === mark.message;
      if (isStored) this.parts.reporter.marked(node, mark, sinceNewsMs);
    }
  }
}
