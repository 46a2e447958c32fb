import type { LeaderContext } from '../../kube/leader-election.ts';
import type { Notice } from '../../provider/notice.ts';
import type { ReconcileContext, Result } from '../../runtime/controller.ts';
import { withTimeout } from '../../util/timeout.ts';
import { NodeWriter } from '../node-writer.ts';
import type { Node } from '../node.ts';
import { isMarked } from '../notices/marks.ts';
import type { NoticeStore } from '../notices/store.ts';
import type { AgentParts } from '../parts.ts';
import { cordonChange, exclusionChange, showsStep, undoChange, type NodeChange } from './cordon.ts';
import { Drain, type DrainParts } from './drain.ts';
import { planFor, type Plan } from './plan.ts';

/** Timers stand still while a machine is frozen or hibernates, so a long wait is taken in steps. */
const longestWaitMs = 60_000;

export function untilPlanChanges({ changesAt }: Plan, now: number, atMostMs = Infinity): Result {
  const delayMs = Math.min((changesAt ?? Infinity) - now, atMostMs);
  if (delayMs === Infinity) return { next: 'done' };
  return { next: 'after', delayMs: Math.min(delayMs, longestWaitMs) };
}

interface Draining {
  uid: string;
  drain: Drain;
  acknowledged: Set<string>;
}

/** Cordons, drains and acknowledges as the plan says, and undoes that when the notices are over. */
export class DrainReconciler {
  readonly #writer: NodeWriter;
  readonly #drainParts: DrainParts;
  readonly #draining = new Map<string, Draining>();

  constructor(
    private readonly parts: AgentParts,
    private readonly store: NoticeStore,
    private readonly leader: LeaderContext,
  ) {
    this.#writer = new NodeWriter(parts.actionClient, parts.nodes, leader);
    this.#drainParts = { ...parts, client: parts.actionClient };
  }

  async reconcile(name: string, { signal }: ReconcileContext): Promise<Result> {
    const { clock } = this.leader;
    const node = this.#writer.current(name);
    const plan = node && planFor(node, this.store.outlook(name), this.parts.flags, clock.now());
    // The mark comes first. Its write brings the node back here.
    if (node && plan?.cordonFor.some(({ kind }) => !isMarked(node.status.conditions, kind))) {
      return { next: 'done' };
    }
    // Evicted pods would come straight back to a node that a person has uncordoned.
    const drains = node && node.cordon !== 'nobody' && plan?.drainFor.length;
    if (!drains || this.#draining.get(name)?.uid !== node.metadata.uid) this.#draining.delete(name);
    if (!node || !plan) return { next: 'done' };

    const change = plan.isOver
      ? undoChange(node)
      : (cordonChange(node, plan.cordonFor) ??
        (drains && this.parts.flags.drainDelay > 0 ? exclusionChange(node) : undefined));
    if (change) return this.#apply(node, change);
    const againInMs = drains ? await this.#drain(node, plan.drainFor, signal) : undefined;
    return untilPlanChanges(plan, clock.now(), againInMs);
  }

  async #apply(node: Node, { patch, steps }: NodeChange): Promise<Result> {
    const report = (changed: Node) => {
      for (const [step, message] of steps) {
        if (showsStep[step](changed)) this.parts.reporter.step(changed, step, message);
      }
    };
    await this.#writer.patch(node.metadata.name, { patch, report });
    return { next: 'again' };
  }

  /** Gives the time until the next round, if one is needed. */
  async #drain(node: Node, notices: readonly Notice[], signal: AbortSignal) {
    const { name, uid } = node.metadata;
    const draining = this.#draining.get(name) ?? {
      uid,
      drain: new Drain(this.#drainParts, node, this.leader),
      acknowledged: new Set<string>(),
    };
    this.#draining.set(name, draining);

    const progress = await draining.drain.advance(notices, signal);
    if (progress.state === 'underWay') return progress.againInMs;
    if (progress.state === 'outOfTime') return undefined;
    for (const notice of notices) {
      if (!notice.acknowledgeable || draining.acknowledged.has(notice.id)) continue;
      await this.#acknowledge(node, notice, signal);
      draining.acknowledged.add(notice.id);
    }
    return undefined;
  }

  async #acknowledge(node: Node, notice: Notice, signal: AbortSignal): Promise<void> {
    // The notice may have been withdrawn or changed during the round.
    const source = this.store.sourceOf(node.metadata.name, notice);
    const acknowledge = source?.acknowledge?.bind(source);
    if (!acknowledge) throw new Error(`event ${notice.id} can no longer be acknowledged`);
    const limits = { clock: this.leader.clock, timeoutMs: 10_000, signal };
    await withTimeout(limits, (limit) => acknowledge(notice, limit));
    const message = `Told the cloud that ${notice.type} event ${notice.id} may start.`;
    this.parts.reporter.step(node, 'Acknowledged', message);
  }
}
