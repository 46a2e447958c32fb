import { listAll } from '../kube/list.ts';
import type { ReconcileContext, Result } from '../runtime/controller.ts';
import type { Clock } from '../util/clock.ts';
import { keyOf } from '../util/object-key.ts';
import { causesOf, cordonChange, undoChange } from './drain/cordon.ts';
import { inEvictionOrder } from './drain/eviction-plan.ts';
import { planFor } from './drain/plan.ts';
import { mustLeave, podSchema, podsOn } from './drain/pods.ts';
import { markChanges } from './notices/marks.ts';
import { standingNotices } from './notices/standing.ts';
import type { NoticeStore } from './notices/store.ts';
import type { AgentParts } from './parts.ts';
import { requeueAt } from './requeue.ts';

/** `--dry-run`: says once what would be written. Not even a mark is, since a mark can cost a machine. */
export class DryRun {
  readonly #said = new Map<string, readonly string[]>();

  constructor(
    private readonly parts: AgentParts,
    private readonly store: NoticeStore,
    private readonly clock: Clock,
  ) {}

  async reconcile(name: string, { log, signal }: ReconcileContext): Promise<Result> {
    const node = this.parts.nodes.get(name);
    if (!node) {
      this.#said.delete(name);
      return { next: 'done' };
    }
    const now = this.clock.now();
    const standing = standingNotices(node, this.store.answers(name), this.parts.flags, now);
    const plan = planFor(node, standing, now);

    const lines = markChanges(node.status.conditions, standing, now).map(
      ({ type, status, reason, message }) => `Would set ${type}=${status}, ${reason}: ${message}`,
    );
    if (plan.isOver && undoChange(node)) lines.push('Would undo what an earlier run did.');
    if (plan.waitingFor.length > 0) lines.push('Would wait for a turn, and then cordon and drain.');
    if (cordonChange(node, plan.cordonFor)) {
      lines.push(`Would cordon for ${causesOf(plan.cordonFor).join(', ')}.`);
    }
    if (plan.drainFor.length + plan.waitingFor.length > 0) {
      const skip = (problem: string) => log.warn(problem);
      const pods = await listAll(this.parts.client, podsOn(name), podSchema, signal, skip);
      const leaving = inEvictionOrder(pods.filter((pod) => mustLeave(pod, this.parts.ownPod)));
      lines.push(...leaving.map(({ metadata }) => `Would evict pod ${keyOf(metadata)}.`));
    }
    for (const { acknowledgeable, id } of plan.drainFor) {
      if (acknowledgeable) lines.push(`Would acknowledge event ${id}.`);
    }

    const said = this.#said.get(name) ?? [];
    for (const line of lines) if (!said.includes(line)) log.info({ dryRun: true }, line);
    this.#said.set(name, lines);
    return requeueAt(plan.changesAt, now);
  }
}
