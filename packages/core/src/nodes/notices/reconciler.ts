import type { LeaderContext } from '../../kube/leader-election.ts';
import type { Result } from '../../runtime/controller.ts';
import { findCondition } from '../../status/conditions.ts';
import { NodeWriter, type WriteOutcome } from '../model/node-writer.ts';
import type { Node } from '../model/node.ts';
import type { AgentParts } from '../model/parts.ts';
import { requeueAt, waitAfter } from '../model/requeue.ts';
import { isFromPerson } from '../model/requests.ts';
import { markChanges, type Mark } from '../model/marks.ts';
import { annotationChanges } from '../model/notice-record.ts';
import { standingNotices } from './standing.ts';
import type { NoticeStore } from './store.ts';

/** Should two programs disagree, the one that has a notice gets its way most of the time. */
const withdrawalBackoff = { baseMs: 2000, maxMs: 300_000 };

/** Keeps a Node's notices, and the conditions that follow from them, in line with the sources. */
export class NoticeReconciler {
  readonly #writer: NodeWriter;
  readonly #foundAt = new Map<string, number>();

  constructor(
    private readonly parts: AgentParts,
    private readonly store: NoticeStore,
    private readonly leader: LeaderContext,
  ) {
    this.#writer = new NodeWriter(parts.client, parts.nodes, leader);
  }

  /** Starts the clock on the time from notice to mark. */
  onNotice(name: string): void {
    this.#foundAt.set(name, this.leader.clock.elapsed());
  }

  async reconcile(name: string): Promise<Result> {
    // A notice does not wait for the watch: it may be failing, or not have begun.
    const node =
      this.#writer.current(name) ?? (this.#foundAt.has(name) && (await this.#writer.read(name)));
    if (!node) {
      this.#foundAt.delete(name);
      return { next: 'done' };
    }
    const now = this.leader.clock.now();
    const answers = this.store.answers(name);
    const standing = standingNotices(node, answers, this.parts.flags, now);
    const conditions = markChanges(node, standing, now);
    const annotations = annotationChanges(node.notices ?? [], standing.notices);
    if (conditions.length === 0 && Object.keys(annotations).length === 0) {
      this.#foundAt.delete(name);
      return requeueAt(standing.changesAt, now);
    }

    const cause = `${answers.version} ${conditions.length} ${standing.notices
      .filter(isFromPerson)
      .map(({ id }) => id)
      .join()}`;
    let outcome = await this.#write(node, { cause, conditions, annotations });
    const raised = conditions.filter(({ status }) => status === 'True');
    if (outcome.is === 'refused' && raised.length > 0 && Object.keys(annotations).length > 0) {
      // The Node's annotations may be full.
      outcome = await this.#write(node, { what: 'mark', cause, conditions: raised });
    }
    if (outcome.is === 'written') this.#foundAt.delete(name);
    return requeueAt(now + waitAfter(outcome), now);
  }

  #write(
    node: Node,
    change: { what?: string; cause: string; conditions: Mark[]; annotations?: object },
  ): Promise<WriteOutcome> {
    const { what = 'notices', cause, conditions, annotations = {} } = change;
    const { uid, resourceVersion } = node.metadata;
    const adds = conditions.some(({ status }) => status === 'True');
    const withdraws =
      conditions.some(({ status }) => status === 'False') ||
      (!adds && Object.values(annotations).includes(null));
    // The uid keeps a mark off a new machine that has taken the name, and loses no conflict to the
    // kubelet. A withdrawal must not overtake another owner's notice, so it takes that risk.
    const metadata = { uid, annotations, ...(withdraws && { resourceVersion }) };
    return this.#writer.patch(node, {
      what,
      cause,
      backoff: withdraws && !adds ? withdrawalBackoff : undefined,
      patch: { metadata, status: { conditions } },
      subresource: 'status',
      report: (marked) => this.#report(marked, conditions),
    });
  }

  #report(node: Node, marks: readonly Mark[]): void {
    const foundAt = this.#foundAt.get(node.metadata.name);
    const tookMs = foundAt === undefined ? undefined : this.leader.clock.elapsed() - foundAt;
    for (const mark of marks) {
      const stored = findCondition(node.status.conditions, mark.type);
      const isStored = stored?.status === mark.status && stored.message === mark.message;
      if (isStored) this.parts.reporter.marked(node, mark, tookMs);
    }
  }
}
